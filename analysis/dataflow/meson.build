sources += files('dataflow.c')
