sources += files('list.c', 'pair.c')
