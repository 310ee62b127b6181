/* Slurm's networks, as topology.conf(5), topology.yaml(5) and the topology plugins define them. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "network/network_support.h"
#include "network/sources/address.h"
#include "network/sources/formats.h"
#include "network/sources/site.h"

static dart_network_t *topology(const char *choice) {
  char path[4096];
  snprintf(path, sizeof path, "%s%s", test_source_path("test/network/data/topology.yaml"), choice);
  dart_network_t *network = NULL;
  assert_ok(dart_network_open(path, &network));
  assert_string_equal(network->source, "topology.yaml");
  return network;
}

/* Asserts the hops from one host to those of a list, such as "n2=2 n3=4". Destroys the network. */
static void expect_hops(dart_network_t *network, const char *from, const char *expected) {
  dart_buffer_t actual = {0};
  for (const char *at = expected; *at; at += strcspn(at, " "), at += *at == ' ') {
    char name[16];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(at, "="), at);
    dart_buffer_printf(&actual, "%s%s=%d", at > expected ? " " : "", name,
                       hops(network, from, name));
  }
  test_expect_text(&actual, expected);
  dart_network_destroy(network);
}

static void test_yaml_has_several_topologies(void **state) {
  (void)state;
  expect_hops(topology(""), "n1", "n4=2 n5=4");
  expect_hops(topology("#nvlink"), "n1", "n2=2 n3=4 n5=4 n7=6");
  expect_hops(topology("#none"), "1", "2=2");
  expect_hops(topology("#sorted"), "1", "2=2");
  expect_hops(topology("#rings"), "n1", "n2=1 n3=2 n5=2 n4=1 n6=-1");
  expect_hops(topology("#pods"), "n1", "n2=1 n3=2 n5=1 n6=1 n8=3 n11=1 n16=1 n23=4 a1=-1");
  expect_hops(topology("#pods"), "a1", "a2=1 a3=1 a4=2 b1=3 b2=2");
  /* With no default the first counts. scontrol writes tags, and the unused kinds as empty. */
  expect_hops(network_of("%YAML 1.1\n---\n- !!str \"topology\": !!str \"a\"\n  tree: {}\n"
                         "  flat: {}\n  block: ~\n  ring: {rings: [{ring: r, nodes: 'n[1-3]'}]}\n"
                         "- topology: b\n  of_a_later_slurm: 1\n...\n"),
              "n1", "n3=1");
  dart_network_t *network = NULL;
  test_write_file("t.yaml", "- topology: a\n  flat: true\n");
  assert_fails(dart_network_open(test_scratch_path("t.yaml#b"), &network), DART_ERR_INVAL,
               "there is no topology 'b'");
  test_write_file("t.conf", "SwitchName=s Nodes=a\n");
  assert_fails(dart_network_open(test_scratch_path("t.conf#b"), &network), DART_ERR_INVAL,
               "only a topology.yaml");
}

#define FIVE_BLOCKS                                                                                \
  "BlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n[3-4]\nBlockName=c Nodes=n[5-6]\n"                 \
  "BlockName=d Nodes=n[7-8]\nBlockName=e Nodes=n[9-10]\n"

static void test_block_sizes_join_neighbours(void **state) {
  (void)state;
  expect_hops(network_of(FIVE_BLOCKS "BlockSizes=2,4\n"), "n1", "n2=2 n3=4 n5=6 n9=6");
  expect_hops(network_of("BlockSizes=1, 4\n" FIVE_BLOCKS), "n1", "n3=4 n7=4 n9=6");
  expect_hops(network_of(FIVE_BLOCKS "BlockSizes=2\n"), "n1", "n3=4 n9=4");
  expect_hops(network_of(FIVE_BLOCKS), "n1", "n3=4 n5=6 n9=8");
}

static void test_the_output_of_scontrol(void **state) {
  (void)state;
  expect_hops(network_of("SwitchName=s1 Level=0 LinkSpeed=1 Nodes=n[1-2] \n"
                         "SwitchName=s2 Level=0 LinkSpeed=1 Nodes=n[3-4]\n"
                         "SwitchName=cloud Level=0 LinkSpeed=1\n"
                         "SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-4] Switches=s[1-2],cloud\n"),
              "n1", "n2=2 n3=4");
  expect_hops(network_of("BlockName=b1 BlockIndex=0 Nodes=n[1-2] BlockSize=2\n"
                         "BlockName=b2 BlockIndex=1 Nodes=n[3-4] BlockSize=2\n"
                         "BlockName=b3 BlockIndex=2 Nodes=n[5-6] BlockSize=2\n"
                         "AggregatedBlock=b[1-2] BlockIndex=3 Nodes=n[1-4] BlockSize=4\n"),
              "n1", "n3=4 n5=6");
  expect_hops(network_of("RingName=r Nodes=n[1-6] RingSize=6\n"), "n1", "n4=3 n6=1");
  expect_hops(network_of("TorusName=t Dims=4x3x1 Nodes=n[1-12]\n"
                         "  TorusName=t PlacementDims=2x1x1(2) Anchors=6\n"),
              "n1", "n3=2 n4=1 n5=1 n7=3");
}

