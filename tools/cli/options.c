/* The table of options, and what they mean. */

#include "analysis/dataflow/dataflow.h"
#include "ir/lookup.h"
#include "tools/cli/patterns.h"

/* A file name is taken byte for byte, whatever the locale, and so are all other strings. */
#define FLAG(field) G_OPTION_ARG_NONE, offsetof(FscArguments, field), NULL
#define NUMBER(field) G_OPTION_ARG_INT, offsetof(FscArguments, field), "N"
#define TEXT(field, placeholder) G_OPTION_ARG_FILENAME, offsetof(FscArguments, field), placeholder
#define TEXTS(field, placeholder)                                                                  \
  G_OPTION_ARG_FILENAME_ARRAY, offsetof(FscArguments, field), placeholder

const FscOption fsc_options[] = {
    {"output", 'o', FSC_OPTIONS_OUTPUT, TEXT(output, "PATH"), "Write the result there"},
    {"depfile", 0, FSC_OPTIONS_OUTPUT, TEXT(depfile, "PATH"),
     "Write a rule there that names the inputs, for Make, Ninja or meson"},
    {"json", 0, FSC_OPTIONS_JSON, FLAG(json), "Answer in JSON"},
    {"module", 0, FSC_OPTIONS_EVERYWHERE, TEXTS(modules, "N"),
     "The module of a log or folder, as `list` numbers them; once more for a second file"},
    {"stdin-name", 0, FSC_OPTIONS_EVERYWHERE, TEXT(stdin_name, "NAME"),
     "What messages and titles call standard input"},
    {"opt-level", 0, FSC_OPTIONS_FUSION, NUMBER(opt_level),
     "TVM's opt level: 0 merges nothing, and all others are alike (default 2)"},
    {"max-depth", 0, FSC_OPTIONS_FUSION, NUMBER(max_depth),
     "TVM's limit on the size of a group (default 256)"},
    {"max-args", 0, FSC_OPTIONS_FUSION, NUMBER(max_args),
     "Relay: the target's max_function_args (default 0, which is no limit)"},
    {"link-params", 0, FSC_OPTIONS_FUSION, FLAG(link_params),
     "Relay: leave constants in the fused functions"},
    {"kind", 0, FSC_OPTIONS_KIND, TEXTS(kinds, "KERNEL=KIND"),
     "What if this kernel, or operator (R.take, nn.relu), had this pattern kind; may be repeated"},
    {"as-is", 0, FSC_OPTIONS_FUSION, FLAG(as_is),
     "Run FuseOps alone, without the passes that come before it"},
    {"no-fold-constants", 0, FSC_OPTIONS_FUSION, FLAG(no_fold_constants),
     "Predict a module with high-level operators without FoldConstant"},
    {"patterns", 0, FSC_OPTIONS_PATTERNS, TEXT(patterns, "FILE"),
     "Run FuseOpsByPattern with the patterns of this Python file, which is read and not run"},
    {"backend", 0, FSC_OPTIONS_PATTERNS, TEXTS(backends, "NAME"),
     "Run FuseOpsByPattern for cublas, cudnn, cutlass or tensorrt; may be repeated"},
    {"entry", 0, FSC_OPTIONS_PATTERNS, TEXTS(entries, "NAME"),
     "Match patterns only in this function; may be repeated"},
    {"no-bind-constants", 0, FSC_OPTIONS_PATTERNS, FLAG(no_bind_constants),
     "Pass constants to a composite, and do not leave them inside"},
    {"annotate-codegen", 0, FSC_OPTIONS_PATTERNS, FLAG(annotate_codegen),
     "Wrap each composite in a function for its backend"},
    {"merge-composites", 0, FSC_OPTIONS_PATTERNS, FLAG(merge_composites),
     "Run MergeCompositeFunctions, which joins a backend's composites into regions"},
    {"then-fuse", 0, FSC_OPTIONS_PATTERNS, FLAG(then_fuse),
     "After the patterns, fuse what stays on the host"},
    {"assume-checks", 0, FSC_OPTIONS_PATTERNS, FLAG(assume_checks),
     "Let a pattern's check hold where it cannot be decided, and mark the match as conditional"},
    {"convert-dataflow", 0, FSC_OPTIONS_FUSION, FLAG(convert_dataflow),
     "Run ConvertToDataflow first, since only what is in a dataflow block fuses"},
    {"min-size", 0, FSC_OPTIONS_FUSION | FSC_OPTIONS_DATAFLOW, NUMBER(min_size),
     "ConvertToDataflow: the fewest bindings that become a block (default 2)"},
    {"explain", 0, FSC_OPTIONS_DATAFLOW, FLAG(explain),
     "Say why each binding outside a block is there"},
    {"dim", 0, FSC_OPTIONS_DIM, TEXTS(dims, "NAME=SIZE"),
     "Count bytes with this size for a shape variable; may be repeated"},
    {"top", 0, FSC_OPTIONS_MISSED, TEXT(top, "N"),
     "Show this many rows, or with 0 all (default 20, and all in JSON)"},
    {"old-options", 0, FSC_OPTIONS_DIFF, TEXT(old_options, "'OPTIONS'"),
     "Fuse the old side under these, and only the new side under the others"},
    {"max-kernels", 0, FSC_OPTIONS_CHECK, TEXT(max_kernels, "N"),
     "Fail if there are more kernels, in all functions together"},
    {"max-kernel-args", 0, FSC_OPTIONS_CHECK, TEXT(max_kernel_args, "N"),
     "Fail if a kernel has more buffers, inputs and results together"},
    {"together", 0, FSC_OPTIONS_CHECK, TEXTS(together, "A,B"),
     "Fail unless these two are in one kernel; may be repeated"},
    {"apart", 0, FSC_OPTIONS_CHECK, TEXTS(apart, "A,B"),
     "Fail if these two are in one kernel; may be repeated"},
    {"inputs", 0, FSC_OPTIONS_TE, TEXTS(inputs, "A,B"),
     "Show the sub-graph that starts after these operations"},
    {"outputs", 0, FSC_OPTIONS_TE, TEXTS(outputs, "A,B"),
     "Show the sub-graph that ends with these operations (default: the roots)"},
    {"include-inputs", 0, FSC_OPTIONS_TE, FLAG(include_inputs),
     "Count the inputs as part of the sub-graph"},
    {"equality", 0, FSC_OPTIONS_TASKS, TEXT(equality, "MODE"),
     "When two kernels are one task: structural (default), ignore-tensor or anchor-block"},
    {"target", 0, FSC_OPTIONS_HOOKS, TEXTS(targets, "KIND"),
     "The compilation has a target of this kind, which gives it no hook; may be repeated"},
    {"hook-kind", 0, FSC_OPTIONS_HOOKS, TEXTS(hook_kinds, "KIND"),
     "This kind has a RelayToTIR hook in your build of TVM; may be repeated"},
    {"view", 0, FSC_OPTIONS_VIEW, TEXT(view, "VIEW"),
     "before (the default), after, both, postdom or blocks; for TE, reads, reach or attach"},
    {"function", 0, FSC_OPTIONS_VIEW, TEXT(function, "NAME"), "Draw only this function"},
    {"focus", 0, FSC_OPTIONS_VIEW, TEXTS(focus, "NAME"),
     "Draw only what is near this binding or kernel; may be repeated"},
    {"radius", 0, FSC_OPTIONS_VIEW, TEXT(radius, "N"),
     "How many kernels away from the focus to go (default 2)"},
    {"no-fold", 0, FSC_OPTIONS_FOLD, FLAG(no_fold), "Draw every layer, and not each repeat once"},
    {"format", 0, FSC_OPTIONS_FORMAT, TEXT(format, "FORMAT"),
     "svg, png, pdf or dot, whatever the extension of -o"},
    {"theme", 0, FSC_OPTIONS_PICTURE, TEXT(theme, "THEME"), "light (the default) or dark"},
    {"direction", 0, FSC_OPTIONS_PICTURE, TEXT(direction, "TB|LR"),
     "Top to bottom (the default), or left to right"},
    {"scale", 0, FSC_OPTIONS_PICTURE, TEXT(scale, "X"), "Pixels to a point (default 1)"},
    {"check", 0, FSC_OPTIONS_MARKDOWN, FLAG(check),
     "Write nothing, and fail if a picture is missing or out of date"},
    {0},
};

