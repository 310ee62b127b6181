/* Each source of a network: files of every kind, and the addresses that nodes know themselves. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "discover/network_detect.h"
#include "network/network_support.h"
#include "network/sources/address.h"
#include "network/sources/formats.h"

static const char *const fabrics[][2] = {{"fabric.ibnetdiscover", "ibnetdiscover"},
                                         {"fabric.ports", "ibnetdiscover"},
                                         {"fabric.conf", "topology.conf"},
                                         {"fabric.myrinet", "myrinet"},
                                         {"switches-v1.json", "json"}};

static dart_buffer_t fixture(const char *name) {
  char path[256];
  snprintf(path, sizeof path, "test/network/data/%s", name);
  dart_buffer_t text = {0};
  assert_ok(dart_file_read(test_source_path(path), &text));
  return text;
}

static void expect_the_fabric(dart_network_t *network) {
  assert_int_equal(network->num_hosts, 4);
  assert_int_equal(hops(network, "ash", "birch"), 2);
  assert_int_equal(hops(network, "birch", "cedar"), 2);
  assert_int_equal(hops(network, "ash", "cedar"), 4);
  assert_int_equal(hops(network, "elm", "birch"), 4);
  dart_network_destroy(network);
}

static void test_every_kind_of_file_gives_the_same_fabric(void **state) {
  (void)state;
  for (size_t i = 0; i < DART_COUNT_OF(fabrics); i++) {
    dart_buffer_t text = fixture(fabrics[i][0]);
    dart_network_t *network = network_of(text.data);
    assert_string_equal(network->source, fabrics[i][1]);
    expect_the_fabric(network);

    dart_buffer_t untidy = {0};
    dart_buffer_append_text(&untidy, "\xef\xbb\xbf\r\n");
    for (size_t at = 0; at + 1 < text.size; at++)
      if (text.data[at] == '\n')
        dart_buffer_append_text(&untidy, " \t\r\n\r\n  ");
      else
        dart_buffer_append(&untidy, text.data + at, 1);
    expect_the_fabric(network_of(untidy.data));
    dart_buffer_release(&untidy);
    dart_buffer_release(&text);
  }
}

/* These formats can tell. A topology.conf that ends after a whole line is just a smaller one. */
static void test_a_file_cut_anywhere_is_refused_or_loses_nothing(void **state) {
  (void)state;
  static const char *const names[] = {"fabric.ibnetdiscover", "fabric.ports", "switches-v1.json"};
  for (size_t i = 0; i < DART_COUNT_OF(names); i++) {
    dart_buffer_t text = fixture(names[i]);
    for (size_t size = 0; size < text.size; size++) {
      dart_network_t *network = NULL;
      if (read_network(text.data, size, &network) == DART_OK)
        expect_the_fabric(network);
      else
        assert_int_equal(strspn(dart_last_error() + strlen("net:"), "0123456789") > 0, true);
    }
    dart_buffer_release(&text);
  }
}

#define JSON(rest) "{\"format\": \"dart-network\", \"version\": 1,\n" rest "}"

