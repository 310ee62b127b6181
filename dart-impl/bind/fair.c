#include "bind/fair.h"

#include "base/array.h"

typedef struct {
  int32_t first, end; /* in the spots */
  int32_t owner;
} lot_t;

typedef struct {
  int32_t num_lots;
  bool is_full;
  int32_t wanted_lot, wanted_by; /* in a search: who would take which of its lots */
} standing_t;

typedef struct {
  const dart_spot_t *spots;
  const dart_party_t *parties;
  standing_t *standings;
  int32_t *queue;
  lot_t *lots;
  int32_t num_parties, num_lots;
} division_t;

static bool may_use(const division_t *division, int32_t party, const lot_t *lot) {
  const dart_cpulist_t allowed = division->parties[party].allowed;
  for (int32_t spot = lot->first; spot < lot->end; spot++)
    if (dart_cpulist_has(allowed, division->spots[spot].within[DART_BORDER_CPU]))
      return true;
  return false;
}

/* Finds the party one more lot: a free one, or another's, who then needs one in turn. */
static bool grow(division_t *division, int32_t party) {
  standing_t *standings = division->standings;
  for (int32_t other = 0; other < division->num_parties; other++)
    standings[other].wanted_by = other == party ? party : -1;
  division->queue[0] = party;
  for (int32_t head = 0, tail = 1; head < tail; head++) {
    int32_t seeker = division->queue[head];
    for (int32_t lot = 0; lot < division->num_lots; lot++) {
      const int32_t owner = division->lots[lot].owner;
      if ((owner >= 0 && standings[owner].wanted_by >= 0) ||
          !may_use(division, seeker, &division->lots[lot]))
        continue;
      if (owner >= 0) {
        standings[owner].wanted_lot = lot;
        standings[owner].wanted_by = seeker;
        division->queue[tail++] = owner;
        continue;
      }
      division->lots[lot].owner = seeker;
      for (; seeker != party; seeker = standings[seeker].wanted_by)
        division->lots[standings[seeker].wanted_lot].owner = standings[seeker].wanted_by;
      return true;
    }
  }
  return false;
}

static int32_t find_poorest(const division_t *division) {
  const standing_t *standings = division->standings;
  int32_t poorest = -1;
  for (int32_t party = 0; party < division->num_parties; party++)
    if (!standings[party].is_full &&
        (poorest < 0 ||
         (int64_t)standings[party].num_lots * division->parties[poorest].num_units <
             (int64_t)standings[poorest].num_lots * division->parties[party].num_units))
      poorest = party;
  return poorest;
}

/* Taking turns has left the parties' lots interleaved. */
static void gather(division_t *division) {
  lot_t *const end = division->lots + division->num_lots;
  for (lot_t *a = division->lots; a < end; a++)
    for (lot_t *b = end - 1; b > a; b--)
      if (b->owner >= 0 && b->owner < a->owner && may_use(division, b->owner, a) &&
          may_use(division, a->owner, b)) {
        const int32_t owner = a->owner;
        a->owner = b->owner;
        b->owner = owner;
      }
}

dart_ret_t dart_bind_divide(dart_spot_t *spots, int32_t count, dart_border_t grain,
                            const dart_party_t *parties, int32_t num_parties) {
  dart_arena_t arena = {0};
  division_t division = {.spots = spots,
                         .parties = parties,
                         .standings = DART_ARENA_NEW(&arena, standing_t, num_parties),
                         .queue = DART_ARENA_NEW(&arena, int32_t, num_parties),
                         .lots = DART_ARENA_NEW(&arena, lot_t, count),
                         .num_parties = num_parties};
  if (!division.standings || !division.queue || !division.lots) {
    dart_arena_release(&arena);
    return DART_ERR_NOMEM;
  }
  for (int32_t first = 0, end = 0; first < count; first = end) {
    end = dart_spots_run_end(spots, count, first, grain);
    division.lots[division.num_lots++] = (lot_t){first, end, -1};
  }
  for (int32_t party = find_poorest(&division); party >= 0; party = find_poorest(&division))
    if (grow(&division, party))
      division.standings[party].num_lots++;
    else
      division.standings[party].is_full = true;
  gather(&division);
  for (const lot_t *lot = division.lots; lot < division.lots + division.num_lots; lot++)
    for (int32_t spot = lot->first; spot < lot->end; spot++)
      spots[spot].item = lot->owner;
  dart_arena_release(&arena);
  return DART_OK;
}
