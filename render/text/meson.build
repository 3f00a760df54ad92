sources += files(
  'graph.c',
  'groups.c',
  'json.c',
  'kinds.c',
  'terminal.c',
)
