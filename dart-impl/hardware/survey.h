/* A host leader's work: one load of hwloc, and a binding for each of the host's units. */
#ifndef DART_HARDWARE_SURVEY_H
#define DART_HARDWARE_SURVEY_H

#include "job/bindings.h"
#include "job/layout.h"

/* The large parts of a report, which many hosts have in common. */
enum {
  DART_DETAIL_LAYOUT,
  DART_DETAIL_BINDINGS,
  DART_NUM_DETAILS
};

/* What a leader knows of its host. Start it as {0}. */
typedef struct {
  char name[DART_LOCALITY_HOST_MAX_SIZE];
  uint32_t boot_id;      /* 0 if unknown */
  bool skips_papi;       /* an option: its start leaves SIGPROF ignored, and gives only a clock */
  dart_layout_t *layout; /* its typical memory sizes are this host's */
  dart_host_bindings_t bindings;
  int32_t *unit_ids; /* one for each binding, ascending */
  dart_buffer_t packed[DART_NUM_DETAILS];
} dart_host_report_t;

/* Packs the details, once the other fields are filled. */
dart_ret_t dart_host_report_finish(dart_host_report_t *report);
void dart_host_report_release(dart_host_report_t *report);

/*
 * `processes` are packed dart_process_t, by unit id. Fills all of the report but its name.
 * `is_real` is false if hwloc's variables put another machine in place of this one; masks and
 * quotas then mean nothing, and each unit has all of that machine.
 */
dart_ret_t dart_survey_host(dart_messages_t processes, dart_host_report_t *report, bool *is_real);

#endif
