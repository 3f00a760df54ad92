/* Questions about parsed Python that every reader asks. */

#include "ir/syntax/python.h"

FscSlice fsc_py_head(const FscPyExpr *expr) {
  if (fsc_py_is(expr, FSC_PY_CALL) || fsc_py_is(expr, FSC_PY_KNOWN_CALL) ||
      fsc_py_is(expr, FSC_PY_SUBSCRIPT))
    expr = expr->first;
  return fsc_py_is(expr, FSC_PY_NAME) || fsc_py_is(expr, FSC_PY_ATTRIBUTE) ? expr->word
                                                                           : fsc_slice("");
}

const FscPyExpr *fsc_py_argument(const FscPyExpr *call, int position, const char *keyword) {
  if (!fsc_py_is(call, FSC_PY_CALL))
    return NULL;
  for (const FscPyExpr *argument = call->first->next; argument; argument = argument->next) {
    if (argument->kind != FSC_PY_KEYWORD) {
      if (position-- == 0)
        return argument;
    } else if (keyword && fsc_slice_is(argument->word, keyword)) {
      return argument->first;
    }
  }
  return NULL;
}

static gboolean read_digits(FscSlice text, gint64 *value) {
  gboolean is_hex = text.length > 2 && text.data[0] == '0' && (text.data[1] | 0x20) == 'x';
  int base = is_hex ? 16 : 10;
  gint64 number = 0;
  for (gsize i = is_hex ? 2 : 0; i < text.length; i++) {
    if (text.data[i] == '_')
      continue;
    int digit = g_ascii_xdigit_value(text.data[i]);
    if (digit < 0 || digit >= base || __builtin_mul_overflow(number, base, &number) ||
        __builtin_add_overflow(number, digit, &number))
      return FALSE;
  }
  *value = number;
  return TRUE;
}

gboolean fsc_py_integer(const FscPyExpr *expr, gint64 *value) {
  static const char *const widths[] = {"int64",  "int32",  "int16", "int8", "uint64",
                                       "uint32", "uint16", "uint8", NULL};
  if (fsc_py_is(expr, FSC_PY_NUMBER))
    return read_digits(expr->word, value);
  if (fsc_py_is(expr, FSC_PY_UNARY) && fsc_slice_is(expr->word, "-") &&
      fsc_py_integer(expr->first, value)) {
    *value = -*value;
    return TRUE;
  }
  return fsc_py_is(expr, FSC_PY_CALL) && expr->n_children == 2 &&
         fsc_slice_is_any(fsc_py_head(expr), widths) && fsc_py_integer(expr->last, value);
}

/* Reads the escape after a backslash, and returns its end. */
static const char *decode_escape(GString *out, const char *cursor, const char *end) {
  static const char letters[] = "abfnrtv\\'\"";
  static const char meanings[] = "\a\b\f\n\r\t\v\\'\"";
  const char *letter = memchr(letters, *cursor, sizeof letters - 1);
  int n_digits = *cursor == 'x' ? 2 : *cursor == 'u' ? 4 : *cursor == 'U' ? 8 : 0;
  if (letter) {
    g_string_append_c(out, meanings[letter - letters]);
    return cursor + 1;
  }
  if (*cursor == '\n' || *cursor == '\r')
    return cursor + (*cursor == '\r' && end - cursor > 1 && cursor[1] == '\n' ? 2 : 1);

  gunichar code = 0;
  int n_read = 0;
  for (; n_read < n_digits && n_read + 1 < end - cursor && g_ascii_isxdigit(cursor[n_read + 1]);
       n_read++)
    code = code << 4 | (gunichar)g_ascii_xdigit_value(cursor[n_read + 1]);
  if (n_digits == 0 || n_read < n_digits || code == 0 || !g_unichar_validate(code)) {
    g_string_append_c(out, '\\');
    return cursor;
  }
  g_string_append_unichar(out, code);
  return cursor + n_digits + 1;
}

void fsc_py_decode_string(GString *out, const FscPyExpr *string) {
  if (string->kind == FSC_PY_STRINGS) {
    for (const FscPyExpr *part = string->first; part; part = part->next)
      fsc_py_decode_string(out, part);
    return;
  }
  gboolean is_raw = FALSE;
  for (const char *prefix = string->text.data; g_ascii_isalpha(*prefix); prefix++)
    is_raw |= (*prefix | 0x20) == 'r';

  const char *cursor = string->word.data;
  const char *end = fsc_slice_end(string->word);
  for (const char *escape; !is_raw && (escape = memchr(cursor, '\\', (gsize)(end - cursor)));) {
    fsc_append_slice(out, fsc_slice_between(cursor, escape));
    cursor = decode_escape(out, escape + 1, end);
  }
  fsc_append_slice(out, fsc_slice_between(cursor, end));
}
