target_sources(dart_core_internal PRIVATE
  advice.c
  candidate.c
  confine.c
  diagnosis.c
  diagnosis_write.c
  faults.c
  fix.c
  fix_goal.c
  fix_masks.c
  node_loads.c
  plan.c
)
