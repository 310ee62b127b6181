/*
 * The same wrappers for Fortran, whose bindings mostly call PMPI_ and so bypass the C wrappers.
 * mpi_f08 passes what mpif.h does: its handles hold one integer. Only its `ierror` may be absent.
 */
#include <dlfcn.h>
#include <stddef.h>

#include "preload/preload.h"

_Static_assert(sizeof(MPI_Fint) == sizeof(int), "arrays of INTEGER and LOGICAL are passed as int");

static void finish(int code, MPI_Fint *ierror) {
  if (ierror)
    *ierror = code;
}

/*
 * The MPI's own binding must run, since it sets up constants such as MPI_IN_PLACE. dlsym misses
 * it only if a program loaded it with RTLD_LOCAL, and it then sets them up at its first use.
 */
static void init(const char *name, MPI_Fint *ierror) {
  void (*binding)(MPI_Fint *) = NULL;
  *(void **)&binding = dlsym(RTLD_NEXT, name);
  MPI_Fint code = MPI_SUCCESS;
  if (binding)
    binding(&code);
  else
    code = PMPI_Init(NULL, NULL);
  if (code == MPI_SUCCESS)
    dart_preload_start();
  finish(code, ierror);
}

static void init_thread(const char *name, MPI_Fint *required, MPI_Fint *provided,
                        MPI_Fint *ierror) {
  void (*binding)(MPI_Fint *, MPI_Fint *, MPI_Fint *) = NULL;
  *(void **)&binding = dlsym(RTLD_NEXT, name);
  MPI_Fint code = MPI_SUCCESS;
  if (binding)
    binding(required, provided, &code);
  else
    code = PMPI_Init_thread(NULL, NULL, *required, provided);
  if (code == MPI_SUCCESS)
    dart_preload_start();
  finish(code, ierror);
}

/* Some compilers write .TRUE. as -1, which C takes for true as well. */
static void cart_create(const MPI_Fint *comm_old, const MPI_Fint *ndims, const MPI_Fint *dims,
                        const MPI_Fint *periods, const MPI_Fint *reorder, MPI_Fint *comm_cart,
                        MPI_Fint *ierror) {
  MPI_Comm cart = MPI_COMM_NULL;
  const int code =
      MPI_Cart_create(MPI_Comm_f2c(*comm_old), *ndims, dims, periods, *reorder != 0, &cart);
  if (code == MPI_SUCCESS)
    *comm_cart = MPI_Comm_c2f(cart);
  finish(code, ierror);
}

static void cart_map(const MPI_Fint *comm, const MPI_Fint *ndims, const MPI_Fint *dims,
                     const MPI_Fint *periods, MPI_Fint *newrank, MPI_Fint *ierror) {
  finish(MPI_Cart_map(MPI_Comm_f2c(*comm), *ndims, dims, periods, newrank), ierror);
}

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-reserved-identifier): MPI fixes these names
#define WRAPPER(name, parameters, call)                                                            \
  DART_API void name parameters;                                                                   \
  void name parameters {                                                                           \
    call;                                                                                          \
  }

/* Each spelling that compilers give the name, and that of mpi_f08. */
#define WRAPPERS(lower, upper, parameters, call)                                                   \
  WRAPPER(lower, parameters, call)                                                                 \
  WRAPPER(lower##_, parameters, call)                                                              \
  WRAPPER(lower##__, parameters, call)                                                             \
  WRAPPER(lower##_f08_, parameters, call)                                                          \
  WRAPPER(upper, parameters, call)

WRAPPERS(mpi_init, MPI_INIT, (MPI_Fint * ierror), init(__func__, ierror))
WRAPPERS(mpi_init_thread, MPI_INIT_THREAD,
         (MPI_Fint * required, MPI_Fint *provided, MPI_Fint *ierror),
         init_thread(__func__, required, provided, ierror))
WRAPPERS(mpi_cart_create, MPI_CART_CREATE,
         (const MPI_Fint *comm_old, const MPI_Fint *ndims, const MPI_Fint *dims,
          const MPI_Fint *periods, const MPI_Fint *reorder, MPI_Fint *comm_cart, MPI_Fint *ierror),
         cart_create(comm_old, ndims, dims, periods, reorder, comm_cart, ierror))
WRAPPERS(mpi_cart_map, MPI_CART_MAP,
         (const MPI_Fint *comm, const MPI_Fint *ndims, const MPI_Fint *dims,
          const MPI_Fint *periods, MPI_Fint *newrank, MPI_Fint *ierror),
         cart_map(comm, ndims, dims, periods, newrank, ierror))
// NOLINTEND(bugprone-macro-parentheses,bugprone-reserved-identifier)
