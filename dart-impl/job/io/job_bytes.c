/* The job file in memory, for callers that carry it themselves. */
#include "job/io/job_file.h"

static const char name[] = "the job's bytes";

dart_ret_t dart_job_to_bytes(const dart_job_t *job, void **bytes_out, size_t *size_out) {
  DART_REQUIRE(job);
  DART_REQUIRE(bytes_out);
  DART_REQUIRE(size_out);
  dart_buffer_t text = {0};
  dart_ret_t result = dart_job_write(job, &text);
  if (result == DART_OK)
    result = dart_json_check_limits(name, &text);
  const size_t size = text.size;
  char *bytes = NULL;
  DART_TRY(dart_buffer_hand_over(&text, result, &bytes));
  *bytes_out = bytes;
  *size_out = size;
  return DART_OK;
}

dart_ret_t dart_job_from_bytes(const void *bytes, size_t size, dart_job_t **job_out) {
  DART_REQUIRE(bytes);
  DART_REQUIRE(job_out);
  *job_out = NULL;
  dart_document_t document;
  dart_ret_t result = dart_document_from_bytes(&document, name, bytes, size);
  if (result == DART_OK)
    result = dart_job_read(&document, job_out);
  dart_document_release(&document);
  return result;
}
