/*
 * The same wrappers for Fortran, whose bindings mostly call PMPI_ and so bypass the C wrappers.
 * mpi_f08 passes what mpif.h does: its handles hold one integer. Only its `ierror` may be absent.
 * All arguments are pointers, so under another MPI they can be handed on as they are.
 */
#include "preload/fortran.h"

typedef void init_t(int *ierror);
typedef void init_thread_t(const int *required, int *provided, int *ierror);
typedef void cart_create_t(const int *comm_old, const int *ndims, const int *dims,
                           const int *periods, const int *reorder, int *comm_cart, int *ierror);
typedef void cart_map_t(const int *comm, const int *ndims, const int *dims, const int *periods,
                        int *newrank, int *ierror);

static void finish(int code, int *ierror) {
  if (ierror)
    *ierror = code;
}

static void finish_init(int code, int *ierror) {
  if (code == MPI_SUCCESS)
    dart_preload_start();
  finish(code, ierror);
}

static void init(init_t *next, int *ierror) {
  int code = MPI_SUCCESS;
  next(&code);
  finish_init(code, ierror);
}

static void init_thread(init_thread_t *next, const int *required, int *provided, int *ierror) {
  int code = MPI_SUCCESS;
  next(required, provided, &code);
  finish_init(code, ierror);
}

typedef struct {
  cart_create_t *next;
  const int *comm, *reorder;
  dart_mesh_t mesh;
} call_t;

static int call_next(const void *context, const MPI_Comm *ordered, MPI_Comm *cart) {
  const call_t *call = context;
  const int comm = ordered ? dart_comm_to_fortran(*ordered) : *call->comm;
  int made = 0;
  int code = MPI_SUCCESS;
  dart_preload_is_nested = true;
  call->next(&comm, &call->mesh.num_dims, call->mesh.dims, call->mesh.periods,
             ordered ? &(const int){0} : call->reorder, &made, &code);
  dart_preload_is_nested = false;
  if (code == MPI_SUCCESS)
    *cart = dart_comm_from_fortran(made);
  return code;
}

/* Some compilers write .TRUE. as -1, which C takes for true as well. */
static void cart_create(cart_create_t *next, const int *comm_old, const int *ndims, const int *dims,
                        const int *periods, const int *reorder, int *comm_cart, int *ierror) {
  const call_t call = {
      next, comm_old, reorder, {.num_dims = *ndims, .dims = dims, .periods = periods}};
  MPI_Comm cart = MPI_COMM_NULL;
  const int code = *reorder ? dart_preload_create_cart(dart_comm_from_fortran(*comm_old),
                                                       &call.mesh, call_next, &call, &cart)
                            : call_next(&call, NULL, &cart);
  if (code == MPI_SUCCESS)
    *comm_cart = dart_comm_to_fortran(cart);
  finish(code, ierror);
}

static void cart_map(cart_map_t *next, const int *comm, const int *ndims, const int *dims,
                     const int *periods, int *newrank, int *ierror) {
  int code = MPI_SUCCESS;
  int place = DART_NO_ANSWER;
  dart_preload_is_nested = true;
  next(comm, ndims, dims, periods, &place, &code);
  dart_preload_is_nested = false;
  const dart_mesh_t mesh = {.num_dims = *ndims, .dims = dims, .periods = periods};
  if (code == MPI_SUCCESS && place != DART_NO_ANSWER)
    *newrank = dart_preload_map_cart(dart_comm_from_fortran(*comm), &mesh, place);
  finish(code, ierror);
}

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-reserved-identifier): MPI fixes these names
DART_FORTRAN_WRAPPERS(init, MPI_INIT, (int *ierror), ierror)
DART_FORTRAN_WRAPPERS(init_thread, MPI_INIT_THREAD,
                      (const int *required, int *provided, int *ierror), required, provided, ierror)
DART_FORTRAN_WRAPPERS(cart_create, MPI_CART_CREATE,
                      (const int *comm_old, const int *ndims, const int *dims, const int *periods,
                       const int *reorder, int *comm_cart, int *ierror),
                      comm_old, ndims, dims, periods, reorder, comm_cart, ierror)
DART_FORTRAN_WRAPPERS(cart_map, MPI_CART_MAP,
                      (const int *comm, const int *ndims, const int *dims, const int *periods,
                       int *newrank, int *ierror),
                      comm, ndims, dims, periods, newrank, ierror)
// NOLINTEND(bugprone-macro-parentheses,bugprone-reserved-identifier)
