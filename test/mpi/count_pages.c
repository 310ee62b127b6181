/*
 * Each rank allocates for itself, for each unit and for the whole job, and writes every page. It
 * prints "RANK FOR-WHOM PAGES-ON-NODE-0 PAGES-ON-NODE-1", as the kernel counts them.
 */
#include <sys/syscall.h>
#include <unistd.h>

#include "mpi/scenario.h"

enum {
  PAGES = 256 /* too few for a huge page */
};

static void count(const char *name, const dart_domain_locality_t *domain,
                  dart_alloc_policy_t policy) {
  const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
  void *memory = NULL;
  CHECK_OK(dart_memory_alloc(domain, policy, PAGES * page_size, &memory, NULL));
  int pages_on[2] = {0};
  for (size_t i = 0; i < PAGES; i++) {
    char *page = (char *)memory + i * page_size;
    *page = 1;
    int node = -1;
    int located = -1;
    CHECK(syscall(SYS_move_pages, 0L, 1L, &page, NULL, &node, 0L) == 0);
    CHECK_OK(dart_memory_locate(page, &located));
    CHECK(located == node);
    pages_on[0] += node == 0;
    pages_on[1] += node == 1;
  }
  CHECK_OK(dart_memory_free(memory, PAGES * page_size));
  printf("%d %s %d %d\n", rank_in(MPI_COMM_WORLD), name, pages_on[0], pages_on[1]);
}

static void allocations(void) {
  CHECK_OK(dart_init(NULL, NULL));
  dart_domain_locality_t *domain = NULL;
  count("self", NULL, DART_ALLOC_LOCAL);
  for (int unit = 0; unit < size_of(MPI_COMM_WORLD); unit++) {
    dart_unit_locality_t *record = NULL;
    CHECK_OK(dart_unit_locality(DART_TEAM_ALL, DART_TEAM_UNIT_ID(unit), &record));
    CHECK_OK(dart_domain_team_locality(DART_TEAM_ALL, record->domain_tag, &domain));
    char name[32];
    snprintf(name, sizeof name, "unit%d", unit);
    count(name, domain, DART_ALLOC_LOCAL);
  }
  CHECK_OK(dart_domain_team_locality(DART_TEAM_ALL, ".", &domain));
  count("all", domain, DART_ALLOC_INTERLEAVED);
}

int main(int argc, char **argv) {
  static const scenario_t scenarios[] = {{"allocations", allocations}};
  return scenario_main(argc, argv, scenarios, DART_COUNT_OF(scenarios));
}
