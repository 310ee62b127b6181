/* A domain's memories, and which of them each policy picks. */
#include <string.h>

#include "domain/memories.h"
#include "support/tree.h"

/* The first socket has HBM and a GPU, and the second slow and fast expansion cards. */
#define TIERS                                                                                      \
  "{'cores': 10, 'memories': [{'cpus': '0-3', 'os_index': 0, 'mib': 64},"                          \
  "{'cpus': '0-3', 'os_index': 4, 'kind': 'hbm', 'mib': 16},"                                      \
  "{'cpus': '0-3', 'os_index': 250, 'kind': 'gpu', 'mib': 8},"                                     \
  "{'cpus': '4-5', 'os_index': 1, 'mbps': 100}, {'cpus': '6-7', 'os_index': 2, 'mbps': 100},"      \
  "{'cpus': '4-7', 'os_index': 5, 'kind': 'nvm', 'mbps': 20, 'mib': 512},"                         \
  "{'cpus': '6-7', 'os_index': 6, 'kind': 'gpu', 'mbps': 900},"                                    \
  "{'cpus': '4-5', 'os_index': 7, 'kind': 'cxl', 'mbps': 150}]}"
#define TWO_NODES "'nodes': [{'hosts': 'a,b', 'layout': " TIERS ", 'units': ['1']}]"

enum {
  MOST_MEMORIES = 64
};

static void domains_list_what_is_local_to_them(void **state) {
  (void)state;
  dart_domain_t *root = test_tree(TWO_NODES, 0);
  dart_memory_t memories[MOST_MEMORIES] = {0};
  int count = 0;
  assert_ok(dart_domain_memories(root, 0, NULL, &count));
  assert_int_equal(count, 16);
  assert_ok(dart_domain_memories(test_find(root, ".1.0.0.0"), 2, memories, &count));
  assert_int_equal(count, 3);
  require(memories[0].kind == DART_MEMORY_DRAM && memories[0].bytes == 64 << 20);
  require(memories[1].kind == DART_MEMORY_HBM && memories[1].bytes == 16 << 20);
  require(memories[1].os_index == 4 && memories[1].node_id == 1 && memories[1].mbps == -1);
  assert_int_equal(memories[2].bytes, 0);
  assert_ok(dart_domain_memories(test_find(root, ".0.0.1"), MOST_MEMORIES, memories, &count));
  require(count == 3 && memories[0].bytes == -1 && memories[1].kind == DART_MEMORY_NVM);
  assert_ok(dart_domain_memories(test_find(root, ".0.0.3"), MOST_MEMORIES, memories, &count));
  assert_int_equal(count, 0);
  assert_fails(dart_domain_memories(root, -1, memories, &count), DART_ERR_INVAL, "capacity");
  assert_fails(dart_domain_memories(root, 1, NULL, &count), DART_ERR_INVAL, "memories_out");
  dart_domain_destroy(root);
}

static void policies_pick_memories_or_say_that_they_fell_back(void **state) {
  (void)state;
  static const struct {
    const char *cpus;
    dart_alloc_policy_t policy;
    dart_placed_t placed;
    const char *memories;
  } cases[] = {
      {"1", DART_ALLOC_LOCAL, DART_PLACED_AS_ASKED, "0"},
      {"0-9", DART_ALLOC_INTERLEAVED, DART_PLACED_AS_ASKED, "0-2"},
      {"1", DART_ALLOC_FASTEST, DART_PLACED_AS_ASKED, "4"},
      {"0-7", DART_ALLOC_FASTEST, DART_PLACED_AS_ASKED, "4,7"},
      {"6-7", DART_ALLOC_FASTEST, DART_PLACED_LOCAL, "2"},
      {"8-9", DART_ALLOC_LOCAL, DART_PLACED_ANYWHERE, NULL},
  };
  dart_job_t *job = test_job(TWO_NODES);
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    dart_cpuset_t cpus = {0};
    dart_cpuset_t chosen = {0};
    dart_cpuset_t expected = {0};
    assert_ok(dart_cpuset_parse(&cpus, cases[i].cpus));
    if (cases[i].memories)
      assert_ok(dart_cpuset_parse(&expected, cases[i].memories));
    const dart_layout_t *layout = dart_job_host_class(job, 0)->layout;
    assert_int_equal(dart_choose_memories(layout, &cpus, cases[i].policy, &chosen),
                     cases[i].placed);
    require(dart_cpuset_is_equal(&chosen, &expected));
  }
  dart_job_destroy(job);
}

