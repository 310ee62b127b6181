/* A rank with many partners has a long line, so these have no limit on its length. */
#include "map/traffic/formats.h"

#include <inttypes.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"

bool dart_traffic_next_line(dart_traffic_reader_t *reader, bool skips_blank) {
  dart_document_t *document = &reader->document;
  while (document->next_offset < document->text.size) {
    reader->at = document->text.data + document->next_offset;
    document->next_offset += strcspn(reader->at, "\n") + 1;
    document->line++;
    if (dart_traffic_has_word(reader) ? *reader->at != '%' : !skips_blank)
      return true;
  }
  return false;
}

bool dart_traffic_has_word(dart_traffic_reader_t *reader) {
  while (*reader->at != '\n' && dart_is_space(*reader->at))
    reader->at++;
  return *reader->at != '\n' && *reader->at != '\0';
}

dart_ret_t dart_traffic_refuse_word(const dart_traffic_reader_t *reader, const char *what) {
  const int length = (int)DART_MIN(strcspn(reader->at, " \t\n"), 40);
  if (length == 0)
    return DART_FAIL(DART_ERR_INVAL, "expected %s, but the line ends", what);
  return DART_FAIL(DART_ERR_INVAL, "expected %s, not '%.*s'", what, length, reader->at);
}

dart_ret_t dart_traffic_read_int(dart_traffic_reader_t *reader, const char *what, int64_t low,
                                 int64_t high, int64_t *number) {
  dart_traffic_has_word(reader);
  const bool is_negative = *reader->at == '-';
  const char *end = reader->at + (is_negative || *reader->at == '+');
  if (!dart_scan_digits(&end, number) || (*end != '\0' && !dart_is_space(*end)))
    return dart_traffic_refuse_word(reader, what);
  *number = is_negative ? -*number : *number;
  if (*number < low || *number > high)
    return DART_FAIL(DART_ERR_INVAL, "%s is %" PRId64 ", but must be from %" PRId64 " to %" PRId64,
                     what, *number, low, high);
  reader->at = end;
  return DART_OK;
}
