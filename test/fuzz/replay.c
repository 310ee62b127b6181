/* Stands in for libFuzzer: hands a target each named file, whole and cut short at each length. */
#include <stdio.h>

#include "base/file.h"
#include "fuzz/fuzz.h"

int main(int argc, char **argv) {
  require(argc > 1);
  for (int i = 1; i < argc; i++) {
    dart_buffer_t input = {0};
    assert_ok(dart_file_read(argv[i], &input));
    fprintf(stderr, "%s\n", argv[i]);
    for (size_t size = 0; size <= input.size; size++) {
      uint8_t *exact = dart_array_copy(input.data, (int64_t)size, 1);
      require(exact);
      LLVMFuzzerTestOneInput(exact, size);
      free(exact);
    }
    dart_buffer_release(&input);
  }
  return 0;
}
