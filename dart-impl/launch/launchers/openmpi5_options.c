/* The flags and settings of Open MPI 5, and the rules that follow from them. */
#include <string.h>

#include "base/text.h"
#include "launch/launchers/openmpi5.h"

static dart_ret_t read_policy(dart_reading_t *reading) {
  const char *name = reading->flag.name;
  if ((*reading->words)[-1] != reading->flag.value && strchr(name + 2, '-'))
    reading->flag.syntax |= DART_SYNTAX_SIGN;
  if (dart_option_is(name, "map-by mapby"))
    return dart_read_map_by(reading);
  return dart_option_is(name, "rank-by rankby") ? dart_read_rank_by(reading)
                                                : dart_read_bind_to(reading);
}

#define CURE "it is a flag for --launcher openmpi5"

const dart_option_t dart_openmpi5_options[] = {
    {"map-by mapby", read_policy, .has_value = true},
    {"rank-by rankby", read_policy, .has_value = true},
    {"bind-to bindto", read_policy, .has_value = true},
    {"prtemca pmixmca omca gomca", dart_openmpi_read_mca, true, .cure = CURE},
    {"display output output-directory runtime-options rtos with-ft forward-signals spawn-timeout "
     "memory-alloc-kinds gpu-support initial-errhandler stream-buffering pset",
     dart_read_extra, true, .cure = CURE},
    {"display-comm display-comm-finalize hetero-nodes", dart_read_extra, .cure = CURE},
    {"dvm", dart_refuse_flag, .has_value = true},
    {0}};

static int count_mappings(const dart_request_t *request) {
  return request->has_map_by + (request->old_way != DART_WAY_DEFAULT) +
         (request->shorthand.way != DART_WAY_DEFAULT || request->rules.ranks_per_host > 0) +
         (request->rules.cpu_list != NULL) + (request->rules.rankfile != NULL);
}

/* Some of its modifiers outlast a mapping in the flags. Without one, it replaces some of theirs. */
static dart_ret_t read_default_mapping(dart_reading_t *reading) {
  dart_request_t own = {0};
  dart_reading_t own_reading = {&own, .flag = reading->flag};
  DART_TRY(dart_read_map_by(&own_reading));
  const char *value = reading->flag.value;
  const bool is_long_ppr = own.rules.mapping.way == DART_WAY_PPR &&
                           strchr(strchr(value, ':') + 1, ':') != strrchr(value, ':');
  if (own_reading.flag.syntax & ~(unsigned)DART_SYNTAX_OF_OPENMPI5 ||
      dart_skip_word(value, "socket") || is_long_ppr || own.rules.cpu_list || own.rules.rankfile)
    return DART_FAIL(DART_ERR_INVAL,
                     "Open MPI 5 does not take '%.80s' as a default; give it as --map-by", value);
  dart_rules_t *rules = &reading->request->rules;
  const bool takes_over = own.has_map_by && count_mappings(reading->request) == 0;
  if (takes_over) {
    reading->request->has_map_by = true;
    rules->mapping = own.rules.mapping;
    rules->spans = own.rules.spans;
    rules->skips_local = false;
    if (own.rules.cpus_per_rank > 0)
      rules->cpus_per_rank = own.rules.cpus_per_rank;
  }
  if (takes_over || (!rules->may_oversubscribe && !rules->may_not_oversubscribe)) {
    rules->may_oversubscribe = own.rules.may_oversubscribe;
    rules->may_not_oversubscribe = own.rules.may_not_oversubscribe;
  }
  rules->skips_local |= own.rules.skips_local;
  rules->counts_hwthreads |=
      own.rules.counts_hwthreads || dart_rule_is(own.rules.mapping, DART_OBJECT_HWTHREAD);
  return DART_OK;
}

static const dart_option_t default_mapping = {"", read_default_mapping, .has_value = true};

#define MCA(name) "PRTE_MCA_" name " "

