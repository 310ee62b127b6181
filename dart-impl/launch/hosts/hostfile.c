/*
 * A line is a run of words, and each kind of word has a reader in `word_readers`. A new dialect is
 * a row in `fields` if it says KEY=VALUE, and otherwise one more reader. Either notes a quirk
 * from quirks.h, and each launcher lists the quirks that it trips over.
 */
#include "launch/hosts/hostfile.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/hostlist.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/text.h"

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define SPACES " \t\n\v\f\r"
#define SEPARATORS SPACES ","

const char *const dart_dialect_names[DART_NUM_DIALECTS] = {"bare names", "slots=N", "host:N",
                                                           "columns"};

typedef enum {
  FIELD_SLOTS,
  FIELD_MAX_SLOTS,
  FIELD_PORT,
  FIELD_USER,
  FIELD_BINDING,
  FIELD_IGNORED
} meaning_t;

typedef struct {
  const char *keys; /* parted by spaces */
  meaning_t meaning;
  dart_quirk_t quirks[2];
} field_t;

static const field_t fields[] = {
    {"slots count cpu", FIELD_SLOTS, {DART_QUIRK_SLOTS_COUNT}},
    {"max_slots max-slots slots_max slots-max max_count max-count count_max count-max max_cpu "
     "max-cpu cpu_max cpu-max",
     FIELD_MAX_SLOTS,
     {DART_QUIRK_OPENMPI_FIELD}},
    {"maxslots", FIELD_MAX_SLOTS, {DART_QUIRK_OPENMPI_FIELD, DART_QUIRK_MAXSLOTS}},
    {"port", FIELD_PORT, {DART_QUIRK_OPENMPI_FIELD}},
    {"username", FIELD_USER, {DART_QUIRK_OPENMPI_FIELD}},
    {"user", FIELD_USER, {DART_QUIRK_HYDRA_FIELD}},
    {"binding", FIELD_BINDING, {DART_QUIRK_HYDRA_FIELD}},
    {"ncpus", FIELD_SLOTS, {DART_QUIRK_MPD_FIELD}},
    {"ifhn", FIELD_IGNORED, {DART_QUIRK_MPD_FIELD}},
};

typedef struct {
  dart_hostfile_t *file;
  int32_t line;
  const char *cursor;
  int32_t comment_line; /* where the open block comment began, or 0 */
  bool line_has_host;
  const char *host_word;   /* the last on this line */
  int32_t first_of_group;  /* the entries that commas join, to which a field applies */
  dart_host_entry_t model; /* of the entries that the present word gives */
  dart_intern_t excluded;
  int32_t num_exclusions;
  dart_buffer_t word;
} reader_t;

/* A reader moves the cursor only if it recognises the word. */
typedef dart_ret_t word_reader_t(reader_t *reader);

static bool is_plain_within(const char *name, const char *characters) {
  return *name != '\0' && *name != '-' && *name != '.' && name[strspn(name, characters)] == '\0';
}

bool dart_is_plain_name(const char *name) {
  return is_plain_within(name, ALPHANUMERIC ".-_");
}

static dart_ret_t copy_word(reader_t *reader, const char *first, const char *end) {
  dart_buffer_truncate(&reader->word, 0);
  dart_buffer_append(&reader->word, first, (size_t)(end - first));
  return dart_buffer_status(&reader->word);
}

/* Notes the text from `first` to the cursor. */
static void note(reader_t *reader, dart_quirk_t kind, const char *first) {
  dart_quirks_note(&reader->file->quirks, kind, reader->line, "%.*s", (int)(reader->cursor - first),
                   first);
}

static void settle_dialect(dart_hostfile_t *file, dart_dialect_t dialect) {
  if (file->dialect == DART_DIALECT_NAMES)
    file->dialect = dialect;
}

/* Reads the digits from the cursor up to one of `stops`. `first` is the start of the text that an
 * error quotes. */
static dart_ret_t read_number(reader_t *reader, const char *first, const char *stops,
                              const char *what, int32_t highest, int32_t *number) {
  const char *digits = reader->cursor;
  reader->cursor += strcspn(digits, stops);
  DART_TRY(copy_word(reader, digits, reader->cursor));
  const char *text = dart_buffer_text(&reader->word);
  dart_ret_t result = dart_parse_int(text, what, 0, highest, number);
  if (result == DART_OK && !dart_is_digit(*text))
    result = DART_FAIL(DART_ERR_INVAL, "%s must have no sign", what);
  if (result != DART_OK)
    return DART_FAIL_WITHIN(result, "'%.*s'", (int)DART_MIN(reader->cursor - first, 80), first);
  return DART_OK;
}

