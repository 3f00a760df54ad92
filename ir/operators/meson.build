sources += files(
  'arguments.c',
  'table.c',
)
