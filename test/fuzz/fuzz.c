#include "fuzz/fuzz.h"

#include <string.h>

#include "support/faults.h"

char *fuzz_text(const uint8_t *data, size_t size) {
  char *text = strndup(size > 0 ? (const char *)data : "", size);
  require(text);
  return text;
}

static dart_ret_t read_bytes(const void *bytes, size_t size, fuzz_reader_t *read, void *result) {
  dart_document_t document;
  dart_ret_t code = dart_document_from_bytes(&document, FUZZ_FILE_NAME, bytes, size);
  if (code == DART_OK)
    code = read(&document, result);
  dart_document_release(&document);
  return code;
}

bool fuzz_read(const uint8_t *data, size_t size, fuzz_reader_t *read, void *result) {
  dart_error_set("no error text was set");
  faults_cap(FUZZ_LARGEST_ALLOCATION);
  const dart_ret_t code = read_bytes(data, size, read, result);
  faults_cap(SIZE_MAX);
  if (code == DART_ERR_NOMEM)
    assert_fails(code, DART_ERR_NOMEM, "out of memory");
  else if (code != DART_OK)
    assert_fails(code, DART_ERR_INVAL, FUZZ_FILE_NAME);
  return code == DART_OK;
}

void fuzz_read_back(const dart_buffer_t *text, fuzz_reader_t *read, void *result) {
  assert_ok(dart_buffer_status(text));
  assert_ok(read_bytes(dart_buffer_text(text), text->size, read, result));
}

void fuzz_expect_same(dart_buffer_t *actual, const dart_buffer_t *expected) {
  if (actual->size != expected->size ||
      memcmp(dart_buffer_text(actual), dart_buffer_text(expected), actual->size) != 0)
    test_fail_at(__FILE__, __LINE__, "expected\n%.900s\ngot\n%.900s", dart_buffer_text(expected),
                 dart_buffer_text(actual));
  dart_buffer_release(actual);
}
