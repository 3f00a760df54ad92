/* Lists the kernels of a dump and its costliest cut, and draws it.
 *
 *   cc kernels.c $(pkg-config --cflags --libs fusescope) -o kernels
 *   ./kernels tiny.py tiny.svg */

#include <fusescope.h>
#include <stdio.h>

static const char *text_of(const FscDatum *object, const char *key) {
  const char *text = fsc_datum_string(fsc_datum_get(object, key));
  return text ? text : "-";
}

static void print_groups(const FscDatum *answer) {
  const FscDatum *functions = fsc_datum_get(answer, "functions");
  for (size_t i = 0; i < fsc_datum_count(functions); i++) {
    const FscDatum *groups = fsc_datum_get(fsc_datum_at(functions, i), "groups");
    for (size_t j = 0; j < fsc_datum_count(groups); j++) {
      const FscDatum *group = fsc_datum_at(groups, j);
      const FscDatum *members = fsc_datum_get(group, "members");
      printf("%s:", text_of(group, "name"));
      for (size_t k = 0; k < fsc_datum_count(members); k++)
        printf(" %s", fsc_datum_string(fsc_datum_at(members, k)));
      printf("\n");
    }
  }
}

static void print_costliest(const FscDatum *answer) {
  const FscDatum *cut = fsc_datum_at(fsc_datum_get(answer, "missed"), 0);
  if (cut)
    printf("The costliest cut, %s: %s\n", text_of(cut, "total_bytes_text"),
           text_of(cut, "finding"));
}

/* Shows the answer or its error, and frees it. */
static bool show(FscAnswer *answer, void (*print)(const FscDatum *answer)) {
  bool is_good = !fsc_answer_error(answer);
  if (!is_good)
    fprintf(stderr, "%s\n", fsc_answer_error(answer));
  else if (print)
    print(fsc_answer_json(answer));
  fsc_answer_free(answer);
  return is_good;
}

int main(int argc, char **argv) {
  if (argc < 2 || argc > 3) {
    fprintf(stderr, "Usage: %s DUMP [PICTURE]\n", argv[0]);
    return 2;
  }
  FscInput *input = fsc_input_from_path(argv[1]);
  fsc_input_set(input, "top", "1");
  bool is_good = show(fsc_ask_groups(input), print_groups) &&
                 show(fsc_ask_missed(input), print_costliest) &&
                 (argc == 2 || show(fsc_ask_picture(input, argv[2]), NULL));
  fsc_input_free(input);
  return is_good ? 0 : 2;
}
