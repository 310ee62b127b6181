/* Matrix Market. The entry in row i and column j is what rank i - 1 sends to rank j - 1. */
#include "map/traffic/formats.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/limits.h"
#include "base/text.h"

enum {
  MAX_DECIMALS = 30
};

typedef struct {
  bool is_array, is_symmetric;
  enum {
    INTEGER,
    REAL,
    PATTERN
  } field;
  int64_t size, num_entries;
  double scale, largest; /* of real numbers */
  bool has_fractions;
} matrix_t;

static dart_ret_t read_choice(dart_traffic_reader_t *reader, const char *what,
                              const char *const *names, int *choice) {
  dart_traffic_has_word(reader);
  for (*choice = 0; names[*choice]; ++*choice) {
    const char *rest = dart_skip_word(reader->at, names[*choice]);
    if (rest && (*rest == '\0' || dart_is_space(*rest))) {
      reader->at = rest;
      return DART_OK;
    }
  }
  return dart_traffic_refuse_word(reader, what);
}

static dart_ret_t read_header(dart_traffic_reader_t *reader, matrix_t *matrix) {
  static const struct {
    const char *what, *names[4];
  } words[] = {{"%%MatrixMarket", {"%%MatrixMarket"}},
               {"matrix", {"matrix"}},
               {"coordinate or array", {"coordinate", "array"}},
               {"integer, real or pattern", {"integer", "real", "pattern"}},
               {"general or symmetric", {"general", "symmetric"}}};
  int choices[DART_COUNT_OF(words)];
  reader->at = dart_skip_spaces(reader->document.text.data);
  reader->document.line = 1;
  for (size_t i = 0; i < DART_COUNT_OF(words); i++)
    DART_TRY(read_choice(reader, words[i].what, words[i].names, &choices[i]));
  matrix->is_array = choices[2];
  matrix->field = choices[3] == 0 ? INTEGER : choices[3] == 1 ? REAL : PATTERN;
  matrix->is_symmetric = choices[4];
  if (matrix->is_array && matrix->field == PATTERN)
    return DART_FAIL(DART_ERR_INVAL, "an array cannot be a pattern");

  reader->document.line = 0;
  reader->document.next_offset = 0;
  if (!dart_traffic_next_line(reader, true))
    return DART_FAIL(DART_ERR_INVAL, "the file is cut short, before the matrix's size");
  int64_t columns = 0;
  DART_TRY(dart_traffic_read_int(reader, "the number of rows", 1, DART_LIMIT_UNITS, &matrix->size));
  DART_TRY(dart_traffic_read_int(reader, "the number of columns", 1, DART_LIMIT_UNITS, &columns));
  if (columns != matrix->size)
    return DART_FAIL(DART_ERR_INVAL,
                     "the matrix must be square, but has %" PRId64 " rows and %" PRId64 " columns",
                     matrix->size, columns);
  matrix->num_entries = matrix->is_symmetric ? columns * (columns + 1) / 2 : columns * columns;
  return matrix->is_array ? DART_OK
                          : dart_traffic_read_int(reader, "the number of entries", 0,
                                                  DART_LIMIT_FLOWS, &matrix->num_entries);
}

static dart_ret_t read_weight(dart_traffic_reader_t *reader, matrix_t *matrix, int64_t *weight) {
  if (matrix->field != REAL)
    return matrix->field == PATTERN
               ? DART_OK
               : dart_traffic_read_int(reader, "a weight", -INT64_MAX, INT64_MAX, weight);
  char *end = NULL;
  const double value =
      dart_traffic_has_word(reader) ? strtod_l(reader->at, &end, dart_c_locale()) : 0;
  if (!end || end == reader->at || !isfinite(value) || (*end != '\0' && !dart_is_space(*end)))
    return dart_traffic_refuse_word(reader, "a weight");
  if (value < 0)
    return DART_FAIL(DART_ERR_INVAL, "the weight %.*s is negative",
                     (int)DART_MIN(end - reader->at, 40), reader->at);
  reader->at = end;
  *weight = llround(DART_MIN(value * matrix->scale, 0x1p60));
  matrix->largest = DART_MAX(matrix->largest, value);
  matrix->has_fractions |= value != floor(value);
  return DART_OK;
}

static dart_ret_t read_entries(dart_traffic_reader_t *reader, matrix_t *matrix) {
  DART_TRY(read_header(reader, matrix));
  int64_t row = 1;
  int64_t column = 1;
  for (int64_t e = 0; e < matrix->num_entries; e++) {
    if (!dart_traffic_next_line(reader, true))
      return DART_FAIL(DART_ERR_INVAL,
                       "the file is cut short, after %" PRId64 " of %" PRId64 " entries", e,
                       matrix->num_entries);
    if (!matrix->is_array) {
      DART_TRY(dart_traffic_read_int(reader, "the row", 1, matrix->size, &row));
      DART_TRY(dart_traffic_read_int(reader, "the column", 1, matrix->size, &column));
    }
    int64_t weight = 1;
    DART_TRY(read_weight(reader, matrix, &weight));
    if (dart_traffic_has_word(reader))
      return dart_traffic_refuse_word(reader, "the end of the line");
    for (int direction = 0; direction <= matrix->is_symmetric; direction++)
      DART_TRY(dart_flows_add(&reader->flows, (int32_t)row - 1, (int32_t)column - 1, weight));
    if (++row > matrix->size) {
      column++;
      row = matrix->is_symmetric ? column : 1;
    }
  }
  if (dart_traffic_next_line(reader, true))
    return DART_FAIL(DART_ERR_INVAL, "the header has only %" PRId64 " entries",
                     matrix->num_entries);
  return DART_OK;
}

/* Fractions would be lost in rounding, so it reads those again with 7 digits for the largest. */
static dart_ret_t read_matrix(dart_traffic_reader_t *reader) {
  matrix_t matrix = {.scale = 1};
  DART_TRY(read_entries(reader, &matrix));
  int32_t *decimals = &reader->traffic.decimals;
  for (; matrix.has_fractions && matrix.largest * matrix.scale < 1e6 && *decimals < MAX_DECIMALS;
       ++*decimals)
    matrix.scale *= 10;
  if (*decimals > 0) {
    reader->flows.count = 0;
    reader->flows.weight = 0;
    DART_TRY(read_entries(reader, &matrix));
  }
  return dart_flows_to_graph(reader->flows.at, reader->flows.count, (int32_t)matrix.size,
                             reader->arena, &reader->traffic.graph);
}

dart_ret_t dart_traffic_read_matrix(dart_traffic_reader_t *reader) {
  const dart_ret_t result = read_matrix(reader);
  return result == DART_ERR_INVAL ? DART_FAIL_AT_LINE(result, &reader->document) : result;
}
