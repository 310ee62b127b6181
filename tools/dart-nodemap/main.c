/* dart-nodemap: shows and measures networks, and maps meshes and traffic onto them. */
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "dart-nodemap/commands.h"
#include "dart-nodemap/map_command.h"
#include "internal/cli.h"

static const struct {
  const char *name, *summary;
  int (*run)(int argc, char **argv);
} commands[] = {
    {"map", "place a mesh or a graph of ranks on nodes, and print the cost", nodemap_map_command},
    {"show", "print a network's hosts and switches", nodemap_show_command},
    {"distance", "print the links between two hosts", nodemap_distance_command},
    {"probe", "measure the network of the MPI job that runs it", nodemap_probe_command},
};

static void print_usage(FILE *stream) {
  fputs("Usage: dart-nodemap COMMAND [OPTION...]\n"
        "Show and measure networks, and map Cartesian meshes and traffic onto them.\n\n",
        stream);
  for (size_t i = 0; i < DART_COUNT_OF(commands); i++)
    fprintf(stream, "  %-10s%s\n", commands[i].name, commands[i].summary);
  fputs(
      "\n'dart-nodemap COMMAND --help' lists a command's options. --version prints the version.\n",
      stream);
}

int main(int argc, char **argv) {
  cli_start("dart-nodemap");
  if (argc < 2) {
    print_usage(stderr);
    return CLI_EXIT_REFUSED;
  }
  for (size_t i = 0; i < DART_COUNT_OF(commands); i++)
    if (strcmp(argv[1], commands[i].name) == 0)
      return commands[i].run(argc - 1, argv + 1);
  if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
    print_usage(stdout);
  else if (strcmp(argv[1], "--version") == 0)
    cli_print_version();
  else
    return cli_finish(DART_FAIL(DART_ERR_INVAL, "unknown %s '%s' (see --help)",
                                argv[1][0] == '-' ? "option" : "command", argv[1]));
  return cli_finish(DART_OK);
}
