/* Groups, teams and queries, on the 8 units of two-nodes.json. "churn" and "exhaust" need any 2. */
#include <dash/dart/if/dart_mpi.h>
#include <string.h>

#include "support/tree.h"

static int me;

static dart_group_t group_of(unsigned members) {
  dart_group_t group = DART_GROUP_NULL;
  assert_ok(dart_group_create(&group));
  for (int unit = 7; unit >= 0; unit--)
    if (members >> unit & 1)
      assert_ok(dart_group_addmember(group, DART_GLOBAL_UNIT_ID(unit)));
  return group;
}

/* Destroys the group. */
static unsigned members_of(dart_group_t group) {
  dart_global_unit_t units[8];
  size_t size = 0;
  unsigned members = 0;
  assert_ok(dart_group_size(group, &size));
  assert_ok(dart_group_getmembers(group, units));
  for (size_t i = 0; i < size; i++) {
    require(1U << units[i].id > members);
    members |= 1U << units[i].id;
  }
  assert_ok(dart_group_destroy(&group));
  require(group == DART_GROUP_NULL);
  return members;
}

/* Finds the members by a real collective, which must agree with the team's group and its tree. */
static unsigned members_of_team(dart_team_t team) {
  MPI_Comm comm = MPI_COMM_NULL;
  dart_group_t group = DART_GROUP_NULL;
  dart_domain_t *root = NULL;
  dart_team_unit_t own;
  const unsigned mine = 1U << me;
  unsigned all = 0;
  assert_ok(dart_team_comm(team, &comm));
  MPI_Allreduce(&mine, &all, 1, MPI_UNSIGNED, MPI_BOR, comm);
  assert_ok(dart_barrier(team));
  assert_ok(dart_team_get_group(team, &group));
  assert_ok(dart_team_myid(team, &own));
  assert_ok(dart_domain_team_locality(team, ".", &root));
  test_check_tree(root);
  require(members_of(group) == all && root->num_units == __builtin_popcount(all));
  require(root->team == team && root->unit_ids[own.id].id == me);
  return all;
}

static dart_ret_t create_team(dart_team_t parent, unsigned members, dart_team_t *team) {
  dart_group_t group = group_of(members);
  const dart_ret_t result = dart_team_create(parent, group, team);
  dart_group_destroy(&group);
  return result;
}

static void check_groups(void) {
  dart_group_t a = group_of(0x1f);
  dart_group_t b = group_of(0x98);
  dart_group_t made[7];
  size_t count = 0;
  int32_t is_member = 0;
  assert_ok(dart_group_union(a, b, &made[0]));
  assert_ok(dart_group_intersect(a, b, &made[1]));
  assert_ok(dart_group_clone(b, &made[2]));
  require(members_of(made[0]) == 0x9f && members_of(made[1]) == 0x18 &&
          members_of(made[2]) == 0x98);
  assert_ok(dart_group_split(a, 4, &count, made));
  require(count == 3 && members_of(made[0]) == 0x03 && members_of(made[1]) == 0x0c);
  require(members_of(made[2]) == 0x10 && members_of(made[3]) == 0);

  dart_domain_t *root = NULL;
  assert_ok(dart_domain_team_locality(DART_TEAM_ALL, ".", &root));
  made[2] = a;
  assert_ok(dart_group_locality_split(a, root, DART_LOCALITY_SCOPE_NUMA, 2, &count, made));
  require(count == 2 && members_of(made[0]) == 0x0f && members_of(made[1]) == 0x10 && made[2] == a);
  assert_ok(dart_group_balanced_split(b, root, 2, &count, made));
  require(count == 2 && members_of(made[0]) == 0x08 && members_of(made[1]) == 0x90);

  assert_ok(dart_group_delmember(b, DART_GLOBAL_UNIT_ID(3)));
  assert_ok(dart_group_delmember(b, DART_GLOBAL_UNIT_ID(3)));
  assert_ok(dart_group_ismember(b, DART_GLOBAL_UNIT_ID(7), &is_member));
  assert_fails(dart_group_addmember(b, DART_GLOBAL_UNIT_ID(8)), DART_ERR_INVAL, "no unit 8");
  assert_fails(dart_group_split(a, 0, &count, made), DART_ERR_INVAL, "0 parts");
  assert_fails(dart_group_union(a, NULL, made), DART_ERR_INVAL, "NULL");
  require(is_member && members_of(a) == 0x1f && members_of(b) == 0x90);
}

