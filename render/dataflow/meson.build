sources += files('picture.c', 'text.c')