static void test_a_job_in_one_torus_has_a_plain_torus(void **state) {
  (void)state;
  dart_network_t *pods = topology("#pods");
  dart_network_t *bound = NULL;
  assert_ok(dart_network_bind(pods, (const char *[]){"b1", "a1", "n1"}, 2, &bound));
  assert_int_equal(bound->kind, DART_NETWORK_TORUS);
  assert_int_equal(dart_network_file_version(bound), 1);
  expect_hops(bound, "0", "1=3");
  assert_fails(dart_network_save(pods, test_scratch_path("x.conf")), DART_ERR_INVAL, "as JSON");
  dart_network_destroy(pods);
}

static void test_included_files_are_beside_the_first(void **state) {
  (void)state;
  assert_int_equal(mkdir(test_scratch_path("racks"), 0700), 0);
  test_write_file("racks/one",
                  "\xef\xbb\xbfSwitchName=s1 Nodes=a\r\nINCLUDE\tracks/two # more\r\n");
  test_write_file("racks/two", "SwitchName=s2 Nodes=b\n");
  dart_network_t *network = NULL;
  assert_ok(dart_network_open(
      test_write_file("top.conf", "Include racks/one\nSwitchName=t Switches=s[1-2]\n"), &network));
  expect_hops(network, "a", "b=4");
  static const char *const cases[][2] = {{"SwitchName=s1 Nodes=b\n", "defined on line 1 of "},
                                         {"\nSwitchName=s2 Switches=x\n", "two:2: the switch 'x'"},
                                         {"Include racks/two\n", "limit of 16 levels"},
                                         {"Include racks\n", "racks' to include"},
                                         {"SwitchName=s2 \\\n", "two:1: the file is cut short"}};
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    test_write_file("racks/two", cases[i][0]);
    assert_fails(dart_network_open(test_scratch_path("top.conf"), &network), DART_ERR_INVAL,
                 cases[i][1]);
  }
}

static void test_the_site_prefers_yaml(void **state) {
  (void)state;
  setenv("SLURM_CONF", test_scratch_path("slurm.conf"), 1);
  assert_false(dart_site_has_slurm());
  dart_network_t *network = NULL;
  test_write_file("topology.conf", "SwitchName=s Nodes=a,b\n");
  assert_ok(dart_site_load_slurm(&network));
  expect_hops(network, "a", "b=2");
  test_write_file("topology.yaml", "- topology: t\n  ring: {rings: [{ring: r, nodes: 'a,b'}]}\n");
  assert_ok(dart_site_load_slurm(&network));
  expect_hops(network, "a", "b=1");
}

static dart_ret_t from_addresses(const char *pattern, const char *const paths[3],
                                 dart_network_t **network) {
  dart_buffer_t buffers[3] = {{0}};
  const char *addresses[3];
  for (int i = 0; i < 3; i++) {
    dart_address_from_slurm(paths[i], strchr(paths[i], '!') ? "switch.node" : pattern, &buffers[i]);
    addresses[i] = dart_buffer_text(&buffers[i]);
  }
  const dart_ret_t result = dart_network_from_addresses("slurm", addresses, paths, 3, network);
  for (int i = 0; i < 3; i++)
    dart_buffer_release(&buffers[i]);
  return result;
}

static void test_each_plugin_has_its_form_of_address(void **state) {
  (void)state;
  static const char *const cases[][5] = {
      {"block.node", "b1.a", "b1.b.lab", "b2.c", "1=2 2=4"},
      {"ring:position.node", "r:0.a", "r:1.b", "r:2.c", "1=1 2=2"},
      {"ring:position.node", "r:0.a", "r:6.b", "r:7.c", "1=2 2=1"},
      {"ring:position.node", "r:3.a", "q:3.b", "r:4.c", "1=-1 2=1"},
      {"torus:x:y:z.node", "t:0:2:1.a", "t:3:2:1.b", "t:0:3:2.c", "1=1 2=2"}};
  dart_network_t *network = NULL;
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    assert_ok(from_addresses(cases[i][0], cases[i] + 1, &network));
    expect_hops(network, "0", cases[i][4]);
  }
  static const char *const refused[][4] = {{"r:0.a", "r.b", "r:2.c", "lacks a coordinate"},
                                           {"r:0.a", "s!.b", "r:2.c", "another kind"},
                                           {"s!.a", "r:1.b", "r:2.c", "can have no switches"}};
  for (size_t i = 0; i < DART_COUNT_OF(refused); i++)
    assert_fails(from_addresses("ring:position.node", refused[i], &network), DART_ERR_NOTFOUND,
                 refused[i][3]);
}

