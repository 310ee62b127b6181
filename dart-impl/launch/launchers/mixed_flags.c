#include "launch/launchers/mixed_flags.h"

#include "launch/launchers/hydra.h"
#include "launch/launchers/openmpi.h"

dart_ret_t dart_bind_by_flags(dart_bind_order_t *order, dart_binder_t *own,
                              dart_host_bindings_t *bindings) {
  dart_rules_t *rules = &order->rules;
  if (rules->cpu_list)
    return dart_bind_cpu_list(order, bindings);
  if (rules->cpus_per_rank > 0)
    dart_openmpi_fill_defaults(rules, order->job_size, order->is_oversubscribed);
  if (rules->binding.way == DART_WAY_NONE || rules->binding.way == DART_WAY_DEFAULT)
    return dart_bind_none(order, bindings);
  if (rules->binding.way == DART_WAY_LIST)
    return dart_bind_list(order, bindings);
  if (rules->binding.count > 1 ||
      (rules->mapping.way == DART_WAY_OBJECT && rules->mapping.count > 1))
    return dart_hydra_bind(order, bindings);
  if (rules->cpus_per_rank > 0 || rules->mapping.way == DART_WAY_PPR ||
      dart_rule_ranks_objects(rules->ranking))
    return dart_openmpi_bind(order, bindings);
  return own(order, bindings);
}

dart_ret_t dart_bind_if_asked(dart_bind_order_t *order, dart_host_bindings_t *bindings) {
  return dart_bind_by_flags(order, dart_openmpi_bind, bindings);
}