static void check_creation(void) {
  dart_team_t team = 99;
  assert_ok(dart_team_create(DART_TEAM_ALL, DART_GROUP_NULL, &team));
  require(team == DART_TEAM_NULL);
  assert_ok(create_team(DART_TEAM_ALL, me % 2 ? 0xaa : 0x55, &team));
  require(team == 1 && members_of_team(team) == (me % 2 ? 0xaaU : 0x55U));

  dart_global_unit_t global;
  dart_team_unit_t local;
  assert_ok(dart_team_unit_l2g(team, DART_TEAM_UNIT_ID(3), &global));
  assert_ok(dart_team_unit_g2l(team, DART_GLOBAL_UNIT_ID(me ^ 1), &local));
  require(global.id == 6 + me % 2 && local.id == -1);
  assert_fails(dart_team_unit_l2g(team, DART_TEAM_UNIT_ID(4), &global), DART_ERR_INVAL,
               "no unit 4");
  assert_fails(dart_team_unit_g2l(team, DART_GLOBAL_UNIT_ID(8), &local), DART_ERR_INVAL,
               "no unit 8");

  dart_team_t other = 99;
  assert_fails(create_team(team, 0xff, &other), DART_ERR_INVAL, "not in the parent");
  assert_fails(create_team(DART_TEAM_ALL, me < 4 ? 0x0f : 0xf8, &other), DART_ERR_INVAL,
               "overlaps");
  assert_fails(create_team(DART_TEAM_ALL,
                           me < 2    ? 0x07
                           : me == 3 ? 0x09
                                     : 0,
                           &other),
               DART_ERR_INVAL, "overlaps");
  assert_fails(dart_team_clone(DART_TEAM_ALL, me == 5 ? NULL : &other), DART_ERR_INVAL, "NULL");
  require(other == 99);
  assert_ok(dart_team_clone(team, &other));
  require(other == 2 && members_of_team(other) == members_of_team(team));
  assert_ok(dart_team_destroy(&other));
  assert_ok(dart_team_destroy(&other));
  assert_fails(dart_barrier(2), DART_ERR_INVAL, "no team 2");
  assert_fails(dart_team_destroy(&(dart_team_t){DART_TEAM_ALL}), DART_ERR_INVAL, "dart_exit");

  /* Some pass no group, and one passes a group that it is not in. */
  assert_ok(me < 3 ? create_team(DART_TEAM_ALL, 0x06, &other)
                   : dart_team_create(DART_TEAM_ALL, NULL, &other));
  require(me == 1 || me == 2 ? other == 3 && members_of_team(other) == 0x06
                             : other == DART_TEAM_NULL);
}

static void check_splits(void) {
  dart_team_t node;
  dart_team_t numa;
  dart_team_t leaders;
  assert_ok(dart_team_split_scope(DART_TEAM_ALL, DART_LOCALITY_SCOPE_NODE, &node, &leaders));
  require(members_of_team(node) == 0x0fU << (me & 4));
  require(me % 4 == 0 ? members_of_team(leaders) == 0x11 : leaders == DART_TEAM_NULL);
  assert_ok(dart_team_split_scope(node, DART_LOCALITY_SCOPE_NUMA, &numa, NULL));
  require(members_of_team(numa) == 0x03U << (me & 6));

  dart_unit_locality_t *record = NULL;
  dart_domain_t *leaf = NULL;
  assert_ok(dart_team_locality_init(numa));
  assert_ok(dart_unit_locality(numa, DART_TEAM_UNIT_ID(me % 2), &record));
  assert_ok(dart_domain_team_locality(numa, record->domain_tag, &leaf));
  require(strncmp(record->domain_tag, ".0.0.", 5) == 0 && leaf->unit_ids[0].id == me);
  require(leaf->num_cores == 2 && record->hwinfo.numa_id == me / 2 % 2);
  assert_ok(dart_team_locality_finalize(numa));

  dart_team_t team;
  int part = -1;
  assert_ok(dart_team_split_balanced(DART_TEAM_ALL, 4, &team, &part));
  static const unsigned parts[] = {0x01, 0x06, 0x08, 0xf0};
  require(members_of_team(team) == parts[part]);
  assert_fails(dart_team_split_balanced(node, 5, &team, NULL), DART_ERR_INVAL, "into 5");
  assert_fails(dart_team_split_scope(DART_TEAM_ALL,
                                     me ? DART_LOCALITY_SCOPE_NODE : DART_LOCALITY_SCOPE_CORE,
                                     &team, NULL),
               DART_ERR_INVAL, "same scope");
  assert_fails(dart_team_split_scope(DART_TEAM_ALL, me ? DART_LOCALITY_SCOPE_NODE : 7, &team, NULL),
               DART_ERR_INVAL, "no scope");

  MPI_Comm backwards;
  MPI_Comm_split(MPI_COMM_WORLD, me < 3 ? MPI_UNDEFINED : 0, -me, &backwards);
  assert_ok(dart_team_from_comm(backwards, &team));
  if (me >= 3)
    MPI_Comm_free(&backwards);
  require(me < 3 ? team == DART_TEAM_NULL : members_of_team(team) == 0xf8);
}