#define TORUS                                                                                      \
  "- topology: t\n  torus3d:\n    toruses:\n    - name: p\n      dims: {x: 2, y: 1, z: 1}\n"
#define TREE "- topology: t\n  tree:\n    switches:\n"
#define JSON(switches)                                                                             \
  "{\"format\": \"dart-network\", \"version\": 2, \"switches\": [" switches "]}"

static void test_bad_files_name_the_place_and_the_cause(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {FIVE_BLOCKS "BlockSizes=2,6\n", "net:6: the block size 6 is not 2 times a power of two"},
      {FIVE_BLOCKS "BlockSizes=4,2\n", "the block size 2 is not 4 times"},
      {"RingName=r Nodes=a,b\nRingName=q Nodes=b\n", "net:2: the host 'b' has a place"},
      {"SwitchName=s Nodes=a\nRingName=q Nodes=b\n", "net:2: a network of rings or tori"},
      {"RingName=q Nodes=b\nSwitchName=s Nodes=a\n", "net:2: a network of rings or tori"},
      {"TorusName=t Dims=2x2 Nodes=a\n", "net:1: a torus needs Dims"},
      {"TorusName=t Dims=2x2x1 Nodes=a\n", "1 nodes for 2x2x1 positions; 'scontrol show topoconf'"},
      {"topology: t\n", "net:1: expected a list"},
      {"- topology: t\n  tree: [", "not valid YAML"},
      {"- topology: t\n\n  flat: \xff\n", "net:3: not valid YAML"},
      {"- topology: t\n  flat: *nothing\n", "net:2: not valid YAML"},
      {"- topology: t\n  flat: false\n", "net:1: the topology 't' needs just one of"},
      {"- topology: t\n  flat: maybe\n", "net:2: the value is 'maybe'"},
      {"- topology: t\n  tree: s1\n", "net:2: expected a mapping"},
      {"- topology: t\n  tree:\n    switches: s1\n", "net:3: expected a list"},
      {TREE "    - switch: s\n      node: a\n", "net:5: the key 'node' is none of"},
      {TREE "    - switch: s\n      switch: a\n", "net:5: switch is given twice"},
      {TREE "    - nodes: a\n", "net:4: the entry has no 'switch'"},
      {TREE "    - switch: s\n      nodes: [a]\n", "net:5: expected a name, or a host list"},
      {TREE "    - switch: s\n      children: x\n", "net:4: the switch 'x' is never defined"},
      {TORUS "      nodes: a\n", "net:6: there are 1 nodes for 2x1x1 positions"},
      {TORUS "      nodes: a,b\n      regions: [{nodes: c}]\n", "net:4: a torus has either"},
      {TORUS "      regions:\n      - {nodes: c, anchor: {x: 2}, dims: {x: 1, y: 1, z: 1}}\n",
       "net:7: the region does not fit"},
      {"- topology: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]",
       "limit of 32 levels"},
      {JSON("{\"name\": \"r\", \"dims\": [2], \"hosts\": \"a,b,c\"}"), "more hosts than the 2"},
      {JSON("{\"name\": \"r\", \"dims\": [2], \"nodes\": \"0,0\"}"), "several places"},
  };
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    dart_network_t *network = NULL;
    assert_fails(read_network(cases[i][0], strlen(cases[i][0]), &network), DART_ERR_INVAL,
                 cases[i][1]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_yaml_has_several_topologies),
      cmocka_unit_test(test_block_sizes_join_neighbours),
      cmocka_unit_test(test_the_output_of_scontrol),
      cmocka_unit_test(test_a_job_in_one_torus_has_a_plain_torus),
      cmocka_unit_test(test_included_files_are_beside_the_first),
      cmocka_unit_test(test_the_site_prefers_yaml),
      cmocka_unit_test(test_each_plugin_has_its_form_of_address),
      cmocka_unit_test(test_bad_files_name_the_place_and_the_cause),
  };
  return cmocka_run_group_tests_name("slurm_files", tests, NULL, NULL);
}
