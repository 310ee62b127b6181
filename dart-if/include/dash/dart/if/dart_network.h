/*
 * How hosts are wired, with no MPI: a graph of switches, a torus or mesh, or a flat network.
 * In both libraries; needs no dart_init. A network is read-only, so any thread may use it.
 */
#ifndef DART_IF_NETWORK_H
#define DART_IF_NETWORK_H

#include <dash/dart/if/dart_job.h>

DART_BEGIN_DECLS

typedef struct dart_network dart_network_t;

typedef enum {
  DART_NETWORK_FLAT = 0, /**< All hosts are equally far apart, as on one switch. */
  DART_NETWORK_SWITCHES = 1,
  DART_NETWORK_TORUS = 2, /**< A grid with at least one axis that wraps around. */
  DART_NETWORK_MESH = 3
} dart_network_kind_t;

/** Accepts NULL. */
DART_API void dart_network_destroy(dart_network_t *network);

DART_END_DECLS

#endif
