/*
 * The public MPI calls of NodeMap, through the installed library's own interface.
 *
 *   nodemap_calls detect     prints the source and the hops from unit 0 to each, or the error
 *   nodemap_calls calls      checks the collective calls before dart_init, and again after it
 */
#include <string.h>

#include <dash/dart/if/dart_mpi.h>

#include "mpi/cart_support.h"

static void detect(int *argc, char ***argv) {
  const int is_root = rank_in(MPI_COMM_WORLD) == 0;
  if (dart_init(argc, argv) != DART_OK) {
    if (is_root)
      printf("error: %s\n", dart_last_error());
    return;
  }
  const int last = size_of(MPI_COMM_WORLD) - 1;
  int hops = 0;
  for (int unit = 0; unit <= last && rank_in(MPI_COMM_WORLD) == last; unit++) {
    CHECK(dart_unit_hops(DART_GLOBAL_UNIT_ID(0), DART_GLOBAL_UNIT_ID(unit), &hops) == DART_OK);
    printf("%d%s", hops, unit < last ? " " : "\n");
  }
  CHECK(dart_unit_hops(DART_GLOBAL_UNIT_ID(0), DART_GLOBAL_UNIT_ID(last + 1), &hops) != DART_OK);
  CHECK(dart_exit() == DART_OK);
}

static void check_cart(void) {
  const mesh_t mesh = parse_mesh("2x4", "00");
  MPI_Comm cart = MPI_COMM_NULL;
  for (int reorder = 0; reorder < 2; reorder++) {
    CHECK(dart_cart_create(MPI_COMM_WORLD, 2, mesh.dims, mesh.periods, reorder, &cart) == DART_OK);
    check_and_print_cart(MPI_COMM_WORLD, &mesh, cart);
    MPI_Comm_free(&cart);
  }

  /* With heavy edges along the first axis, each host of two ranks gets a column. */
  const dart_mesh_t weighted = {.num_dims = 2, .dims = mesh.dims, .weights = (const int[]){9, 1}};
  dart_mesh_report_t report = {0};
  CHECK(dart_cart_create_mesh(MPI_COMM_WORLD, &weighted, DART_MESH_EFFORT_DEFAULT, &cart,
                              &report) == DART_OK);
  CHECK(report.cost.cut == 6 && report.rank_order.cut == 4 * 9 + 2);
  MPI_Comm_free(&cart);

  int dims[2] = {0};
  CHECK(dart_dims_create(MPI_COMM_WORLD, 2, (const int64_t[]){10, 8000}, NULL, dims, NULL) ==
        DART_OK);
  CHECK(dims[0] * dims[1] == 8 && dims[1] >= 4);
}

static void check_refusals(void) {
  MPI_Comm cart = MPI_COMM_NULL;
  const int none[] = {0, 0};
  for (int reorder = 0; reorder < 2; reorder++) {
    CHECK(dart_cart_create(MPI_COMM_WORLD, 2, (const int[]){3, 3}, none, reorder, &cart) ==
          DART_ERR_INVAL);
    CHECK(cart == MPI_COMM_NULL && strstr(dart_last_error(), "9"));
  }
  const int is_odd_one = rank_in(MPI_COMM_WORLD) == 3;
  CHECK(dart_cart_create(MPI_COMM_WORLD, 1, (const int[]){8}, none, 1, is_odd_one ? NULL : &cart) ==
        DART_ERR_INVAL);
  CHECK(dart_cart_create(MPI_COMM_WORLD, 1, (const int[]){8 - is_odd_one}, none, 1, &cart) ==
        DART_ERR_INVAL);
  CHECK(strstr(dart_last_error(), "different meshes"));
  CHECK(dart_comm_network_order(MPI_COMM_NULL, &cart) == DART_ERR_INVAL);
}

static void print_order(void) {
  MPI_Comm ordered = MPI_COMM_NULL;
  CHECK(dart_comm_network_order(MPI_COMM_WORLD, &ordered) == DART_OK);
  const int rank = rank_in(MPI_COMM_WORLD);
  int ranks[8];
  MPI_Allgather(&rank, 1, MPI_INT, ranks, 1, MPI_INT, ordered);
  for (int i = 0; rank == 0 && i < 8; i++)
    printf("%d%s", ranks[i], i < 7 ? "" : "\n");
  MPI_Comm_free(&ordered);
}

static void check_probe(void) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank_in(MPI_COMM_WORLD) / 4, 0, &half);
  dart_network_t *network = NULL;
  dart_probe_report_t report = {0};
  int hops = 0;
  CHECK(dart_network_probe(half, NULL, &network, &report) == DART_OK);
  CHECK(report.num_nodes == 2 && report.num_placed == 2);
  CHECK((dart_network_hops(network, "a", "b", &hops) == DART_OK) == (rank_in(MPI_COMM_WORLD) < 4));
  dart_network_destroy(network);
  CHECK(dart_network_probe(half, &(dart_probe_options_t){.budget_seconds = -1}, &network, NULL) ==
        DART_ERR_INVAL);
  MPI_Comm_free(&half);
}

int main(int argc, char **argv) {
  int hops = 0;
  MPI_Comm comm = MPI_COMM_NULL;
  const dart_ret_t too_early = dart_comm_network_order(MPI_COMM_WORLD, &comm);
  MPI_Init(&argc, &argv);
  CHECK(argc == 2 && too_early == DART_ERR_NOTINIT);
  CHECK(dart_unit_hops(DART_GLOBAL_UNIT_ID(0), DART_GLOBAL_UNIT_ID(0), &hops) == DART_ERR_NOTINIT);
  if (strcmp(argv[1], "detect") == 0) {
    detect(&argc, &argv);
  } else {
    print_order();
    check_cart();
    CHECK(dart_init(&argc, &argv) == DART_OK);
    print_order();
    check_cart();
    check_refusals();
    check_probe();
    CHECK(dart_exit() == DART_OK);
  }
  MPI_Finalize();
  return 0;
}
