/* A preload for Slurm's daemons, which give up when `unshare -r` forbids setgroups. */
#include <grp.h>

int setgroups(size_t n, const gid_t *groups) {
  (void)n;
  (void)groups;
  return 0;
}
