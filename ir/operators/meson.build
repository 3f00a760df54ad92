sources += files(
  'arguments.c',
  'dims.c',
  'element-rules.c',
  'index-rules.c',
  'layout-rules.c',
  'table.c',
  'weights.c',
  'window-rules.c',
)
