/* The first step of a fix: how many units each machine should run. */
#ifndef DART_CHECK_FIX_GOAL_H
#define DART_CHECK_FIX_GOAL_H

#include "check/node_loads.h"
#include "launch/fix_flags.h"

/* What is asked of the machines that are like one. */
typedef struct {
  const dart_host_class_t *sample; /* their layout, and the settings of their units */
  int32_t num_units;
  int32_t threads; /* unless 0, what every unit must be told to run, to make the loads equal */
  double quota;    /* of each unit; 0 for none */
} dart_goal_t;

/* Whether the job has just a part of the host, and no cpuset keeps launchers to that part. */
static inline bool dart_goal_is_unfenced(const dart_goal_t *goal) {
  return goal->sample->layout->whole && goal->sample->bindings.count > 0 &&
         goal->sample->bindings.at[0].cpuset.count == 0;
}

typedef struct {
  const dart_node_loads_t *loads;
  dart_fault_t fault;
  int32_t model;                      /* the machine that the flags are made for */
  dart_goal_t goals[DART_MOST_GOALS]; /* the model's, and then the first ones that differ */
  int num_goals;
  bool has_more_goals;
  bool is_uniform;   /* all machines run as many units */
  int32_t num_units; /* of the whole job */
} dart_goals_t;

/* The job keeps its size unless it is too large, or the fault lies in the size. */
void dart_goals_set(dart_goals_t *goals, const dart_node_loads_t *loads, dart_fault_t fault,
                    int32_t model);

dart_goal_t dart_goals_of(const dart_goals_t *goals, int32_t machine);

/* The threads that a unit wants, or 0 if it does not say. */
int32_t dart_goal_threads(const dart_goals_t *goals, const dart_goal_t *goal, int32_t unit);

#endif
