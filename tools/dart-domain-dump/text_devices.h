/* GPUs and network cards in the text. */
#ifndef DUMP_TEXT_DEVICES_H
#define DUMP_TEXT_DEVICES_H

#include "domain/store.h"
#include "lines.h"

/* A line for each device of a node, with the units that should use it. */
dart_ret_t dump_print_node_devices(dump_lines_t *lines, const dart_domain_t *node, size_t indent);

/* Items such as "GPUs 0,1" and "mlx5_0", for a domain within a node. Ethernet is left out. */
dart_ret_t dump_put_devices(dump_lines_t *lines, const dart_domain_t *domain);

/* Items for the GPUs of the children from `first` to `end`, together. */
dart_ret_t dump_put_gpus_of_run(dump_lines_t *lines, const dart_domain_t *parent, int first,
                                int end);

#endif