const FscOptionGroup fsc_option_groups[] = {
    {"Options", 0},
    {"Options for fusion", FSC_OPTIONS_KIND | FSC_OPTIONS_FUSION},
    {"Options for patterns", FSC_OPTIONS_PATTERNS},
    {"Options for pictures", FSC_OPTIONS_PICTURE | FSC_OPTIONS_FORMAT | FSC_OPTIONS_FOLD},
    {0},
};

const FscOptionGroup *fsc_option_group(const FscOption *option) {
  for (const FscOptionGroup *group = fsc_option_groups; group->heading; group++)
    if (option->set != FSC_OPTIONS_EVERYWHERE && (option->set & group->sets))
      return group;
  return fsc_option_groups;
}

const FscOption *fsc_find_option(FscSlice name) {
  for (const FscOption *option = fsc_options; option->name; option++)
    if (fsc_slice_is(name, option->name))
      return option;
  return NULL;
}

static gboolean read_kind_overrides(FscRun *run, GError **error) {
  for (char **text = run->arguments.kinds; text && *text; text++) {
    char *separator = strrchr(*text, '=');
    if (!separator) {
      g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE,
                  "--kind takes KERNEL=KIND, such as take=injective, not '%s'", *text);
      return FALSE;
    }
    FscKindOverride override = {.kernel = *text};
    *separator = '\0';
    if (!fsc_kind_parse(separator + 1, &override.kind, error))
      return FALSE;
    g_array_append_val(run->kind_overrides, override);
  }
  return TRUE;
}

