sources += files(
  'words.c',
)
subdir('text')
subdir('explain')
subdir('te')
subdir('tasks')
subdir('relay')