const dart_setting_t dart_openmpi5_settings[] = {
    {MCA("mapby") MCA("map_by") MCA("rmaps_default_mapping_policy"), .option = &default_mapping},
    {MCA("rankby") MCA("rank_by") MCA("rmaps_default_ranking_policy"), .flag = "--rank-by"},
    {MCA("bindto") MCA("bind_to") MCA("hwloc_default_binding_policy"), "--bind-to",
     .unless = "bind-to-core"},
    {MCA("prte_default_hostfile"), "--default-hostfile", DART_HOST_FLAGS, .may_stay = true},
    {MCA("prte_keep_fqdn_hostnames"), .option = &dart_openmpi_keeps_names, .may_stay = true},
    {"OMPI_MCA_rmaps* " MCA("rmaps_base_mapping_policy") MCA("rmaps_base_oversubscribe"),
     .heir = "PRTE_MCA_rmaps_default_mapping_policy"},
    {"OMPI_MCA_hwloc_base_binding_policy OMPI_MCA_hwloc_default_binding_policy " MCA(
         "hwloc_base_binding_policy"),
     .heir = "PRTE_MCA_hwloc_default_binding_policy"},
    {"OMPI_MCA_orte_default_hostfile", .heir = "PRTE_MCA_prte_default_hostfile"},
    {"OMPI_MCA_orte_keep_fqdn_hostnames", .heir = "PRTE_MCA_prte_keep_fqdn_hostnames"},
    {MCA("hwloc_default_mem_*") MCA("hwloc_base_verbose") MCA("rmaps_base_verbose")
         MCA("rmaps_default_inherit") MCA("ras_base_verbose"),
     .flag = ""},
    {.variables = MCA("rmaps*") MCA("hwloc*") MCA("ras*") MCA("prte_default_dash_host")
         MCA("prte_set_default_slots") MCA("prte_max_vm_size") MCA("prte_strip_prefix")},
    {0}};

/* --mca hands PRRTE only the keys that start with the name of one of its parts. */
const char *dart_openmpi5_variable_prefix(const dart_flag_t *flag) {
  const bool is_for_prte =
      dart_option_is(flag->name, "prtemca") ||
      (dart_option_is(flag->name, "mca") &&
       dart_word_list_find("rmaps hwloc ras prte", flag->value, strcspn(flag->value, "_"), false));
  return is_for_prte ? "PRTE_MCA_" : dart_openmpi_variable_prefix(flag);
}

/* The flag that has this option, or NULL. `count` is how often it comes. */
static const dart_flag_t *find_flag(const dart_request_t *request, const char *names, int *count) {
  const dart_flag_t *found = NULL;
  *count = 0;
  for (int32_t i = 0; i < request->num_flags; i++) {
    if (dart_option_is(request->flags[i].name, names)) {
      found = &request->flags[i];
      ++*count;
    }
  }
  return found;
}

static dart_ret_t check_repeats(const dart_request_t *request) {
  static const char *const policies[] = {"map-by mapby", "rank-by rankby",
                                         "bind-to bindto bind-to-core", NULL};
  int count = 0;
  for (const char *const *names = policies; *names; names++) {
    const dart_flag_t *flag = find_flag(request, *names, &count);
    if (count > 1)
      return DART_FAIL(DART_ERR_INVAL, "Open MPI 5 refuses a second %s; keep one", flag->name);
  }
  if (count_mappings(request) > 1)
    return DART_FAIL(
        DART_ERR_INVAL,
        "Open MPI 5 takes only one of --map-by, -N, --bynode, --cpu-set, --rankfile and "
        "their like; keep one, as in --map-by ppr:N:OBJECT");
  if (request->rules.may_oversubscribe && request->rules.may_not_oversubscribe)
    return DART_FAIL(DART_ERR_INVAL, "give only one of --oversubscribe and --nooversubscribe");
  return DART_OK;
}

static dart_rule_t by_cpu(const dart_rules_t *rules) {
  return (dart_rule_t){DART_WAY_OBJECT,
                       rules->counts_hwthreads ? DART_OBJECT_HWTHREAD : DART_OBJECT_CORE, 1, NULL};
}

dart_ret_t dart_openmpi5_settle_flags(const dart_request_t *request, dart_rules_t *rules,
                                      dart_buffer_t *warnings) {
  (void)warnings;
  DART_TRY(check_repeats(request));
  if (request->old_way != DART_WAY_DEFAULT)
    rules->mapping.way = request->old_way;
  else if (request->shorthand.way != DART_WAY_DEFAULT)
    rules->mapping = request->shorthand;
  else if (rules->ranks_per_host > 0)
    rules->mapping = (dart_rule_t){DART_WAY_PPR, DART_OBJECT_NODE, rules->ranks_per_host, NULL};
  rules->ranks_per_host = 0;
  int count = 0;
  rules->has_hwthread_slots = find_flag(request, "use-hwthread-cpus", &count) != NULL;
  rules->counts_hwthreads |= dart_rule_is(rules->mapping, DART_OBJECT_HWTHREAD);

  /* A binding that is only a default does not choose the mapping, and gives way to oversubscribing.
   */
  const dart_flag_t *binding = find_flag(request, "bind-to bindto", &count);
  if (binding && binding->setting && rules->may_oversubscribe) {
    rules->binding = (dart_rule_t){0};
    rules->may_overload = false;
  }
  if (binding && binding->setting && count_mappings(request) == 0 && rules->cpus_per_rank <= 1)
    rules->mapping = by_cpu(rules);
  return DART_OK;
}

