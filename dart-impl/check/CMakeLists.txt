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
  measured.c
  node_loads.c
  plan.c
  run_fix.c
  tree_json.c
)