static dart_ret_t read_count(reader_t *reader, const char *first, const char *stops,
                             int32_t *count) {
  DART_TRY(read_number(reader, first, stops, "the count", DART_LIMIT_HOST_UNITS, count));
  if (*count == 0)
    note(reader, DART_QUIRK_ZERO_COUNT, first);
  return DART_OK;
}

static dart_ret_t keep_text(reader_t *reader, const char *first, const char *end, int32_t *number) {
  return dart_intern_add(&reader->file->texts, first, (size_t)(end - first), number);
}

static dart_ret_t keep_user(reader_t *reader, const char *first, const char *end, int32_t *user) {
  DART_TRY(keep_text(reader, first, end, user));
  const char *name = dart_intern_key(&reader->file->texts, *user);
  if (!dart_is_plain_name(name))
    return DART_FAIL(DART_ERR_INVAL, "'%.80s' is no user name; use letters, digits and '.-_'",
                     name);
  return DART_OK;
}

static int32_t *field_of(dart_host_entry_t *entry, meaning_t meaning) {
  int32_t *const places[] = {&entry->slots, &entry->max_slots, &entry->port, &entry->user,
                             &entry->binding};
  return places[meaning];
}

/* Gives the value to each host of the group. `first` is the start of the field's text. */
static dart_ret_t set_field(reader_t *reader, const char *first, meaning_t meaning, int32_t value) {
  const int length = (int)DART_MIN(reader->cursor - first, 80);
  for (int32_t i = reader->first_of_group; i < reader->file->num_entries; i++) {
    dart_host_entry_t *entry = &reader->file->entries[i];
    if (*field_of(entry, meaning) >= 0)
      return DART_FAIL(DART_ERR_INVAL, "'%.*s' gives the host a second value; keep one of them",
                       length, first);
    if (meaning == FIELD_MAX_SLOTS && value < dart_host_entry_count(entry, 1))
      return DART_FAIL(DART_ERR_INVAL, "'%.*s' is below the host's %d slots; raise or delete it",
                       length, first, dart_host_entry_count(entry, 1));
    *field_of(entry, meaning) = value;
  }
  return DART_OK;
}

static dart_ret_t read_value(reader_t *reader, const char *first, meaning_t meaning,
                             int32_t *value) {
  if (meaning == FIELD_SLOTS || meaning == FIELD_MAX_SLOTS) {
    settle_dialect(reader->file, DART_DIALECT_SLOTS);
    return read_count(reader, first, SEPARATORS, value);
  }
  if (meaning == FIELD_PORT)
    return read_number(reader, first, SEPARATORS, "the port", UINT16_MAX, value);
  const char *text = reader->cursor;
  reader->cursor += strcspn(text, meaning == FIELD_BINDING ? SPACES : SEPARATORS);
  return meaning == FIELD_USER ? keep_user(reader, text, reader->cursor, value)
                               : keep_text(reader, text, reader->cursor, value);
}

/* KEY=VALUE */
static dart_ret_t read_field(reader_t *reader) {
  const char *key = reader->cursor;
  const size_t length = strcspn(key, SPACES ",=");
  const char *sign = dart_skip_spaces(key + length);
  if (*sign != '=')
    return DART_OK;
  const field_t *field = NULL;
  const char *known = NULL;
  for (size_t i = 0; i < DART_COUNT_OF(fields) && !known; i++)
    known = dart_word_list_find((field = &fields[i])->keys, key, length, true);
  if (!known)
    return DART_FAIL(
        DART_ERR_INVAL,
        "unknown field '%.*s='; write slots=, max_slots=, username=, port= or binding=",
        (int)DART_MIN(length, 80), key);
  if (!reader->line_has_host)
    return DART_FAIL(DART_ERR_INVAL, "'%.80s' has no host name before it on its line", key);

  int32_t value = 0;
  reader->cursor = dart_skip_spaces(sign + 1);
  DART_TRY(read_value(reader, key, field->meaning, &value));
  if (strncmp(key, known, length) != 0)
    note(reader, DART_QUIRK_CAPITALS, key);
  for (size_t i = 0; i < DART_COUNT_OF(field->quirks); i++)
    note(reader, field->quirks[i], key);
  return field->meaning == FIELD_IGNORED ? DART_OK : set_field(reader, key, field->meaning, value);
}

static size_t word_length(const char *word) {
  return strcspn(word, SPACES);
}

