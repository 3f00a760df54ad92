sources += files(
  'constant-types.c',
  'input.c',
  'kernel-body.c',
  'kernel-signature.c',
  'literal.c',
  'metadata.c',
  'script-expr.c',
  'script-function.c',
  'script-type.c',
  'tvmscript.c',
)
