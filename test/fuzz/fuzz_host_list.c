/* A host list gives names within the limit, and folding them gives a list of the same names. */
#include <string.h>

#include "base/hostlist.h"
#include "base/limits.h"
#include "base/pack.h"
#include "fuzz/fuzz.h"

enum {
  MOST_NAMES = 200
};

typedef struct {
  dart_buffer_t texts; /* each with its NUL */
  int32_t count;
} names_t;

static dart_ret_t keep_name(const char *name, void *context) {
  names_t *names = context;
  require(*name && strlen(name) <= DART_LIMIT_HOST_NAME_BYTES && !strpbrk(name, "[], \t\n"));
  if (names->count == MOST_NAMES)
    return DART_ERR_OTHER;
  names->count++;
  dart_pack_text(&names->texts, name);
  return DART_OK;
}

static void check_folding(const names_t *names) {
  const char *each[MOST_NAMES];
  const char *name = names->texts.data;
  for (int32_t i = 0; i < names->count; i++, name += strlen(name) + 1)
    each[i] = name;
  dart_buffer_t list = {0};
  names_t again = {0};
  dart_hostlist_fold(each, names->count, &list);
  assert_ok(dart_hostlist_expand(dart_buffer_text(&list), keep_name, &again));
  fuzz_expect_same(&again.texts, &names->texts);
  dart_buffer_release(&list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = fuzz_text(data, size);
  names_t names = {0};
  if (dart_hostlist_expand(text, keep_name, &names) == DART_ERR_INVAL)
    require(names.count == 0 && strstr(dart_last_error(), "the host list"));
  else
    check_folding(&names);
  dart_buffer_release(&names.texts);
  free(text);
  return 0;
}
