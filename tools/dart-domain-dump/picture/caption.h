/* The words on the boxes of a scene. Each call adds lines to its box. */
#ifndef DUMP_CAPTION_H
#define DUMP_CAPTION_H

#include "domain/devices.h"
#include "scene.h"

/* The heading of a box that represents several domains. `names` are their hosts or switches. */
dart_ret_t dump_caption_fold(dump_scene_t *scene, dump_box_t *box, const char *const *names,
                             int32_t count);

/* For a domain above the nodes. */
dart_ret_t dump_caption_summary(dump_scene_t *scene, dump_box_t *box, const dart_domain_t *domain);

dart_ret_t dump_caption_subdomain(dump_scene_t *scene, dump_box_t *box,
                                  const dump_contents_t *contents, int32_t number);

dart_ret_t dump_caption_zone(dump_scene_t *scene, dump_box_t *box, const dart_layout_t *layout,
                             const dart_cpuset_t *cpus, bool names_kind);

dart_ret_t dump_caption_memory(dump_scene_t *scene, dump_box_t *chip, int32_t host, int32_t memory);

/* A device with the leaves of the units that should use it, ascending. */
typedef struct {
  dart_device_ref_t ref;
  const int32_t *leaves;
  int32_t num_leaves;
} dump_device_use_t;

dart_ret_t dump_caption_device(dump_scene_t *scene, dump_box_t *chip,
                               const dump_contents_t *contents, dump_device_use_t use);

/* Appends a name such as "GPU 2" or "mlx5_0". */
/* Appends the name of a processor group. Returns its type of core, or "" if that tells nothing. */
const char *dump_name_processors(const dart_job_t *job, const dump_subdomain_t *subdomain,
                                 const dart_cpuset_t *cpus, dart_buffer_t *name);

void dump_append_device_name(dart_buffer_t *text, const dart_layout_device_t *device);

/* Writes text such as "units 4-7" for ascending leaves, marked so that the page can renumber it. */
dart_ret_t dump_put_units(dump_scene_t *scene, const dump_contents_t *contents,
                          const int32_t *leaves, int32_t count);

#endif
