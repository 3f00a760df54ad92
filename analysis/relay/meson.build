sources += files(
  'fusion.c',
  'graph.c',
  'kinds.c',
)
