#include "planning.h"

#include <hwloc.h>
#include <stdio.h>
#include <string.h>

#include "base/document.h"
#include "base/ranges.h"

dart_ret_t plan_from(const char *topology, const char *hostfile, const char *options,
                     dart_plan_t **plan) {
  const char *words[40] = {"--local", "login", "--topology", topology};
  size_t count = 4;
  if (hostfile) {
    words[count++] = "--hostfile";
    words[count++] = test_write_file("hosts", hostfile);
  }
  char copy[400];
  snprintf(copy, sizeof copy, "%s", options);
  char *rest = NULL;
  for (char *word = strtok_r(copy, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
    require(count < DART_COUNT_OF(words) - 1);
    for (char *mark = strchr(word, '~'); mark; mark = strchr(mark, '~'))
      *mark = ' ';
    words[count++] = word;
  }
  return dart_plan_create(words, plan);
}

static void describe(const dart_plan_t *plan, show_t show, dart_buffer_t *text) {
  size_t size = 0;
  assert_ok(dart_plan_size(plan, &size));
  for (int rank = 0; rank < (int)size; rank++) {
    const char *host = NULL;
    const int32_t *cpus = NULL;
    size_t num_cpus = 0;
    assert_ok(dart_plan_host(plan, rank, &host));
    assert_ok(dart_plan_cpus(plan, rank, &cpus, &num_cpus));
    dart_buffer_printf(text, "%s%s%s", rank > 0 ? " " : "", show == SHOW_CPUS ? "" : host,
                       show == SHOW_BOTH ? "/" : "");
    if (show != SHOW_HOSTS)
      dart_ranges_format(cpus, (int32_t)num_cpus, 0, text);
  }
}

void plan_expect(const char *topology, show_t show, const plan_case_t *cases, size_t count) {
  for (const plan_case_t *it = cases; it < cases + count; it++) {
    dart_plan_t *plan = NULL;
    dart_buffer_t text = {0};
    const dart_ret_t result = plan_from(topology, it->hostfile, it->options, &plan);
    if (result == DART_OK)
      describe(plan, show, &text);
    const char *actual = result == DART_OK ? dart_buffer_text(&text) : dart_last_error();
    if (*it->expected == '!' ? result != DART_ERR_INVAL || !strstr(actual, it->expected + 1)
                             : strcmp(actual, it->expected) != 0)
      test_fail_at(__FILE__, __LINE__, "'%s' on '%s': expected '%s', got '%s'", it->options,
                   it->hostfile ? it->hostfile : "", it->expected, actual);
    dart_buffer_release(&text);
    dart_plan_destroy(plan);
  }
}

int plan_read_records(const char *path, void (*expect)(const json_t *launch)) {
  dart_document_t document;
  assert_ok(dart_document_load(&document, test_source_path(path)));
  for (char *line = NULL; dart_document_next_line(&document, &line) == DART_OK && line;) {
    json_t *launch = json_loads(line, 0, NULL);
    require(launch);
    expect(launch);
    json_decref(launch);
  }
  const int count = document.line;
  dart_document_release(&document);
  return count;
}

static const char *text_of(const json_t *object, const char *key) {
  return json_string_value(json_object_get(object, key));
}

void plan_expect_record(const json_t *launch, const char *key, const char *options) {
  char words[1000];
  snprintf(words, sizeof words, "%s %s", options, text_of(launch, "flags"));
  const json_t *ranks = json_object_get(launch, key);
  dart_buffer_t expected = {0};
  dart_buffer_append_text(&expected, json_is_array(ranks) ? "" : "!");
  for (size_t i = 0; i < json_array_size(ranks); i++)
    dart_buffer_printf(&expected, "%s%s/%s", i > 0 ? " " : "",
                       json_string_value(json_array_get(json_array_get(ranks, i), 0)),
                       json_string_value(json_array_get(json_array_get(ranks, i), 1)));
  plan_expect(text_of(launch, "topology"), SHOW_BOTH,
              &(plan_case_t){text_of(launch, "hostfile"), words, expected.data}, 1);
  dart_buffer_release(&expected);
}

const char *plan_restricted_node(const char *synthetic, const char *mask) {
  static char path[1000];
  snprintf(path, sizeof path, "%s", test_scratch_path("restricted.xml"));
  hwloc_topology_t topology = NULL;
  hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
  require(cpus && hwloc_bitmap_sscanf(cpus, mask) == 0 && hwloc_topology_init(&topology) == 0);
  require(hwloc_topology_set_synthetic(topology, synthetic) == 0);
  require(hwloc_topology_load(topology) == 0 && hwloc_topology_restrict(topology, cpus, 0) == 0);
  require(hwloc_topology_export_xml(topology, path, 0) == 0);
  hwloc_topology_destroy(topology);
  hwloc_bitmap_free(cpus);
  return path;
}
