/* Scopes and tree options by name, and which units a scope puts together. */
#ifndef DART_DOMAIN_SCOPE_H
#define DART_DOMAIN_SCOPE_H

#include "job/job.h"

/* Such as "proc_group". */
const char *dart_scope_name(dart_locality_scope_t scope);
dart_ret_t dart_scope_check(dart_locality_scope_t scope);
dart_ret_t dart_scope_parse(const char *name, dart_locality_scope_t *scope);

/* Adds the DART_TREE_ flags of a text such as "network,cache". */
dart_ret_t dart_levels_parse(const char *text, unsigned *flags);

/* The flags that DART_TREE_LEVELS and DART_LEAF_SCOPE ask for. */
dart_ret_t dart_tree_flags_from_environment(unsigned *flags);

/* Refuses a scope that dart_unit_class does not know. */
dart_ret_t dart_class_scope_check(dart_locality_scope_t scope);

/*
 * Equal for two units exactly if they are in one domain of the scope. Within a node, classes ascend
 * in the hardware's order. NETWORK is the lowest switch.
 */
int64_t dart_unit_class(const dart_job_t *job, int32_t unit, dart_locality_scope_t scope);

/* The scope of the lowest domain that holds both units, in a tree with those flags. */
dart_locality_scope_t dart_closest_scope(const dart_job_t *job, unsigned flags, int32_t a,
                                         int32_t b);

#endif
