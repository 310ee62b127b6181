target_sources(dart_core_internal PRIVATE
  lineage.c
  meeting.c
)
