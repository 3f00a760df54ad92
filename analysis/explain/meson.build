sources += files(
  'causes.c',
  'decisions.c',
  'merges.c',
  'missed.c',
  'names.c',
  'opened.c',
  'reasons.c',
  'remedy.c',
  'why.c',
)
