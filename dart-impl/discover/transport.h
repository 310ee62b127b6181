/*
 * How the units of a live job talk to each other during discovery. Only the first four fields are
 * required. Discovery builds each missing collective from the allgather.
 */
#ifndef DART_DISCOVER_TRANSPORT_H
#define DART_DISCOVER_TRANSPORT_H

#include <dash/dart/if/dart_network.h>

typedef struct dart_transport dart_transport_t;

struct dart_transport {
  int rank, size; /* rank r is unit r */
  void *context;

  /*
   * Each unit gives `bytes` bytes, and gets those of all in rank order. Returns 0 on success.
   * A unit never calls it again after a failure, so it must fail on the others too, at once or at
   * their next call.
   */
  int (*allgather)(void *context, const void *mine, size_t bytes, void *all);

  /* These work like MPI's collectives on bytes, and set the error text. Rank 0 gathers. */
  dart_ret_t (*minimum)(void *context, int mine, int *lowest);
  dart_ret_t (*bitwise_or)(void *context, uint32_t mine, uint32_t *all);
  dart_ret_t (*broadcast)(void *context, void *data, int bytes, int root);
  dart_ret_t (*gather)(void *context, const void *mine, int bytes, void *all);
  dart_ret_t (*gatherv)(void *context, const void *mine, int bytes, void *all, const int *sizes,
                        const int *starts);

  /*
   * A new transport of the units whose `key` is not negative, in its order. The others leave `part`
   * as it is. A transport with either split also has `destroy`, for the context of a part.
   */
  dart_ret_t (*split)(void *context, int key, dart_transport_t *part);
  /* The units that share memory with this one, in rank order. Used if none above is missing. */
  dart_ret_t (*split_by_host)(void *context, dart_transport_t *part);
  void (*destroy)(void *context);

  /* Local. The default is gethostname. */
  dart_ret_t (*host_name)(char name[DART_LOCALITY_HOST_MAX_SIZE]);

  /* Collective. A barrier that calls `work` again and again while it waits. */
  dart_ret_t (*busy_barrier)(void *context, void (*work)(void *), void *argument);

  /* Collective, for DART_NETWORK=probe. Times messages between nodes. Rank 0 gets the results. */
  dart_ret_t (*probe)(const dart_transport_t *transport, const dart_job_t *job,
                      dart_network_t **network, dart_probe_report_t *report);
};

#endif
