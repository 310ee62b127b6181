target_sources(dart_core_internal PRIVATE
  address.c
  format_ibnetdiscover.c
  format_myrinet.c
  format_slurm.c
  formats.c
  queries.c
)
