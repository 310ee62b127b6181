/*
 * SCore's PM/Myrinet wiring: "NUMBER HOST SWITCH.PORT" for a host, and "switch SWITCH.PORT
 * SWITCH.PORT" for a link. "search" lines and "NAME TYPE" declarations carry no cables.
 */
#include <string.h>

#include "base/text.h"
#include "network/sources/formats.h"

enum {
  MOST_WORDS = 3
};

static const char digits[] = "0123456789";

typedef struct {
  dart_wiring_t *wiring;

  /* A truncated host line looks like a declaration. Set if the latest line could be either. */
  const char *ambiguous_name;
} reader_t;

static bool is_number(const char *word, size_t length) {
  return length > 0 && strspn(word, digits) == length;
}

/* The length of the switch's name in a word such as "3.15", or 0 if it is no such word. */
static size_t switch_length(const char *word, size_t length) {
  size_t port = length;
  while (port > 0 && dart_is_digit(word[port - 1]))
    port--;
  return port > 0 && port < length && word[port - 1] == '.' ? port - 1 : 0;
}

static bool recognizes(const char *line) {
  if (!dart_starts_with_word(line, "switch") && !is_number(line, strcspn(line, " \t\n")))
    return false;
  for (int skipped = 0; skipped < 2; skipped++) {
    line += strcspn(line, " \t\n");
    line += strspn(line, " \t");
  }
  return switch_length(line, strcspn(line, " \t\n#")) > 0;
}

static dart_ret_t take_port(reader_t *reader, char *word, int32_t *number) {
  const size_t length = switch_length(word, strlen(word));
  if (length == 0)
    return DART_FAIL(DART_ERR_INVAL, "expected SWITCH.PORT, and found '%.40s'", word);
  word[length] = '\0';
  return dart_wiring_switch(reader->wiring, word, number);
}

static dart_ret_t read_line(char *line, void *context) {
  reader_t *reader = context;
  line[strcspn(line, "#")] = '\0';
  char *words[MOST_WORDS + 1] = {NULL};
  char *rest = NULL;
  int count = 0;
  while (count <= MOST_WORDS && (words[count] = strtok_r(count ? NULL : line, " \t", &rest)))
    count++;
  reader->ambiguous_name = NULL;
  if (count == 0 || strcmp(words[0], "search") == 0)
    return DART_OK;
  const bool is_link = strcmp(words[0], "switch") == 0;
  const bool is_numbered = is_number(words[0], strlen(words[0]));
  if (count == 2 && !is_link) {
    reader->ambiguous_name = is_numbered ? words[0] : NULL;
    return DART_OK;
  }
  if (count != MOST_WORDS || (!is_link && !is_numbered))
    return DART_FAIL(DART_ERR_INVAL,
                     "expected 'NUMBER HOST SWITCH.PORT' or 'switch SWITCH.PORT SWITCH.PORT'");
  int32_t into = 0;
  DART_TRY(take_port(reader, words[2], &into));
  if (!is_link)
    return dart_wiring_plug_named(reader->wiring, words[1], into);
  int32_t other = 0;
  DART_TRY(take_port(reader, words[1], &other));
  return dart_wiring_link(reader->wiring, other, into);
}

static dart_ret_t read_file(dart_document_t *document, dart_wiring_t *wiring) {
  reader_t reader = {.wiring = wiring};
  DART_TRY(dart_network_read_lines(document, read_line, &reader));
  const char *name = reader.ambiguous_name;
  if (name && dart_intern_find(&wiring->switch_names, name, strlen(name)) < 0)
    return DART_FAIL(DART_ERR_INVAL, "%s:%d: host %.40s has no SWITCH.PORT: is the file cut short?",
                     document->name, document->line, name);
  return DART_OK;
}

const dart_network_format_t dart_myrinet_format = {"myrinet", recognizes, read_file};
