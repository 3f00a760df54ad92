sources += files(
  'file/builtins.c',
  'file/context.c',
  'file/expressions.c',
  'file/file.c',
  'file/library.c',
  'file/objects.c',
  'file/operators.c',
  'file/statements.c',
  'match.c',
  'omitted.c',
  'pattern.c',
  'stock.c',
)