/* SGE's last column: UNDEFINED, <NULL>, or sockets and cores as in 0,0:0,1. */
static bool is_sge_binding(const char *word) {
  const size_t length = word_length(word);
  const size_t digits = strspn(word, "0123456789");
  return dart_word_list_find("UNDEFINED <NULL>", word, length, false) ||
         (digits > 0 && word[digits] == ',' && dart_is_digit(word[digits + 1]) &&
          strspn(word, "0123456789,:") == length);
}

/* SGE's queue on that host, as all.q@a or all.q. Any other word is the next host. */
static bool is_sge_queue(const char *word, const char *host) {
  const size_t length = strcspn(word, SPACES "@,");
  const size_t host_length = strcspn(host, SPACES ".");
  if (word[length] == '@' && strcspn(word + length + 1, SPACES ".") == host_length &&
      strncmp(word + length + 1, host, host_length) == 0)
    return true;
  return (length > 2 && strncmp(word + length - 2, ".q", 2) == 0) ||
         (*word != ',' && is_sge_binding(dart_skip_spaces(word + word_length(word))));
}

/* A bare number after a host, as LSF writes it. SGE adds a queue and a binding. */
static dart_ret_t read_column(reader_t *reader) {
  const char *end = reader->cursor + strspn(reader->cursor, "0123456789");
  if (!reader->line_has_host || end == reader->cursor || !strchr(SEPARATORS, *end))
    return DART_OK;
  int32_t count = 0;
  DART_TRY(read_count(reader, reader->host_word, SEPARATORS, &count));
  note(reader, DART_QUIRK_COLUMN_COUNT, reader->host_word);
  settle_dialect(reader->file, DART_DIALECT_COLUMNS);
  DART_TRY(set_field(reader, reader->host_word, FIELD_SLOTS, count));

  const char *next = dart_skip_spaces(reader->cursor);
  if (is_sge_queue(next, reader->host_word)) {
    next = dart_skip_spaces(next + word_length(next));
    reader->cursor = next + (is_sge_binding(next) ? word_length(next) : 0);
  }
  return DART_OK;
}

static dart_ret_t check_name(reader_t *reader, const char *name) {
  for (const char *next = name; *next; next += dart_utf8_length(next))
    if (dart_utf8_length(next) == 0 || dart_utf8_control(next) >= 0)
      return DART_FAIL(DART_ERR_INVAL, "the name '%.80s' is not text; is this a host file?", name);
  if (!is_plain_within(name, ALPHANUMERIC ".-_:"))
    dart_quirks_note(&reader->file->quirks, DART_QUIRK_ODD_NAME, reader->line, "%s", name);
  else if (name[strcspn(name, "._")] == '_')
    dart_quirks_note(&reader->file->quirks, DART_QUIRK_UNDERSCORE, reader->line, "%s", name);
  return DART_OK;
}

static dart_ret_t add_entry(const char *name, void *context) {
  reader_t *reader = context;
  dart_hostfile_t *file = reader->file;
  if (file->num_entries == DART_LIMIT_HOST_ENTRIES)
    return DART_FAIL(DART_ERR_INVAL, "the list is past the limit of %d mentions of hosts",
                     DART_LIMIT_HOST_ENTRIES);
  const int32_t num_known = file->names.count;
  DART_TRY(dart_intern_add(&file->names, name, strlen(name), &reader->model.name));
  if (file->names.count > DART_LIMIT_HOSTS)
    return DART_FAIL(DART_ERR_INVAL, "the list is past the limit of %d hosts", DART_LIMIT_HOSTS);
  DART_TRY(dart_check_all_name_bytes(file->names.keys.size));
  if (reader->model.name == num_known)
    DART_TRY(check_name(reader, name));
  DART_TRY(DART_RESERVE(file->entries, file->capacity, file->num_entries + 1));
  file->entries[file->num_entries++] = reader->model;
  return DART_OK;
}

static dart_ret_t exclude(const char *name, void *context) {
  reader_t *reader = context;
  if (++reader->num_exclusions > DART_LIMIT_HOSTS)
    return DART_FAIL(DART_ERR_INVAL, "the list is past the limit of %d hosts", DART_LIMIT_HOSTS);
  DART_TRY(dart_check_all_name_bytes(reader->excluded.keys.size));
  int32_t number = 0;
  return dart_intern_add(&reader->excluded, name, strlen(name), &number);
}

/* The end of the IPv6 address that starts here, or NULL. */
static const char *end_of_address(const char *text) {
  const char *end = text + strspn(text, "0123456789abcdefABCDEF:.");
  int colons = 0;
  for (const char *next = text; next < end; next++)
    colons += *next != ':' ? 0 : next[1] == ':' ? 7 : 1;
  return colons >= 7 ? end : NULL;
}

