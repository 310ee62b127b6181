/* The MPI library that the process has loaded, which need not be the one that we are built for. */
#ifndef DART_MPI_LOADED_H
#define DART_MPI_LOADED_H

#include <stdatomic.h>

#include "base/error.h"

/* Binary interfaces, in which handles and constants differ. */
typedef enum {
  DART_MPI_UNKNOWN,
  DART_MPI_MPICH,
  DART_MPI_OPEN_MPI,
  DART_MPI_STANDARD
} dart_mpi_interface_t;

dart_mpi_interface_t dart_mpi_loaded_interface(void);

/* Far quicker. If it is false, the calls of code that links its MPI reach no other known one. */
bool dart_mpi_sees_other_interface(void);

/* Fails unless that is the interface of this build. It makes no MPI call that takes a handle. */
dart_ret_t dart_mpi_check_interface(dart_mpi_interface_t loaded);

/*
 * The definition of a function or variable that the program gets, and the first one after ours.
 * Both also find those of a library that was loaded with RTLD_LOCAL, as Python does. NULL if none.
 */
void *dart_find_first(const char *name);
void *dart_find_next(const char *name);

/* The file of another object, if the program gets that one's definition and not ours. Else NULL. */
const char *dart_find_shadow(const char *name);

static inline void *dart_find_once(void *_Atomic *cache, void *(*find)(const char *),
                                   const char *name) {
  void *address = atomic_load_explicit(cache, memory_order_relaxed);
  if (!address)
    atomic_store_explicit(cache, address = find(name), memory_order_relaxed);
  return address;
}

/* The address of `name`, with the type that `like` has. Each use looks it up once. */
#define DART_FOUND(find, name, like)                                                               \
  (__extension__({                                                                                 \
    static void *_Atomic dart_cache;                                                               \
    (__typeof__(like) *)dart_find_once(&dart_cache, find, name);                                   \
  }))

#endif
