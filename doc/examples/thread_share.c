/* The smallest use: each unit prints its thread limit and its share of the work. */
#include <dash/dart/if/dart.h>
#include <stdio.h>

int main(int argc, char **argv) {
  dart_team_unit_t me;
  int threads;
  double weight;
  if (dart_init(&argc, &argv) || dart_team_myid(DART_TEAM_ALL, &me) ||
      dart_unit_thread_limit(DART_TEAM_ALL, me, &threads, NULL) ||
      dart_unit_weight(DART_TEAM_ALL, me, &weight)) {
    fprintf(stderr, "%s\n", dart_last_error());
    return 1;
  }
  printf("unit %d: %d threads, weight %.2f\n", me.id, threads, weight);
  return dart_exit() != DART_OK;
}
