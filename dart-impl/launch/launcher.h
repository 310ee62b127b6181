/*
 * A launcher: its options, defaults, hosts, mapping and binding, and how it writes a command and a
 * fix. Planning, emitting and fixing see launchers only through this record. To add one, define a
 * record in a new file of launchers/, and add its row to launchers/table.c.
 */
#ifndef DART_LAUNCH_LAUNCHER_H
#define DART_LAUNCH_LAUNCHER_H

#include "base/array.h"
#include "launch/binding.h"
#include "launch/emit/emit.h"
#include "launch/fix_flags.h"
#include "launch/mapping.h"
#include "launch/settings.h"

/* What a launcher does with the host that it runs on. */
typedef enum {
  DART_LOCAL_AS_LISTED,
  DART_LOCAL_FIRST,            /* moves it to the front, if it is listed */
  DART_LOCAL_FIRST_BY_DEFAULT, /* the same, unless a flag lists the hosts */
  DART_LOCAL_ALWAYS            /* uses it even if it is not listed */
} dart_local_use_t;

struct dart_launcher {
  const char *name, *title; /* as --launcher takes it, and as sentences call it */
  const char *commands;     /* that start it, parted by spaces; the first is its real program */
  const char *allocation;   /* variables that are set in its allocations; may be NULL */
  const char
      *mark; /* a variable that tells its tasks from those of its older version; may be NULL */

  /* Options. The later tables are for those that several versions share. */
  const dart_option_t *options[3];
  bool uses_getopt; /* so it takes -n8 and --name=value, and shares no flags with the mpiruns */
  unsigned syntax;  /* the DART_SYNTAX_ bits that it accepts */
  const char *help; /* lines on its flags, for --help; may be NULL */
  const dart_setting_t *settings; /* the variables that act as flags; may be NULL */
  /* For a flag that stands for a variable, as --mca does, how its name starts. Both may be NULL. */
  const char *(*variable_prefix)(const dart_flag_t *flag);

  /* Defaults. The functions may be NULL. */
  bool oversubscribes; /* without being asked to */
  bool has_ranks_per_host;
  void (*settle_rules)(const dart_request_t *request, dart_rules_t *rules);
  void (*show_defaults)(const dart_plan_t *plan, dart_rules_t *rules); /* for the table */
  dart_ret_t (*settle_flags)(const dart_request_t *request, dart_rules_t *rules,
                             dart_buffer_t *warnings); /* in place of the mpiruns' rules */
  void (*write_policy)(const dart_plan_t *plan, dart_buffer_t *text);

  /* Hosts. */
  unsigned dialects; /* a bit for each dialect of host file that it is the default for */
  unsigned quirks;   /* those that it trips over */
  bool shortens_names, keeps_empty_hosts;
  bool splits_repeated_hosts; /* a host that is listed again later is another node */
  bool has_slot_per_core;     /* on a host without a count */
  dart_local_use_t local_use;
  void (*name_hosts)(const dart_request_t *request, dart_buffer_t *list); /* where none are given */

  /* Gives each rank a host. */
  dart_ret_t (*place)(dart_placer_t *placer);

  /* Gives the ranks of one host their CPUs. */
  dart_binder_t *bind;
  bool binds_hosts_alike;                  /* it takes one list of masks for all of them */
  dart_ret_t (*review)(dart_plan_t *plan); /* adds warnings to a whole plan; may be NULL */

  /* Appends a launch line, up to the variables and the program. */
  dart_emitter_t *write_command;
  const char *variable_flag; /* NULL if variables go to env(1), before the program */
  bool forwards_environment; /* so a variable without a value needs no flag */
  bool wants_one_dash;
  const dart_form_t *forms; /* its files for --emit, ending in {0}; may be NULL */

  /* Fixes. `fix_key` is NULL if it has none. */
  const char *fix_key; /* in JSON */
  bool masks_need_shell;
  dart_fix_proposer_t *propose_fixes;
  dart_fix_writer_t *write_fix;
};

/* Ends in NULL. The first is the default. */
extern const dart_launcher_t *const dart_launchers[];
extern const int dart_num_launchers;

/* By its name or its fix's key, in any case. NULL if there is none. */
const dart_launcher_t *dart_launcher_find(const char *name);

/* The launcher that started this process, or NULL. */
const dart_launcher_t *dart_launcher_of_task(void);

static inline const dart_option_t *dart_launcher_option(const dart_launcher_t *launcher,
                                                        const char *word) {
  const dart_option_t *option = NULL;
  for (size_t i = 0; i < DART_COUNT_OF(launcher->options) && !option; i++)
    option = dart_option_find(launcher->options[i], word);
  return option;
}

static inline bool dart_launcher_knows(const dart_launcher_t *launcher, const dart_flag_t *flag) {
  return flag->is_common ||
         (dart_launcher_option(launcher, flag->name) && !(flag->syntax & ~launcher->syntax));
}

#endif
