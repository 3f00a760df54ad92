sources += files(
  'dumps.c',
  'graph.c',
  'groups.c',
  'json.c',
  'kinds.c',
  'predicted.c',
  'terminal.c',
  'written.c',
)
