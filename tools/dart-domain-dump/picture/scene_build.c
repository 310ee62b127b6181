#include "scene_build.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "caption.h"
#include "scene_node.h"

/* Without --all, these keep a picture small even if no two nodes are alike. */
enum {
  MOST_CORES = 8192, /* further nodes are drawn without their contents */
  MOST_FOLDS = 256   /* further boxes are only counted */
};

typedef struct {
  dump_scene_t *scene;
  dump_contents_t contents;
  int32_t num_folds;
  int64_t num_cores;
  int32_t root;      /* the entry at the top of what is being drawn */
  int32_t *drawn_as; /* for each kind, the last entry whose contents were drawn, or -1 */
  int32_t *leaders;  /* for each kind, scratch space that is -1 between uses */
} builder_t;

typedef struct {
  int32_t leader, entry; /* `leader` is the first entry that shares a box with this one */
} member_t;

static int compare_names(const void *left, const void *right) {
  return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

static dart_ret_t caption_members(dump_scene_t *scene, dump_box_t *box, const member_t *members,
                                  int32_t count) {
  const char **names = DART_NEW(const char *, count);
  if (!names)
    return DART_ERR_NOMEM;
  for (int32_t i = 0; i < count; i++)
    names[i] = scene->catalog->entries[members[i].entry].domain->host;
  qsort(names, (size_t)count, sizeof *names, compare_names);
  const dart_ret_t result = dump_caption_fold(scene, box, names, count);
  free(names);
  return result;
}

static dart_ret_t add_node(builder_t *builder, dump_box_t *box, int32_t number, int32_t depth) {
  dump_scene_t *scene = builder->scene;
  const dump_entry_t *entry = &scene->catalog->entries[number];
  const int32_t drawn = builder->drawn_as[entry->kind];
  const bool may_close = !scene->view->options->unfolds;
  const bool is_repeat = may_close && drawn >= builder->root;
  DART_TRY(dump_contents_list(&builder->contents, entry->domain, entry->is_node));
  DART_TRY(dump_caption_subdomain(scene, box, &builder->contents, 0));
  if (depth > 0 && (is_repeat || (may_close && builder->num_cores >= MOST_CORES))) {
    if (is_repeat)
      dump_pen_printf(&scene->pen, DUMP_INK_PLAIN, "inside, like %s",
                      scene->catalog->entries[drawn].domain->host);
    else
      dump_pen_printf(&scene->pen, DUMP_INK_PLAIN, "--tag %s draws it", entry->domain->domain_tag);
    return dump_scene_end_line(scene, box);
  }
  builder->drawn_as[entry->kind] = number;
  builder->num_cores += entry->domain->num_cores;
  return dump_scene_fill_node(scene, box, &builder->contents, depth);
}

static dart_ret_t add_children(builder_t *builder, dump_box_t *box, const member_t *parents,
                               int32_t num_parents, int32_t depth);

/* Adds one box for all the members. It shows the first of them. */
static dart_ret_t add_fold(builder_t *builder, dump_box_t *parent, const member_t *members,
                           int32_t count, int32_t depth) {
  dump_scene_t *scene = builder->scene;
  const dump_entry_t *first = &scene->catalog->entries[members[0].entry];
  dump_box_t *box = NULL;
  DART_TRY(dump_scene_add_box(scene, parent, dump_style_of(first->domain), &box));
  box->fold = builder->num_folds++;
  box->subdomain = 0;
  box->copies = count;
  scene->has_folds |= count > 1;
  for (int32_t i = 0; i < count; i++)
    scene->fold_of[members[i].entry] = box->fold;
  if (count > 1)
    DART_TRY(caption_members(scene, box, members, count));
  if (first->is_node)
    return add_node(builder, box, members[0].entry, depth);
  DART_TRY(dump_caption_summary(scene, box, first->domain));
  return depth > 0 ? add_children(builder, box, members, count, depth - 1) : DART_OK;
}

static bool is_full(const builder_t *builder) {
  return builder->num_folds >= MOST_FOLDS && !builder->scene->view->options->unfolds;
}

static dart_ret_t add_remark(dump_scene_t *scene, dump_box_t *parent, int64_t count,
                             const char *noun) {
  dump_box_t *box = NULL;
  DART_TRY(dump_scene_add_box(scene, parent, DUMP_BOX_REMARK, &box));
  dart_buffer_append_text(&scene->pen.text, "and ");
  dump_append_count(&scene->pen.text, count, noun);
  dump_pen_put(&scene->pen, DUMP_INK_TITLE);
  DART_TRY(dump_scene_end_line(scene, box));
  dump_pen_printf(&scene->pen, DUMP_INK_PLAIN, "--all draws them");
  return dump_scene_end_line(scene, box);
}

static dart_ret_t add_folds(builder_t *builder, dump_box_t *box, const member_t *members,
                            int32_t count, int32_t depth) {
  int32_t first = 0;
  for (int32_t end = 0; first < count && !is_full(builder); first = end) {
    while (end < count && members[end].leader == members[first].leader)
      end++;
    DART_TRY(add_fold(builder, box, members + first, end - first, depth));
  }
  int64_t left_out = 0;
  for (; first < count; first++)
    left_out += builder->scene->catalog->entries[members[first].entry].domain->num_nodes;
  return left_out > 0 ? add_remark(builder->scene, box, left_out, "more node") : DART_OK;
}

static int compare_members(const void *left, const void *right) {
  const member_t *a = left;
  const member_t *b = right;
  return a->leader != b->leader ? DART_COMPARE(a->leader, b->leader)
                                : DART_COMPARE(a->entry, b->entry);
}

/* The children of all the parents fold together, so each entry has just one box. */
static dart_ret_t add_children(builder_t *builder, dump_box_t *box, const member_t *parents,
                               int32_t num_parents, int32_t depth) {
  const dump_entry_t *entries = builder->scene->catalog->entries;
  member_t *members =
      DART_NEW(member_t, (int64_t)num_parents * entries[parents[0].entry].domain->num_domains);
  if (!members)
    return DART_ERR_NOMEM;
  int32_t count = 0;
  for (int32_t i = 0; i < num_parents; i++)
    for (int32_t child = parents[i].entry + 1; child < entries[parents[i].entry].end;
         child = entries[child].end) {
      int32_t *leader = &builder->leaders[entries[child].kind];
      if (*leader < 0 || builder->scene->view->options->unfolds)
        *leader = child;
      members[count++] = (member_t){*leader, child};
    }
  for (int32_t i = 0; i < count; i++)
    builder->leaders[entries[members[i].entry].kind] = -1;
  qsort(members, (size_t)count, sizeof *members, compare_members);
  const dart_ret_t result = add_folds(builder, box, members, count, depth);
  free(members);
  return result;
}

static dart_ret_t add_roots(builder_t *builder) {
  dump_scene_t *scene = builder->scene;
  const dump_view_t *view = scene->view;
  for (int part = 0; builder->root < scene->catalog->num_entries; part++) {
    if (is_full(builder))
      return add_remark(scene, &scene->sheet, view->num_parts - part, "more part");
    if (view->num_parts > 0)
      dump_pen_printf(&scene->pen, DUMP_INK_TITLE, "Part %d of %d:", part + 1, view->num_parts);
    const member_t root = {builder->root, builder->root};
    DART_TRY(add_fold(builder, &scene->sheet, &root, 1, view->options->depth));
    builder->root = scene->catalog->entries[builder->root].end;
  }
  return DART_OK;
}

static int32_t *new_unset_numbers(dump_scene_t *scene, int32_t count) {
  int32_t *numbers = DART_ARENA_NEW(&scene->arena, int32_t, count);
  return numbers ? memset(numbers, -1, (size_t)count * sizeof *numbers) : NULL;
}

dart_ret_t dump_scene_build(dump_scene_t *scene, const dump_view_t *view,
                            const dump_catalog_t *catalog, bool is_for_page) {
  *scene = (dump_scene_t){.view = view,
                          .catalog = catalog,
                          .is_for_page = is_for_page,
                          .sheet = {.fold = -1, .subdomain = -1, .leaf = -1}};
  scene->fold_of = new_unset_numbers(scene, catalog->num_entries);
  builder_t builder = {.scene = scene,
                       .drawn_as = new_unset_numbers(scene, catalog->num_kinds),
                       .leaders = new_unset_numbers(scene, catalog->num_kinds)};
  if (!scene->fold_of || !builder.drawn_as || !builder.leaders)
    return DART_ERR_NOMEM;
  const dart_ret_t result = add_roots(&builder);
  dump_contents_release(&builder.contents);
  return result;
}
