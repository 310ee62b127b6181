#include "launch/order.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/number.h"
#include "job/job.h"
#include "launch/launcher.h"
#include "map/general/map.h"
#include "map/mesh/map.h"
#include "map/traffic/traffic.h"

typedef struct {
  dart_plan_t *plan;
  dart_mesh_effort_t effort;
  dart_job_t *job;
  dart_network_t *network, *bound_network;
  dart_map_ranks_t places;
  dart_graph_map_t map; /* its rank_of is the former rank whose place each rank takes */
  dart_buffer_t text;
  dart_intern_t shuffles; /* a binding set, and an order of its bindings */
  dart_arena_t arena;
} ordering_t;

/* The last of that name, or NULL. */
static const dart_flag_t *find_flag(const dart_plan_t *plan, const char *name) {
  for (int32_t i = plan->request.num_flags - 1; i >= 0; i--)
    if (plan->request.flags[i].is_common && dart_option_is(plan->request.flags[i].name, name))
      return &plan->request.flags[i];
  return NULL;
}

/* Programs pick a GPU by their rank on the host, so there the CPUs must keep that order too. */
static bool may_shuffle_cpus(const dart_plan_t *plan) {
  for (int32_t i = 0; i < plan->num_binding_sets; i++) {
    const dart_layout_t *layout = plan->topologies[plan->binding_sets[i].topology].layout;
    for (int32_t d = 0; d < layout->num_devices; d++)
      if (layout->devices[d].kind == DART_DEVICE_GPU)
        return false;
  }
  return plan->is_bound && !plan->launcher->binds_hosts_alike;
}

static dart_ret_t list_places(ordering_t *state) {
  const dart_plan_t *plan = state->plan;
  const dart_flag_t *fabric = find_flag(plan, "fabric");
  DART_TRY(dart_plan_job(plan, &state->job));
  DART_TRY(dart_map_ranks_of_job(state->job, plan->num_ranks, NULL, &state->arena, &state->places));
  if (!may_shuffle_cpus(plan))
    state->places.numa_of = NULL;
  if (!fabric)
    return DART_OK;
  DART_TRY(dart_network_open(fabric->value, &state->network));
  DART_TRY(dart_network_bind_to_job(state->network, state->job, &state->bound_network));
  state->places.network = state->bound_network;
  return DART_OK;
}

static dart_ret_t map_traffic(ordering_t *state, const char *path) {
  dart_traffic_t traffic;
  DART_TRY(dart_traffic_load(path, &state->arena, &traffic));
  if (traffic.graph.count != state->places.count)
    return DART_FAIL(DART_ERR_INVAL, "%s has %d ranks, but the plan has %d", path,
                     traffic.graph.count, state->places.count);
  DART_TRY(dart_graph_map_ranks(&state->places, &traffic.graph, state->effort, &state->arena,
                                &state->map));
  state->plan->order.unit = traffic.is_in_bytes ? "bytes" : "edges";
  dart_buffer_append_text(&state->text, "by the traffic in ");
  dart_append_printable(&state->text, path);
  if (state->map.grid.num_axes > 0) {
    dart_buffer_append_text(&state->text, ": ");
    dart_graph_map_name_pattern(&state->map, traffic.is_in_bytes, &state->text);
  }
  return DART_OK;
}

/* Reads "16x8" or "1,0". Returns how many numbers it has, or 0 if it is no such list. */
static int read_list(const char *text, int low, int high, int *numbers) {
  int64_t number = 0;
  for (int count = 0; count < DART_LIMIT_MESH_DIMS && dart_scan_digits(&text, &number); text++) {
    if (number < low || number > high || !strchr("xX,", *text))
      break;
    numbers[count++] = (int)number;
    if (*text == '\0')
      return count;
  }
  return 0;
}

static dart_ret_t map_mesh(ordering_t *state, const char *sizes, const dart_flag_t *periodic) {
  int dims[DART_LIMIT_MESH_DIMS];
  int periods[DART_LIMIT_MESH_DIMS];
  const char *flags = !periodic ? "0" : periodic->value ? periodic->value : "1";
  const dart_mesh_t mesh = {read_list(sizes, 1, DART_LIMIT_MESH_POSITIONS, dims), dims, periods,
                            NULL};
  const int num_flags = read_list(flags, 0, 1, periods);
  if (mesh.num_dims == 0)
    return DART_FAIL(DART_ERR_INVAL, "--dims takes sizes such as 16x8x8, not '%.80s'", sizes);
  if (num_flags != 1 && num_flags != mesh.num_dims)
    return DART_FAIL(DART_ERR_INVAL,
                     "--periodic takes a 0 or 1 for each of the %d sizes, not '%.80s'",
                     mesh.num_dims, flags);
  for (int d = num_flags; d < mesh.num_dims; d++)
    periods[d] = periods[0];
  int32_t count = 0;
  DART_TRY(dart_mesh_measure(&mesh, &count));
  if (count != state->places.count)
    return DART_FAIL(DART_ERR_INVAL, "--dims %.80s has %d ranks, but the plan has %d", sizes, count,
                     state->places.count);
  DART_TRY(DART_ARENA_ALLOC(&state->arena, state->map.rank_of, count));
  state->map.weight = count - 1; /* only whether there is any counts */
  state->plan->order.unit = "edges";
  dart_buffer_printf(&state->text, "for a %s%s grid", strchr(flags, '1') ? "periodic " : "", sizes);
  return dart_mesh_map_ranks(&state->places, &mesh, state->effort, state->map.rank_of,
                             &state->map.report);
}

