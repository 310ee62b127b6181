/* Threads race to be the first to read new teams. It runs under TSan. */
#include <dash/dart/if/dart.h>
#include <pthread.h>

#include "support/test.h"

enum {
  THREADS = 4,
  ROUNDS = 20
};

static pthread_barrier_t start;
static dart_team_t team;

static void *read_all(void *root_out) {
  dart_domain_locality_t **root = root_out;
  size_t size = 0;
  pthread_barrier_wait(&start);
  assert_ok(dart_team_size(team, &size));
  for (int32_t unit = 0; unit < (int32_t)size; unit++) {
    dart_unit_locality_t *record = NULL;
    dart_domain_locality_t *leaf = NULL;
    dart_domain_locality_t *copy = NULL;
    int threads = 0;
    double factor = 0;
    assert_ok(dart_unit_thread_limit(team, DART_TEAM_UNIT_ID(unit), &threads, NULL));
    assert_ok(dart_unit_locality(team, DART_TEAM_UNIT_ID(unit), &record));
    assert_ok(dart_domain_team_locality(team, ".", root));
    assert_ok(dart_domain_find(*root, record->domain_tag, &leaf));
    assert_ok(dart_domain_balance_factor(leaf, *root, &factor));
    assert_ok(dart_domain_clone(*root, &copy));
    assert_ok(dart_domain_destroy(copy));
    require(leaf->unit_ids[0].id == unit && threads >= 1 && factor > 0);
    assert_fails(dart_domain_find(*root, "x", &leaf), DART_ERR_INVAL, "malformed");
  }
  return NULL;
}

int main(int argc, char **argv) {
  assert_ok(dart_init(&argc, &argv));
  pthread_barrier_init(&start, NULL, THREADS);
  for (int round = 0; round < ROUNDS; round++) {
    pthread_t threads[THREADS];
    dart_domain_locality_t *roots[THREADS];
    assert_ok(dart_team_clone(DART_TEAM_ALL, &team));
    for (int i = 0; i < THREADS; i++)
      require(pthread_create(&threads[i], NULL, read_all, &roots[i]) == 0);
    for (int i = 0; i < THREADS; i++) {
      pthread_join(threads[i], NULL);
      require(roots[i] == roots[0]);
    }
    assert_ok(dart_team_destroy(&team));
  }
  assert_ok(dart_exit());
  return 0;
}