gboolean fsc_read_count(const char *option, const char *text, guint32 *count, GError **error) {
  guint64 number = *count;
  if (text && !g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT32, &number, NULL)) {
    g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE, "%s takes a whole number, not '%s'", option,
                text);
    return FALSE;
  }
  *count = (guint32)number;
  return TRUE;
}

gboolean fsc_read_choice(const char *option, const char *text, const char *const *choices,
                         guint *choice, GError **error) {
  for (guint i = 0; text && choices[i]; i++) {
    if (g_ascii_strcasecmp(text, choices[i]) == 0) {
      *choice = i;
      return TRUE;
    }
  }
  g_autofree char *all = g_strjoinv("|", (char **)choices);
  if (text)
    g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE, "%s takes %s, not '%s'", option, all, text);
  return !text;
}

static FscArguments default_arguments(void) {
  return (FscArguments){.opt_level = FSC_FUSION_DEFAULTS.opt_level,
                        .max_depth = (int)FSC_FUSION_DEFAULTS.max_depth,
                        .min_size = FSC_DEFAULT_MIN_SIZE};
}

static gboolean is_given(const FscRun *run, const FscOption *option, guint sets) {
  FscArguments defaults = default_arguments();
  if (option->set & ~sets)
    return FALSE;
  if (option->type == G_OPTION_ARG_INT || option->type == G_OPTION_ARG_NONE)
    return G_STRUCT_MEMBER(int, &run->arguments, option->offset) !=
           G_STRUCT_MEMBER(int, &defaults, option->offset);
  return G_STRUCT_MEMBER(gpointer, &run->arguments, option->offset) != NULL;
}

gboolean fsc_run_has_options(const FscRun *run, guint sets) {
  for (const FscOption *option = fsc_options; option->name; option++)
    if (is_given(run, option, sets))
      return TRUE;
  return FALSE;
}

void fsc_note_idle(const FscRun *run, guint sets, const char *circumstance) {
  for (const FscOption *option = fsc_options; option->name; option++)
    if (is_given(run, option, sets))
      fsc_note(run, "--%s has no effect %s", option->name, circumstance);
}

static gboolean check_numbers(const FscRun *run, GError **error) {
  for (const FscOption *option = fsc_options; option->name; option++) {
    if (option->type == G_OPTION_ARG_INT &&
        G_STRUCT_MEMBER(int, &run->arguments, option->offset) < 0) {
      g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE, "--%s may not be negative", option->name);
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean check_operands(const FscRun *run, GError **error) {
  const FscCommand *command = run->command;
  if (run->n_operands >= command->least_operands && run->n_operands <= command->most_operands)
    return TRUE;
  g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE, "too %s arguments; usage: fusescope %s %s",
              run->n_operands < command->least_operands ? "few" : "many", command->name,
              command->operands);
  return FALSE;
}

static gboolean check_files(const FscRun *run, GError **error) {
  guint n_files = run->command->compares ? run->n_operands : 1;
  guint n_from_stdin = g_strcmp0(run->arguments.patterns, "-") == 0;
  for (guint i = 0; i < n_files; i++)
    n_from_stdin += g_str_equal(run->operands[i], "-");
  if (n_from_stdin > 1)
    g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE,
                "standard input can be read only once; save it to a file");
  else if (run->arguments.modules && g_strv_length(run->arguments.modules) > n_files)
    g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE, "%s takes one --module for each file%s",
                run->command->name,
                run->command->compares ? "; to compare two modules of a log, name it twice" : "");
  else
    return TRUE;
  return FALSE;
}

