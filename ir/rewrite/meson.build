sources += files(
  'excerpt.c',
  'fault.c',
  'group-function.c',
  'inline.c',
  'outline.c',
  'rewriter.c',
)
