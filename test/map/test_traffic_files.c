#include <inttypes.h>
#include <string.h>

#include "map/traffic/traffic.h"
#include "support/test.h"

static void expect_edges(const dart_traffic_t *traffic, const char *expected) {
  dart_buffer_t text = {0};
  dart_buffer_printf(&text, "%d:", traffic->graph.count);
  for (dart_edge_run_t run = {0}; dart_graph_next_run(&traffic->graph, &run);)
    dart_buffer_printf(&text, " %d-%d=%" PRId64, run.first, run.first + run.offset, run.weight);
  test_expect_text(&text, expected);
}

static dart_traffic_t expect_graph(const char *text, const char *expected) {
  dart_arena_t arena = {0};
  dart_traffic_t traffic;
  assert_ok(dart_traffic_parse("f", text, strlen(text), &arena, &traffic));
  expect_edges(&traffic, expected);
  dart_arena_release(&arena);
  return traffic;
}

static void expect_refusal(const char *text, const char *words) {
  dart_arena_t arena = {0};
  dart_traffic_t traffic;
  assert_fails(dart_traffic_parse("f", text, strlen(text), &arena, &traffic), DART_ERR_INVAL,
               words);
  dart_arena_release(&arena);
}

static void metis_graphs(void **state) {
  (void)state;
  expect_graph("3 2\n2 3\n1\n1\n", "3: 0-1=1 0-2=1");
  expect_graph("\xef\xbb\xbf% a\r\n\r\n3 2 001\r\n3 7\t2 5 \r\n% b\r\n1 5\r\n1 7\r\n\r\n",
               "3: 0-1=5 0-2=7");
  expect_graph("2 1 111 2\n9 8 8 2 5\n9 8 8 1 5", "2: 0-1=5");
  expect_graph("2 1 10\n9 2\n9 1\n", "2: 0-1=1");
  expect_graph("5 1\n\n3\n2", "5: 1-2=1");
  expect_graph("3 0\n", "3:");
  expect_graph("2 1 1\n1 4 2 0\n1 0\n", "2:");
}

static void bad_metis_graphs(void **state) {
  (void)state;
  expect_refusal("", "f:1: the file holds no graph");
  expect_refusal("host1 slots=4\n", "f:1: no traffic file, Matrix Market matrix or METIS graph");
  expect_refusal("3 2\n2 3\n1\n", "f:3: the file is cut short, after 2 of 3 vertices");
  expect_refusal("2 1 1\n2 5\n1", "f:3: expected a weight, but the line ends");
  expect_refusal("2 1 1\n2 -5\n1 -5\n", "f:2: the weight -5 is negative");
  expect_refusal("2 1\n2\n3\n", "f:3: a vertex is 3, but must be from 1 to 2");
  expect_refusal("2 1\n0\n1\n", "f:2: a vertex is 0");
  expect_refusal("2 1 1\n2 1.5\n", "f:2: expected a weight, not '1.5'");
  expect_refusal("2 1 1\n2 55\n1 5\n", "f:2: the edge from 1 to 2 must be listed");
  expect_refusal("3 1\n2\n3\n\n", "with the same weight in line 3");
  expect_refusal("% a\n2 2\n2\n1\n", "f:2: the header has 2 edges, but the lines have 1");
  expect_refusal("2 1\n2\n1\n1\n", "f:4: the header has only 2 vertices");
  expect_refusal("2 1 12\n", "f:1: the format is 12");
  expect_refusal("2 1 1 1 1\n", "f:1: expected the end of the header");
  expect_refusal("99999999 1\n", "must be from 1 to 16777216");
  expect_refusal("2 1 1\n2 99999999999999999999\n",
                 "f:2: the sum of the weights is past the limit");
}

#define MATRIX "%%MatrixMarket matrix "

static void matrices(void **state) {
  (void)state;
  expect_graph(MATRIX "coordinate integer general\n% a\n\n3 3 4\n1 2 5\n2 1 6\n3 3 9\n1 3 1\n",
               "3: 0-1=11 0-2=1");
  expect_graph("%%matrixmarket MATRIX Coordinate Pattern Symmetric\r\n3 3 1\r\n3 1", "3: 0-2=2");
  expect_graph(MATRIX "coordinate real general\n2 2 1\n1 2 1.5e+03\n", "2: 0-1=1500");
  expect_graph(MATRIX "array integer general\n2 2\n0\n3\n4\n0\n", "2: 0-1=7");
  expect_graph(MATRIX "array integer symmetric\n3 3\n0\n1\n2\n0\n3\n0\n", "3: 0-1=2 0-2=4 1-2=6");
  assert_int_equal(expect_graph(MATRIX "coordinate real general\n3 3 2\n1 2 .25\n2 3 1e-3\n",
                                "3: 0-1=2500000 1-2=10000")
                       .decimals,
                   7);
}

