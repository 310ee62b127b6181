/* Starting and ending. No other thread may be inside the library during these calls. */
#ifndef DART_IF_INITIALIZATION_H
#define DART_IF_INITIALIZATION_H

#include <dash/dart/if/dart_types.h>

DART_BEGIN_DECLS

/**
 * Collective over MPI_COMM_WORLD. Starts MPI unless it is running, and discovers the job. It fails
 * on all units or on none. A second call without dart_exit is DART_ERR_OTHER. Both arguments may be
 * NULL.
 */
DART_API dart_ret_t dart_init(int *argc, char ***argv);

/** The same, but asks MPI for full thread support, and returns the level provided. */
DART_API dart_ret_t dart_init_thread(int *argc, char ***argv,
                                     dart_thread_support_level_t *provided_out);

/**
 * Collective. Ends every team, with its tree and unit records, and ends MPI if dart_init started
 * it. Domains and groups that the caller owns stay valid.
 */
DART_API dart_ret_t dart_exit(void);

DART_API bool dart_initialized(void);

/** Ends the whole job with that exit status. */
DART_API void dart_abort(int exit_status);

DART_END_DECLS

#endif
