sources += files(
  'words.c',
)
subdir('dataflow')
subdir('text')
subdir('explain')
subdir('te')
subdir('tasks')
subdir('relay')
subdir('pattern')
subdir('picture')
subdir('report')