static void test_bad_files_name_the_place_and_the_cause(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"", "net:1: the file is empty"},
      {"# nothing\n# more\n", "net:2: the file holds only comments"},
      {"\nnode1 slots=4\n", "net:2: 'node1 slots=4' starts no network file"},
      {"SwitchName=a Nodes=n[1-4]\nSwitchName=b Nodes=n[5-", "net:2: the host list 'n[5-'"},
      {"SwitchName=a Nodes=n1\nSwitchName=b", "net:2: the switch 'b' has neither"},
      {"SwitchName=a Nodes=n1\nSwitchName=b Nodes=", "net:2: Nodes has no value"},
      {"0 n1 1.0\n1 n[2-4] 1.1", "net:2: expected the name of one host, and found 'n[2-4]'"},
      {"SwitchName= Nodes=n1", "net:1: SwitchName has no value"},
      {"SwitchName=a Nodes=n1\nSwitchN", "net:2: expected KEY=VALUE"},
      {"SwitchName=a Nodes=n1,\\\n", "net:1: the file is cut short after a backslash"},
      {"SwitchName=a Nodes=\"n1", "a quote is never closed"},
      {"SwitchName=a Node=n1", "the key 'Node' is none of"},
      {"SwitchName=a Nodes=n1 Nodes=n2", "Nodes is given twice"},
      {"Nodes=n1", "the line has no SwitchName"},
      {"SwitchName=a Nodes=n1\nSwitchName=a Nodes=n2", "net:2: 'a' is already defined on line 1"},
      {"SwitchName=a Nodes=n1\nSwitchName=t Switches=a,b",
       "net:2: the switch 'b' is never defined"},
      {"SwitchName=a Nodes=n1 Switches=a", "net:1: a cycle of switches: 'a'"},
      {"SwitchName=t Switches=b\nSwitchName=a Nodes=n1\nSwitchName=b Switches=a,c\n"
       "SwitchName=c Switches=b\n",
       "net:3: a cycle of switches: 'b'"},
      {"SwitchName=a Nodes=n[1-2000000]", "limit of 1048576 hosts"},
      {"BlockSizes=4\n", "net:1: the network has no hosts"},
      {"0 ash 0.1\n1 birch\n", "net:2: host 1 has no SWITCH.PORT"},
      {"0 ash 0.1\n1 birch 0.\n", "net:2: expected SWITCH.PORT"},
      {"0 ash 0.1\nswitch 0.2\n", "net:2: expected 'NUMBER HOST"},
      {"vendid=0x2c9\n[1] \"S-1\"[2]\n", "net:2: a port stands before any"},
      {"{\"format\": \"dart-network\", \"version\": 3}", "version 3 is newer"},
      {JSON("\"kind\": \"ring\""), "net: kind: the value is 'ring'"},
      {JSON("\"hosts\": \"a\""), "with a \"kind\""},
      {JSON("\"switches\": []"), "the network has no hosts"},
      {JSON("\"switches\": [{\"name\": \"a\",\n\"links\": [\"b\"]}]"),
       "net: switches[0].links[0]: there is no switch"},
      {JSON("\"switches\": [{\"name\": \"a\", \"links\": \"a\"}]"), "linked to itself"},
      {JSON("\"switches\": [{\"name\": \"a\"},\n{\"name\": \"a\"}]"),
       "net: switches[1]: there are two"},
      {JSON("\"switches\": [{\"name\": \"a\", \"nodes\": \"0,2\"}]"), "node 1 is on no switch"},
      {JSON("\"switches\": [{\"name\": \"a\", \"nodes\": \"0\", \"hosts\": \"n\"}]"), "not both"},
      {JSON("\"switches\": [{\"name\": \"a\", \"hosts\": 4}]"), "must be a string or an array"},
      {JSON("\"switches\": [{\"name\": \"a\", \"hosts\": [4]}]"), "each entry of \"hosts\""},
      {JSON("\"kind\": \"flat\", \"hosts\": \"a,a\""), "net: hosts: the host 'a' is listed twice"},
      {JSON("\"kind\": \"mesh\", \"dims\": [2], \"hosts\": \"n[1-3]\""), "3 hosts for 2 positions"},
      {JSON("\"kind\": \"mesh\", \"dims\": [2, \"2\"]"), "must hold whole numbers"},
      {JSON("\"kind\": \"mesh\", \"dims\": [2], \"periodic\": [1]"), "true or false for each"},
      {JSON("\"kind\": \"mesh\", \"dims\": [2], \"coordinates\": [[0],\n[2]]"),
       "net: coordinates[1][0]: \"coord"},
      {JSON("\"kind\": \"mesh\", \"dims\": [2], \"coordinates\": [[0, 0]]"), "array of 1 numbers"},
      {JSON("\"kind\": \"mesh\", \"dims\": [2], \"hosts\": \"a,b\", \"coordinates\": [[0]]"),
       "1 \"coordinates\" for 2 hosts"},
  };
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    dart_network_t *network = NULL;
    assert_fails(read_network(cases[i][0], strlen(cases[i][0]), &network), DART_ERR_INVAL,
                 cases[i][1]);
    assert_null(network);
  }
}

