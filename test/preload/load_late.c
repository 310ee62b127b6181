/* load_late LIBRARY ARGUMENT... runs a library's main, and so loads its MPI as Python would. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
  void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
  int (*run)(int, char **) = NULL;
  *(void **)&run = library ? dlsym(library, "main") : NULL;
  if (run)
    return run(argc - 1, argv + 1);
  fprintf(stderr, "load_late: %s\n", dlerror());
  return 2;
}
