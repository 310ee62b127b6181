target_sources(dart_core_internal PRIVATE
  diagnosis.c
  diagnosis_write.c
  faults.c
  fix.c
  fix_goal.c
  fix_masks.c
  fix_trial.c
  fix_write.c
  node_loads.c
)
