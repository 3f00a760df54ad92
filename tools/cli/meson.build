cli_sources = files(
  'annotate.c',
  'commands.c',
  'files.c',
  'fuse.c',
  'graph.c',
  'groups.c',
  'help.c',
  'kinds.c',
  'main.c',
  'missed.c',
  'options.c',
  'run.c',
)
