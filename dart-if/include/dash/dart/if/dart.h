/* All of the interface that needs no MPI type. dart_mpi.h has the rest. */
#ifndef DART_IF_DART_H
#define DART_IF_DART_H

#include <dash/dart/if/dart_balance.h>
#include <dash/dart/if/dart_bind.h>
#include <dash/dart/if/dart_bootstrap.h>
#include <dash/dart/if/dart_check.h>
#include <dash/dart/if/dart_communication.h>
#include <dash/dart/if/dart_config.h>
#include <dash/dart/if/dart_device.h>
#include <dash/dart/if/dart_error.h>
#include <dash/dart/if/dart_initialization.h>
#include <dash/dart/if/dart_job.h>
#include <dash/dart/if/dart_job_query.h>
#include <dash/dart/if/dart_locality.h>
#include <dash/dart/if/dart_measure.h>
#include <dash/dart/if/dart_memory.h>
#include <dash/dart/if/dart_mesh.h>
#include <dash/dart/if/dart_network.h>
#include <dash/dart/if/dart_plan.h>
#include <dash/dart/if/dart_query.h>
#include <dash/dart/if/dart_run.h>
#include <dash/dart/if/dart_team_group.h>
#include <dash/dart/if/dart_team_split.h>
#include <dash/dart/if/dart_types.h>
#include <dash/dart/if/dart_version.h>
#include <dash/dart/if/dart_watch.h>

#endif
