/* A network on standard output, for people or for scripts. */
#ifndef DART_NODEMAP_NETWORK_VIEW_H
#define DART_NODEMAP_NETWORK_VIEW_H

#include "network/network.h"

typedef struct {
  const dart_network_t *network;
  const dart_probe_report_t *probe; /* NULL unless it was measured */
} network_view_t;

dart_ret_t network_view_print(const network_view_t *view, bool as_json);

#endif
