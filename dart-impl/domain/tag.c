#include "domain/tag.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"

/* Reads a dot and a label. NULL if those are not next, or the label has a leading zero. */
static inline const char *scan_label(const char *at, uint64_t *label) {
  if (at[0] != '.' || !dart_is_digit(at[1]))
    return NULL;
  *label = (uint64_t)(at[1] - '0');
  at += 2;
  if (*label == 0)
    return dart_is_digit(*at) ? NULL : at;
  /* A huge label saturates above UINT32_MAX, where it matches no child. */
  for (; dart_is_digit(*at); at++)
    if (*label <= UINT32_MAX)
      *label = 10 * *label + (uint64_t)(*at - '0');
  return at;
}

/* The end of the text if it consists only of labels, or else NULL. */
static inline const char *skip_labels(const char *at) {
  for (uint64_t label = 0; at && *at;)
    at = scan_label(at, &label);
  return at;
}

dart_ret_t dart_tag_check(const char *tag) {
  if (strcmp(tag, ".") == 0)
    return DART_OK;
  const char *at = *tag ? skip_labels(tag) : NULL;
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

bool dart_tag_is_within(const char *tag, const char *ancestor) {
  const size_t stem = dart_tag_stem(ancestor);
  return strncmp(tag, ancestor, stem) == 0 && (tag[stem] == '.' || tag[stem] == '\0');
}

dart_ret_t dart_refuse_long_tag(void) {
  return DART_FAIL(DART_ERR_INVAL, "a tag would be past the limit of %d characters",
                   DART_TAG_SIZE - 1);
}

static inline dart_domain_t *child_labelled(const dart_domain_t *domain, uint64_t label) {
  const size_t count = (size_t)domain->num_domains;
  if (count == 0)
    return NULL;
  dart_domain_t *const *sorted =
      domain->children + (dart_domain_has(domain, DART_IS_SHUFFLED) ? count : 0);
  /* Labels are distinct, so a child's index is at most its label, and equal before edits. */
  const size_t high = DART_MIN(label, count - 1);
  if (sorted[high]->private_label == label)
    return sorted[high];
  /* Each step back lowers the label by at least 1, which bounds the binary search from below. */
  const uint64_t excess = sorted[high]->private_label - label;
  size_t low = excess < high ? high - excess : 0;
  for (size_t left = high - low; left > 1;) {
    const size_t half = left / 2;
    low = sorted[low + half]->private_label <= label ? low + half : low;
    left -= half;
  }
  return sorted[low]->private_label == label ? sorted[low] : NULL;
}

/*
 * A malformed tag finds nothing, so a successful lookup needs no separate check. After a miss,
 * `*rest` is the text after the missing label, or NULL if the walk failed before reading one.
 */
static inline dart_domain_t *descend(const dart_domain_t *domain, const char *tag,
                                     const char **rest) {
  const char *own = domain->domain_tag;
  *rest = NULL;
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
  *rest = tag;
  return dart_domain_writable(domain);
}

dart_domain_t *dart_domain_lookup(const dart_domain_t *domain, const char *tag) {
  const char *rest = NULL;
  return descend(domain, tag, &rest);
}

/* Callers probe pruned trees for tags, and printf would cost five times the lookup. */
static dart_ret_t report_miss(const dart_domain_t *domain, const char *tag) {
  static const char first[] = "there is no domain ";
  static const char second[] = " under ";
  char *text = memcpy(dart_error_text(), first, sizeof first);
  text = memcpy(stpcpy(text + strlen(first), tag), second, sizeof second);
  memcpy(text + strlen(second), domain->domain_tag, DART_TAG_SIZE);
  return DART_ERR_NOTFOUND;
}

dart_ret_t dart_domain_find(const dart_domain_t *domain, const char *tag,
                            dart_domain_t **found_out) {
  DART_REQUIRE(found_out);
  *found_out = NULL;
  DART_REQUIRE(domain);
  DART_REQUIRE(tag);
  const char *rest = NULL;
  *found_out = descend(domain, tag, &rest);
  if (*found_out)
    return DART_OK;
  rest = skip_labels(rest);
  if (!rest || rest - tag >= DART_TAG_SIZE)
    DART_TRY(dart_tag_check(tag));
  return report_miss(domain, tag);
}
