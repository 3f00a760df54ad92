/* Answers, and their JSON as a tree. An FscItem is a node of yajl's. */

#include "tools/library/library.h"

#include <stdlib.h>
#include <yajl/yajl_tree.h>

struct FscAnswer {
  char *error;
  bool found;
  char *text; /* this and the notes are the C library's; NULL if no command ran */
  size_t length;
  char *notes;
  yajl_val tree;
};

FscAnswer *fsc_answer_new(FscInnerRun *inner, FscStatus status, const GError *error) {
  FscAnswer *answer = g_new0(FscAnswer, 1);
  answer->error = error ? g_strdup(error->message) : NULL;
  answer->found = status == FSC_STATUS_FOUND;
  answer->text = g_steal_pointer(&inner->out);
  answer->length = inner->out_length;
  answer->notes = g_steal_pointer(&inner->notes);
  if (!error && inner->run.arguments.json)
    answer->tree = yajl_tree_parse(answer->text, NULL, 0);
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

const FscItem *fsc_answer_json(const FscAnswer *answer) {
  return (const FscItem *)answer->tree;
}

const FscItem *fsc_item_get(const FscItem *object, const char *key) {
  return (const FscItem *)yajl_tree_get((yajl_val)object, (const char *[]){key, NULL}, yajl_t_any);
}

size_t fsc_item_count(const FscItem *item) {
  yajl_val node = (yajl_val)item;
  return YAJL_IS_ARRAY(node) ? node->u.array.len : YAJL_IS_OBJECT(node) ? node->u.object.len : 0;
}

const FscItem *fsc_item_at(const FscItem *item, size_t index) {
  yajl_val node = (yajl_val)item;
  if (index >= fsc_item_count(item))
    return NULL;
  return (const FscItem *)(YAJL_IS_ARRAY(node) ? node->u.array.values
                                               : node->u.object.values)[index];
}

const char *fsc_item_key(const FscItem *object, size_t index) {
  yajl_val node = (yajl_val)object;
  return YAJL_IS_OBJECT(node) && index < node->u.object.len ? node->u.object.keys[index] : NULL;
}

const char *fsc_item_string(const FscItem *item) {
  return YAJL_GET_STRING((yajl_val)item);
}

int64_t fsc_item_integer(const FscItem *item) {
  yajl_val node = (yajl_val)item;
  return YAJL_IS_INTEGER(node) ? node->u.number.i : 0;
}

bool fsc_item_is_true(const FscItem *item) {
  return YAJL_IS_TRUE((yajl_val)item);
}

bool fsc_item_is_null(const FscItem *item) {
  return !item || YAJL_IS_NULL((yajl_val)item);
}
