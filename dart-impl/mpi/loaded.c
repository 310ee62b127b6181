#include "mpi/loaded.h"

#include <dlfcn.h>
#include <link.h>
#include <mpi.h>

#if defined(MPI_ABI_VERSION)
static const dart_mpi_interface_t own_interface = DART_MPI_STANDARD;
#elif defined(OPEN_MPI)
static const dart_mpi_interface_t own_interface = DART_MPI_OPEN_MPI;
#elif defined(MPICH_NAME)
static const dart_mpi_interface_t own_interface = DART_MPI_MPICH;
#else
static const dart_mpi_interface_t own_interface = DART_MPI_UNKNOWN;
#endif

static const struct link_map *object_of(const void *address) {
  Dl_info info;
  void *object = NULL;
  return address && dladdr1(address, &info, &object, RTLD_DL_LINKMAP) ? object : NULL;
}

/* It searches the object's dependencies too. */
static void *find_in(const struct link_map *object, const char *name) {
  void *handle = object && *object->l_name ? dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  void *address = handle ? dlsym(handle, name) : NULL;
  if (handle)
    dlclose(handle);
  dlerror(); /* so that the program does not get ours */
  return address;
}

void *dart_find_next(const char *name) {
  void *address = dlsym(RTLD_NEXT, name);
  for (const struct link_map *object = object_of(&own_interface); !address && object;) {
    object = object->l_next;
    address = find_in(object, name);
    if (object_of(address) != object)
      address = NULL;
  }
  return address;
}

void *dart_find_first(const char *name) {
  void *address = dlsym(RTLD_DEFAULT, name);
  return address ? address : dart_find_next(name);
}

const char *dart_find_shadow(const char *name) {
  const struct link_map *object = object_of(dart_find_first(name));
  if (!object || object == object_of(&own_interface))
    return NULL;
  return *object->l_name ? object->l_name : "the program";
}

/* Vendors change the text of the version, so we go by what each mpi.h makes programs use. */
static const char *const marks[] = {[DART_MPI_MPICH] = "MPIR_Dup_fn",
                                    [DART_MPI_OPEN_MPI] = "ompi_mpi_comm_world",
                                    [DART_MPI_STANDARD] = "PMPI_Abi_get_version"};

bool dart_mpi_sees_other_interface(void) {
  bool sees = false;
  for (dart_mpi_interface_t other = DART_MPI_MPICH; other <= DART_MPI_STANDARD; other++)
    sees |= other != own_interface && dlsym(RTLD_DEFAULT, marks[other]);
  dlerror();
  return sees;
}

dart_mpi_interface_t dart_mpi_loaded_interface(void) {
  const struct link_map *library = object_of(dart_find_first("PMPI_Get_library_version"));
  int (*get_version)(int *, int *) = NULL;
  *(void **)&get_version = find_in(library, marks[DART_MPI_STANDARD]);
  int major = -1;
  int minor = -1;
  if (get_version && get_version(&major, &minor) == 0 && major > 0)
    return DART_MPI_STANDARD;
  if (find_in(library, marks[DART_MPI_OPEN_MPI]))
    return DART_MPI_OPEN_MPI;
  return find_in(library, marks[DART_MPI_MPICH]) ? DART_MPI_MPICH : DART_MPI_UNKNOWN;
}

dart_ret_t dart_mpi_check_interface(dart_mpi_interface_t loaded) {
  static const char *const names[] = {"another MPI", "MPICH", "Open MPI", "MPI's standard ABI"};
  if (loaded == own_interface)
    return DART_OK;
  return DART_FAIL(DART_ERR_OTHER,
                   "the program is linked with %s, but this dart-locality is built for %s",
                   names[loaded], names[own_interface]);
}
