sources += files(
  'check.c',
  'decisions.c',
  'missed.c',
  'paragraph.c',
  'sentences.c',
  'why.c',
)
