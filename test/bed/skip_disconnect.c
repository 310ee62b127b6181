/* Preloaded under MPICH over TCP, whose MPI_Finalize often waits for ever on a peer that has left.
 */
#include <stddef.h>

void *ucp_disconnect_nb(void *endpoint) {
  (void)endpoint;
  return NULL;
}