static void test_slurm_trees_may_be_uneven_or_blocks(void **state) {
  (void)state;
  dart_network_t *network = network_of("SwitchName=top Switches=mid,near\n"
                                       "SwitchName=mid Switches=a,b\n"
                                       "SwitchName=a Nodes=a[1-2]\n"
                                       "SwitchName=near\xc2\xa0Nodes=c1\n"
                                       "SwitchName=b Nodes=b1\n");
  expect_groups(network, "top(mid(a(0 1) b(3)) near(2))");
  assert_int_equal(hops(network, "a1", "c1"), 5);
  dart_network_destroy(network);
  network = network_of("BlockName=b1 Nodes=n[1-2]\nBlockName=b2 Nodes=n3\nBlockSizes=2,4\n");
  expect_groups(network, "all blocks(b1(0 1) b2(2))");
  dart_network_destroy(network);
}

static void test_files_of_each_version_are_written_as_they_are_read(void **state) {
  (void)state;
  static const char *const names[] = {"switches-v1.json", "torus-v1.json", "rings-v2.json"};
  for (size_t i = 0; i < DART_COUNT_OF(names); i++) {
    dart_buffer_t text = fixture(names[i]);
    dart_buffer_t written = {0};
    dart_network_t *network = network_of(text.data);
    dart_network_write_json(network, &written);
    assert_string_equal(written.data, text.data);
    if (dart_network_is_grid(network)) {
      assert_int_equal(hops(network, "n1", "n2"), 1);
      assert_int_equal(hops(network, "n1", "n3"), 5);
    }
    dart_network_destroy(network);
    dart_buffer_release(&written);
    dart_buffer_release(&text);
  }
}

static dart_network_t *saved_and_opened(const dart_network_t *network, const char *name) {
  dart_network_t *copy = NULL;
  assert_ok(dart_network_save(network, test_scratch_path(name)));
  assert_ok(dart_network_open(test_scratch_path(name), &copy));
  return copy;
}

static void test_saving_as_a_topology_conf(void **state) {
  (void)state;
  dart_network_t *network = NULL;
  assert_ok(dart_network_open(test_source_path("doc/examples/topology.conf"), &network));
  dart_network_t *copy = saved_and_opened(network, "tree.conf");
  assert_string_equal(copy->source, "topology.conf");
  expect_same_hops(copy, network, NULL);
  dart_network_destroy(copy);
  dart_network_destroy(network);

  network = network_of(JSON("\"kind\": \"flat\", \"hosts\": [\"n[1-2]\", \"a b\"]"));
  assert_fails(dart_network_save(network, test_scratch_path("x.conf")), DART_ERR_INVAL,
               "cannot hold the host 'a b'");
  copy = saved_and_opened(network, "flat.json");
  assert_int_equal(hops(copy, "n2", "a b"), 2);
  dart_network_destroy(copy);
  dart_network_destroy(network);

  network = network_of(JSON("\"kind\": \"mesh\", \"dims\": [2], \"hosts\": \"a,b\""));
  assert_fails(dart_network_save(network, test_scratch_path("x.conf")), DART_ERR_INVAL,
               "cannot hold a mesh");
  dart_network_destroy(network);
}

static void test_real_files(void **state) {
  (void)state;
  static const struct {
    const char *file;
    int32_t num_hosts, num_switches;
    const char *a, *near, *far;
    int far_hops;
  } cases[] = {
      {"networks/topology_nstda_tara.conf", 10, 5, "tara-c-001", "tara-c-004", "tara-m-001", 4},
      {"networks/ibnetdiscover_manpage.txt", 4, 2, "H-0008f10403961354", "H-0008f10403960558",
       "H-0008f10403960984", 3},
      {"networks/ibnetdiscover_plafrim.txt", 125, 9, "bonobo021", "bonobo023", "devel08", 3},
      {"networks/ibnetdiscover_topograph_ndr.txt", 122, 40, "a08-p1-dgx-04-c01",
       "a08-p1-dgx-04-c17", "b05-p1-dgx-05-c01", 4},
  };
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    dart_network_t *network = NULL;
    assert_ok(dart_network_open(test_shared_path(cases[i].file), &network));
    assert_int_equal(network->num_hosts, cases[i].num_hosts);
    assert_int_equal(network->neighbors.count, cases[i].num_switches);
    assert_int_equal(hops(network, cases[i].a, cases[i].near), 2);
    assert_int_equal(hops(network, cases[i].a, cases[i].far), cases[i].far_hops);
    dart_network_destroy(network);
  }
}

