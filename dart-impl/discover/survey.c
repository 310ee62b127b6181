#include "discover/survey.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "hardware/process.h"

dart_ret_t dart_survey_self(int unit, dart_buffer_t *process) {
  dart_process_t own;
  const dart_ret_t result = dart_process_inspect(unit, &own);
  if (result != DART_OK)
    return DART_FAIL_WITHIN(result, "unit %d", unit);
  dart_process_pack(&own, process);
  return dart_buffer_status(process);
}

dart_ret_t dart_survey_as_leader(const dart_transport_t *transport, dart_messages_t processes,
                                 dart_host_report_t *report, bool *is_real) {
  if (transport->host_name)
    DART_TRY(transport->host_name(report->name));
  else if (gethostname(report->name, sizeof report->name - 1) != 0)
    return DART_FAIL(DART_ERR_OTHER, "cannot read the host's name: %s", strerror(errno));
  const dart_ret_t result = dart_survey_host(processes, report, is_real);
  return result == DART_OK ? DART_OK : DART_FAIL_WITHIN(result, "host %s", report->name);
}
