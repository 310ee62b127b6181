/* Asking MPI about handles. An attribute on each one tells when MPI may use its value again. */
#include "preload/record/record.h"

#include <pthread.h>

#include "base/array.h"

atomic_uint dart_group_epoch = 1, dart_type_epoch = 1;

static int comm_key, window_key, type_key;
static MPI_Group world;

/* Setting an attribute twice would delete the first. */
static pthread_mutex_t attribute_lock = PTHREAD_MUTEX_INITIALIZER;

// NOLINTBEGIN(bugprone-macro-parentheses,performance-no-int-to-ptr): a handle may be a pointer
#define WATCHER(Class, handle_t, key, epoch)                                                       \
  static int copy_no_##Class(handle_t handle, int keyval, void *context, void *value, void *copy,  \
                             int *flag) {                                                          \
    (void)handle, (void)keyval, (void)context, (void)value, (void)copy;                            \
    *flag = 0;                                                                                     \
    return MPI_SUCCESS;                                                                            \
  }                                                                                                \
  static int note_freed_##Class(handle_t handle, int keyval, void *value, void *context) {         \
    (void)handle, (void)keyval, (void)value, (void)context;                                        \
    epoch++;                                                                                       \
    return MPI_SUCCESS;                                                                            \
  }                                                                                                \
  static void watch_##Class(handle_t handle) {                                                     \
    void *value = NULL;                                                                            \
    int is_watched = 0;                                                                            \
    pthread_mutex_lock(&attribute_lock);                                                           \
    MPI_##Class##_get_attr(handle, key, &value, &is_watched);                                      \
    if (!is_watched)                                                                               \
      MPI_##Class##_set_attr(handle, key, NULL);                                                   \
    pthread_mutex_unlock(&attribute_lock);                                                         \
  }

WATCHER(Comm, MPI_Comm, comm_key, dart_group_epoch)
WATCHER(Win, MPI_Win, window_key, dart_group_epoch)
WATCHER(Type, MPI_Datatype, type_key, dart_type_epoch)

#ifdef MPI_ABI_VERSION
#define FROM_FORTRAN(Class, handle) MPI_##Class##_fromint((int)(handle))
#else
#define FROM_FORTRAN(Class, handle) MPI_##Class##_f2c((MPI_Fint)(handle))
#endif
#define CONVERT(Class, handle_t, handle, kind)                                                     \
  ((kind)&DART_IN_FORTRAN ? FROM_FORTRAN(Class, handle) : (handle_t)(handle))

static MPI_Comm comm_of(dart_handle_t comm, unsigned kind) {
  return CONVERT(Comm, MPI_Comm, comm, kind);
}

static MPI_Win window_of(dart_handle_t window, unsigned kind) {
  return CONVERT(Win, MPI_Win, window, kind);
}

static MPI_Datatype type_of(dart_handle_t type, unsigned kind) {
  return CONVERT(Type, MPI_Datatype, type, kind);
}

bool dart_handle_is_no_op(dart_handle_t op, unsigned kind) {
  return CONVERT(Op, MPI_Op, op, kind) == MPI_NO_OP;
}

dart_handle_t dart_handle_of_request(int fortran_request) {
  return (dart_handle_t)FROM_FORTRAN(Request, fortran_request);
}
// NOLINTEND(bugprone-macro-parentheses,performance-no-int-to-ptr)

dart_ret_t dart_handles_start(void) {
  DART_TRY(DART_MPI(MPI_Comm_create_keyval, copy_no_Comm, note_freed_Comm, &comm_key, NULL));
  DART_TRY(DART_MPI(MPI_Win_create_keyval, copy_no_Win, note_freed_Win, &window_key, NULL));
  DART_TRY(DART_MPI(MPI_Type_create_keyval, copy_no_Type, note_freed_Type, &type_key, NULL));
  return DART_MPI(MPI_Comm_group, MPI_COMM_WORLD, &world);
}

void dart_handles_finish(void) {
  MPI_Comm_free_keyval(&comm_key);
  MPI_Win_free_keyval(&window_key);
  MPI_Type_free_keyval(&type_key);
  MPI_Group_free(&world);
}

int dart_handle_world_rank(dart_handle_t group, unsigned kind, int rank) {
  if (rank < 0) /* MPI_PROC_NULL */
    return -1;
  MPI_Group members = MPI_GROUP_NULL;
  if (kind & DART_ON_WINDOW) {
    watch_Win(window_of(group, kind));
    MPI_Win_get_group(window_of(group, kind), &members);
  } else {
    MPI_Comm comm = comm_of(group, kind);
    int is_inter = 0;
    if (comm == MPI_COMM_WORLD)
      return rank;
    watch_Comm(comm);
    MPI_Comm_test_inter(comm, &is_inter);
    (is_inter ? MPI_Comm_remote_group : MPI_Comm_group)(comm, &members);
  }
  int world_rank = MPI_UNDEFINED;
  MPI_Group_translate_ranks(members, 1, &rank, world, &world_rank);
  MPI_Group_free(&members);
  return world_rank == MPI_UNDEFINED ? -1 : world_rank;
}

int64_t dart_handle_type_size(dart_handle_t type, unsigned kind) {
  MPI_Datatype converted = type_of(type, kind);
  MPI_Count size = 0;
  if (converted == MPI_DATATYPE_NULL) /* MPI may accept it for no items */
    return 0;
  watch_Type(converted);
  MPI_Type_size_x(converted, &size);
  return DART_MAX(size, 0);
}

dart_shape_t dart_handle_shape(dart_handle_t comm, unsigned kind) {
  dart_shape_t shape = {comm, kind, dart_group_epoch, .rank = -1, .num_neighbours = -1};
  MPI_Comm converted = comm_of(comm, kind);
  int is_inter = 0;
  watch_Comm(converted);
  MPI_Comm_test_inter(converted, &is_inter);
  (is_inter ? MPI_Comm_remote_size : MPI_Comm_size)(converted, &shape.size);
  if (!is_inter)
    MPI_Comm_rank(converted, &shape.rank);
  return shape;
}

/* Those that it sends to, in the order of a neighbourhood collective's blocks. */
dart_ret_t dart_handle_list_neighbours(dart_shape_t *shape) {
  MPI_Comm comm = comm_of(shape->comm, shape->kind);
  int topology = MPI_UNDEFINED;
  int count = 0;
  int num_sources = 0;
  MPI_Topo_test(comm, &topology);
  if (topology == MPI_CART && MPI_Cartdim_get(comm, &count) == MPI_SUCCESS)
    count *= 2;
  if (topology == MPI_GRAPH)
    MPI_Graph_neighbors_count(comm, shape->rank, &count);
  if (topology == MPI_DIST_GRAPH)
    MPI_Dist_graph_neighbors_count(comm, &num_sources, &count, &(int){0});
  DART_TRY(DART_ALLOC(shape->neighbours, 2 * ((int64_t)count + num_sources) + 1));
  int *list = shape->neighbours;
  for (int i = 0; topology == MPI_CART && i < count; i += 2)
    MPI_Cart_shift(comm, i / 2, 1, &list[i], &list[i + 1]);
  if (topology == MPI_GRAPH)
    MPI_Graph_neighbors(comm, shape->rank, count, list);
  int *unused = list + count;
  if (topology == MPI_DIST_GRAPH)
    MPI_Dist_graph_neighbors(comm, num_sources, unused, unused + num_sources, count, list,
                             unused + num_sources + num_sources);
  shape->num_neighbours = count;
  return DART_OK;
}
