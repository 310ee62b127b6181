/* What the fuzz targets share. A target aborts when a property does not hold. */
#ifndef DART_TEST_FUZZ_H
#define DART_TEST_FUZZ_H

#include "base/document.h"
#include "support/test.h"

#define FUZZ_FILE_NAME "input"

enum {
  FUZZ_LARGEST_ALLOCATION = 96 << 10
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input up to its first NUL, to free. */
char *fuzz_text(const uint8_t *data, size_t size);

/*
 * Reads the input as a file, and tells whether `read` took it. A refusal must name the file.
 * Memory is short meanwhile, which turns away inputs that expand until they stall the search.
 */
typedef dart_ret_t fuzz_reader_t(dart_document_t *document, void *result);
bool fuzz_read(const uint8_t *data, size_t size, fuzz_reader_t *read, void *result);

/* Reads what the library wrote, which must succeed. */
void fuzz_read_back(const dart_buffer_t *text, fuzz_reader_t *read, void *result);

/* Requires equal contents, and releases `actual`. */
void fuzz_expect_same(dart_buffer_t *actual, const dart_buffer_t *expected);

#endif
