/* The walk keeps a stack of its own, with a frame for each binding and body that is open. */

#include "ir/relay/walk.h"

typedef struct {
  const FscBody *body;
  guint depth;
} Place;

typedef struct {
  const FscValue *binding; /* NULL in the frame of a body */
  const FscBody *body;     /* that it is, or is in */
  Place place;             /* of what it reads next */
  guint32 next;            /* operand, or binding of the body */
  guint32 next_body;
  guint32 rank;
  guint depth; /* of a body */
} Frame;

struct FscWalker {
  FscWalkVisitor visit;
  gboolean enters_all;
  gpointer data;
  Frame *frames;
  guint n_frames;
  guint capacity;
  guint32 *value_marks; /* by id: the last walk that met it */
  guint32 *constant_marks;
  guint32 n_walks;
  guint32 n_entered;
};

FscWalker *fsc_walker_new(const FscStore *store, FscWalkVisitor visit, gboolean enters_all,
                          gpointer data) {
  FscWalker *walker = g_new(FscWalker, 1);
  *walker = (FscWalker){.visit = visit,
                        .enters_all = enters_all,
                        .data = data,
                        .value_marks = g_new0(guint32, store->n_values),
                        .constant_marks = g_new0(guint32, store->n_constants)};
  return walker;
}

void fsc_walker_free(FscWalker *walker) {
  g_free(walker->frames);
  g_free(walker->value_marks);
  g_free(walker->constant_marks);
  g_free(walker);
}

/* A GArray would cost a call for each frame, and a walk does little else. */
static void push(FscWalker *self, Frame frame) {
  if (self->n_frames == self->capacity) {
    self->capacity = 2 * self->capacity + 16;
    self->frames = g_renew(Frame, self->frames, self->capacity);
  }
  self->frames[self->n_frames++] = frame;
}

static void reach(FscWalker *self, const FscExpr *use, const FscBody *body, Place place) {
  if (use->kind != FSC_EXPR_VALUE && use->kind != FSC_EXPR_CONSTANT)
    return;
  guint32 *mark = use->kind == FSC_EXPR_VALUE ? &self->value_marks[use->value->id]
                                              : &self->constant_marks[use->constant->id];
  if (*mark == self->n_walks)
    return;
  *mark = self->n_walks;
  guint32 rank = self->n_entered++;
  if (use->kind == FSC_EXPR_VALUE && use->value->expr) {
    Frame frame = {.binding = use->value, .body = body, .place = place, .rank = rank};
    push(self, frame);
  } else if (self->visit) {
    self->visit(use, rank, self->data);
  }
}

/* A let is walked where it stands, and not where its variable is read. */
static void reach_operand(FscWalker *self, const FscExpr *operand, Place place) {
  if (operand->kind != FSC_EXPR_VALUE || !operand->value->is_let)
    reach(self, operand, place.body, place);
}

static void open_body(FscWalker *self, const FscFunction *owner, Frame frame) {
  for (guint32 i = 0; owner && i < owner->n_parameters; i++)
    reach(self, &owner->parameters[i]->use, frame.body, frame.place);
  push(self, frame);
}

static void step_binding(FscWalker *self, Frame *frame) {
  const FscExpr *expr = frame->binding->expr;
  const FscExpr *operand = fsc_relay_operand(expr, frame->next);
  if (operand) {
    frame->next++;
    reach_operand(self, operand, frame->place);
    return;
  }
  const FscFunction *owner = NULL;
  const FscBody *body = fsc_relay_body(expr, frame->next_body++, &owner);
  if (body && (self->enters_all || !owner || !owner->is_exempt)) {
    /* TVM prints what the first let of a let expression reads above that expression. */
    Place inner = {body, frame->place.depth + 1};
    gboolean is_scope = fsc_relay_is_form(expr, FSC_RELAY_LET);
    open_body(
        self, owner,
        (Frame){.body = body, .place = is_scope ? frame->place : inner, .depth = inner.depth});
    return;
  }
  if (self->visit)
    self->visit(&frame->binding->use, frame->rank, self->data);
  self->n_frames--;
}

static void step_body(FscWalker *self, Frame *frame) {
  const FscBody *body = frame->body;
  Place inside = {body, frame->depth};
  while (frame->next < fsc_relay_n_bindings(body)) {
    const FscValue *binding = fsc_relay_binding(body, frame->next++);
    if (binding->is_let) {
      Place place = frame->place;
      frame->place = inside;
      reach(self, &binding->use, body, place);
      return;
    }
  }
  self->n_frames--;
  reach_operand(self, body->result, inside);
}

const FscBody *fsc_walker_body(const FscWalker *walker) {
  return walker->frames[walker->n_frames - 1].body;
}

guint fsc_walk(FscWalker *walker, const FscFunction *function) {
  guint deepest = 0;
  walker->n_walks++;
  open_body(walker, function, (Frame){.body = &function->body, .place = {&function->body, 0}});
  while (walker->n_frames > 0) {
    Frame *frame = &walker->frames[walker->n_frames - 1];
    deepest = MAX(deepest, frame->depth);
    if (frame->binding)
      step_binding(walker, frame);
    else
      step_body(walker, frame);
  }
  return deepest;
}
