/* The commands that read or measure a network. Each takes its own name as argv[0]. */
#ifndef DART_NODEMAP_COMMANDS_H
#define DART_NODEMAP_COMMANDS_H

/* Call cli_start first. They handle --help themselves, and yield the exit status. */
int nodemap_show_command(int argc, char **argv);
int nodemap_distance_command(int argc, char **argv);
int nodemap_probe_command(int argc, char **argv);

#endif
