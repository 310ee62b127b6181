/*
 * The limits of doc/limits.md on a described machine. hwloc does all the parsing, but it has no
 * limits and cannot be asked for a size before it loads, so these checks come first.
 */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/text.h"
#include "hardware/topology.h"

/* hwloc builds a synthetic machine of any size, which would take it hours. */
static bool has_too_many_cpus(const char *description) {
  uint64_t cpus = 1;
  int depth = 0;
  for (const char *at = description; *at; at++) {
    depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    if (depth > 0 || (at > description && at[-1] != ':' && !dart_is_space(at[-1])) ||
        dart_is_space(*at))
      continue;
    const uint64_t count = strtoull(at, NULL, 0); /* as hwloc reads it; 0 for a word */
    if (count > DART_LIMIT_CPUS || (cpus *= DART_MAX(count, 1)) > DART_LIMIT_CPUS)
      return true;
  }
  return false;
}

/* hwloc makes each of its bitmaps wide enough for the highest number. */
static bool has_too_high_an_index(const char *description) {
  for (const char *at = description; (at = strstr(at, "indexes="));)
    for (at += strlen("indexes"); *at == '=' || *at == ',';) {
      int64_t index = 0;
      at++;
      if (dart_scan_digits(&at, &index) && index >= DART_LIMIT_CPUS)
        return true;
    }
  return false;
}

dart_ret_t dart_check_synthetic_limits(const char *description) {
  if (has_too_many_cpus(description) || has_too_high_an_index(description))
    return DART_FAIL(DART_ERR_INVAL, "the topology '%.80s' is past the limit of %d CPUs",
                     description, DART_LIMIT_CPUS);
  return DART_OK;
}

/* What follows `key` in the tag, or "". */
static const char *find_in_tag(const char *tag, const char *end, const char *key) {
  const char *found = memmem(tag, (size_t)(end - tag), key, strlen(key));
  return found ? found + strlen(key) : "";
}

static bool numbers_too_high(const char *tag, const char *end) {
  const char *digits = find_in_tag(tag, end, " os_index=\"");
  int64_t index = 0;
  return dart_scan_digits(&digits, &index) && index >= DART_LIMIT_CPUS &&
         (*find_in_tag(tag, end, " type=\"PU\"") || *find_in_tag(tag, end, " type=\"NUMANode\""));
}

/* hwloc's parser has no limits: it would run out of stack, or of memory. */
dart_ret_t dart_check_xml_limits(const char *path, const char *xml) {
  int32_t depth = 0;
  for (const char *tag = strchr(xml, '<'), *end = NULL; tag && (end = strchr(tag, '>'));
       tag = strchr(end, '<')) {
    if (numbers_too_high(tag, end))
      return DART_FAIL(DART_ERR_INVAL, "%s: the machine is past the limit of %d CPUs", path,
                       DART_LIMIT_CPUS);
    if (tag[1] == '/')
      depth--;
    else if (tag[1] != '?' && tag[1] != '!' && end[-1] != '/' && ++depth > DART_LIMIT_XML_DEPTH)
      return DART_FAIL(DART_ERR_INVAL, "%s: the nesting is past the limit of %d levels", path,
                       DART_LIMIT_XML_DEPTH);
  }
  return DART_OK;
}
