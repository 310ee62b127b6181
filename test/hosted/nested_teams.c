/* A program of the small runtime. Each unit prints its teams, by node and then by NUMA domain. */
#include <dash/dart/if/dart.h>

#include <stdio.h>
#include <stdlib.h>

#include <dart-locality/dart_hosted.h>

#define EXPECT(condition) ((condition) ? (void)0 : fail(#condition))

static dart_global_unit_t self;

static _Noreturn void fail(const char *what) {
  fprintf(stderr, "unit %d: %s is false: %s\n", self.id, what, dart_last_error());
  exit(1);
}

/* Each record leads to its unit's leaf, and all carry the runtime's id. */
static dart_unit_locality_t *check_records(dart_team_t team) {
  dart_unit_locality_t *own = NULL;
  size_t size = 0;
  EXPECT(dart_team_size(team, &size) == DART_OK);
  for (dart_team_unit_t unit = {0}; unit.id < (int)size; unit.id++) {
    dart_unit_locality_t *record = NULL;
    dart_domain_locality_t *leaf = NULL;
    dart_global_unit_t global;
    EXPECT(dart_team_unit_l2g(team, unit, &global) == DART_OK);
    EXPECT(dart_unit_locality(team, unit, &record) == DART_OK);
    EXPECT(dart_domain_team_locality(team, record->domain_tag, &leaf) == DART_OK);
    EXPECT(record->team == team && record->unit.id == unit.id && leaf->team == team);
    EXPECT(leaf->scope == DART_LOCALITY_SCOPE_CORE && leaf->unit_ids[0].id == global.id);
    own = global.id == self.id ? record : own;
  }
  EXPECT(own);
  return own;
}

static void split(dart_team_t parent, dart_locality_scope_t scope, dart_team_t team) {
  dart_domain_locality_t *domain = NULL;
  EXPECT(dart_domain_team_locality(parent, check_records(parent)->domain_tag, &domain) == DART_OK);
  while (domain->scope != scope)
    domain = domain->parent;
  EXPECT(dart_team_create(domain, team) == DART_OK);
  EXPECT(dart_domain_team_locality(team, ".", &domain) == DART_OK);
  printf(" team %d:", domain->team);
  for (int i = 0; i < domain->num_units; i++)
    printf(" %d", domain->unit_ids[i].id);
  printf(";");
}

int main(void) {
  dart_domain_locality_t *root = NULL;
  dart_job_t *job = NULL;
  dart_global_unit_t found;
  EXPECT(dart_domain_team_locality(DART_TEAM_ALL, ".", &root) == DART_ERR_NOTINIT);
  EXPECT(dart_init() == DART_OK && dart_myid(&self) == DART_OK);
  EXPECT(dart_hosted_job(&job) == DART_OK && dart_job_myid(job, &found) == DART_OK);
  EXPECT(found.id == self.id);
  dart_job_destroy(job);

  printf("unit %d:", self.id);
  split(DART_TEAM_ALL, DART_LOCALITY_SCOPE_NODE, 30000);
  split(30000, DART_LOCALITY_SCOPE_NUMA, 7);
  /* The id is reused for other units, with no dart_team_locality_finalize. */
  split(DART_TEAM_ALL, DART_LOCALITY_SCOPE_CORE, 7);
  const dart_unit_locality_t *own = check_records(7);
  EXPECT(dart_team_locality_init(7) == DART_OK && check_records(7) == own);
  printf(" %d-%d MHz, %d MB/s\n", own->hwinfo.min_cpu_mhz, own->hwinfo.max_cpu_mhz,
         own->hwinfo.max_shmem_mbps);

  EXPECT(dart_team_destroy(7) == DART_OK);
  EXPECT(dart_domain_team_locality(7, ".", &root) == DART_ERR_INVAL && !root);
  EXPECT(dart_team_locality_init(-1) == DART_ERR_INVAL);
  EXPECT(dart_exit() == DART_OK && dart_hosted_job(&job) == DART_ERR_NOTINIT);
  return 0;
}