/* Slurm's "*N" at the end of a word. */
static bool is_star_count(const char *text) {
  return *text == '*' && dart_is_digit(text[1]) &&
         strchr(SEPARATORS, text[1 + strspn(text + 1, "0123456789")]);
}

/* A name ends at a space, a comma or a count, but not within brackets or an IPv6 address. */
static const char *end_of_name(const char *name) {
  const char *end = end_of_address(name);
  if (end && strchr(SEPARATORS, *end))
    return end;
  bool is_in_brackets = false;
  for (end = name; *end && (is_in_brackets || !(strchr(SPACES ",:", *end) || is_star_count(end)));
       end++)
    is_in_brackets = *end == '[' || (is_in_brackets && *end != ']');
  return end;
}

/* The ":N" or "*N" after a name, if it is there. */
static dart_ret_t read_suffix(reader_t *reader) {
  const char *name_end = reader->cursor;
  if (is_star_count(name_end)) {
    reader->cursor++;
    DART_TRY(read_count(reader, reader->host_word, SEPARATORS, &reader->model.slots));
    note(reader, DART_QUIRK_STAR_COUNT, reader->host_word);
    return DART_OK;
  }
  const char *colon = dart_skip_spaces(name_end);
  if (*colon != ':' || (colon > name_end && colon[1] == ':'))
    return DART_OK;
  const char *digits = dart_skip_spaces(colon + 1);
  reader->cursor = digits;
  DART_TRY(read_count(reader, reader->host_word, SEPARATORS ":", &reader->model.slots));
  /* MVAPICH adds a network card and its port, which Hydra skips. */
  if (*reader->cursor == ':')
    reader->cursor += strcspn(reader->cursor, SEPARATORS);
  note(reader, DART_QUIRK_COLON_COUNT, reader->host_word);
  if (digits > name_end + 1)
    note(reader, DART_QUIRK_SPACED_COLON, reader->host_word);
  settle_dialect(reader->file, DART_DIALECT_COLON);
  return DART_OK;
}

/* [^][USER@]NAME[:N], where the name may hold brackets. It takes any word. */
static dart_ret_t read_host(reader_t *reader) {
  const char *word = reader->cursor;
  const bool is_excluded = *word == '^';
  const char *name = word + is_excluded;
  const char *end = end_of_name(name);
  const bool is_joined = reader->line_has_host && word[-1] == ',' && reader->model.slots < 0 &&
                         reader->first_of_group < reader->file->num_entries &&
                         reader->file->entries[reader->first_of_group].slots < 0;
  if (!is_joined)
    reader->first_of_group = reader->file->num_entries;
  reader->model = (dart_host_entry_t){-1, reader->line, -1, -1, -1, -1, -1};
  const char *at_sign = memchr(name, '@', (size_t)(end - name));
  if (at_sign) {
    DART_TRY(keep_user(reader, name, at_sign, &reader->model.user));
    name = at_sign + 1;
  }
  if (name == end)
    return DART_FAIL(DART_ERR_INVAL, "a host name is missing in '%.80s'", word);

  reader->host_word = word;
  reader->cursor = end;
  DART_TRY(read_suffix(reader));
  if (reader->line_has_host)
    note(reader, DART_QUIRK_SEVERAL_HOSTS, word);
  if (is_excluded)
    note(reader, DART_QUIRK_EXCLUSION, word);
  if (*name == '[' && end_of_address(name + 1) == end - 1 && end[-1] == ']') {
    note(reader, DART_QUIRK_BRACKETED_ADDRESS, word);
    name++;
    end--;
  } else if (memchr(name, '[', (size_t)(end - name))) {
    note(reader, DART_QUIRK_BRACKETS, word);
  }
  reader->line_has_host = true;
  DART_TRY(copy_word(reader, name, end));
  return dart_hostlist_expand(reader->word.data, is_excluded ? exclude : add_entry, reader);
}

static word_reader_t *const word_readers[] = {read_field, read_column, read_host};

static dart_ret_t read_words(reader_t *reader, const char *text) {
  reader->line_has_host = false;
  for (reader->cursor = text; *reader->cursor != '\0';) {
    const bool follows_host = reader->line_has_host;
    const bool follows_comma = *dart_skip_spaces(reader->cursor) == ',';
    reader->cursor += strspn(reader->cursor, SEPARATORS);
    const char *word = reader->cursor;
    for (size_t i = 0; i < DART_COUNT_OF(word_readers) && reader->cursor == word && *word; i++)
      DART_TRY(word_readers[i](reader));
    /* A comma between two hosts has a quirk of its own. */
    if (follows_comma && !(follows_host && reader->host_word == word))
      note(reader, DART_QUIRK_STRAY_COMMA, text);
  }
  return DART_OK;
}

