/*
 * Wrapping an MPI function:
 *
 *   DART_WRAPPER(MPI_Barrier, MPI_Comm comm) {
 *     return DART_NEXT(MPI_Barrier)(comm);
 *   }
 *
 * The body runs only under the binary interface that we are built for. Under any other the call
 * goes to the next definition untouched. Its own MPI calls need a line each in mpi/unlinked.h.
 */
#ifndef DART_PRELOAD_WRAPPER_H
#define DART_PRELOAD_WRAPPER_H

#include "mpi/unlinked.h"

/* Whether the program's MPI is the one that we are built for. If not, it warns once. */
bool dart_preload_fits(void);

/* The next definition: that of a tool that is listed after us, or else MPI's. Never NULL. */
void *dart_preload_next(const char *name);
#define DART_NEXT(name) DART_FOUND(dart_preload_next, #name, P##name)

/*
 * A handle is an int in MPICH and a pointer elsewhere. So the exported function takes each argument
 * as a whole register or stack slot, and hands all on without looking at them.
 */
#define DART_WRAPPER(name, ...)                                                                    \
  static __typeof__(P##name) wrap_##name;                                                          \
  DART_ENTRY(#name, enter_##name, wrap_##name, DART_WORDS(intptr_t, __VA_ARGS__),                  \
             DART_WORDS(, __VA_ARGS__))                                                            \
  static int wrap_##name(__VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): these are declarations
#define DART_ENTRY(symbol, entry, body, parameters, arguments)                                     \
  DART_API int entry parameters __asm__(symbol);                                                   \
  static void *find_##entry(const char *name) {                                                    \
    return dart_preload_fits() ? __extension__(void *) body : dart_preload_next(name);             \
  }                                                                                                \
  int entry parameters {                                                                           \
    return DART_FOUND(find_##entry, symbol, entry) arguments;                                      \
  }

/* "(type a, type b)", with as many as there are further arguments. */
#define DART_WORDS(type, ...)                                                                      \
  (DART_13TH(__VA_ARGS__, DART_W12, DART_W11, DART_W10, DART_W9, DART_W8, DART_W7, DART_W6,        \
             DART_W5, DART_W4, DART_W3, DART_W2, DART_W1, 0)(type))
#define DART_13TH(a, b, c, d, e, f, g, h, i, j, k, l, chosen, ...) chosen
#define DART_W1(type) type a
#define DART_W2(type) DART_W1(type), type b
#define DART_W3(type) DART_W2(type), type c
#define DART_W4(type) DART_W3(type), type d
#define DART_W5(type) DART_W4(type), type e
#define DART_W6(type) DART_W5(type), type f
#define DART_W7(type) DART_W6(type), type g
#define DART_W8(type) DART_W7(type), type h
#define DART_W9(type) DART_W8(type), type i
#define DART_W10(type) DART_W9(type), type j
#define DART_W11(type) DART_W10(type), type k
#define DART_W12(type) DART_W11(type), type l
// NOLINTEND(bugprone-macro-parentheses)

/* MPI 4's functions whose names end in _c. On 32 bits their counts would take two slots. */
#define DART_WRAPS_LARGE_COUNTS (MPI_VERSION >= 4 && UINTPTR_MAX > UINT32_MAX)

#endif
