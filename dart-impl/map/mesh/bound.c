#include "map/mesh/bound.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

enum {
  NONE = -1
};

/*
 * Pushing a set into a corner loses no inner edge. Then its layers across any axis shrink from the
 * first to the last, and each lies wholly on the one before. So the set keeps what its layers keep,
 * an edge for each cell after the first layer, and one more for each cell that closes a ring.
 *
 * Given the most that n cells keep within a layer, this finds the most for a stack of layers.
 * In `stacks`, row n and column u is the best stack so far of n cells whose last layer has u or
 * more.
 */
static void stack_layers(const dart_axis_t *axis, int32_t layer_cells, int32_t largest,
                         const int64_t *in_layer, int64_t *stacks, int64_t *kept) {
  const int32_t columns = DART_MIN(layer_cells, largest / 2) + 1;
  for (int32_t n = 0; n <= largest; n++) {
    kept[n] = n <= layer_cells ? in_layer[n] : NONE;
    for (int32_t u = 0; u < columns; u++)
      stacks[n * columns + u] = u <= n ? kept[n] : NONE;
  }
  for (int32_t layers = 2; layers <= DART_MIN(axis->size, largest); layers++) {
    const int64_t ring_weight = layers == axis->size && axis->wraps ? axis->weight : 0;
    for (int32_t n = largest; n >= layers; n--) {
      int64_t best = NONE;
      for (int32_t u = DART_MIN(n / layers, columns - 1); u >= 1; u--) {
        const int64_t below = stacks[(n - u) * columns + u];
        if (below != NONE)
          best = DART_MAX(best, below + in_layer[u] + (axis->weight + ring_weight) * u);
        stacks[n * columns + u] = best;
      }
      kept[n] = DART_MAX(kept[n], best);
    }
  }
}

static dart_ret_t tabulate(dart_lattice_t *lattice, int32_t largest) {
  const int32_t last_layer = lattice->num_cells / lattice->axes[lattice->num_axes - 1].size;
  const int64_t columns = DART_MIN(last_layer, largest / 2) + 1;
  int64_t *in_layer = NULL;
  DART_TRY(DART_ALLOC(in_layer, (largest + 1) * (columns + 1)));
  int32_t layer_cells = 1;
  for (int32_t a = 0; a < lattice->num_axes; a++) {
    stack_layers(&lattice->axes[a], layer_cells, largest, in_layer, in_layer + largest + 1,
                 lattice->most_kept);
    memcpy(in_layer, lattice->most_kept, ((size_t)largest + 1) * sizeof *in_layer);
    layer_cells *= lattice->axes[a].size;
  }
  free(in_layer);
  lattice->num_tabulated = largest;
  return DART_OK;
}

/* Unlike the C library's, it rounds the same on every processor. */
static double logarithm(double number) {
  int exponent = 0;
  const double mantissa = frexp(number, &exponent);
  const double ratio = (mantissa - 1) / (mantissa + 1);
  double series = 0;
  for (int power = 31; power >= 1; power -= 2)
    series = series * ratio * ratio + 1.0 / power;
  return 2 * ratio * series + exponent * M_LN2;
}

/*
 * A row of `length` cells lacks one edge, unless it is a ring. By Han's inequality, the logarithms
 * of the lengths of the rows through a cell sum, on average, to at most that of the set's size.
 * Each Lagrange `multiplier` of that sum gives a bound on the weight that a cell lacks.
 */
static double least_loss(const dart_lattice_t *lattice, int32_t size, double multiplier) {
  double loss = -multiplier * logarithm(size);
  for (int32_t a = 0; a < lattice->num_axes; a++) {
    const dart_axis_t *axis = &lattice->axes[a];
    const double weight = (double)axis->weight;
    const double length = fmax(1, fmin(weight / multiplier, DART_MIN(axis->size, size)));
    const double open = weight / length + multiplier * logarithm(length);
    loss +=
        axis->wraps && axis->size <= size ? fmin(open, multiplier * logarithm(axis->size)) : open;
  }
  return loss;
}

/* The looser bound for large sets. */
static int64_t estimate_from_above(const dart_lattice_t *lattice, int32_t size) {
  int64_t weights = 0;
  for (int32_t a = 0; a < lattice->num_axes; a++)
    weights += lattice->axes[a].weight;
  double low = 0;
  double high = (double)weights + 1;
  for (int round = 0; round < 60; round++) {
    const double third = (high - low) / 3;
    if (least_loss(lattice, size, low + third) < least_loss(lattice, size, high - third))
      low += third;
    else
      high -= third;
  }
  const double loss = size * least_loss(lattice, size, high) * (1 - 1e-9) - 1e-6;
  return weights * size - (int64_t)ceil(fmax(loss, 0));
}

dart_ret_t dart_mesh_most_kept(dart_lattice_t *lattice, const int32_t *sizes, int32_t count,
                               int64_t *most_kept) {
  int32_t largest = 0;
  for (int32_t i = 0; i < count; i++)
    if (sizes[i] <= DART_MAX_TABULATED)
      largest = DART_MAX(largest, sizes[i]);
  if (largest > lattice->num_tabulated)
    DART_TRY(tabulate(lattice, largest));
  for (int32_t i = 0; i < count; i++) {
    if (sizes[i] <= largest)
      most_kept[i] = lattice->most_kept[sizes[i]];
    else if (i > 0 && sizes[i] == sizes[i - 1])
      most_kept[i] = most_kept[i - 1];
    else
      most_kept[i] = estimate_from_above(lattice, sizes[i]);
  }
  return DART_OK;
}

dart_ret_t dart_mesh_lower_bound(dart_lattice_t *lattice, const int32_t *sizes, int32_t count,
                                 int64_t *lower_bound) {
  int64_t *most_kept = NULL;
  DART_TRY(DART_ALLOC(most_kept, count));
  const dart_ret_t result = dart_mesh_most_kept(lattice, sizes, count, most_kept);
  int64_t bound = dart_lattice_weight(lattice);
  for (int32_t p = 0; p < count; p++)
    bound -= most_kept[p];
  free(most_kept);
  *lower_bound = DART_MAX(bound, 0);
  return result;
}
