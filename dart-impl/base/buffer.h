/* A growable buffer of text or bytes. */
#ifndef DART_BASE_BUFFER_H
#define DART_BASE_BUFFER_H

#include "base/error.h"

/* Start it as {0}. A failed append is remembered, so check dart_buffer_status once at the end. */
typedef struct {
  char *data; /* NUL-terminated; NULL until the first append */
  size_t size, capacity;
  bool failed;
} dart_buffer_t;

void dart_buffer_append(dart_buffer_t *buffer, const void *bytes, size_t size);
void dart_buffer_append_text(dart_buffer_t *buffer, const char *text);
void dart_buffer_printf(dart_buffer_t *buffer, const char *format, ...) DART_PRINTF(2, 3);

/* Appends a number in decimal, much faster than printf does. */
void dart_buffer_append_int(dart_buffer_t *buffer, int64_t number);

/* The contents; never NULL. */
const char *dart_buffer_text(const dart_buffer_t *buffer);

/* DART_ERR_NOMEM if any append has failed. */
dart_ret_t dart_buffer_status(const dart_buffer_t *buffer);

/* Cuts the contents back to `size` bytes. Keeps the memory, and any failure. */
void dart_buffer_truncate(dart_buffer_t *buffer, size_t size);

/* Empties the buffer. If `so_far` and all appends succeeded, the caller gets the text to free(). */
dart_ret_t dart_buffer_hand_over(dart_buffer_t *buffer, dart_ret_t so_far, char **text);
void dart_buffer_release(dart_buffer_t *buffer);

#endif
