/*
 * Lists of hosts, from a file of any dialect, a command line or a scheduler. Reading is forgiving
 * and knows no launcher: it keeps each mention of a host, in order, and notes the quirks that some
 * launcher would trip over. No name is ever looked up.
 */
#ifndef DART_LAUNCH_HOSTS_HOSTFILE_H
#define DART_LAUNCH_HOSTS_HOSTFILE_H

#include "base/document.h"
#include "base/intern.h"
#include "launch/hosts/quirks.h"

/* How the first count was written. */
typedef enum {
  DART_DIALECT_NAMES,   /* there is none */
  DART_DIALECT_SLOTS,   /* host slots=4 */
  DART_DIALECT_COLON,   /* host:4 */
  DART_DIALECT_COLUMNS, /* host 4 queue binding */
  DART_NUM_DIALECTS
} dart_dialect_t;

extern const char *const dart_dialect_names[DART_NUM_DIALECTS];

typedef enum {
  DART_HOSTS_FROM_FILE,
  DART_HOSTS_FROM_LIST,
  DART_HOSTS_FROM_SCHEDULER
} dart_hosts_origin_t;

/* One mention of a host. Each field from `slots` on is -1 unless it was given. */
typedef struct {
  int32_t name; /* in `names` */
  int32_t line; /* 0 if it comes from no file */
  int32_t slots, max_slots, port;
  int32_t user, binding; /* in `texts` */
} dart_host_entry_t;

typedef struct {
  dart_buffer_t source; /* the path, option or variable, for messages */
  dart_hosts_origin_t origin;
  dart_dialect_t dialect;
  bool is_blank; /* reading failed only because it names no host */
  dart_host_entry_t *entries;
  int32_t num_entries, capacity;
  dart_intern_t names, texts;
  dart_quirks_t quirks;
} dart_hostfile_t;

/* Each of these yields at least one entry, or fails. Release the result after a failure too. */
dart_ret_t dart_hostfile_read(dart_hostfile_t *file, dart_document_t *document);
dart_ret_t dart_hostfile_load(dart_hostfile_t *file, const char *path);

/* Reads a list such as "a:2,n[01-04]". Messages call it `source`. */
dart_ret_t dart_hostfile_from_list(dart_hostfile_t *file, const char *source, const char *list);

/* Reads the allocation of Slurm, PBS, LSF or SGE. DART_ERR_NOTFOUND if there is none. */
dart_ret_t dart_hostfile_from_scheduler(dart_hostfile_t *file);

/* The nodes of the whole Slurm job, with their CPUs as slots. DART_ERR_NOTFOUND if there is none.
 */
dart_ret_t dart_hostfile_from_slurm_job(dart_hostfile_t *file);

void dart_hostfile_release(dart_hostfile_t *file);

static inline const char *dart_hostfile_name(const dart_hostfile_t *file, int32_t entry) {
  return dart_intern_key(&file->names, file->entries[entry].name);
}

/* The entry's slots, else its ceiling, else `otherwise`. It may be 0. */
static inline int32_t dart_host_entry_count(const dart_host_entry_t *entry, int32_t otherwise) {
  return entry->slots >= 0 ? entry->slots : entry->max_slots >= 0 ? entry->max_slots : otherwise;
}

/* Whether any entry gives a user or a port. */
bool dart_hostfile_has_logins(const dart_hostfile_t *file);

/* Whether a name has only letters, digits and ".-_", and cannot be taken for an option. */
bool dart_is_plain_name(const char *name);

#endif
