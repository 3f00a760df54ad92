sources += files('json.c', 'text.c', 'words.c')
