/* Tags: "." for the root, and below it the parent's tag with a dot and a label. */
#ifndef DART_DOMAIN_TAG_H
#define DART_DOMAIN_TAG_H

#include "domain/store.h"

enum {
  DART_TAG_SIZE = DART_LOCALITY_DOMAIN_TAG_MAX_SIZE,
  DART_TAG_MAX_DEPTH = DART_TAG_SIZE / 2
};

dart_ret_t dart_tag_check(const char *tag);

/* Checks the array and each tag, for the public call of that name. */
dart_ret_t dart_tags_check(int count, const char *const *tags, const char *call);

/* The length of the prefix that its children's tags share: the whole tag, or 0 for the root. */
size_t dart_tag_stem(const char *tag);

/* The length of a dot and the label. */
static inline size_t dart_label_length(uint32_t label) {
  size_t length = 2;
  for (; label >= 10; label /= 10)
    length++;
  return length;
}

/* Writes a dot and the label after `stem` characters. They must fit. Returns the new length. */
static inline size_t dart_tag_append(char tag[DART_TAG_SIZE], size_t stem, uint32_t label) {
  const size_t length = stem + dart_label_length(label);
  tag[stem] = '.';
  tag[length] = '\0';
  for (size_t at = length - 1; at > stem; at--, label /= 10)
    tag[at] = (char)('0' + label % 10);
  return length;
}

/* Whether `tag` is `ancestor`, or below it. */
bool dart_tag_is_within(const char *tag, const char *ancestor);

dart_ret_t dart_refuse_long_tag(void);

/* The domain of a well-formed tag, at or below `domain`, or NULL. */
dart_domain_t *dart_domain_lookup(const dart_domain_t *domain, const char *tag);

#endif
