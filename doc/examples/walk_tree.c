/* Reads a job file and weighs its nodes, with the core library alone: it needs no MPI. */
#include <dash/dart/if/dart.h>
#include <stdio.h>

int main(int argc, char **argv) {
  dart_job_t *job = NULL;
  dart_domain_locality_t *root = NULL;
  if (argc != 2) {
    fputs("Usage: walk_tree JOB-FILE\n", stderr);
    return 2;
  }
  dart_ret_t result = dart_job_load(argv[1], &job);
  if (result == DART_OK)
    result = dart_job_tree(job, 0, &root);
  for (int i = 0; result == DART_OK && i < root->num_domains; i++) {
    const dart_domain_locality_t *node = root->children[i];
    double factor = 0;
    result = dart_domain_balance_factor(node, root, &factor);
    if (result == DART_OK)
      printf("%s %s: %d cores, %.0f%% of the job\n", node->domain_tag, node->host, node->num_cores,
             100 * factor);
  }
  if (result != DART_OK)
    fprintf(stderr, "%s\n", dart_last_error());
  dart_domain_destroy(root);
  dart_job_destroy(job);
  return result == DART_OK ? 0 : 2;
}
