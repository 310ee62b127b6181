/* Settings outside the command line: variables that a launcher reads in place of its flags. */
#ifndef DART_LAUNCH_SETTINGS_H
#define DART_LAUNCH_SETTINGS_H

#include "launch/plan.h"

/*
 * A table of these ends with a row of {0}. A variable belongs to the first row that names it. It
 * acts as the row's flag, unless the command line or an earlier variable states that flag. An empty
 * variable is not set, and neither is one that says 0, false, no or off to a flag without a value.
 */
typedef struct {
  const char *variables; /* parted by spaces; NAME* stands for all that start with NAME */
  const char *flag;      /* as typed; "" if they move no rank; NULL if they are not modelled */
  const char *unless;    /* other flags that override them, as an option's names; may be NULL */
  const dart_option_t *option; /* reads them, if the launcher has no such flag; may be NULL */
  const char *heir;            /* the variable to set, if this version ignores them; may be NULL */
  bool may_stay;               /* they cannot upset a command that states the hosts and the CPUs */
} dart_setting_t;

/* Adds the flags that the environment states to the request, and warns of what it cannot follow. */
dart_ret_t dart_plan_follow_settings(dart_plan_t *plan);

/* The flags that list hosts, and so override a variable that does. */
#define DART_HOST_FLAGS "hostfile machinefile f hosts hostlist host H"

/*
 * For a command that states its placement in full: appends "env -u NAME... " if any variables are
 * set that could upset it.
 */
void dart_settings_unset(const dart_setting_t *table, dart_buffer_t *text);

/* The same advice for a file, as a line of the notes. */
void dart_settings_note(const dart_setting_t *table, dart_buffer_t *notes);

#endif
