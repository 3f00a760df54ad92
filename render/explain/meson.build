sources += files(
  'decisions.c',
  'missed.c',
  'sentences.c',
)
