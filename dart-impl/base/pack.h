/* A compact, byte-order-free encoding of numbers and text, for messages between units. */
#ifndef DART_BASE_PACK_H
#define DART_BASE_PACK_H

#include "base/buffer.h"

/* One byte for -64 to 63, and one more for each further 7 bits. */
void dart_pack_int(dart_buffer_t *buffer, int64_t number);
void dart_pack_real(dart_buffer_t *buffer, double number);
void dart_pack_text(dart_buffer_t *buffer, const char *text);

/* A failure is remembered and later reads return safe values, so check dart_unpack_status once. */
typedef struct {
  const char *next, *end;
  bool failed;
} dart_unpacker_t;

dart_unpacker_t dart_unpacker_of(const void *bytes, size_t size);
int64_t dart_unpack_int(dart_unpacker_t *in);

/* A number outside `low` to `high` is a failure, and yields `low`. */
int32_t dart_unpack_within(dart_unpacker_t *in, int32_t low, int32_t high);
double dart_unpack_real(dart_unpacker_t *in);

/* Points into the packed bytes. */
const char *dart_unpack_text(dart_unpacker_t *in);
dart_ret_t dart_unpack_status(const dart_unpacker_t *in);

/* Host names are mostly similar, so this omits the prefix and suffix shared with `like`. */
void dart_name_pack(const char *name, const char *like, dart_buffer_t *out);

/* On entry, `name` holds the `like` that was used for packing. */
void dart_name_unpack(dart_unpacker_t *in, char name[DART_LOCALITY_HOST_MAX_SIZE]);

/*
 * Packs numbers that mostly go up in steps, such as 0,1,2,3 or 0,64,1,65. Those take a few bytes at
 * any length, and others little more than they would one by one.
 */
void dart_series_pack(const int32_t *numbers, int32_t count, dart_buffer_t *out);

/* The numbers are from `low` to `high`, also if it fails. */
void dart_series_unpack(dart_unpacker_t *in, int32_t low, int32_t high, int32_t *numbers,
                        int32_t count);

/* One message from each of several senders: sender r's is from starts[r] to starts[r + 1]. */
typedef struct {
  int32_t count;
  char *bytes;
  int *starts;
} dart_messages_t;

static inline dart_unpacker_t dart_message_of(dart_messages_t messages, int32_t sender) {
  return dart_unpacker_of(messages.bytes + messages.starts[sender],
                          (size_t)(messages.starts[sender + 1] - messages.starts[sender]));
}

#endif
