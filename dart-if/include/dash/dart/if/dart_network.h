/*
 * How hosts are wired, with no MPI: a graph of switches, a torus or mesh, or a flat network.
 * In both libraries; needs no dart_init. A network is read-only, so any thread may use it.
 *
 * Hops are the links on a shortest path: 0 within a node, 2 on one switch or a flat network, and 1
 * between neighbours on a torus or mesh. They are -1 where no path is known.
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

/** What a probe of the network has done. */
typedef struct {
  int num_nodes;
  int num_placed;    /**< Nodes whose place is settled. Below num_nodes if the budget ran out. */
  int64_t num_pairs; /**< Distinct pairs of nodes that were measured. */
  double seconds;
} dart_probe_report_t;

/**
 * Opens "flat", a shape such as "torus:8x8x8" or "mesh:16x16", or a file: Slurm's topology.conf or
 * topology.yaml, saved output of `scontrol show topology` or ibnetdiscover, SCore's Myrinet wiring,
 * or JSON. "topology.yaml#NAME" picks another topology than the default. The caller destroys it.
 */
DART_API dart_ret_t dart_network_open(const char *shape_or_path, dart_network_t **network_out);

/**
 * Writes a topology.conf if the path ends in ".conf", and otherwise JSON. Only JSON keeps a torus,
 * or the links of a graph that is no tree. A failure leaves an existing file unchanged.
 */
DART_API dart_ret_t dart_network_save(const dart_network_t *network, const char *path);

/** Accepts NULL. */
DART_API void dart_network_destroy(dart_network_t *network);

/** The source is a word such as "topology.conf", which the network owns. Any output may be NULL. */
DART_API dart_ret_t dart_network_describe(const dart_network_t *network,
                                          dart_network_kind_t *kind_out, const char **source_out,
                                          int *num_hosts_out);

/**
 * The hops between two hosts, by name. "n1" matches "n1.example.org". The hosts of a shape, and of
 * a job's network, are named by number: "0", "1" and so on.
 */
DART_API dart_ret_t dart_network_hops(const dart_network_t *network, const char *host_a,
                                      const char *host_b, int *hops_out);

/** The job's network, whose host n is node n, or NULL if it is unknown. The job owns it. */
DART_API dart_ret_t dart_job_network(const dart_job_t *job, const dart_network_t **network_out);

/** The hops between the nodes of two units. */
DART_API dart_ret_t dart_job_hops(const dart_job_t *job, dart_global_unit_t a, dart_global_unit_t b,
                                  int *hops_out);

DART_END_DECLS

#endif
