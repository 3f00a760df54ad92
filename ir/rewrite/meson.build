sources += files(
  'fault.c',
  'group-function.c',
  'outline.c',
  'rewriter.c',
)
