sources += files('matches.c')
