/* A user of the core library alone: prints its version, and the cores of a job file. */
#include <dash/dart/if/dart.h>

#include <stdio.h>

int main(int argc, char **argv) {
  dart_job_t *job = NULL;
  dart_domain_locality_t *root = NULL;
  if (argc != 2 || dart_job_load(argv[1], &job) != DART_OK ||
      dart_job_tree(job, 0, &root) != DART_OK) {
    fprintf(stderr, "%s\n", dart_last_error());
    return 1;
  }
  printf("%s: %d cores\n", dart_version(), root->num_cores);
  dart_job_destroy(job);
  return dart_domain_destroy(root) != DART_OK;
}
