/* Packing blocks of given sizes, first within the narrowest domains. */
#include "base/array.h"
#include "bind/divide.h"

/* Sets of borders. */
enum {
  KIND = 1 << DART_BORDER_KIND,
  CACHE = 1 << DART_BORDER_LAST_CACHE,
  NUMA = 1 << DART_BORDER_NUMA,
  SOCKET = 1 << DART_BORDER_PACKAGE
};

typedef struct {
  dart_pu_t *pus;
  const dart_blocks_t *blocks;
  int32_t num_packed;
} packer_t;

static int32_t next_border(const dart_pu_t *pus, int32_t at, int32_t end, unsigned borders) {
  while (++at < end)
    for (int border = 0; border < DART_NUM_BORDERS; border++)
      if (borders >> border & 1 && pus[at].within[border] != pus[at - 1].within[border])
        return at;
  return end;
}

/* Makes blocks of the free CPUs up to `end`. Each after the first starts at a border of `align`. */
static void sweep(packer_t *packer, int32_t at, int32_t end, unsigned align) {
  const dart_blocks_t *blocks = packer->blocks;
  dart_pu_t *pus = packer->pus;
  for (int32_t start = at, size = 0; at < end && packer->num_packed < blocks->num_blocks;) {
    const int32_t next = dart_pus_run_end(pus, end, at, blocks->grain);
    if (pus[at].item < 0)
      size += blocks->counts_cores ? 1 : next - at;
    at = next;
    if (size < DART_MAX(1, dart_block_size(blocks, packer->num_packed)))
      continue;
    for (; start < at; start++)
      pus[start].item = pus[start].item < 0 ? packer->num_packed : pus[start].item;
    packer->num_packed++;
    start = at = align ? next_border(pus, at - 1, end, align) : at;
    size = 0;
  }
}

static void sweep_each(packer_t *packer, int32_t at, int32_t end, unsigned borders,
                       unsigned align) {
  for (int32_t next = at; at < end; at = next) {
    next = next_border(packer->pus, at, end, borders);
    sweep(packer, at, next, align);
  }
}

/* Launchers' plain flags give consecutive runs, so use those if no more of them cross a border. */
static void prefer_runs(dart_pu_t *pus, int32_t count, const dart_blocks_t *blocks,
                        int32_t num_local, unsigned borders) {
  for (int32_t i = 0; i < count; i++) {
    pus[i].key = pus[i].item;
    pus[i].item = -1;
  }
  packer_t packer = {pus, blocks, 0};
  sweep(&packer, 0, count, 0);
  for (int32_t first = 0, end = 0; first < count && pus[first].item >= 0; first = end) {
    while (end < count && pus[end].item == pus[first].item)
      end++;
    num_local -= next_border(pus, first, end, borders) == end;
  }
  for (int32_t i = 0; i < count && (num_local > 0 || packer.num_packed < blocks->num_blocks); i++)
    pus[i].item = pus[i].key;
}

int32_t dart_pack_blocks(dart_pu_t *pus, int32_t count, const dart_blocks_t *blocks,
                         int32_t *num_local) {
  /* The kinds of core in a NUMA domain must be adjacent, so that a block can mix them. */
  for (int border = DART_BORDER_NUMA; border > DART_BORDER_KIND; border--)
    dart_pus_sort(pus, count, (dart_border_t)border);
  for (int32_t i = 0; i < count; i++)
    pus[i].item = -1;

  packer_t packer = {pus, blocks, 0};
  for (int32_t at = 0, end = 0; at < count; at = end) {
    end = next_border(pus, at, count, NUMA | SOCKET);
    sweep_each(&packer, at, end, KIND | CACHE, 0);
    sweep_each(&packer, at, end, KIND, CACHE);
    sweep_each(&packer, at, end, KIND, 0);
    sweep(&packer, at, end, 0);
  }
  sweep_each(&packer, 0, count, NUMA, SOCKET);
  sweep_each(&packer, 0, count, NUMA, 0);

  /* Blocks that are larger than a NUMA domain start on one, and so span as few as they can. */
  static const unsigned wider[][2] = {{SOCKET, NUMA}, {SOCKET, 0}, {0, NUMA}, {0, 0}};
  unsigned local_borders = KIND | NUMA | SOCKET;
  *num_local = packer.num_packed;
  for (size_t i = 0; i < DART_COUNT_OF(wider); i++) {
    sweep_each(&packer, 0, count, wider[i][0], wider[i][1]);
    if (*num_local == 0) {
      *num_local = packer.num_packed;
      local_borders = wider[i][0];
    }
  }
  if (packer.num_packed == blocks->num_blocks && *num_local < packer.num_packed)
    prefer_runs(pus, count, blocks, *num_local, local_borders);
  return packer.num_packed;
}
