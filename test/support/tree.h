/* Jobs and trees for tests, and the one checker of a tree's invariants. */
#ifndef DART_TEST_TREE_H
#define DART_TEST_TREE_H

#include <dash/dart/if/dart_balance.h>

#include "domain/store.h"
#include "support/test.h"

/* Reads a job file whose text is `body` after the format and version. Single quotes are double. */
dart_ret_t test_parse_job(const char *body, dart_job_t **job);
dart_job_t *test_job(const char *body);

/* The checked tree of such a job, or of a described node. The caller destroys it. */
dart_domain_t *test_tree(const char *body, unsigned flags);
dart_domain_t *test_tree_of(dart_job_t *job, unsigned flags); /* destroys the job */
dart_domain_t *test_node_tree(const char *topology, const char *const *units, unsigned flags);

/* Fails unless the job has the same file, and the same bytes, after it has crossed the wire. */
void test_expect_same_when_sent(const dart_job_t *job);

dart_domain_t *test_find(const dart_domain_t *root, const char *tag);

/* A domain's units, or CPUs, as ranges. Valid until the next call. */
const char *test_units_of(const dart_domain_t *domain);
const char *test_cpus_of(const dart_domain_t *domain);

/* Fails unless all holds that must hold after any edit. */
void test_check_tree(const dart_domain_t *root);

/* Fails unless the two agree in every public field, at every level. */
void test_expect_equal_trees(const dart_domain_t *a, const dart_domain_t *b);

#endif
