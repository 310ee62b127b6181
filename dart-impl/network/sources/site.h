/* Sources of the network that a site provides for all of its jobs. */
#ifndef DART_NETWORK_SOURCES_SITE_H
#define DART_NETWORK_SOURCES_SITE_H

#include "network/network.h"

/* The file that DART_NETWORK_FILE names. */
bool dart_site_has_file(void);
dart_ret_t dart_site_load_file(dart_network_t **network);

/* The topology.yaml or topology.conf beside SLURM_CONF, or else in /etc/slurm. */
bool dart_site_has_slurm(void);
dart_ret_t dart_site_load_slurm(dart_network_t **network);

/* Runs the ibnetdiscover on the PATH, which sweeps the whole fabric and needs privileges. */
dart_ret_t dart_site_run_ibnetdiscover(dart_network_t **network);

#endif
