/* dart-nodemap map: places a mesh on nodes, and prints the map and its cost. */
#ifndef DART_NODEMAP_MAP_COMMAND_H
#define DART_NODEMAP_MAP_COMMAND_H

/* argv[0] is "map". Call cli_start first. Handles --help itself, and returns the exit status. */
int nodemap_map_command(int argc, char **argv);

#endif
