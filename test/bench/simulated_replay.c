/*
 * Under SimGrid: the simulated microseconds that one exchange along all edges of a graph takes.
 * Line r of the file has pairs of numbers: a partner of rank r, and the bytes that go each way.
 */
#include "mpi/cart_support.h"

enum {
  MOST_PARTNERS = 4096,
  MOST_BYTES = 1 << 18
};

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
  CHECK(file);
  char *line = NULL;
  size_t room = 0;
  for (int rank = 0; rank <= rank_in(MPI_COMM_WORLD); rank++)
    CHECK(getline(&line, &room, file) > 0);
  fclose(file);
  char *buffer = calloc(2, MOST_BYTES);
  MPI_Request *requests = calloc(MOST_PARTNERS, 2 * sizeof *requests);
  CHECK(line && buffer && requests);

  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  int count = 0;
  for (char *next = line; *next != '\n'; count += 2) {
    const int partner = (int)strtol(next, &next, 10);
    const int bytes = (int)strtol(next, &next, 10);
    CHECK(count < 2 * MOST_PARTNERS && bytes <= MOST_BYTES);
    MPI_Irecv(buffer, bytes, MPI_BYTE, partner, 0, MPI_COMM_WORLD, &requests[count]);
    MPI_Isend(buffer + MOST_BYTES, bytes, MPI_BYTE, partner, 0, MPI_COMM_WORLD,
              &requests[count + 1]);
  }
  for (int i = 0; i < count; i++)
    MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
  const double own = MPI_Wtime() - start;
  double slowest = 0;
  MPI_Reduce(&own, &slowest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
  if (rank_in(MPI_COMM_WORLD) == 0)
    printf("%.0f\n", 1e6 * slowest);
  free(requests);
  free(buffer);
  free(line);
  return MPI_Finalize();
}
