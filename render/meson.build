sources += files(
  'words.c',
)
subdir('text')
