/* What a program that links the second tool can ask it. */
#ifndef DART_TEST_SECOND_TOOL_H
#define DART_TEST_SECOND_TOOL_H

/* The collectives that it has seen on another communicator than MPI_COMM_WORLD. */
extern int tool_calls_elsewhere;

#endif
