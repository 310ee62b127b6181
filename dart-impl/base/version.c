#include <dash/dart/if/dart_version.h>

#define QUOTED(number) #number
#define DOTTED(major, minor, patch) QUOTED(major) "." QUOTED(minor) "." QUOTED(patch)

const char *dart_version(void) {
  return DOTTED(DART_VERSION_MAJOR, DART_VERSION_MINOR, DART_VERSION_PATCH);
}
