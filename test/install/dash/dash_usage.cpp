// DART's interface as DASH uses it. Run with four units and DART_LEAF_SCOPE=core.
#include <dash/dart/if/dart.h>

#include <gtest/gtest.h>
#include <mpi.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#define ASSERT_OK(call) ASSERT_EQ(DART_OK, call) << dart_last_error()
#define EXPECT_OK(call) EXPECT_EQ(DART_OK, call) << dart_last_error()

namespace {

using Domain = dart_domain_locality_t;
using Tags = std::vector<std::string>;
using Units = std::vector<int>;

static_assert(dart_team_unit_t().id == DART_UNDEFINED_UNIT_ID, "ids start undefined");
static_assert(DART_GLOBAL_UNIT_ID(size_t{3}).id == 3, "ids are constant expressions");

Units units_of(const Domain &domain) {
  Units units(domain.num_units);
  for (int i = 0; i < domain.num_units; i++)
    units[i] = domain.unit_ids[i].id;
  return units;
}

Tags tags_at(const Domain *domain, dart_locality_scope_t scope) {
  int count = 0;
  char **listed = nullptr;
  EXPECT_OK(dart_domain_scope_tags(domain, scope, &count, &listed));
  Tags tags(listed, listed + count);
  for (int i = 0; i < count; i++)
    std::free(listed[i]);
  std::free(listed);
  return tags;
}

std::string tag_of(int unit) {
  dart_unit_locality_t *locality = nullptr;
  EXPECT_OK(dart_unit_locality(DART_TEAM_ALL, unit, &locality));
  return locality ? locality->domain_tag : "";
}

// The unit of each leaf below a domain, with the links checked on the way down.
void collect_leaves(const Domain &domain, Units &units) {
  if (domain.scope == DART_LOCALITY_SCOPE_CORE)
    units.push_back(domain.unit_ids[0].id);
  for (int i = 0; i < domain.num_domains; i++) {
    const Domain &child = *domain.children[i];
    EXPECT_EQ(&domain, child.parent);
    EXPECT_EQ(i, child.relative_index);
    EXPECT_EQ(0U, std::string(child.domain_tag).find(domain.domain_tag));
    collect_leaves(child, units);
  }
}

void expect_leaves(const Domain &domain, const Units &expected) {
  Units units;
  collect_leaves(domain, units);
  EXPECT_EQ(expected, units_of(domain));
  ASSERT_EQ(expected.size(), units.size());
  EXPECT_TRUE(std::is_permutation(units.begin(), units.end(), expected.begin()));
}

// As in DASH's own tests, each starts and ends DART within one MPI_Init.
class Dash : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_OK(dart_init(nullptr, nullptr));
    ASSERT_OK(dart_myid(&me));
    ASSERT_OK(dart_domain_team_locality(DART_TEAM_ALL, ".", &root));
    ASSERT_EQ(4, root->num_units);
  }

  void TearDown() override {
    EXPECT_OK(dart_exit());
  }

  Domain *group(const Tags &tags) {
    std::vector<const char *> names;
    for (const std::string &tag : tags)
      names.push_back(tag.c_str());
    char tag[DART_LOCALITY_DOMAIN_TAG_MAX_SIZE] = "";
    Domain *made = nullptr;
    EXPECT_OK(dart_domain_group(root, static_cast<int>(names.size()), names.data(), tag));
    EXPECT_OK(dart_domain_find(root, tag, &made));
    return made;
  }

  void expect_records_find_leaves() {
    for (int unit = 0; unit < root->num_units; unit++) {
      Domain *leaf = nullptr;
      ASSERT_OK(dart_domain_find(root, tag_of(unit).c_str(), &leaf));
      EXPECT_EQ(DART_LOCALITY_SCOPE_CORE, leaf->scope);
      EXPECT_EQ(Units{unit}, units_of(*leaf));
    }
  }

  dart_global_unit_t me;
  Domain *root = nullptr;
};

TEST_F(Dash, UnitIdsArePlainIntegers) {
  expect_records_find_leaves();
  dart_group_t odd = DART_GROUP_NULL;
  ASSERT_OK(dart_group_create(&odd));
  for (int unit : {3, 1})
    ASSERT_OK(dart_group_addmember(odd, unit));
  std::vector<dart_global_unit_t> members(2);
  ASSERT_OK(dart_group_getmembers(odd, members.data()));
  EXPECT_EQ(1, members[0].id);

  dart_team_t team = DART_TEAM_NULL;
  ASSERT_OK(dart_team_create(DART_TEAM_ALL, odd, &team));
  ASSERT_EQ(me.id % 2 == 1 ? 1 : DART_TEAM_NULL, team);
  if (team != DART_TEAM_NULL) {
    dart_global_unit_t global;
    dart_team_unit_t local;
    ASSERT_OK(dart_team_unit_l2g(team, 1, &global));
    ASSERT_OK(dart_team_unit_g2l(team, 2, &local));
    EXPECT_EQ(3, global.id);
    EXPECT_EQ(DART_UNDEFINED_TEAM_UNIT_ID.id, local.id);
  }
  EXPECT_OK(dart_team_destroy(&team));
  EXPECT_OK(dart_group_destroy(&odd));
}