/* Cuts off comments, and turns block comments and no-break spaces into plain spaces. */
static void clean_line(reader_t *reader, char *line) {
  dart_quirks_t *quirks = &reader->file->quirks;
  for (char *next = line; *next; next++) {
    const bool is_in_comment = reader->comment_line > 0;
    if (is_in_comment && next[0] == '*' && next[1] == '/') {
      reader->comment_line = 0;
      next[0] = next[1] = ' ';
    } else if (is_in_comment) {
      *next = ' ';
    } else if (next[0] == '/' && next[1] == '*') {
      dart_quirks_note(quirks, DART_QUIRK_C_COMMENT, reader->line, "%s", next);
      reader->comment_line = reader->line;
      next[0] = next[1] = ' ';
    } else if (next[0] == '#' || (next[0] == '/' && next[1] == '/')) {
      if (*next == '/')
        dart_quirks_note(quirks, DART_QUIRK_C_COMMENT, reader->line, "%s", next);
      *next = '\0';
      return;
    } else if (next[0] == '\xc2' && next[1] == '\xa0') {
      dart_quirks_note(quirks, DART_QUIRK_HARD_SPACE, reader->line, "\\xc2\\xa0");
      next[0] = next[1] = ' ';
    }
  }
}

static dart_ret_t read_lines(reader_t *reader, dart_document_t *document) {
  for (;;) {
    char *line = NULL;
    DART_TRY(dart_document_next_line(document, &line));
    if (!line)
      break;
    reader->line = document->line;
    dart_quirks_note_encoding(&reader->file->quirks, document, line);
    clean_line(reader, line);
    const dart_ret_t result = read_words(reader, line);
    if (result != DART_OK)
      return DART_FAIL_AT_LINE(result, document);
  }
  if (reader->comment_line > 0)
    return DART_FAIL(DART_ERR_INVAL, "%s:%d: the comment '/*' is never closed; end it with '*/'",
                     document->name, reader->comment_line);
  return DART_OK;
}

static dart_ret_t finish(reader_t *reader, dart_ret_t result) {
  dart_hostfile_t *file = reader->file;
  if (reader->excluded.count > 0) {
    int32_t num_left = 0;
    for (int32_t i = 0; i < file->num_entries; i++) {
      const char *name = dart_hostfile_name(file, i);
      if (dart_intern_find(&reader->excluded, name, strlen(name)) < 0)
        file->entries[num_left++] = file->entries[i];
    }
    file->num_entries = num_left;
  }
  dart_intern_release(&reader->excluded);
  dart_buffer_release(&reader->word);
  DART_TRY(result);
  DART_TRY(dart_buffer_status(&file->source));
  file->is_blank = file->num_entries == 0;
  if (file->is_blank)
    return DART_FAIL(DART_ERR_INVAL, "%s names no host", dart_buffer_text(&file->source));
  return DART_OK;
}

dart_ret_t dart_hostfile_read(dart_hostfile_t *file, dart_document_t *document) {
  *file = (dart_hostfile_t){.origin = DART_HOSTS_FROM_FILE};
  dart_buffer_append_text(&file->source, document->name);
  reader_t reader = {.file = file};
  return finish(&reader, read_lines(&reader, document));
}

dart_ret_t dart_hostfile_load(dart_hostfile_t *file, const char *path) {
  *file = (dart_hostfile_t){0};
  dart_document_t document;
  dart_ret_t result = dart_document_load(&document, path);
  if (result == DART_OK)
    result = dart_hostfile_read(file, &document);
  dart_document_release(&document);
  return result;
}

dart_ret_t dart_hostfile_from_list(dart_hostfile_t *file, const char *source, const char *list) {
  *file = (dart_hostfile_t){.origin = DART_HOSTS_FROM_LIST};
  dart_buffer_append_text(&file->source, source);
  reader_t reader = {.file = file};
  const dart_ret_t result = read_words(&reader, list);
  if (result != DART_OK)
    dart_error_prefix("%s", source);
  dart_quirks_forget_syntax(&file->quirks);
  return finish(&reader, result);
}

bool dart_hostfile_has_logins(const dart_hostfile_t *file) {
  for (int32_t i = 0; i < file->num_entries; i++)
    if (file->entries[i].port >= 0 || file->entries[i].user >= 0)
      return true;
  return false;
}

void dart_hostfile_release(dart_hostfile_t *file) {
  dart_buffer_release(&file->source);
  free(file->entries);
  dart_intern_release(&file->names);
  dart_intern_release(&file->texts);
  *file = (dart_hostfile_t){0};
}
