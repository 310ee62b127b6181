/* The types of DART's interface that a runtime with DART's teams has itself. */
#ifndef DART_IF_BASE_TYPES_H
#define DART_IF_BASE_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** What a call returns. After any code but DART_OK, dart_last_error() names the cause. */
typedef enum {
  DART_OK = 0,
  DART_PENDING = 1,
  DART_ERR_INVAL = 2,
  DART_ERR_NOTFOUND = 3,
  DART_ERR_NOTINIT = 4,
  DART_ERR_NOMEM = 5,
  DART_ERR_OTHER = 999
} dart_ret_t;

/** Exit statuses, as for dart_abort. */
enum {
  DART_EXIT_SUCCESS = 0,
  DART_EXIT_ABORT = 1,
  DART_EXIT_ASSERT = -6
};

/** A unit is one process of the job. */
typedef int32_t dart_unit_t;
#define DART_UNDEFINED_UNIT_ID ((dart_unit_t)-1)

/** A unit's id in DART_TEAM_ALL. */
typedef struct dart_global_unit {
  dart_unit_t id;
#ifdef __cplusplus
  constexpr dart_global_unit() : id(DART_UNDEFINED_UNIT_ID) {
  }
  constexpr dart_global_unit(dart_unit_t unit) : id(unit) {
  }
#endif
} dart_global_unit_t;

/** A unit's id within one team. */
typedef struct dart_local_unit {
  dart_unit_t id;
#ifdef __cplusplus
  constexpr dart_local_unit() : id(DART_UNDEFINED_UNIT_ID) {
  }
  constexpr dart_local_unit(dart_unit_t unit) : id(unit) {
  }
#endif
} dart_team_unit_t;

#ifdef __cplusplus
#define DART_GLOBAL_UNIT_ID(unit) (dart_global_unit_t(static_cast<dart_unit_t>(unit)))
#define DART_TEAM_UNIT_ID(unit) (dart_team_unit_t(static_cast<dart_unit_t>(unit)))
#else
#define DART_GLOBAL_UNIT_ID(unit) ((dart_global_unit_t){(dart_unit_t)(unit)})
#define DART_TEAM_UNIT_ID(unit) ((dart_team_unit_t){(dart_unit_t)(unit)})
#endif
#define DART_UNDEFINED_GLOBAL_UNIT_ID DART_GLOBAL_UNIT_ID(DART_UNDEFINED_UNIT_ID)
#define DART_UNDEFINED_TEAM_UNIT_ID DART_TEAM_UNIT_ID(DART_UNDEFINED_UNIT_ID)

static inline dart_global_unit_t dart_create_global_unit(dart_unit_t unit) {
  return DART_GLOBAL_UNIT_ID(unit);
}

static inline dart_team_unit_t dart_create_team_unit(dart_unit_t unit) {
  return DART_TEAM_UNIT_ID(unit);
}

/** A team is an ordered set of units with a communicator and a tree of its own. */
typedef int16_t dart_team_t;
#define DART_TEAM_ALL ((dart_team_t)0)
#define DART_TEAM_NULL ((dart_team_t)-1)
#define DART_UNDEFINED_TEAM_ID ((dart_team_t)-1)

/** A group is a local set of global unit ids, kept ascending. */
typedef struct dart_group_struct *dart_group_t;
#define DART_GROUP_NULL ((dart_group_t)NULL)

typedef enum {
  DART_THREAD_SINGLE = 0,
  DART_THREAD_MULTIPLE = 10
} dart_thread_support_level_t;

typedef struct {
  int log_enabled; /**< Set it to 0 to silence what DART_LOG_LEVEL asked for. */
} dart_config_t;

#endif