/* Names the commands that do take `flag`, or else the options that are spelled nearly so. */
static void refuse_option(const FscCommand *command, const char *flag, GError **error) {
  g_autofree char *name = g_strndup(flag, strcspn(flag, "="));
  g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
  const FscOption *meant = NULL;
  for (const FscOption *option = fsc_options; option->name; option++) {
    g_autofree char *spelling = g_strconcat("--", option->name, NULL);
    if (g_str_equal(name, spelling) || g_str_equal(name, ((char[]){'-', option->letter, '\0'})))
      meant = option;
    if (option->set & command->option_sets)
      g_ptr_array_add(flags, g_steal_pointer(&spelling));
  }
  if (!meant) {
    fsc_set_unknown_name(error, "option", name, flags);
    return;
  }
  g_autoptr(GString) takers = g_string_new(NULL);
  for (const FscCommand *const *other = fsc_commands; *other; other++)
    if (meant->set & (*other)->option_sets)
      g_string_append_printf(takers, "%s%s", takers->len > 0 ? ", " : "", (*other)->name);
  g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE, "%s takes no %s, which is for %s", command->name,
              name, takers->str);
}

static gboolean parse_arguments(FscRun *run, char **arguments, GError **error) {
  g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
  const GOptionEntry common[] = {
      {"help", 'h', 0, G_OPTION_ARG_NONE, &run->arguments.help, NULL, NULL},
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &run->operands, NULL, NULL},
  };
  g_array_append_vals(entries, common, G_N_ELEMENTS(common));
  for (const FscOption *option = fsc_options; option->name; option++) {
    GOptionEntry entry = {.long_name = option->name,
                          .short_name = option->letter,
                          .arg = option->type,
                          .arg_data = G_STRUCT_MEMBER_P(&run->arguments, option->offset)};
    if (option->set & run->command->option_sets)
      g_array_append_val(entries, entry);
  }

  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_set_help_enabled(context, FALSE);
  g_option_context_add_main_entries(context, (GOptionEntry *)(gpointer)entries->data, NULL);
  g_auto(GStrv) copy = g_strdupv(arguments);
  g_autoptr(GError) cause = NULL;
  if (g_option_context_parse_strv(context, &copy, &cause))
    return TRUE;
  /* GLib tells which word it did not know only at the end of its message. */
  for (char **word = arguments; cause->code == G_OPTION_ERROR_UNKNOWN_OPTION && *word; word++) {
    if (**word == '-' && (*word)[1] && g_str_has_suffix(cause->message, *word)) {
      refuse_option(run->command, *word, error);
      return FALSE;
    }
  }
  g_set_error(error, FSC_ERROR, FSC_ERROR_USAGE, "%s; see fusescope %s --help", cause->message,
              run->command->name);
  return FALSE;
}

gboolean fsc_run_parse(FscRun *run, char **arguments, GError **error) {
  FscFusionOptions *options = &run->fusion_options;
  *options = FSC_FUSION_DEFAULTS;
  options->kind_overrides = run->kind_overrides =
      g_array_new(FALSE, FALSE, sizeof(FscKindOverride));
  run->arguments = default_arguments();
  run->noted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  if (!parse_arguments(run, arguments, error))
    return FALSE;
  if (run->arguments.help)
    return TRUE;

  run->n_operands = run->operands ? g_strv_length(run->operands) : 0;
  options->opt_level = run->arguments.opt_level;
  options->max_depth = (guint32)run->arguments.max_depth;
  options->max_args = (guint32)run->arguments.max_args;
  options->link_params = run->arguments.link_params;
  options->as_is = run->arguments.as_is;
  options->no_fold_constants = run->arguments.no_fold_constants;
  return check_operands(run, error) && check_files(run, error) && check_numbers(run, error) &&
         read_kind_overrides(run, error) && fsc_run_read_patterns(run, error);
}

void fsc_run_clear(FscRun *run) {
  for (const FscOption *option = fsc_options; option->name; option++) {
    if (option->type == G_OPTION_ARG_FILENAME)
      g_free(G_STRUCT_MEMBER(char *, &run->arguments, option->offset));
    else if (option->type == G_OPTION_ARG_FILENAME_ARRAY)
      g_strfreev(G_STRUCT_MEMBER(char **, &run->arguments, option->offset));
  }
  g_strfreev(run->operands);
  g_free(run->picture_title);
  g_clear_pointer(&run->noted, g_hash_table_unref);
  g_clear_pointer(&run->patterns, fsc_pattern_list_free);
  g_clear_pointer(&run->kind_overrides, g_array_unref);
}
