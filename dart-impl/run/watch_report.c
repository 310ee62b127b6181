/* The threads of a watch's units, as a table. */
#include <stdlib.h>

#include "base/array.h"
#include "base/escape.h"
#include "launch/emit/columns.h"
#include "run/watch.h"

/* Threads that go in one row. */
typedef enum {
  FOLD_SHARING,       /* busy, and with one mask */
  FOLD_APART,         /* busy, and each with a mask of its own */
  FOLD_APART_WAITING, /* the same, but kept waiting */
  FOLD_ASLEEP,
  NUM_FOLDS,
  FOLD_WRITTEN
} fold_t;

typedef struct {
  const dart_watch_t *watch;
  double seconds;
  dart_columns_t columns;
  int32_t unit;
  dart_threads_t threads;
  fold_t *folds; /* of those threads */
  bool is_named;
} table_t;

static fold_t fold_of(const table_t *table, const dart_thread_t *thread) {
  if (!dart_is_busy(thread->watched, table->seconds))
    return FOLD_ASLEEP;
  for (const dart_thread_t *other = table->threads.first; other < table->threads.end; other++)
    if (other != thread && dart_is_busy(other->watched, table->seconds) &&
        dart_cpulist_is_equal(other->mask, thread->mask))
      return FOLD_SHARING;
  return thread->watched.waiting >= dart_notable_loss * table->seconds ? FOLD_APART_WAITING
                                                                       : FOLD_APART;
}

static void start_row(table_t *table) {
  const dart_watched_t *unit = &table->watch->units[table->unit];
  for (int column = 0; column < 4; column++) {
    dart_buffer_t *cell = dart_columns_cell(&table->columns);
    const int32_t numbers[] = {table->unit, unit->target.rank, unit->target.pid};
    if (table->is_named)
      dart_buffer_append_text(cell, " ");
    else if (column == 3)
      dart_append_printable(cell, *unit->name ? unit->name : "-");
    else if (numbers[column] < 0)
      dart_buffer_append_text(cell, "-");
    else
      dart_buffer_append_int(cell, numbers[column]);
  }
  table->is_named = true;
}

static void write_share(table_t *table, double seconds, bool is_known) {
  dart_buffer_t *cell = dart_columns_cell(&table->columns);
  if (is_known && table->seconds > 0)
    dart_buffer_printf(cell, "%.0f%%", 100 * seconds / table->seconds);
  else
    dart_buffer_append_text(cell, "-");
}

/* Writes the row of thread `first`, with the later ones that belong there. */
static void write_row(table_t *table, int32_t first) {
  const dart_thread_t *threads = table->threads.first;
  const fold_t fold = table->folds[first];
  dart_cpuset_t cpus = {0};
  dart_thread_times_t sum = {0};
  int32_t count = 0;
  for (int32_t i = first; threads + i < table->threads.end; i++)
    if (table->folds[i] == fold &&
        (fold != FOLD_SHARING || dart_cpulist_is_equal(threads[i].mask, threads[first].mask))) {
      table->folds[i] = FOLD_WRITTEN;
      dart_cpulist_add_to(threads[i].mask, &cpus);
      sum.running += threads[i].watched.running;
      sum.waiting += threads[i].watched.waiting;
      count++;
    }
  start_row(table);
  dart_buffer_printf(dart_columns_cell(&table->columns), "%d %s", count,
                     fold == FOLD_ASLEEP                  ? "asleep"
                     : fold == FOLD_SHARING || count == 1 ? "busy"
                                                          : "busy, pinned");
  dart_cpuset_format(&cpus, dart_columns_cell(&table->columns));
  write_share(table, sum.running / count, true);
  write_share(table, sum.waiting / count, table->watch->knows_waiting);
}

static dart_ret_t write_unit(table_t *table) {
  table->threads = dart_sample_threads_of(&table->watch->sample, table->unit);
  table->is_named = false;
  const int32_t count = (int32_t)(table->threads.end - table->threads.first);
  DART_TRY(DART_ALLOC(table->folds, count));
  for (int32_t i = 0; i < count; i++)
    table->folds[i] = fold_of(table, table->threads.first + i);
  for (fold_t fold = 0; fold < NUM_FOLDS; fold++)
    for (int32_t i = 0; i < count; i++)
      if (table->folds[i] == fold)
        write_row(table, i);
  free(table->folds);
  if (count == 0) {
    start_row(table);
    dart_buffer_append_text(dart_columns_cell(&table->columns), "ended");
    dart_cpuset_format(&table->watch->units[table->unit].mask, dart_columns_cell(&table->columns));
    write_share(table, 0, false);
    write_share(table, 0, false);
  }
  return DART_OK;
}

dart_ret_t dart_watch_report(const dart_watch_t *watch, char **text_out) {
  DART_REQUIRE(text_out);
  *text_out = NULL;
  DART_REQUIRE(watch);
  table_t table = {watch, watch->sample.time - watch->first_time,
                   dart_columns_start("unit\trank\tpid\tname\tthreads\tcpus\trunning\twaiting")};
  dart_ret_t result = DART_OK;
  for (; table.unit < watch->count && result == DART_OK; table.unit++)
    result = write_unit(&table);
  dart_buffer_t text = {0};
  const dart_ret_t written = dart_columns_finish(&table.columns, &text);
  return dart_buffer_hand_over(&text, result == DART_OK ? written : result, text_out);
}
