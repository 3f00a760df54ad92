sources += files(
  'doubt.c',
  'fold.c',
  'forms.c',
  'legalize.c',
  'operands.c',
  'override.c',
  'plan.c',
  'prediction.c',
  'refine-moves.c',
  'refine.c',
  'retype.c',
  'unknown-operators.c',
)
