/* A small runtime's own types, at DART's path. It takes the locality records from the library. */
#ifndef TINY_TYPES_H
#define TINY_TYPES_H

#include <stdint.h>

typedef enum {
  DART_OK = 0,
  DART_ERR_INVAL = 2,
  DART_ERR_NOTFOUND = 3,
  DART_ERR_NOTINIT = 4,
  DART_ERR_OTHER = 999
} dart_ret_t;

typedef int32_t dart_unit_t;
typedef int16_t dart_team_t;

typedef struct {
  dart_unit_t id;
} dart_global_unit_t;

typedef struct {
  dart_unit_t id;
} dart_team_unit_t;

#include <dart-locality/dart_locality_types.h>

#endif
