/* Options and launchers' flags: what a table of them is made of, and what they are read into. */
#ifndef DART_LAUNCH_OPTIONS_H
#define DART_LAUNCH_OPTIONS_H

#include "launch/rules.h"

typedef struct dart_launcher dart_launcher_t;
typedef struct dart_option dart_option_t;

/* Extras are the flags that move no rank. A launch line repeats them, however it places ranks. */
typedef enum {
  DART_FLAG_OF_PLAN,
  DART_FLAG_EXTRA,
  DART_FLAG_EXTRA_VARIABLE
} dart_flag_role_t;

/* Open MPI and Hydra both have --map-by and --bind-to, but each has values that the other lacks. */
enum {
  DART_SYNTAX_OPENMPI = 1,
  DART_SYNTAX_HYDRA = 2,
  DART_SYNTAX_OPENMPI4 = 4,
  DART_SYNTAX_OPENMPI5 = 8,
  DART_SYNTAX_PACKAGE = 16, /* as a name of the socket */
  DART_SYNTAX_SIGN = 32     /* the value follows an = */
};

/* A flag as it was typed. */
typedef struct {
  char name[32];
  dart_flag_role_t role;
  const char *value, *second_value; /* each may be NULL */
  const dart_option_t *option;
  const char *cure; /* in place of the option's, if that depends on the value; may be NULL */
  const dart_launcher_t *owner; /* of that option, unless it is common */
  const char *setting;          /* NAME=VALUE if a variable stated it, and else NULL */
  bool is_common;               /* it is dart-plan's own, and valid under every launcher */
  unsigned syntax;              /* the DART_SYNTAX_ bits that its value needs */
} dart_flag_t;

/* What a plan is asked to be. Start it as {0}. It borrows the words that it was parsed from. */
typedef struct {
  const dart_launcher_t *launcher;      /* NULL unless --launcher or a pasted line names one */
  const dart_launcher_t *const *others; /* whose flags it accepts too, up to NULL; may be NULL */
  const char *const *program;           /* the words that end a command; may be NULL */
  bool is_pasted;                       /* the flags are those of a launch line */
  const char *hostfile, *host_list, *local;
  const char *default_hostfile;
  bool has_openmpi_host_list; /* --host, where a bare name is one slot */
  bool is_strict;
  bool reads_environment;                  /* its launcher's settings have been added */
  int32_t num_ranks, threads, local_slots; /* 0 unless given */
  int32_t omp_threads;    /* from -x or -genv, which leave the binding to the launcher */
  const char *omp_levels; /* what follows that number, as the ",2" of "4,2"; may be NULL */
  dart_rules_t rules;
  dart_rule_t shorthand; /* from --npernode and its like, which --map-by overrides */
  bool has_map_by, has_taskset;
  bool pins_threads;  /* with an OMP_PLACES or OMP_PROC_BIND of its own */
  dart_way_t old_way; /* from --byslot or --bynode */
  dart_flag_t *flags; /* all, in order, so a launcher can look up those that have no field here */
  int32_t num_flags, flag_capacity;
} dart_request_t;

/* What an option's reader works on. */
typedef struct {
  dart_request_t *request;
  dart_flag_t flag;
  const char *const **words; /* those after the value, for a flag that takes two */
} dart_reading_t;

typedef dart_ret_t dart_option_reader_t(dart_reading_t *reading);

/* A table of these ends with a row of {0}. */
struct dart_option {
  const char *names;          /* parted by spaces; each may be typed with one dash or two */
  dart_option_reader_t *read; /* NULL if the flag is only to be kept */
  bool has_value;
  bool may_have_value; /* after "=", or joined to one letter */
  int32_t highest;     /* for dart_read_number */
  const char *cure;    /* what to do under a launcher that lacks it; may be NULL */
  size_t field;        /* in the request, for dart_read_switch and dart_read_number */
};

#define DART_SWITCH(member) .read = dart_read_switch, .field = offsetof(dart_request_t, member)
#define DART_NUMBER(member, limit)                                                                 \
  .read = dart_read_number, .has_value = true, .field = offsetof(dart_request_t, member),          \
  .highest = (limit)

dart_option_reader_t dart_read_switch, dart_read_number, dart_read_extra;
dart_option_reader_t dart_read_map_by, dart_read_rank_by, dart_read_bind_to, dart_read_cpu_list;

/* Refuses a flag that may move ranks and is not modelled, with the option's cure if it has one. */
dart_option_reader_t dart_refuse_flag;

/* Matches "-name", "--name" and either with "=VALUE" against names parted by spaces. */
bool dart_option_is(const char *word, const char *names);

/* The table's row for the word, or NULL. The table may be NULL. */
const dart_option_t *dart_option_find(const dart_option_t *table, const char *word);

/* For flags such as --mca NAME VALUE. */
dart_ret_t dart_reading_take_second_value(dart_reading_t *reading);

/* Fails, and says that the flag takes `choices` in place of its value. */
dart_ret_t dart_reading_refuse(const dart_reading_t *reading, const char *choices);

/*
 * Open MPI 4 takes masks only from a file. In a launch line, the words "sh -c SCRIPT LIST" before
 * the program do instead: each rank picks its own from a LIST like that of Hydra's user:.
 * The second script is for hosts that differ. Like Hydra, it leaves a rank unbound if the list has
 * no mask for it, or none that its host has.
 */
extern const char dart_taskset_script[], dart_lenient_taskset_script[];

/* Whether the text has only the characters of a list such as 0-3,4+6. */
bool dart_is_mask_list(const char *text);

#endif
