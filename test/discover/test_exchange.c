/* The leaders' exchange, run in one process. */
#include <stdio.h>
#include <string.h>

#include "discover/exchange.h"
#include "support/tree.h"

enum {
  HOSTS = 12,
  HOST_UNITS = 3
};

/* Two layouts in turn, and on every third host the units are bound in reverse order. */
static void make_report(int32_t host, dart_host_report_t *report) {
  *report = (dart_host_report_t){.boot_id = 1, .unit_ids = DART_NEW(int32_t, HOST_UNITS)};
  require(report->unit_ids);
  snprintf(report->name, sizeof report->name, "rack%d-n%d.site", host / 5, host);
  dart_job_t *model =
      test_job(host % 2 ? "'nodes': [{'hosts': 'a', 'layout': {'cores': 3, 'numa': 3}}]"
                        : "'nodes': [{'hosts': 'a', 'layout': {'cores': 4}}]");
  report->layout = dart_layout_retain(model->host_classes[0].layout);
  dart_job_destroy(model);
  for (int32_t i = 0; i < report->layout->num_memories; i++)
    report->layout->memories[i].typical_mib = 1000 + host;
  for (int32_t local = 0; local < HOST_UNITS; local++) {
    dart_cpuset_t mask = {0};
    dart_cpuset_add(&mask, host % 3 == 2 ? HOST_UNITS - 1 - local : local);
    assert_ok(dart_host_bindings_add(&report->bindings, &mask, NULL, (dart_unit_settings_t){0}));
    report->unit_ids[local] = local * HOSTS + host;
  }
  assert_ok(dart_host_report_finish(report));
}

static void what_hosts_share_is_sent_once(void **state) {
  (void)state;
  dart_host_report_t reports[HOSTS];
  dart_buffer_t sample = {0};
  dart_buffer_t summaries = {0};
  dart_buffer_t requests = {0};
  dart_buffer_t details = {0};
  int summary_starts[HOSTS + 1] = {0};
  int detail_starts[HOSTS + 1] = {0};
  for (int32_t host = 0; host < HOSTS; host++)
    make_report(host, &reports[host]);
  dart_exchange_sample(&reports[0], &sample);
  for (int32_t host = 0; host < HOSTS; host++) {
    assert_ok(dart_exchange_summary(&reports[host], &sample, &summaries));
    summary_starts[host + 1] = (int)summaries.size;
  }
  const dart_messages_t all_summaries = {HOSTS, summaries.data, summary_starts};
  assert_ok(dart_exchange_requests(all_summaries, &requests));
  for (int32_t host = 0; host < HOSTS; host++) {
    assert_ok(dart_exchange_details(&reports[host], host, &requests, &details));
    detail_starts[host + 1] = (int)details.size;
    assert_int_equal(detail_starts[host + 1] > detail_starts[host], host <= 2);
  }
  dart_job_t *job = NULL;
  assert_ok(dart_exchange_job(&sample, all_summaries,
                              (dart_messages_t){HOSTS, details.data, detail_starts}, &job));
  assert_int_equal(job->num_host_classes, 2);
  for (int32_t host = 0; host < HOSTS; host++) {
    for (int32_t local = 0; local < HOST_UNITS; local++) {
      dart_hwinfo_t info;
      assert_ok(dart_job_hwinfo(job, DART_GLOBAL_UNIT_ID(reports[host].unit_ids[local]), &info));
      assert_string_equal(info.host, reports[host].name);
      assert_int_equal(info.cpu_id, reports[host].bindings.at[local].mask.at[0]);
      assert_int_equal(info.numa_memory_bytes, 1000 + host);
    }
    dart_host_report_release(&reports[host]);
  }
  dart_job_destroy(job);
  dart_buffer_release(&sample);
  dart_buffer_release(&summaries);
  dart_buffer_release(&requests);
  dart_buffer_release(&details);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(what_hosts_share_is_sent_once)};
  return cmocka_run_group_tests_name("exchange", tests, NULL, NULL);
}
