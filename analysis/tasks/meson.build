sources += files('anchor.c', 'form.c', 'tasks.c')
