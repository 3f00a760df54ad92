sources += files(
  'hooks.c',
  'kinds.c',
)
