sources += files('anchor.c', 'form-expr.c', 'form.c', 'tasks.c')
