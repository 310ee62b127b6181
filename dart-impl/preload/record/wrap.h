/*
 * Wrappers that only count. Their parameters are words, called a, b, c and so on. `model` is a
 * statement on those and on `call`. Under another MPI the recording never starts, so they need no
 * other test than the one that costs so little while it is off.
 */
#ifndef DART_PRELOAD_RECORD_WRAP_H
#define DART_PRELOAD_RECORD_WRAP_H

#include "preload/record/models.h"

// NOLINTBEGIN(bugprone-macro-parentheses): these are declarations
#define DART_W13(type) DART_W12(type), type m

/* Below the state `least` it only calls on. The rest is apart, so that this needs no stack frame.
 */
#define DART_COUNT_C(name, n, least, form, ...)                                                    \
  DART_API int enter_##name(DART_W##n(intptr_t)) __asm__(#name);                                   \
  static int find_##name(DART_W##n(intptr_t));                                                     \
  static __typeof__(enter_##name) *_Atomic next_##name = find_##name;                              \
  static int find_##name(DART_W##n(intptr_t)) {                                                    \
    next_##name = __extension__(__typeof__(enter_##name) *) dart_preload_next(#name);              \
    return next_##name(DART_W##n());                                                               \
  }                                                                                                \
  __attribute__((noinline)) static int count_##name(DART_W##n(intptr_t)) {                         \
    const dart_call_t call = form;                                                                 \
    const int code = next_##name(DART_W##n());                                                     \
    if (code == MPI_SUCCESS)                                                                       \
      __VA_ARGS__;                                                                                 \
    return code;                                                                                   \
  }                                                                                                \
  int enter_##name(DART_W##n(intptr_t)) {                                                          \
    const bool counts = dart_record_now() >= least && !dart_preload_is_nested;                     \
    return (counts ? count_##name : next_##name)(DART_W##n());                                     \
  }

#define DART_FORTRAN_ENTRY(name, body, n, least)                                                   \
  DART_API body##_t name;                                                                          \
  void name(DART_W##n(intptr_t), int *ierror) {                                                    \
    body##_t *next = DART_FOUND(dart_preload_next, #name, name);                                   \
    if (dart_record_now() >= least)                                                                \
      body(DART_W##n(), ierror, next);                                                             \
    else                                                                                           \
      next(DART_W##n(), ierror);                                                                   \
  }

/* For mpif.h, the mpi module and mpi_f08. Those of MPICH's that have a buffer come through C. */
#define DART_COUNT_FORTRAN(name, n, least, request, ...)                                           \
  typedef void count_##name##_t(DART_W##n(intptr_t), int *ierror);                                 \
  __attribute__((noinline)) static void count_##name(DART_W##n(intptr_t), int *ierror,             \
                                                     count_##name##_t *next) {                     \
    const dart_call_t call = {DART_IN_FORTRAN, false, request};                                    \
    int code = MPI_SUCCESS;                                                                        \
    ierror = ierror ? ierror : &code;                                                              \
    dart_preload_is_nested = true;                                                                 \
    next(DART_W##n(), ierror);                                                                     \
    dart_preload_is_nested = false;                                                                \
    if (*ierror == MPI_SUCCESS)                                                                    \
      __VA_ARGS__;                                                                                 \
  }                                                                                                \
  DART_FORTRAN_ENTRY(name##_, count_##name, n, least)                                              \
  DART_FORTRAN_ENTRY(name##_f08_, count_##name, n, least)

#define DART_FORM(is_large, request) ((dart_call_t){0, is_large, request})

#if DART_WRAPS_LARGE_COUNTS
#define DART_IF_LARGE(...) __VA_ARGS__
#else
#define DART_IF_LARGE(...)
#endif

/* Open MPI 5 has MPI 4's new calls, but no large counts, and so calls itself MPI 3.1. */
#if MPI_VERSION >= 4 || (defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5)
#define DART_IF_MPI_4(...) __VA_ARGS__
#else
#define DART_IF_MPI_4(...)
#endif

/* A call in all languages and sizes. `request` is its word if the call is persistent, or else 0. */
#define DART_COUNT_AS(Name, name, n, least, request, ...)                                          \
  DART_COUNT_C(MPI_##Name, n, least, DART_FORM(false, request), __VA_ARGS__)                       \
  DART_IF_LARGE(DART_COUNT_C(MPI_##Name##_c, n, least, DART_FORM(true, request), __VA_ARGS__))     \
  DART_COUNT_FORTRAN(mpi_##name, n, least, request, __VA_ARGS__)

#define DART_COUNT(Name, name, n, ...) DART_COUNT_AS(Name, name, n, DART_RECORD_ON, 0, __VA_ARGS__)

/* A request that is made during a pause may be started after it. */
#define DART_COUNT_PERSISTENT(Name, name, n, request, ...)                                         \
  DART_COUNT_AS(Name##_init, name##_init, n, DART_RECORD_PAUSED, request, __VA_ARGS__)

/* One that has no large form. */
#define DART_COUNT_SMALL(Name, name, n, ...)                                                       \
  DART_COUNT_C(MPI_##Name, n, DART_RECORD_ON, DART_FORM(false, 0), __VA_ARGS__)                    \
  DART_COUNT_FORTRAN(mpi_##name, n, DART_RECORD_ON, 0, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

#endif
