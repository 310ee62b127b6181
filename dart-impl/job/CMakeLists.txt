target_sources(dart_core_internal PRIVATE
  network.c
  network_groups.c
  network_hops.c
  network_json_read.c
  network_json_write.c
  network_names.c
  network_pack.c
  network_select.c
  network_wiring.c
)