static void fill_mapping(dart_rules_t *rules) {
  if (rules->mapping.way != DART_WAY_DEFAULT)
    return;
  if (rules->cpus_per_rank > 1 || rules->binding.way == DART_WAY_NONE || rules->cpu_list ||
      rules->rankfile)
    rules->mapping.way = DART_WAY_SLOT;
  else
    rules->mapping = rules->binding.way == DART_WAY_OBJECT ? rules->binding : by_cpu(rules);
}

static dart_ret_t fill_ranking(dart_rules_t *rules) {
  const dart_rule_t mapping = rules->mapping;
  if (mapping.way == DART_WAY_SEQ || rules->rankfile)
    rules->ranking.way = DART_WAY_SLOT;
  if (rules->ranking.way == DART_WAY_DEFAULT &&
      (mapping.way == DART_WAY_OBJECT || (mapping.way == DART_WAY_PPR && rules->spans)))
    rules->ranking.way = rules->spans ? DART_WAY_SPAN : DART_WAY_FILL;
  else if (rules->ranking.way == DART_WAY_DEFAULT)
    rules->ranking.way = mapping.way == DART_WAY_NODE ? DART_WAY_NODE : DART_WAY_SLOT;
  if (dart_rule_ranks_objects(rules->ranking) &&
      (!dart_rule_has_objects(mapping) || mapping.object == DART_OBJECT_NODE))
    return DART_FAIL(
        DART_ERR_INVAL,
        "--rank-by fill and span need objects; write --map-by package, or --rank-by slot");
  return DART_OK;
}

static void fill_binding(dart_rules_t *rules, int32_t job_size) {
  const dart_rule_t mapping = rules->mapping;
  if (rules->binding.way != DART_WAY_DEFAULT)
    return;
  if (rules->may_oversubscribe && rules->cpus_per_rank <= 1)
    rules->binding.way = DART_WAY_NONE;
  else if (rules->cpus_per_rank > 0 || rules->cpu_list || rules->rankfile)
    rules->binding = by_cpu(rules);
  else if (dart_rule_has_objects(mapping) && mapping.object != DART_OBJECT_NODE)
    rules->binding = (dart_rule_t){DART_WAY_OBJECT, mapping.object, 1, NULL};
  else
    rules->binding =
        job_size <= 2 ? by_cpu(rules) : (dart_rule_t){DART_WAY_OBJECT, DART_OBJECT_NUMA, 1, NULL};
}

dart_ret_t dart_openmpi5_complete_rules(dart_rules_t *rules, int32_t job_size) {
  const int32_t width = rules->cpus_per_rank;
  const dart_rule_t stated = rules->binding;
  if ((width > 0 || rules->cpu_list) &&
      (stated.way == DART_WAY_NONE || stated.object > DART_OBJECT_CORE))
    return DART_FAIL(DART_ERR_INVAL, "%s binds to cores or hardware threads; write --bind-to core",
                     rules->cpu_list ? "a list of CPUs" : "PE");
  fill_mapping(rules);
  const dart_rule_t mapping = rules->mapping;
  if (width > 1 && mapping.way == DART_WAY_OBJECT && mapping.object <= by_cpu(rules).object)
    return DART_FAIL(DART_ERR_INVAL, "a %s is too small for PE=%d; write --map-by slot:PE=%d",
                     dart_object_names[mapping.object], width, width);
  DART_TRY(fill_ranking(rules));
  fill_binding(rules, job_size);
  if (dart_rule_has_objects(mapping) && rules->binding.way == DART_WAY_OBJECT &&
      rules->binding.object > mapping.object)
    return DART_FAIL(
        DART_ERR_INVAL,
        "Open MPI 5 binds to nothing larger than the %s that it maps by; write --map-by %s, "
        "or --bind-to %s",
        dart_object_names[mapping.object], dart_openmpi_object_name(rules->binding.object, true),
        dart_openmpi_object_name(mapping.object, true));
  if ((width > 1 || rules->is_ordered) && stated.way == DART_WAY_OBJECT)
    rules->counts_hwthreads = stated.object == DART_OBJECT_HWTHREAD;
  return DART_OK;
}
