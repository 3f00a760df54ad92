sources += files(
  'canvas.c',
  'draw-attach.c',
  'draw-reach.c',
  'draw-reads.c',
  'json.c',
  'text.c',
  'words.c',
)
