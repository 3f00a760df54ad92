sources += files(
  'fold.c',
  'forms.c',
  'legalize.c',
  'operands.c',
  'plan.c',
  'prediction.c',
  'refine-moves.c',
  'refine.c',
)
