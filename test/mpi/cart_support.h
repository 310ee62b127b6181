/* What the programs that try out Cartesian communicators share. It uses nothing but MPI. */
#ifndef DART_TEST_CART_SUPPORT_H
#define DART_TEST_CART_SUPPORT_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

_Noreturn void check_failed(const char *file, int line, const char *condition);
#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))

enum {
  MOST_DIMS = 4
};

typedef struct {
  int ndims, dims[MOST_DIMS], periods[MOST_DIMS];
} mesh_t;

/* From texts such as "4x4" and "10". */
mesh_t parse_mesh(const char *dims, const char *periods);

int rank_in(MPI_Comm comm);
int size_of(MPI_Comm comm);

/* Sends `bytes` to each neighbour, all at once, and checks who sent what arrives. */
void exchange_halos(MPI_Comm cart, int ndims, int bytes);

/*
 * Collective over `comm`. Checks that `cart` is that mesh, and has rank 0 print a line such
 * as "cut 16 moved": the edges between hosts, and whether any rank changed.
 */
void check_and_print_cart(MPI_Comm comm, const mesh_t *mesh, MPI_Comm cart);

#endif
