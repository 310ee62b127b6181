#include "base/hostlist.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/text.h"

enum {
  MOST_DIGITS = 18
};

typedef struct {
  int64_t first, last;
  int width; /* of the lower bound, which sets the padding */
} span_t;

/* The state of counting through one pair of brackets. */
typedef struct {
  const char *start, *end;
  const char *cursor; /* just after the present span */
  span_t span;
  int64_t number;
} bracket_t;

typedef struct {
  dart_hostlist_visitor_t *visit;
  void *context;
  char name[DART_LIMIT_HOST_NAME_BYTES + MOST_DIGITS + 2];
  bracket_t brackets[DART_LIMIT_HOST_NAME_BYTES]; /* each adds at least one digit */
} expansion_t;

static bool ends_entry(char c) {
  return c == '\0' || c == ',' || dart_is_space(c);
}

static dart_ret_t scan_bound(const char **cursor, int64_t *number, int *width) {
  const char *first = dart_skip_spaces(*cursor);
  *cursor = first;
  if (!dart_scan_digits(cursor, number))
    return *first ? DART_FAIL(DART_ERR_INVAL, "expected a number at '%.20s'", first)
                  : DART_FAIL(DART_ERR_INVAL, "a '[' is never closed");
  if (*cursor - first > MOST_DIGITS)
    return DART_FAIL(DART_ERR_INVAL, "a number is past the limit of %d digits", MOST_DIGITS);
  *width = (int)(*cursor - first);
  *cursor = dart_skip_spaces(*cursor);
  return DART_OK;
}

/* Starts on the '[' or ',' before a span, and ends on the ',' or ']' after it. */
static dart_ret_t scan_span(const char **cursor, span_t *span) {
  ++*cursor;
  DART_TRY(scan_bound(cursor, &span->first, &span->width));
  span->last = span->first;
  if (**cursor == '-') {
    int last_width = 0;
    ++*cursor;
    DART_TRY(scan_bound(cursor, &span->last, &last_width));
  }
  if (span->last < span->first)
    return DART_FAIL(DART_ERR_INVAL, "the range %" PRId64 "-%" PRId64 " runs backwards",
                     span->first, span->last);
  if (**cursor == '\0')
    return DART_FAIL(DART_ERR_INVAL, "a '[' is never closed");
  if (**cursor != ',' && **cursor != ']')
    return DART_FAIL(DART_ERR_INVAL, "expected ',' or ']' at '%.20s'", *cursor);
  return DART_OK;
}

/* As "%0*d" does, in a fraction of the time. */
static size_t format_number(int64_t number, int width, char *digits) {
  int length = 1;
  for (int64_t rest = number; rest >= 10; rest /= 10)
    length++;
  length = DART_MAX(length, width);
  for (int place = length - 1; place >= 0; place--, number /= 10)
    digits[place] = (char)('0' + number % 10);
  return (size_t)length;
}

/* Checks one entry and moves past it. The count saturates just past the limit. */
static dart_ret_t measure_entry(const char **cursor, int64_t *count) {
  int64_t longest = 0;
  for (*count = 1; !ends_entry(**cursor); ++*cursor) {
    if (**cursor == ']')
      return DART_FAIL(DART_ERR_INVAL, "a ']' has no '['");
    int64_t choices = 1;
    int widest = 1;
    if (**cursor == '[') {
      for (choices = 0; **cursor != ']';) {
        span_t span;
        DART_TRY(scan_span(cursor, &span));
        choices = DART_MIN(choices + (span.last - span.first) + 1, DART_LIMIT_HOSTS + 1);
        char digits[MOST_DIGITS];
        const int width = (int)format_number(span.last, span.width, digits);
        widest = DART_MAX(widest, width);
      }
    }
    *count = DART_MIN(*count * choices, DART_LIMIT_HOSTS + 1);
    longest += widest;
  }
  if (longest > DART_LIMIT_HOST_NAME_BYTES)
    return DART_FAIL(DART_ERR_INVAL, "a host name is past the limit of %d bytes",
                     DART_LIMIT_HOST_NAME_BYTES);
  return DART_OK;
}

/* Steps to the next number, and returns whether it wrapped round to the first. */
static bool advance(bracket_t *bracket) {
  if (bracket->number < bracket->span.last) {
    bracket->number++;
    return false;
  }
  const bool wraps = *bracket->cursor == ']';
  if (wraps)
    bracket->cursor = bracket->start;
  (void)scan_span(&bracket->cursor, &bracket->span); /* measure_entry has checked it */
  bracket->number = bracket->span.first;
  return wraps;
}

static void format_name(expansion_t *expansion, const char *entry, int num_brackets) {
  const bracket_t *bracket = expansion->brackets;
  size_t length = 0;
  for (; !ends_entry(*entry); entry++) {
    if (bracket == expansion->brackets + num_brackets || entry != bracket->start) {
      expansion->name[length++] = *entry;
      continue;
    }
    length += format_number(bracket->number, bracket->span.width, expansion->name + length);
    entry = bracket++->end;
  }
  expansion->name[length] = '\0';
}

