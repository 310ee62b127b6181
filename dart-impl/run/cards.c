/* The variables by which UCX, NCCL and libfabric choose among a host's fabric cards. */
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "run/placement.h"

typedef enum {
  PORT_VERBS,
  PORT_SLINGSHOT,
  PORT_EFA,
  PORT_OMNI_PATH,
  PORT_IP /* a name that none of these libraries takes for an RDMA device */
} port_kind_t;

/* By the start of a port's name, which a number follows. Any other is a verbs device. */
static const struct {
  const char *start;
  port_kind_t kind;
} kinds[] = {{"hsn", PORT_SLINGSHOT}, {"hsi", PORT_SLINGSHOT},
             {"cxi", PORT_SLINGSHOT}, {"rdmap", PORT_EFA},
             {"efa_", PORT_EFA},      {"hfi1_", PORT_OMNI_PATH},
             {"ib", PORT_IP},         {0}};

typedef struct {
  const char *start;  /* the variable, and what its list begins with */
  const char *prefix; /* unless NULL, a port goes by this and its number */
  const char *ending; /* of each port */
  port_kind_t kind;
  bool takes_one;
} setting_t;

/* Without the second "=", NCCL would take mlx5_1 for mlx5_10 too. */
static const setting_t settings[] = {{"UCX_NET_DEVICES=", NULL, ":1", PORT_VERBS},
                                     {"NCCL_IB_HCA==", NULL, "", PORT_VERBS},
                                     {"FI_VERBS_DEVICE_NAME=", NULL, "", PORT_VERBS},
                                     {"FI_CXI_DEVICE_NAME=", "cxi", "", PORT_SLINGSHOT},
                                     {"FI_EFA_IFACE=", NULL, "", PORT_EFA},
                                     {"FI_OPX_HFI_SELECT=", "", "", PORT_OMNI_PATH, true},
                                     {0}};

static port_kind_t kind_of(const char *port, const char **number) {
  for (int i = 0; kinds[i].start; i++)
    if ((*number = dart_skip_word(port, kinds[i].start)) && dart_is_digit(**number))
      return kinds[i].kind;
  return PORT_VERBS;
}

static void add_ports(const setting_t *setting, const dart_layout_device_t *card, int *count,
                      dart_buffer_t *changes) {
  char ports[sizeof card->name];
  snprintf(ports, sizeof ports, "%s", card->name);
  for (char *rest = ports; rest && !(setting->takes_one && *count > 0);) {
    const char *port = strsep(&rest, ",");
    const char *number = NULL;
    if (*port && kind_of(port, &number) == setting->kind)
      dart_buffer_printf(changes, "%s%s%s%s", (*count)++ == 0 ? setting->start : ",",
                         setting->prefix ? setting->prefix : "", setting->prefix ? number : port,
                         setting->ending);
  }
}

void dart_name_cards(const dart_layout_t *layout, const dart_share_t *share,
                     dart_buffer_t *changes) {
  for (const setting_t *setting = settings; setting->start; setting++) {
    int count = 0;
    for (int32_t i = 0; i < share->num_devices; i++)
      if (layout->devices[share->devices[i]].kind == DART_DEVICE_FABRIC)
        add_ports(setting, &layout->devices[share->devices[i]], &count, changes);
    if (count > 0)
      dart_buffer_append(changes, "", 1);
  }
}