static void each_knl_quadrant_offers_its_mcdram(void **state) {
  (void)state;
  dart_domain_t *root = test_node_tree(test_shared_path("machines/knl-snc4-flat.xml"), NULL, 0);
  const dart_layout_t *layout = dart_job_host_class(root->private_store->job, 0)->layout;
  dart_cpuset_t offered = {0};
  for (int quadrant = 0; quadrant < 4; quadrant++) {
    const dart_domain_t *domain = test_find(root, ".0.0")->children[quadrant];
    dart_memory_t memories[2];
    int count = 0;
    assert_ok(dart_domain_memories(domain, 2, memories, &count));
    require(count == 2 && memories[0].kind == DART_MEMORY_DRAM);
    require(memories[1].kind == DART_MEMORY_HBM && memories[1].bytes >> 30 == 4);
    dart_cpuset_t cpus = {0};
    dart_cpuset_t chosen = {0};
    assert_ok(dart_cpuset_parse(&cpus, test_cpus_of(domain)));
    assert_int_equal(dart_choose_memories(layout, &cpus, DART_ALLOC_FASTEST, &chosen),
                     DART_PLACED_AS_ASKED);
    require(dart_cpuset_count(&chosen) == 1 && dart_cpuset_has(&chosen, memories[1].os_index));
    dart_cpuset_unite(&offered, &chosen);
  }
  assert_int_equal(dart_cpuset_count(&offered), 4);
  dart_domain_destroy(root);
}

static void a_gpus_memory_is_listed_and_never_picked(void **state) {
  (void)state;
  static const char *const machines[] = {"machines/power9-lassen-4gpu.xml",
                                         "machines/power9-gpu-numa-trimmed.xml"};
  for (size_t i = 0; i < DART_COUNT_OF(machines); i++) {
    dart_domain_t *root = test_node_tree(test_shared_path(machines[i]), NULL, 0);
    const dart_layout_t *layout = dart_job_host_class(root->private_store->job, 0)->layout;
    dart_memory_t memories[MOST_MEMORIES];
    int count = 0;
    dart_cpuset_t cpus = {0};
    dart_cpuset_t chosen = {0};
    assert_ok(dart_domain_memories(root, MOST_MEMORIES, memories, &count));
    dart_cpulist_add_to(layout->all_cpus, &cpus);
    assert_int_equal(dart_choose_memories(layout, &cpus, DART_ALLOC_FASTEST, &chosen),
                     DART_PLACED_LOCAL);
    int of_gpus = 0;
    for (const dart_memory_t *memory = memories; memory < memories + count; memory++)
      of_gpus += memory->kind == DART_MEMORY_GPU && !dart_cpuset_has(&chosen, memory->os_index);
    require(of_gpus > 0 && of_gpus + dart_cpuset_count(&chosen) == count);
    dart_domain_destroy(root);
  }
}

static dart_memory_kind_t kind_of_unlabelled_node_255(const char *platform) {
#define SETS(cpus, nodes)                                                                          \
  " cpuset='" cpus "' complete_cpuset='" cpus "' online_cpuset='" cpus "' allowed_cpuset='" cpus   \
  "' nodeset='" nodes "' complete_nodeset='" nodes "' allowed_nodeset='" nodes "'"
  dart_buffer_t xml = {0};
  dart_buffer_printf(
      &xml,
      "<?xml version='1.0'?>\n<topology>\n"
      "<object type='Machine' os_index='0'" SETS(
          "0x1",
          "0x80000000,,,,,,,0x1") ">\n"
                                  "<info name='PlatformName' value='%s'/>\n"
                                  "<object type='NUMANode' os_index='0'" SETS(
                                      "0x1",
                                      "0x1") ">\n"
                                             "<object type='PU' os_index='0'" SETS(
                                                 "0x1",
                                                 "0x1") "/>\n</object>\n"
                                                        "<object type='NUMANode' "
                                                        "os_index='255'" SETS(
                                                            "0x0",
                                                            "0x80000000,,,,,,,0x0") "/>\n"
                                                                                    "</object>\n</"
                                                                                    "topology>\n",
      platform);
  for (char *quote = xml.data; (quote = strchr(quote, '\''));)
    *quote = '"';
  dart_domain_t *root = test_node_tree(test_write_file("node.xml", xml.data), NULL, 0);
  dart_memory_t memories[2];
  int count = 0;
  assert_ok(dart_domain_memories(root, 2, memories, &count));
  assert_int_equal(count, 2);
  dart_domain_destroy(root);
  dart_buffer_release(&xml);
  return memories[memories[1].os_index == 255].kind;
}

static void old_captures_of_power9_have_gpu_memory_too(void **state) {
  (void)state;
  assert_int_equal(kind_of_unlabelled_node_255("PowerNV"), DART_MEMORY_GPU);
  assert_int_equal(kind_of_unlabelled_node_255("pSeries"), DART_MEMORY_DRAM);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(domains_list_what_is_local_to_them),
      cmocka_unit_test(policies_pick_memories_or_say_that_they_fell_back),
      cmocka_unit_test(each_knl_quadrant_offers_its_mcdram),
      cmocka_unit_test(a_gpus_memory_is_listed_and_never_picked),
      cmocka_unit_test(old_captures_of_power9_have_gpu_memory_too),
  };
  return cmocka_run_group_tests_name("memories", tests, NULL, NULL);
}
