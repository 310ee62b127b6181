/*
 * Starting the recording, and writing the traffic file. Rank 0 asks each rank for its lines in
 * turn, so it holds those of only one at a time.
 */
#include "preload/record/record.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/json_write.h"
#include "map/traffic/traffic.h"

_Atomic dart_record_state_t dart_record_state;
int dart_record_world_size;

static MPI_Comm comm;      /* a private copy of the world */
static dart_buffer_t path; /* on rank 0 */

/* The program may change its folder before it ends. */
static dart_ret_t settle_path(void) {
  const char *name = dart_getenv("DART_TRAFFIC_FILE");
  char *folder = *name == '/' ? NULL : getcwd(NULL, 0);
  dart_buffer_printf(&path, "%s%s%s", folder ? folder : "", folder ? "/" : "", name);
  free(folder);
  return dart_buffer_status(&path);
}

void dart_record_start(void) {
  const bool is_first = dart_rank_in(MPI_COMM_WORLD) == 0;
  dart_ret_t result = dart_handles_start();
  if (result == DART_OK && is_first)
    result = settle_path();
  dart_record_world_size = dart_size_of(MPI_COMM_WORLD);
  if (dart_split_comm(MPI_COMM_WORLD, result, 0, 0, &comm) == DART_OK)
    dart_record_state = DART_RECORD_ON;
  else if (is_first)
    dart_preload_say("no traffic is recorded");
}

/* One item of "sends", after a comma. */
static void append_item(int from, const dart_count_t *counts, int32_t count, int to,
                        dart_buffer_t *text) {
  json_t *lists[] = {json_array(), json_array(), json_array()};
  for (int32_t i = 0; i < count; i++) {
    const int64_t numbers[] = {to >= 0 ? to : counts[i].partner, counts[i].bytes,
                               counts[i].messages};
    for (size_t l = 0; l < DART_COUNT_OF(lists); l++)
      lists[l] = dart_json_push(lists[l], json_integer(numbers[l]));
  }
  dart_buffer_append_text(text, ",\n    ");
  dart_json_append(text,
                   json_pack("{si so so so}", "from", from, "to", lists[0], "bytes", lists[1],
                             "messages", lists[2]),
                   JSON_COMPACT);
}

/* What it has sent, and an item for each rank that it has got from. */
static dart_ret_t write_own_items(int rank, dart_buffer_t *text) {
  dart_count_t *counts = NULL;
  int32_t count = 0;
  dart_persistent_free_all();
  DART_TRY(dart_count_collect(&counts, &count));
  int32_t num_outbound = 0;
  for (int32_t i = 0; i < count && !counts[i].is_inbound; i++)
    if (counts[i].partner != rank)
      counts[num_outbound++] = counts[i];
  append_item(rank, counts, num_outbound, -1, text);
  for (int32_t i = num_outbound; i < count; i++)
    if (counts[i].is_inbound && counts[i].partner != rank)
      append_item(counts[i].partner, &counts[i], 1, rank, text);
  free(counts);
  return dart_buffer_status(text);
}

enum {
  PIECE_BYTES = 1 << 16
};

typedef struct {
  const dart_buffer_t *own;
  int rank; /* whose items come next */
  char piece[PIECE_BYTES];
} writing_t;

/* A rank's items come in pieces, of which the last is not full. */
static int receive_piece(writing_t *writing) {
  MPI_Status status;
  int size = 0;
  if (MPI_Send(NULL, 0, MPI_BYTE, writing->rank, 0, comm) != MPI_SUCCESS ||
      MPI_Recv(writing->piece, PIECE_BYTES, MPI_BYTE, writing->rank, 0, comm, &status) !=
          MPI_SUCCESS ||
      MPI_Get_count(&status, MPI_BYTE, &size) != MPI_SUCCESS)
    size = -1;
  writing->rank += size < PIECE_BYTES;
  return size;
}

static void send_pieces(const dart_buffer_t *text) {
  for (size_t done = 0; done <= text->size; done += PIECE_BYTES) {
    MPI_Status status;
    MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, comm, &status);
    MPI_Send(text->data + done, (int)DART_MIN(text->size - done, PIECE_BYTES), MPI_BYTE, 0, 0,
             comm);
  }
}

static bool produce(void *context, dart_buffer_t *part) {
  writing_t *writing = context;
  if (writing->rank == 0) {
    dart_buffer_printf(part,
                       "{\n  \"format\": \"dart-traffic\",\n  \"version\": %d,\n"
                       "  \"num_ranks\": %d,\n  \"sends\": [%s",
                       DART_TRAFFIC_VERSION, dart_record_world_size, writing->own->data + 1);
    writing->rank++;
  } else {
    const int size = receive_piece(writing);
    dart_buffer_append(part, writing->piece, (size_t)DART_MAX(size, 0));
    part->failed |= size < 0;
  }
  if (writing->rank == dart_record_world_size)
    dart_buffer_append_text(part, "\n  ]\n}\n");
  return writing->rank < dart_record_world_size;
}

static dart_ret_t save(const dart_buffer_t *own) {
  static writing_t writing;
  writing.own = own;
  const dart_ret_t result = dart_file_save_parts(path.data, produce, &writing);
  writing.rank = DART_MAX(writing.rank, 1);
  while (writing.rank < dart_record_world_size) /* after a failure, the others still wait */
    receive_piece(&writing);
  return result;
}

void dart_record_finish(void) {
  if (atomic_exchange(&dart_record_state, DART_RECORD_OFF) == DART_RECORD_OFF)
    return;
  const int rank = dart_rank_in(comm);
  dart_buffer_t text = {0};
  dart_ret_t result = dart_agree(comm, write_own_items(rank, &text));
  if (result == DART_OK && rank == 0)
    result = save(&text);
  else if (result == DART_OK)
    send_pieces(&text);
  if (result != DART_OK && rank == 0)
    dart_preload_say("the traffic is not saved");
  dart_buffer_release(&text);
  dart_buffer_release(&path);
  dart_handles_finish();
  dart_free_comm(&comm);
}