static void expect_address(dart_buffer_t *address, const char *expected) {
  assert_string_equal(dart_buffer_text(address), expected);
  dart_buffer_release(address);
}

static void test_addresses(void **state) {
  (void)state;
  static const char *const slurm[][3] = {
      {"top.s1.n1", "switch.switch.node", "top/s1/n1"},
      {"top.s1.n1.lab.example", "switch.switch.node", "top/s1/n1.lab.example"},
      {"top..s1.n1", "switch.switch.switch.node", "top/s1/n1"},
      {"top.s1.n1", NULL, "top/s1/n1"},
      {"n1.lab.example", "node", ""},
      {"s1.n1", "switch.switch.node", ""},
  };
  dart_buffer_t address = {0};
  for (size_t i = 0; i < DART_COUNT_OF(slurm); i++) {
    dart_address_from_slurm(slurm[i][0], slurm[i][1], &address);
    expect_address(&address, slurm[i][2]);
  }
  dart_address_from_cname("c12-3c1s7n2", true, &address);
  expect_address(&address, "system/c12-3/c12-3c1/c12-3c1s7g1/c12-3c1s7n2");
  dart_address_from_xname("x3000c0s19", &address);
  expect_address(&address, "");

  static const char *const folders[] = {"proc", "proc/cray_xt", "etc", "etc/cray"};
  for (size_t i = 0; i < DART_COUNT_OF(folders); i++)
    assert_int_equal(mkdir(test_scratch_path(folders[i]), 0700), 0);
  assert_ok(dart_address_of_system(test_scratch_path(""), &address));
  expect_address(&address, "");
  test_write_file("proc/cray_xt/cname", "c0-0c1s2n3\n");
  assert_ok(dart_address_of_system(test_scratch_path(""), &address));
  expect_address(&address, "system/c0-0/c0-0c1/c0-0c1s2/c0-0c1s2n3");
  test_write_file("etc/cray/xname", "x3000c0s19b1n0\n");
  assert_ok(dart_address_of_system(test_scratch_path(""), &address));
  expect_address(&address, "system/x3000/x3000c0/x3000c0s19b1n0");
}

static void test_a_network_from_addresses(void **state) {
  (void)state;
  const char *names[] = {"n1", "n2", "n3", "n4"};
  const char *addresses[] = {"t[1-2]/a/n1", "t[1-2]/b/n2", "t[1-2]/a/n3", "t2/m/c/n4"};
  dart_network_t *network = NULL;
  assert_ok(dart_network_from_addresses("slurm", addresses, names, 4, &network));
  expect_groups(network, "t2(t1(a(0 2) b(1)) c(3))");
  assert_int_equal(hops(network, "0", "3"), 5);
  dart_network_destroy(network);

  static const char *const refused[][2] = {{"", "no address for the host 'n4'"},
                                           {"t[1-2]/a/n1", "'n1' and 'n4' the same address"},
                                           {"t[/a/n4", "the address of the host 'n4'"}};
  for (size_t i = 0; i < DART_COUNT_OF(refused); i++) {
    addresses[3] = refused[i][0];
    assert_fails(dart_network_from_addresses("slurm", addresses, names, 4, &network),
                 DART_ERR_NOTFOUND, refused[i][1]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_every_kind_of_file_gives_the_same_fabric),
      cmocka_unit_test(test_a_file_cut_anywhere_is_refused_or_loses_nothing),
      cmocka_unit_test(test_bad_files_name_the_place_and_the_cause),
      cmocka_unit_test(test_slurm_trees_may_be_uneven_or_blocks),
      cmocka_unit_test(test_files_of_each_version_are_written_as_they_are_read),
      cmocka_unit_test(test_saving_as_a_topology_conf),
      cmocka_unit_test(test_real_files),
      cmocka_unit_test(test_addresses),
      cmocka_unit_test(test_a_network_from_addresses),
  };
  return cmocka_run_group_tests_name("network_files", tests, NULL, NULL);
}
