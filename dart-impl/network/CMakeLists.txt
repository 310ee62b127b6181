target_sources(dart_core_internal PRIVATE
  address.c
  format_ibnetdiscover.c
  format_myrinet.c
  format_slurm.c
  formats.c
  probe.c
  probe_grid.c
  probe_survey.c
  probe_tree.c
  queries.c
)
