/* The divider gives each rank what it needs, whenever the node has that much. */
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "bind/divide.h"
#include "job/job.h"
#include "support/test.h"

enum {
  MOST_RANKS = 9
};

/* Appends the masks, parted by spaces. Checks that they are disjoint and large enough. */
static void divide(const char *topology, const dart_division_t *division, dart_buffer_t *text) {
  dart_job_t *job = NULL;
  assert_ok(dart_job_describe(topology, 1, 0, NULL, 0, &job));
  const dart_layout_t *layout = dart_job_host_class(job, 0)->layout;
  dart_cpuset_t unused = {0};
  dart_pus_t pus = {0};
  dart_cpulist_add_to(layout->all_cpus, &unused);
  assert_ok(dart_pus_add(&pus, layout, 0, &unused));
  dart_pus_sort_for_division(pus.at, pus.count);
  dart_piece_t pieces[MOST_RANKS];
  assert_ok(dart_divide(pus.at, pus.count, division, pieces));

  int32_t total = 0;
  for (int32_t rank = 0; rank < division->num_ranks; rank++)
    total += division->threads[rank];
  const dart_border_t unit = total <= layout->num_cores ? DART_BORDER_CORE : DART_BORDER_CPU;
  dart_arena_t arena = {0};
  for (int32_t rank = 0; rank < division->num_ranks; rank++) {
    const int32_t size = dart_pus_count_runs(pus.at + pieces[rank].first, pieces[rank].count, unit);
    require(size >= division->threads[rank] || division->keeps_borders);
    dart_cpulist_t mask;
    assert_ok(dart_piece_mask(pus.at, pieces[rank], &arena, &mask));
    for (int32_t i = 0; i < mask.count; i++) {
      require(dart_cpuset_has(&unused, mask.at[i]));
      dart_cpuset_remove(&unused, mask.at[i]);
    }
    dart_buffer_append_text(text, rank > 0 ? " " : "");
    dart_cpulist_format(mask, text);
  }
  dart_arena_release(&arena);
  free(pus.at);
  dart_job_destroy(job);
}

static void borders_give_way_only_to_threads(void **state) {
  (void)state;
  static const struct {
    int32_t threads[3];
    bool keeps_borders;
    const char *masks;
  } cases[] = {{{0, 0, 0}, false, "0-2 3-5 6-11"},
               {{3, 3, 3}, false, "0-2 3-5 6-11"},
               {{4, 4, 4}, false, "0-3 4-7 8-11"},
               {{4, 4, 4}, true, "0-2 3-5 6-11"},
               {{5, 1, 2}, false, "0-4 5 6-11"}};
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    dart_buffer_t text = {0};
    divide("pack:2 numa:1 core:6 pu:1",
           &(dart_division_t){3, cases[i].threads, 0, cases[i].keeps_borders}, &text);
    test_expect_text(&text, cases[i].masks);
  }
}

static void unequal_ranks_get_their_threads(void **state) {
  (void)state;
  uint64_t seed = 11;
  for (int round = 0; round < 400; round++) {
    int32_t sizes[5];
    int32_t left = 1;
    for (int i = 0; i < 5; i++)
      left *= sizes[i] = 1 + test_random(&seed, i < 4 ? 3 : 2);
    char topology[80];
    snprintf(topology, sizeof topology, "pack:%d numa:%d l3:%d core:%d pu:%d", sizes[0], sizes[1],
             sizes[2], sizes[3], sizes[4]);
    int32_t threads[MOST_RANKS];
    dart_division_t division = {.threads = threads};
    for (int32_t most = 1 + test_random(&seed, MOST_RANKS); division.num_ranks < most && left > 0;)
      left -= threads[division.num_ranks++] = 1 + test_random(&seed, (left + 1) / 2);
    dart_buffer_t text = {0};
    divide(topology, &division, &text);
    dart_buffer_release(&text);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(borders_give_way_only_to_threads),
                                     cmocka_unit_test(unequal_ranks_get_their_threads)};
  return cmocka_run_group_tests_name("divide", tests, NULL, NULL);
}
