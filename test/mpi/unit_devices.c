/* Units 1 and 2 form a team, and each prints the GPU of the team's unit with its own number. */
#include <stdio.h>

#include <dash/dart/if/dart.h>

#include "support/test.h"

int main(int argc, char **argv) {
  dart_group_t group = NULL;
  dart_team_t team = DART_TEAM_NULL;
  assert_ok(dart_init(&argc, &argv));
  assert_ok(dart_group_create(&group));
  assert_ok(dart_group_addmember(group, DART_GLOBAL_UNIT_ID(1)));
  assert_ok(dart_group_addmember(group, DART_GLOBAL_UNIT_ID(2)));
  assert_ok(dart_team_create(DART_TEAM_ALL, group, &team));
  if (team != DART_TEAM_NULL) {
    dart_team_unit_t me;
    dart_device_t gpu;
    int count = 0;
    assert_ok(dart_team_myid(team, &me));
    assert_ok(dart_unit_devices(team, me, DART_DEVICE_GPU, 1, &gpu, &count));
    printf("%d:%s/%d\n", me.id, gpu.pci_address, count);
    require(dart_unit_devices(team, DART_TEAM_UNIT_ID(2), DART_DEVICE_GPU, 1, &gpu, &count) ==
            DART_ERR_INVAL);
  }
  assert_ok(dart_group_destroy(&group));
  assert_ok(dart_exit());
  return 0;
}
