# So that a new launcher needs only its files, and its row in launchers/table.c.
file(GLOB launchers CONFIGURE_DEPENDS launchers/*.c)

target_sources(dart_core_internal PRIVATE
  allocation.c
  binding.c
  create.c
  emit/columns.c
  emit/emit.c
  emit/forms.c
  emit/gpus.c
  emit/rank_order.c
  emit/report.c
  help.c
  host_list.c
  host_sources.c
  hosts/hostfile.c
  hosts/quirks.c
  hosts/rankfile.c
  hosts/scheduler.c
  launch_line.c
  mapping.c
  mapping_rankfile.c
  objects.c
  option_values.c
  options.c
  order.c
  placer.c
  plan.c
  request.c
  request_rules.c
  settings.c
  suggest.c
  threads.c
  threads_slots.c
  topologies.c
  ${launchers}
)
