#include "domain/tag.h"

#include <string.h>

#include "base/text.h"

/* Reads a dot and a label. NULL if those are not next, or the label has a leading zero. */
static inline const char *scan_label(const char *at, uint64_t *label) {
  if (at[0] != '.' || !dart_is_digit(at[1]) || (at[1] == '0' && dart_is_digit(at[2])))
    return NULL;
  uint64_t number = 0;
  for (at++; dart_is_digit(*at); at++)
    number = number > UINT32_MAX ? number : 10 * number + (uint64_t)(*at - '0');
  *label = number;
  return at;
}

dart_ret_t dart_tag_check(const char *tag) {
  const char *at = tag;
  uint64_t label = 0;
  if (strcmp(tag, ".") == 0)
    return DART_OK;
  do
    at = scan_label(at, &label);
  while (at && *at);
  if (!at)
    return DART_FAIL(DART_ERR_INVAL, "the tag '%.80s' is malformed: tags look like . and .0.12",
                     tag);
  if (at - tag >= DART_TAG_SIZE)
    return DART_FAIL(DART_ERR_INVAL, "the tag '%.80s' is past the limit of %d characters", tag,
                     DART_TAG_SIZE - 1);
  return DART_OK;
}

dart_ret_t dart_tags_check(int count, const char *const *tags, const char *call) {
  if (count < 0)
    return DART_FAIL(DART_ERR_INVAL, "%s: the number of tags is negative (%d)", call, count);
  for (int i = 0; i < count; i++) {
    if (!tags || !tags[i])
      return DART_FAIL(DART_ERR_INVAL, "%s: tag %d is NULL", call, i);
    DART_TRY(dart_tag_check(tags[i]));
  }
  return DART_OK;
}

size_t dart_tag_stem(const char *tag) {
  return tag[1] == '\0' ? 0 : strlen(tag);
}

size_t dart_label_length(uint32_t label) {
  size_t length = 2;
  for (; label >= 10; label /= 10)
    length++;
  return length;
}

size_t dart_tag_append(char tag[DART_TAG_SIZE], size_t stem, uint32_t label) {
  const size_t length = stem + dart_label_length(label);
  tag[stem] = '.';
  tag[length] = '\0';
  for (size_t at = length - 1; at > stem; at--, label /= 10)
    tag[at] = (char)('0' + label % 10);
  return length;
}

bool dart_tag_is_within(const char *tag, const char *ancestor) {
  const size_t stem = dart_tag_stem(ancestor);
  return strncmp(tag, ancestor, stem) == 0 && (tag[stem] == '.' || tag[stem] == '\0');
}

dart_ret_t dart_refuse_long_tag(void) {
  return DART_FAIL(DART_ERR_INVAL, "a tag would be past the limit of %d characters",
                   DART_TAG_SIZE - 1);
}

static inline dart_domain_t *child_labelled(const dart_domain_t *domain, uint64_t label) {
  size_t count = (size_t)domain->num_domains;
  if (count == 0)
    return NULL;
  dart_domain_t *const *sorted =
      domain->children + (dart_domain_has(domain, DART_IS_SHUFFLED) ? count : 0);
  /* Labels are distinct, so a child is no further on than its label, and just there if unpruned. */
  if (label < count) {
    if (sorted[label]->private_label == label)
      return sorted[label];
    count = label + 1;
  }
  while (count > 1) {
    const size_t half = count / 2;
    sorted += sorted[half]->private_label <= label ? half : 0;
    count -= half;
  }
  return sorted[0]->private_label == label ? sorted[0] : NULL;
}

dart_domain_t *dart_domain_child_labelled(const dart_domain_t *domain, uint32_t label) {
  return child_labelled(domain, label);
}

/* It also misses on any malformed tag, so a lookup that succeeds reads its tag just once. */
dart_domain_t *dart_domain_lookup(const dart_domain_t *domain, const char *tag) {
  const char *own = domain->domain_tag;
  if (own[1] == '\0' && tag[0] == '.' && tag[1] == '\0')
    return dart_domain_writable(domain);
  if (own[1] != '\0') {
    for (; *own; own++, tag++)
      if (*own != *tag)
        return NULL;
  } else if (*tag == '\0') {
    return NULL;
  }
  while (domain && *tag) {
    uint64_t label = 0;
    tag = scan_label(tag, &label);
    domain = tag ? child_labelled(domain, label) : NULL;
  }
  return dart_domain_writable(domain);
}

dart_ret_t dart_domain_find(const dart_domain_t *domain, const char *tag,
                            dart_domain_t **found_out) {
  DART_REQUIRE(found_out);
  *found_out = NULL;
  DART_REQUIRE(domain);
  DART_REQUIRE(tag);
  *found_out = dart_domain_lookup(domain, tag);
  if (*found_out)
    return DART_OK;
  DART_TRY(dart_tag_check(tag));
  return DART_FAIL(DART_ERR_NOTFOUND, "there is no domain %s under %s", tag, domain->domain_tag);
}
