sources += files(
  'causes.c',
  'decisions.c',
  'fuse-tir.c',
  'hazards.c',
  'live.c',
  'merges.c',
  'missed.c',
  'names.c',
  'opened.c',
  'reasons.c',
  'remedy.c',
  'why.c',
)
