sources += files(
  'decisions.c',
  'missed.c',
  'paragraph.c',
  'sentences.c',
  'why.c',
)