static void bad_matrices(void **state) {
  (void)state;
  expect_refusal(MATRIX "coordinate complex general\n", "f:1: expected integer, real or pattern");
  expect_refusal(MATRIX "array pattern general\n", "f:1: an array cannot be a pattern");
  expect_refusal(MATRIX "array real general\n", "f:1: the file is cut short");
  expect_refusal(MATRIX "array real general\n2 3\n", "f:2: the matrix must be square");
  expect_refusal(MATRIX "array real general\n2 2\n1\n", "f:3: the file is cut short, after 1 of 4");
  expect_refusal(MATRIX "array real general\n2 2\n-0.1\n", "f:3: the weight -0.1 is negative");
  expect_refusal(MATRIX "array real general\n2 2\nnan\n", "f:3: expected a weight, not 'nan'");
  expect_refusal(MATRIX "coordinate real general\n2 2 2\n1 2\n1 2 3\n", "f:3: expected a weight");
  expect_refusal(MATRIX "coordinate real general\n2 2 1\n1 3 1\n", "f:3: the column is 3");
  expect_refusal(MATRIX "coordinate pattern general\n2 2 1\n1 2 1\n", "f:3: expected the end");
  expect_refusal(MATRIX "coordinate pattern general\n2 2 1\n1 2\n2 1\n",
                 "f:4: the header has only");
}

#define HEAD "{\"format\": \"dart-traffic\", \"version\": 1, \"num_ranks\": 3,\n\"sends\": [\n"

static void traffic_files(void **state) {
  (void)state;
  dart_arena_t arena = {0};
  dart_traffic_t traffic;
  assert_ok(dart_traffic_load(test_source_path("test/map/data/traffic-v1.json"), &arena, &traffic));
  expect_edges(&traffic, "4: 0-1=8 0-2=1024 1-3=5000000000");
  require(traffic.is_in_bytes);
  dart_arena_release(&arena);
  expect_graph(HEAD "]}", "3:");
  expect_graph(
      "{\"comment\":[\"sends\",\"\\\"sends\\\":[\"],\"sends\" : [{\"to\":[2],\"bytes\":[1e3],"
      "\"from\":1}],\"version\":1,\"num_ranks\":3,\"format\":\"dart-traffic\"}",
      "3: 1-2=1000");
}

static void bad_traffic_files(void **state) {
  (void)state;
  expect_refusal(HEAD "{\"from\": 0, \"to\": [1], \"by", "f:3: the file is cut short");
  expect_refusal(HEAD "{\"from\": 0, \"to\": [1], \"bytes\": [1]}\n]\n", "f:5: not valid JSON");
  expect_refusal(HEAD "{\"from\": 0, \"to\": [1], \"bytes\": [-1]}]}",
                 "f:3: -1 in \"bytes\" is neg");
  expect_refusal(HEAD "\n{\"from\": 0, \"to\": [3], \"bytes\": [1]}]}", "f:4: 3 in \"to\" is past");
  expect_refusal(HEAD "{\"to\": [], \"bytes\": []}]}", "f:3: \"from\" needs a whole number");
  expect_refusal(HEAD "{\"from\": 0, \"to\": [1], \"bytes\": []}]}", "of one length");
  expect_refusal(HEAD "{\"from\": 0,\n\"to\" [1]}]}", "f:4: not valid JSON");
  expect_refusal(HEAD "{\"from\": 0, \"to\": [], \"bytes\": []} 1]}", "f:3: not valid JSON: ','");
  expect_refusal("{\"format\": \"dart-traffic\", \"version\": 2, \"sends\": [7]}", "version");
  expect_refusal("{\"format\": \"dart-job\", \"version\": 1}", "dart-traffic");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(metis_graphs),  cmocka_unit_test(bad_metis_graphs),
      cmocka_unit_test(matrices),      cmocka_unit_test(bad_matrices),
      cmocka_unit_test(traffic_files), cmocka_unit_test(bad_traffic_files)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
