/* Error codes with a per-thread message, which dart_last_error() returns. */
#ifndef DART_BASE_ERROR_H
#define DART_BASE_ERROR_H

#include <dash/dart/if/dart_error.h>

#define DART_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

enum {
  DART_ERROR_SIZE = 1024
};

/* Sets the calling thread's error text. An argument may be the present text. */
void dart_error_set(const char *format, ...) DART_PRINTF(1, 2);

/* The text buffer, of DART_ERROR_SIZE bytes, for hot paths that must not format or log. */
char *dart_error_text(void);

/* Puts context, such as "FILE:LINE", and a colon before the present text. */
void dart_error_prefix(const char *format, ...) DART_PRINTF(1, 2);

/* These yield their code, so that a failure sets its text and returns in one statement. */
#define DART_FAIL(code, ...) (dart_error_set(__VA_ARGS__), (dart_ret_t)(code))
#define DART_FAIL_WITHIN(code, ...) (dart_error_prefix(__VA_ARGS__), (dart_ret_t)(code))
#define DART_FAIL_NOMEM() DART_FAIL(DART_ERR_NOMEM, "out of memory")

/* Returns a failure to the caller. For functions that hold nothing to release. */
#define DART_TRY(call)                                                                             \
  do {                                                                                             \
    const dart_ret_t tried = (call);                                                               \
    if (tried != DART_OK)                                                                          \
      return tried;                                                                                \
  } while (0)

/* Refuses a NULL argument of a public function, by name. */
#define DART_REQUIRE(pointer)                                                                      \
  do {                                                                                             \
    if ((pointer) == NULL)                                                                         \
      return DART_FAIL(DART_ERR_INVAL, "%s: %s is NULL", __func__, #pointer);                      \
  } while (0)

/* The same as an expression, for a collective, which must still tell the other units. */
#define DART_CHECK_POINTER(pointer)                                                                \
  ((pointer) ? DART_OK : DART_FAIL(DART_ERR_INVAL, "%s: %s is NULL", __func__, #pointer))

#endif
