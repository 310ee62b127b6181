/* far_memory CPU CPU SECONDS: touches 64 MiB on the first CPU, and then reads it on the second. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static char memory[64 << 20];

static void move_to(const char *cpu) {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  CPU_SET(strtoul(cpu, NULL, 10), &mask);
  if (sched_setaffinity(0, sizeof mask, &mask) != 0)
    exit(1);
}

int main(int argc, char **argv) {
  if (argc != 4)
    return 2;
  move_to(argv[1]);
  memset(memory, 1, sizeof memory);
  move_to(argv[2]);
  puts("moved");
  fflush(stdout);
  for (const time_t end = time(NULL) + strtol(argv[3], NULL, 10); time(NULL) < end;)
    for (size_t at = 0; at < sizeof memory; at += 64)
      (void)*(volatile char *)&memory[at];
  return 0;
}
