#include "base/text.h"

#include <string.h>
#include <strings.h>

const char *dart_skip_spaces(const char *text) {
  while (dart_is_space(*text))
    text++;
  return text;
}

char *dart_trim(char *text) {
  while (dart_is_space(*text))
    text++;
  size_t length = strlen(text);
  while (length > 0 && dart_is_space(text[length - 1]))
    text[--length] = '\0';
  return text;
}

locale_t dart_c_locale(void) {
  return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

const char *dart_skip_word(const char *text, const char *word) {
  const size_t length = strlen(word);
  return strncasecmp_l(text, word, length, dart_c_locale()) == 0 ? text + length : NULL;
}

int dart_name_index(const char *name, const char *const *names, size_t count) {
  name = dart_skip_spaces(name);
  for (size_t i = 0; i < count; i++) {
    const char *rest = names[i] ? dart_skip_word(name, names[i]) : NULL;
    if (rest && *dart_skip_spaces(rest) == '\0')
      return (int)i;
  }
  return -1;
}

const char *dart_word_list_find(const char *list, const char *word, size_t length,
                                bool ignores_case) {
  for (size_t size = 0; *list; list = dart_skip_spaces(list + size))
    if ((size = strcspn(list, " ")) == length &&
        (ignores_case ? strncasecmp_l(word, list, size, dart_c_locale())
                      : strncmp(word, list, size)) == 0)
      return list;
  return NULL;
}
