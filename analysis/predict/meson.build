sources += files(
  'fold.c',
  'forms.c',
  'legalize.c',
  'operands.c',
  'override.c',
  'plan.c',
  'prediction.c',
  'refine-moves.c',
  'refine.c',
)
