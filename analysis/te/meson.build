sources += files('attach.c', 'fix-point.c', 'reach.c', 'te.c')
