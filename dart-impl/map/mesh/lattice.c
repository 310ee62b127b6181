#include "map/mesh/lattice.h"

dart_ret_t dart_mesh_check_num_dims(int num_dims, const int *dims) {
  if (num_dims < 0 || num_dims > DART_LIMIT_MESH_DIMS)
    return DART_FAIL(DART_ERR_INVAL, "a mesh has from 0 to the limit of %d dimensions, not %d",
                     DART_LIMIT_MESH_DIMS, num_dims);
  if (num_dims > 0 && !dims)
    return DART_FAIL(DART_ERR_INVAL, "the dims of the mesh are NULL");
  return DART_OK;
}

dart_ret_t dart_lattice_init(dart_lattice_t *lattice, const dart_mesh_t *mesh) {
  DART_TRY(dart_mesh_check_num_dims(mesh->num_dims, mesh->dims));
  *lattice = (dart_lattice_t){.num_cells = 1};
  for (int d = 0; d < mesh->num_dims; d++) {
    const int32_t size = mesh->dims[d];
    if (size < 1)
      return DART_FAIL(DART_ERR_INVAL, "dimension %d of the mesh has size %d; it must be 1 or more",
                       d, size);
    if (mesh->weights && (mesh->weights[d] < 0 || mesh->weights[d] > DART_LIMIT_MESH_WEIGHT))
      return DART_FAIL(
          DART_ERR_INVAL,
          "dimension %d of the mesh has weight %d; it must be from 0 to the limit of %d", d,
          mesh->weights[d], DART_LIMIT_MESH_WEIGHT);
    if (size > DART_LIMIT_MESH_POSITIONS / lattice->num_cells)
      return DART_FAIL(DART_ERR_INVAL, "the mesh has more than the limit of %d positions",
                       DART_LIMIT_MESH_POSITIONS);
    lattice->num_cells *= size;
    if (size > 1)
      lattice->axes[lattice->num_axes++] =
          (dart_axis_t){.size = size,
                        .weight = mesh->weights ? mesh->weights[d] : 1,
                        .wraps = size > 2 && mesh->periods && mesh->periods[d]};
  }
  if (lattice->num_axes == 0)
    lattice->axes[lattice->num_axes++] = (dart_axis_t){.size = 1};

  int32_t stride = 1;
  for (int32_t a = lattice->num_axes - 1; a >= 0; a--) {
    lattice->axes[a].stride = stride;
    stride *= lattice->axes[a].size;
  }
  return DART_OK;
}

int64_t dart_lattice_weight(const dart_lattice_t *lattice) {
  int64_t weight = 0;
  for (int32_t a = 0; a < lattice->num_axes; a++) {
    const dart_axis_t *axis = &lattice->axes[a];
    weight += axis->weight * (lattice->num_cells / axis->size) * (axis->size - !axis->wraps);
  }
  return weight;
}

/* `outer` is twice the axis, plus 1 for the edges that wrap round. `inner` is the block's start. */
static bool next_run(const void *data, dart_edge_run_t *run) {
  const dart_lattice_t *lattice = data;
  if (run->inner == lattice->num_cells) {
    run->inner = 0;
    run->outer += 2;
  }
  if (run->outer == 2 * lattice->num_axes)
    return false;

  /* A block is a range of cells that agree on all earlier axes. */
  const dart_axis_t *axis = &lattice->axes[run->outer >> 1];
  const int32_t to_last_layer = (axis->size - 1) * axis->stride;
  run->weight = axis->weight;
  run->first = run->inner;
  run->end = run->inner + (run->outer & 1 ? axis->stride : to_last_layer);
  run->offset = run->outer & 1 ? to_last_layer : axis->stride;
  run->outer ^= axis->wraps;
  if (!(run->outer & 1))
    run->inner += to_last_layer + axis->stride;
  return true;
}

static dart_edge_t follow_link(const void *data, int32_t cell, int32_t link) {
  const dart_axis_t *axis = &((const dart_lattice_t *)data)->axes[link >> 1];
  const int32_t to =
      dart_axis_step(axis, cell, dart_axis_coordinate(axis, cell), link & 1 ? 1 : -1);
  return (dart_edge_t){to, axis->weight};
}

dart_graph_t dart_lattice_graph(const dart_lattice_t *lattice) {
  return (dart_graph_t){lattice->num_cells, .stencil = {follow_link, next_run, lattice},
                        .stencil_degree = 2 * lattice->num_axes};
}
