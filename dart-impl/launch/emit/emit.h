/* Writing a plan out: what an emitter gets, and what the launchers' emitters share. */
#ifndef DART_LAUNCH_EMIT_EMIT_H
#define DART_LAUNCH_EMIT_EMIT_H

#include <jansson.h>

#include "launch/plan.h"

typedef struct {
  const dart_plan_t *plan;
  const dart_launcher_t *launcher; /* whose form it is; else the plan's */
  const char *const *program;      /* the words that end a command, up to NULL; may be NULL */
  json_t *findings;                /* for the JSON; may be NULL */
  dart_buffer_t text;
  dart_buffer_t notes;           /* lines on how the text must be used */
  dart_buffer_t lines;           /* scratch, for a file that a command writes first */
  int32_t *used_hosts, num_used; /* the hosts that have ranks, by their first rank */
  const char **used_names;       /* theirs, without repeats */
  int32_t num_names;
  dart_arena_t arena;
} dart_emission_t;

/* Appends to `text`, or fails if the form cannot express the plan. */
typedef dart_ret_t dart_emitter_t(dart_emission_t *emission);

typedef struct {
  const char *name, *summary;
  dart_emitter_t *emit;
  const char *alias; /* may be NULL */
} dart_form_t;

/* Refuses host names that could be taken for anything else. */
dart_ret_t dart_emit_check_names(const dart_emission_t *emission);

/* Whether the hosts are few, and have nothing that only a file can say. */
bool dart_emit_can_list_hosts(const dart_emission_t *emission);

/* The fullest host's bindings, if those of every other host are a prefix of them. Else NULL. */
const dart_host_bindings_t *dart_emit_common_bindings(const dart_plan_t *plan);

/* Appends the masks as a list such as "0-3,4+6". */
void dart_emit_mask_list(const dart_host_bindings_t *bindings, dart_buffer_t *text);

/* Says how to launch with a file, both at its top and in the notes. */
void dart_emit_needed_flags(dart_emission_t *emission, const char *flags);

/* If the plan binds, notes that only the other `form` holds the bindings. */
void dart_emit_note_lost_bindings(dart_emission_t *emission, const char *form);

/* Appends each of OpenMP's variables as BEFORE NAME=VALUE AFTER. */
void dart_emit_variables(dart_emission_t *emission, const char *before, const char *after);

/* Appends " env NAME=VALUE..." for those and the request's own, if there are any. */
void dart_emit_env(dart_emission_t *emission);

/* Appends the program's words, each after a space, for a shell. */
void dart_emit_program(dart_emission_t *emission);

/* Appends a command that saves the lines as `path`, and empties them. */
dart_ret_t dart_emit_saving(dart_emission_t *emission, dart_buffer_t *lines, const char *path);

/* Appends a command with the user's own host file and flags, if that would do as planned. */
bool dart_emit_as_typed(dart_emission_t *emission, const char *start, const char *size_flag);

/* The same for a classic launcher, for which no other command can be written. */
dart_ret_t dart_emit_only_as_typed(dart_emission_t *emission, const char *start);

#endif
