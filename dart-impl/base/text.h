/* Spaces and words, read the same way in every locale. */
#ifndef DART_BASE_TEXT_H
#define DART_BASE_TEXT_H

#include <locale.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline bool dart_is_digit(char c) {
  return c >= '0' && c <= '9';
}

static inline bool dart_is_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

const char *dart_skip_spaces(const char *text);

/* Cuts the spaces off both ends, in place. */
char *dart_trim(char *text);

/* The C locale, which libc never allocates. The program's own may have a decimal comma, or, as
 * Turkish does, an I that is not the capital of i. */
locale_t dart_c_locale(void);

/* What follows `word`, if `text` starts with it in any case, or NULL. */
const char *dart_skip_word(const char *text, const char *word);

/* Whether `text` is that word, in any case. */
static inline bool dart_is_word(const char *text, const char *word) {
  const char *rest = dart_skip_word(text, word);
  return rest && *rest == '\0';
}

/* The plural ending for this count. */
static inline const char *dart_plural(int64_t count) {
  return count == 1 ? "" : "s";
}

/* The index of `name` in `names`, which may hold NULLs, or -1. Ignores case and outer spaces. */
int dart_name_index(const char *name, const char *const *names, size_t count);

/* Finds the first `length` characters of `word` in a list that is parted by spaces, or NULL. */
const char *dart_word_list_find(const char *list, const char *word, size_t length,
                                bool ignores_case);

#endif
