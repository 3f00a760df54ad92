/* Answers, and their JSON as a tree. An FscDatum is a node of yajl's. */

#include "tools/library/library.h"

#include <stdlib.h>
#include <yajl/yajl_tree.h>

struct FscAnswer {
  char *error;
  bool found;
  char *text; /* this and the notes are the C library's; NULL if no command ran */
  size_t length;
  char *notes;
  bool is_json;
  gsize is_parsed; /* on demand: many callers only pass the text on */
  yajl_val tree;
};

FscAnswer *fsc_answer_new(FscInnerRun *inner, FscStatus status, const GError *error) {
  FscAnswer *answer = g_new0(FscAnswer, 1);
  answer->error = error ? g_strdup(error->message) : NULL;
  answer->found = status == FSC_STATUS_FOUND;
  answer->text = g_steal_pointer(&inner->out);
  answer->length = inner->out_length;
  answer->notes = g_steal_pointer(&inner->notes);
  answer->is_json = !error && inner->run.arguments.json;
  return answer;
}

void fsc_answer_free(FscAnswer *answer) {
  if (!answer)
    return;
  yajl_tree_free(answer->tree);
  free(answer->text);
  free(answer->notes);
  g_free(answer->error);
  g_free(answer);
}

const char *fsc_answer_error(const FscAnswer *answer) {
  return answer->error;
}

bool fsc_answer_found(const FscAnswer *answer) {
  return answer->found;
}

const char *fsc_answer_notes(const FscAnswer *answer) {
  return answer->notes ? answer->notes : "";
}

const char *fsc_answer_text(const FscAnswer *answer, size_t *length) {
  if (length)
    *length = answer->length;
  return answer->text ? answer->text : "";
}

const FscDatum *fsc_answer_json(const FscAnswer *answer) {
  FscAnswer *self = (FscAnswer *)answer;
  if (self->is_json && g_once_init_enter(&self->is_parsed)) {
    self->tree = yajl_tree_parse(self->text, NULL, 0);
    g_once_init_leave(&self->is_parsed, TRUE);
  }
  return (const FscDatum *)self->tree;
}

const FscDatum *fsc_datum_get(const FscDatum *object, const char *key) {
  return (const FscDatum *)yajl_tree_get((yajl_val)object, (const char *[]){key, NULL}, yajl_t_any);
}

size_t fsc_datum_count(const FscDatum *datum) {
  yajl_val node = (yajl_val)datum;
  return YAJL_IS_ARRAY(node) ? node->u.array.len : YAJL_IS_OBJECT(node) ? node->u.object.len : 0;
}

const FscDatum *fsc_datum_at(const FscDatum *datum, size_t index) {
  yajl_val node = (yajl_val)datum;
  if (index >= fsc_datum_count(datum))
    return NULL;
  return (const FscDatum *)(YAJL_IS_ARRAY(node) ? node->u.array.values
                                                : node->u.object.values)[index];
}

const char *fsc_datum_key(const FscDatum *object, size_t index) {
  yajl_val node = (yajl_val)object;
  return YAJL_IS_OBJECT(node) && index < node->u.object.len ? node->u.object.keys[index] : NULL;
}

const char *fsc_datum_string(const FscDatum *datum) {
  return YAJL_GET_STRING((yajl_val)datum);
}

int64_t fsc_datum_integer(const FscDatum *datum) {
  yajl_val node = (yajl_val)datum;
  return YAJL_IS_INTEGER(node) ? node->u.number.i : 0;
}

bool fsc_datum_is_true(const FscDatum *datum) {
  return YAJL_IS_TRUE((yajl_val)datum);
}

bool fsc_datum_is_null(const FscDatum *datum) {
  return !datum || YAJL_IS_NULL((yajl_val)datum);
}
