/*
 * A plan is made in three steps: listing the hosts as the launcher sees them, mapping each rank to
 * a host, and binding it to CPUs. Hosts that are alike share their bindings, so a plan takes 12
 * bytes a rank.
 */
#ifndef DART_LAUNCH_PLAN_H
#define DART_LAUNCH_PLAN_H

#include <dash/dart/if/dart_mesh.h>
#include <dash/dart/if/dart_plan.h>

#include "job/bindings.h"
#include "launch/hosts/hostfile.h"
#include "launch/hosts/rankfile.h"
#include "launch/options.h"

/* What the launcher takes for one node. Hydra may take one name for several. */
typedef struct {
  int32_t name;  /* in the plan's `names` */
  int32_t entry; /* its first entry in the file, or -1 */
  int32_t topology;
  int32_t slots, ceiling; /* a ceiling of 0 is none */
  bool has_count;         /* otherwise the slots are the launcher's default */
  int32_t binding;        /* its binding=, in the file's `texts`, or -1 */
  int32_t quota;          /* the ranks to map to it: its slots, unless -ppn or --threads sets it */
  int32_t num_ranks, first_rank; /* its part of the plan's `ranks_by_host` */
  int32_t bindings;              /* -1 if it has no ranks */
  int32_t num_gpus;              /* that the launcher gives its ranks; 0 if it does not say */
} dart_plan_host_t;

typedef struct {
  const char *source; /* NULL for this machine */
  dart_layout_t *layout;
} dart_plan_topology_t;

typedef struct {
  int32_t topology, num_gpus;
  dart_host_bindings_t bindings; /* in the order of the host's ranks */
  bool is_bound;                 /* some mask is less than the whole host */
} dart_plan_bindings_t;

/* What --traffic or --dims has done. */
typedef struct {
  const char *reason, *unit; /* NULL without either */
  dart_mesh_report_t report;
  int32_t
      *binding_of_rank; /* among its host's in the launcher's own order; NULL if no rank moved */
} dart_plan_order_t;

struct dart_plan {
  dart_request_t request; /* its words are in the arena */
  const dart_launcher_t *launcher;
  dart_rules_t rules;
  int32_t threads;                  /* 0 unless given */
  bool has_native_flags;            /* the launcher knows them all */
  bool packs_threads;               /* --threads decides the CPUs, and not the launcher */
  dart_buffer_t flags, extra_flags; /* from dart_request_format_flags */
  dart_hostfile_t file;
  dart_rankfile_t rankfile;
  const char *local; /* the launching host's name */

  dart_intern_t names;       /* as they were first given */
  dart_intern_t short_names; /* of those that the launcher cuts, each with its name's number */
  dart_plan_host_t *hosts;
  int32_t num_hosts;
  int32_t local_host;     /* the first that is the launching host, or -1 */
  int32_t *host_of_entry; /* -1 for an entry that was dropped */
  dart_plan_topology_t *topologies;
  int32_t num_topologies;

  int32_t num_ranks;
  bool is_bound, is_oversubscribed; /* on some host */
  int32_t *host_of_rank, *binding_of_rank, *ranks_by_host;
  dart_plan_bindings_t *binding_sets;
  int32_t num_binding_sets, bindings_capacity;
  dart_plan_order_t order;

  dart_buffer_t warnings;
  dart_arena_t arena;
};

/* Reading the files and lists that only Open MPI has. The last is for a plan with no other hosts.
 */
dart_ret_t dart_plan_read_rankfile(dart_plan_t *plan);
dart_ret_t dart_plan_read_host_flags(dart_plan_t *plan);
dart_ret_t dart_plan_read_default_hosts(dart_plan_t *plan);

/* The steps before mapping, in order. */
dart_ret_t dart_plan_settle_rules(dart_plan_t *plan);
dart_ret_t dart_plan_list_hosts(dart_plan_t *plan);
dart_ret_t dart_plan_assign_topologies(dart_plan_t *plan);
dart_ret_t dart_plan_confine_hosts(dart_plan_t *plan); /* to their parts in a Slurm job */

/* The rules that the flags mean to the launcher, if it knows them all. Warnings are appended. */
dart_ret_t dart_request_rules(const dart_request_t *request, const dart_launcher_t *launcher,
                              dart_rules_t *rules, dart_buffer_t *warnings);

/* Makes the present error text a warning, or fails with it under --strict. */
dart_ret_t dart_plan_warn_unless_strict(dart_plan_t *plan);

/* The same for flags or files that a command must not repeat. */
dart_ret_t dart_plan_warn_of_flags(dart_plan_t *plan);

/* How much of a name Open MPI keeps: up to the first dot, unless it is an address. */
size_t dart_short_name_length(const char *name);

bool dart_plan_shortens_names(const dart_plan_t *plan);

/* The number in `names` of this name, or else of one that differs only in its domain. Else -1. */
int32_t dart_plan_find_name(const dart_plan_t *plan, const char *name);

/* Whether a launcher that does or does not shorten names takes this one for its own host. */
bool dart_plan_is_local(const dart_plan_t *plan, bool shortens_names, const char *name);

static inline const char *dart_plan_host_name(const dart_plan_t *plan, int32_t host) {
  return dart_intern_key(&plan->names, plan->hosts[host].name);
}

static inline const dart_layout_t *dart_plan_layout(const dart_plan_t *plan, int32_t host) {
  return plan->topologies[plan->hosts[host].topology].layout;
}

/* The host's ranks, ascending. */
static inline const int32_t *dart_plan_ranks(const dart_plan_t *plan, int32_t host) {
  return plan->ranks_by_host + plan->hosts[host].first_rank;
}

static inline const dart_binding_t *dart_plan_binding(const dart_plan_t *plan, int32_t rank) {
  const dart_plan_bindings_t *bindings =
      &plan->binding_sets[plan->hosts[plan->host_of_rank[rank]].bindings];
  return &bindings->bindings.at[plan->binding_of_rank[rank]];
}

static inline dart_cpulist_t dart_plan_mask(const dart_plan_t *plan, int32_t rank) {
  return dart_plan_binding(plan, rank)->mask;
}

#endif