TEST_F(Dash, GroupsLeavesByTagsCollectedBeforehand) {
  const Tags tags = {tag_of(0), tag_of(1), tag_of(2), tag_of(3)};
  const int num_cores = root->num_cores;
  Domain *last = nullptr;
  ASSERT_OK(dart_domain_find(root, tags[2].c_str(), &last));

  std::vector<Domain *> groups;
  groups.push_back(group({tags[3], tags[1]}));
  groups.push_back(group({tags[0]}));
  EXPECT_EQ(tags[2], last->domain_tag);
  groups.push_back(group({tags[2]}));

  const std::vector<Units> expected = {{1, 3}, {0}, {2}};
  for (size_t i = 0; i < groups.size(); i++) {
    ASSERT_NE(nullptr, groups[i]);
    EXPECT_EQ(DART_LOCALITY_SCOPE_GROUP, groups[i]->scope);
    expect_leaves(*groups[i], expected[i]);
  }
  EXPECT_EQ(3U, tags_at(root, DART_LOCALITY_SCOPE_GROUP).size());
  EXPECT_EQ(num_cores, root->num_cores);
  expect_leaves(*root, {0, 1, 2, 3});
  expect_records_find_leaves();
}

TEST_F(Dash, GroupsAcrossTheTreeTwice) {
  const Tags tags = {tag_of(0), tag_of(1), tag_of(2), tag_of(3)};
  const Domain *first = group({tags[0], tags[1]});
  const Domain *second = group({tags[2], tags[3]});
  ASSERT_TRUE(first && second);
  expect_leaves(*first, {0, 1});
  expect_leaves(*second, {2, 3});
  expect_leaves(*root, {0, 1, 2, 3});
  expect_records_find_leaves();
}

TEST_F(Dash, SplitsIntoAVectorOfDomains) {
  const Tags leaves = tags_at(root, DART_LOCALITY_SCOPE_CORE);
  ASSERT_EQ(4U, leaves.size());
  std::vector<Domain> parts(2);
  ASSERT_OK(dart_domain_split_scope(root, DART_LOCALITY_SCOPE_CORE, 2, parts.data()));

  // DASH copies each part into an object of its own, and lets the vector go.
  std::vector<Domain *> copies(parts.size());
  for (size_t i = 0; i < parts.size(); i++) {
    ASSERT_OK(dart_domain_clone(&parts[i], &copies[i]));
    ASSERT_OK(dart_domain_destroy(&parts[i]));
  }
  parts = {};
  for (size_t i = 0; i < copies.size(); i++) {
    EXPECT_EQ((Tags{leaves[2 * i], leaves[2 * i + 1]}),
              tags_at(copies[i], DART_LOCALITY_SCOPE_CORE));
    expect_leaves(*copies[i], units_of(*copies[i]));
    EXPECT_OK(dart_domain_destroy(copies[i]));
  }
}

TEST_F(Dash, PrunesCopiesAndKeepsTheTeamsTree) {
  const std::string tag = tag_of(2);
  const char *name = tag.c_str();
  std::vector<Domain> copies(2);
  for (Domain &copy : copies)
    ASSERT_OK(dart_domain_assign(&copy, root));
  ASSERT_OK(dart_domain_select(&copies[0], 1, &name));
  ASSERT_OK(dart_domain_exclude(&copies[1], 1, &name));
  expect_leaves(copies[0], {2});
  expect_leaves(copies[1], {0, 1, 3});
  expect_leaves(*root, {0, 1, 2, 3});
  for (Domain &copy : copies)
    EXPECT_OK(dart_domain_destroy(&copy));
}

TEST_F(Dash, SplitsATeamByLocality) {
  dart_group_t all = DART_GROUP_NULL;
  std::vector<dart_group_t> groups(2);
  size_t count = 0;
  ASSERT_OK(dart_team_get_group(DART_TEAM_ALL, &all));
  ASSERT_OK(
      dart_group_locality_split(all, root, DART_LOCALITY_SCOPE_NODE, 2, &count, groups.data()));
  ASSERT_EQ(static_cast<size_t>(root->num_nodes), count);

  // One collective call for each group, as in dash::Team::locality_split.
  for (size_t i = 0; i < count; i++) {
    dart_team_t team = DART_TEAM_NULL;
    Domain *tree = nullptr;
    ASSERT_OK(dart_team_create(DART_TEAM_ALL, groups[i], &team));
    EXPECT_OK(dart_group_destroy(&groups[i]));
    if (team == DART_TEAM_NULL)
      continue;
    ASSERT_OK(dart_team_locality_init(team));
    ASSERT_OK(dart_domain_team_locality(team, ".0", &tree));
    expect_leaves(*tree, units_of(*root->children[i]));
    EXPECT_OK(dart_barrier(team));
    EXPECT_OK(dart_team_locality_finalize(team));
    EXPECT_OK(dart_team_destroy(&team));
  }
  EXPECT_OK(dart_group_destroy(&all));
}

} // namespace

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