/* As in Slurm, the last bracket varies fastest, and then the first, the second and so on. */
static dart_ret_t expand_entry(expansion_t *expansion, const char *entry) {
  int count = 0;
  for (const char *next = entry; !ends_entry(*next); next++) {
    if (*next != '[')
      continue;
    bracket_t *bracket = &expansion->brackets[count++];
    const char *end = strchr(next, ']');
    *bracket = (bracket_t){.start = next, .end = end, .cursor = end};
    advance(bracket);
    next = end;
  }
  for (int wrapped = -1; wrapped < count;) {
    format_name(expansion, entry, count);
    DART_TRY(expansion->visit(expansion->name, expansion->context));
    wrapped = 0;
    while (wrapped < count && advance(&expansion->brackets[(wrapped + count - 1) % count]))
      wrapped++;
  }
  return DART_OK;
}

/* Checks the list, and expands it too if there is an expansion. */
static dart_ret_t walk(const char *list, expansion_t *expansion) {
  int64_t total = 0;
  for (const char *cursor = list; *cursor;) {
    if (ends_entry(*cursor)) {
      cursor++;
      continue;
    }
    const char *entry = cursor;
    int64_t count = 0;
    DART_TRY(measure_entry(&cursor, &count));
    total += count;
    if (total > DART_LIMIT_HOSTS)
      return DART_FAIL(DART_ERR_INVAL, "it is past the limit of %d hosts", DART_LIMIT_HOSTS);
    if (expansion)
      DART_TRY(expand_entry(expansion, entry));
  }
  return DART_OK;
}

dart_ret_t dart_hostlist_expand(const char *list, dart_hostlist_visitor_t *visit, void *context) {
  if (walk(list, NULL) != DART_OK)
    return DART_FAIL_WITHIN(DART_ERR_INVAL, "the host list '%.80s'", list);
  expansion_t expansion; /* too large to clear for each line of a file */
  expansion.visit = visit;
  expansion.context = context;
  return walk(list, &expansion);
}

dart_ret_t dart_check_all_name_bytes(size_t bytes) {
  if (bytes > DART_LIMIT_ALL_NAME_BYTES)
    return DART_FAIL(DART_ERR_INVAL, "the names together are past the limit of %d MiB",
                     DART_LIMIT_ALL_NAME_BYTES >> 20);
  return DART_OK;
}

/* A name as the text before its last digits, those digits, and the text after them. */
typedef struct {
  size_t prefix_length;
  int width; /* 0 if the name has no number to fold */
  int64_t number;
  const char *suffix;
} numbered_t;

static numbered_t split_name(const char *name) {
  size_t end = strlen(name);
  while (end > 0 && !dart_is_digit(name[end - 1]))
    end--;
  size_t start = end;
  while (start > 0 && dart_is_digit(name[start - 1]) && end - start < MOST_DIGITS)
    start--;
  numbered_t parts = {.prefix_length = start, .width = (int)(end - start), .suffix = name + start};
  dart_scan_digits(&parts.suffix, &parts.number);
  return parts;
}

static bool is_same_family(const char *a, const char *b) {
  const numbered_t first = split_name(a);
  const numbered_t second = split_name(b);
  return first.width > 0 && second.width > 0 && first.prefix_length == second.prefix_length &&
         strncmp(a, b, first.prefix_length) == 0 && strcmp(first.suffix, second.suffix) == 0;
}

/* Whether `next` is what a range that starts at `first` gives after `steps` steps. */
static bool continues(numbered_t first, int32_t steps, numbered_t next) {
  return next.number == first.number + steps &&
         next.width == snprintf(NULL, 0, "%0*" PRId64, first.width, next.number);
}

static void fold_family(const char *const *names, int32_t count, dart_buffer_t *list) {
  const numbered_t head = split_name(names[0]);
  dart_buffer_append(list, names[0], head.prefix_length);
  for (int32_t done = 0; done < count;) {
    const numbered_t first = split_name(names[done]);
    int32_t run = 1;
    while (done + run < count && continues(first, run, split_name(names[done + run])))
      run++;
    dart_buffer_printf(list, "%c%0*" PRId64, done == 0 ? '[' : ',', first.width, first.number);
    if (run > 1)
      dart_buffer_printf(list, "-%0*" PRId64, first.width, first.number + run - 1);
    done += run;
  }
  dart_buffer_printf(list, "]%s", head.suffix);
}

void dart_hostlist_fold(const char *const *names, int32_t count, dart_buffer_t *list) {
  for (int32_t done = 0; done < count;) {
    int32_t family = 1;
    while (done + family < count && is_same_family(names[done], names[done + family]))
      family++;
    if (done > 0)
      dart_buffer_append_text(list, ",");
    if (family == 1)
      dart_buffer_append_text(list, names[done]);
    else
      fold_family(names + done, family, list);
    done += family;
  }
}
