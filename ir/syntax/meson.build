sources += files(
  'python-expression.c',
  'python-lexer.c',
  'python-query.c',
  'python-statement.c',
)