static void check_queries(void) {
  const dart_team_unit_t own = {me};
  bool shares = false;
  dart_locality_scope_t scope;
  int numbers[2];
  double figure = 0;
  double weights[8];
  assert_ok(dart_units_share_memory(DART_TEAM_ALL, own, DART_TEAM_UNIT_ID(0), &shares));
  assert_ok(dart_units_closest_scope(DART_TEAM_ALL, own, DART_TEAM_UNIT_ID(me ^ 2), &scope));
  require(shares == (me < 4) && scope == DART_LOCALITY_SCOPE_PROC_GROUP);
  assert_ok(dart_unit_local_rank(DART_TEAM_ALL, own, DART_LOCALITY_SCOPE_PACKAGE, &numbers[0],
                                 &numbers[1]));
  require(numbers[0] == me % 2 && numbers[1] == 2);
  assert_ok(dart_unit_thread_limit(DART_TEAM_ALL, own, &numbers[0], &numbers[1]));
  require(numbers[0] == 4 && numbers[1] == 2);
  assert_ok(dart_unit_dmhz(DART_TEAM_ALL, own, &figure));
  require(figure == (me < 4 ? 12000 : 4000));
  assert_ok(dart_unit_weight(DART_TEAM_ALL, own, &figure));
  assert_ok(dart_team_weights(DART_TEAM_ALL, weights));
  require(figure == weights[me] && weights[0] == 1.5 && weights[7] == 0.5);
  assert_fails(dart_units_share_memory(DART_TEAM_ALL, own, DART_TEAM_UNIT_ID(-1), &shares),
               DART_ERR_INVAL, "no unit -1");
  assert_fails(dart_unit_local_rank(DART_TEAM_ALL, own, DART_LOCALITY_SCOPE_GLOBAL, NULL, NULL),
               DART_ERR_INVAL, "within a node");
}

/* Ids wrap, and then skip those that any member still has. */
static void check_churn(void) {
  dart_team_t kept;
  dart_team_t team;
  assert_ok(create_team(DART_TEAM_ALL, 0x02, &kept));
  for (int i = 0; i < 40000; i++) {
    assert_ok(dart_team_clone(DART_TEAM_ALL, &team));
    require(team == 2 + i % (INT16_MAX - 1));
    assert_ok(dart_team_destroy(&team));
  }
  require(members_of_team(DART_TEAM_ALL) == 0x03);
}

static void check_exhaustion(void) {
  dart_team_t last = DART_TEAM_NULL;
  while (dart_team_clone(DART_TEAM_ALL, &last) == DART_OK)
    continue;
  require(last > 256 && *dart_last_error() && members_of_team(DART_TEAM_ALL) == 0x03);
  assert_ok(dart_team_destroy(&last));
  assert_ok(dart_team_clone(DART_TEAM_ALL, &last));
}

int main(int argc, char **argv) {
  dart_global_unit_t own;
  assert_ok(dart_init(&argc, &argv));
  assert_ok(dart_myid(&own));
  me = own.id;
  if (argc > 1) {
    (strcmp(argv[1], "churn") == 0 ? check_churn : check_exhaustion)();
  } else {
    check_groups();
    check_creation();
    check_splits();
    check_queries();
  }
  assert_ok(dart_exit());
  return 0;
}
