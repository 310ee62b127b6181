/* Wrapping a Fortran subroutine: `body` gets the next definition, of type body_t, and the
 * arguments. */
#ifndef DART_PRELOAD_FORTRAN_H
#define DART_PRELOAD_FORTRAN_H

#include "preload/preload.h"

// NOLINTBEGIN(bugprone-macro-parentheses): these are declarations
#define DART_FORTRAN_WRAPPER(name, body, parameters, ...)                                          \
  DART_API body##_t name;                                                                          \
  void name parameters {                                                                           \
    body##_t *next = DART_FOUND(dart_preload_next, #name, name);                                   \
    if (dart_preload_fits())                                                                       \
      body(next, __VA_ARGS__);                                                                     \
    else                                                                                           \
      next(__VA_ARGS__);                                                                           \
  }

/* Each spelling that compilers give the name, and that of mpi_f08. */
#define DART_FORTRAN_WRAPPERS(body, upper, ...)                                                    \
  DART_FORTRAN_WRAPPER(mpi_##body, body, __VA_ARGS__)                                              \
  DART_FORTRAN_WRAPPER(mpi_##body##_, body, __VA_ARGS__)                                           \
  DART_FORTRAN_WRAPPER(mpi_##body##__, body, __VA_ARGS__)                                          \
  DART_FORTRAN_WRAPPER(mpi_##body##_f08_, body, __VA_ARGS__)                                       \
  DART_FORTRAN_WRAPPER(upper, body, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

#endif
