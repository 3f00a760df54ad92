sources += files(
  'argument-limit.c',
  'fusion.c',
  'graph.c',
  'groups.c',
  'kernel-kind.c',
  'kinds.c',
  'partition.c',
  'post-dominators.c',
  'relax-graph.c',
)
subdir('dataflow')
subdir('explain')
subdir('predict')
subdir('te')
subdir('relay')
subdir('tasks')
subdir('pattern')
