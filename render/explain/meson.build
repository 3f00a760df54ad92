sources += files(
  'check.c',
  'decisions.c',
  'diff.c',
  'members.c',
  'missed.c',
  'notes.c',
  'paragraph.c',
  'sentences.c',
  'why.c',
)
