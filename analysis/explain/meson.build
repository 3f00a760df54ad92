sources += files(
  'causes.c',
  'decisions.c',
  'merges.c',
  'missed.c',
  'names.c',
  'reasons.c',
)
