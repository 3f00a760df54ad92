sources += files(
  'backends.c',
  'conditions.c',
  'cublas.c',
  'cudnn.c',
  'cutlass.c',
  'fusion.c',
  'matcher.c',
  'matches.c',
  'offload.c',
  'regions.c',
  'round.c',
  'tensorrt.c',
)