/* `key` is the host's binding set, and then the former binding of each of its ranks. */
static dart_ret_t shuffle_bindings(ordering_t *state, const dart_plan_bindings_t *former,
                                   dart_plan_host_t *host, const int32_t *key) {
  dart_plan_t *plan = state->plan;
  DART_TRY(dart_intern_add(&state->shuffles, key, (size_t)(host->num_ranks + 1) * sizeof *key,
                           &host->bindings));
  if (host->bindings < plan->num_binding_sets)
    return DART_OK;
  DART_TRY(DART_RESERVE(plan->binding_sets, plan->bindings_capacity, plan->num_binding_sets + 1));
  dart_plan_bindings_t *set = &plan->binding_sets[plan->num_binding_sets++];
  *set = *former;
  set->bindings = (dart_host_bindings_t){0};
  for (int32_t i = 1; i <= host->num_ranks; i++)
    DART_TRY(dart_host_bindings_append(&set->bindings, &former->bindings.at[key[i]]));
  return DART_OK;
}

/* A host's bindings are in the order of its ranks, so they are shuffled to follow. */
static dart_ret_t move_ranks(ordering_t *state, const dart_plan_bindings_t *former_sets) {
  dart_plan_t *plan = state->plan;
  const int32_t count = plan->num_ranks;
  const int32_t *place_of = state->map.rank_of;
  const int32_t *host_at =
      dart_arena_copy(&state->arena, plan->host_of_rank, count, sizeof(int32_t));
  const int32_t *binding_at =
      dart_arena_copy(&state->arena, plan->binding_of_rank, count, sizeof(int32_t));
  int32_t *filled = DART_ARENA_NEW(&state->arena, int32_t, plan->num_hosts);
  int32_t *key = DART_ARENA_NEW(&state->arena, int32_t, count + 1);
  int32_t *former_binding = plan->order.binding_of_rank =
      DART_ARENA_NEW(&plan->arena, int32_t, count);
  if (!host_at || !binding_at || !filled || !key || !former_binding)
    return DART_ERR_NOMEM;
  for (int32_t rank = 0; rank < count; rank++) {
    const int32_t host = plan->host_of_rank[rank] = host_at[place_of[rank]];
    plan->binding_of_rank[rank] = filled[host];
    former_binding[rank] = state->places.numa_of ? binding_at[place_of[rank]] : filled[host];
    plan->ranks_by_host[plan->hosts[host].first_rank + filled[host]++] = rank;
  }
  for (int32_t number = 0; number < plan->num_hosts; number++) {
    dart_plan_host_t *host = &plan->hosts[number];
    key[0] = host->bindings;
    for (int32_t i = 0; i < host->num_ranks; i++)
      key[i + 1] = former_binding[dart_plan_ranks(plan, number)[i]];
    if (host->num_ranks > 0)
      DART_TRY(shuffle_bindings(state, &former_sets[host->bindings], host, key));
  }
  return DART_OK;
}

static dart_ret_t follow_map(ordering_t *state) {
  dart_plan_t *plan = state->plan;
  bool moves_ranks = false;
  for (int32_t rank = 0; rank < plan->num_ranks; rank++)
    moves_ranks |= state->map.rank_of[rank] != rank;
  if (!moves_ranks) {
    dart_buffer_append_text(&plan->warnings, "note: ");
    dart_graph_map_judge(&state->map, &plan->warnings);
    dart_buffer_append_text(&plan->warnings, "\n");
    return DART_OK;
  }
  plan->has_native_flags = false; /* they no longer give the plan */
  dart_plan_bindings_t *former = plan->binding_sets;
  const int32_t num_former = plan->num_binding_sets;
  plan->binding_sets = NULL;
  plan->num_binding_sets = plan->bindings_capacity = 0;
  const dart_ret_t result = move_ranks(state, former);
  for (int32_t i = 0; i < num_former; i++)
    dart_host_bindings_release(&former[i].bindings);
  free(former);
  return result;
}

static dart_ret_t order(ordering_t *state, const dart_flag_t *traffic, const dart_flag_t *dims) {
  static const char *const efforts[] = {"default", "max"};
  dart_plan_t *plan = state->plan;
  const dart_flag_t *effort = find_flag(plan, "effort");
  int level = DART_MESH_EFFORT_DEFAULT;
  if (effort)
    DART_TRY(dart_parse_choice(effort->value, "--effort", efforts, DART_COUNT_OF(efforts), &level));
  state->effort = (dart_mesh_effort_t)level;
  DART_TRY(list_places(state));
  DART_TRY(traffic ? map_traffic(state, traffic->value)
                   : map_mesh(state, dims->value, find_flag(plan, "periodic")));
  DART_TRY(dart_buffer_status(&state->text));
  plan->order.report = state->map.report;
  plan->order.reason = dart_arena_copy_text(&plan->arena, state->text.data);
  return plan->order.reason ? follow_map(state) : DART_ERR_NOMEM;
}

dart_ret_t dart_plan_order(dart_plan_t *plan) {
  const dart_flag_t *traffic = find_flag(plan, "traffic");
  const dart_flag_t *dims = find_flag(plan, "dims");
  if (traffic && dims)
    return DART_FAIL(DART_ERR_INVAL, "give --traffic or --dims, not both");
  if (!dims && find_flag(plan, "periodic"))
    return DART_FAIL(DART_ERR_INVAL, "--periodic needs --dims");
  if (!traffic && !dims)
    return find_flag(plan, "effort fabric")
               ? DART_FAIL(DART_ERR_INVAL, "--effort and --fabric need --traffic or --dims")
               : DART_OK;
  ordering_t state = {.plan = plan};
  const dart_ret_t result = order(&state, traffic, dims);
  dart_job_destroy(state.job);
  dart_network_destroy(state.network);
  dart_network_destroy(state.bound_network);
  dart_buffer_release(&state.text);
  dart_intern_release(&state.shuffles);
  dart_arena_release(&state.arena);
  return result;
}
