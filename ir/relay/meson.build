sources += files(
  'copy.c',
  'inline.c',
  'kernel-names.c',
  'operators.c',
  'outline.c',
  'read-expr.c',
  'read-type.c',
  'read.c',
  'scanner.c',
  'types.c',
  'walk.c',
  'write.c',
)
