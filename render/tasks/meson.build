sources += files('list.c', 'pair.c', 'scene.c')
