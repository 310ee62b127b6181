
find_path(SCOTCH_INCLUDE_DIR scotch.h PATH_SUFFIXES scotch)
find_library(SCOTCH_LIBRARY scotch)
find_library(SCOTCH_ERROR_LIBRARY scotcherr)
if(SCOTCH_INCLUDE_DIR AND SCOTCH_LIBRARY AND SCOTCH_ERROR_LIBRARY)
  add_executable(bench_mesh bench_mesh.c mesh_geometric.c mesh_scotch.c peer.c
                 ${PROJECT_SOURCE_DIR}/tools/dart-nodemap/map_lists.c)
  target_include_directories(bench_mesh SYSTEM PRIVATE ${SCOTCH_INCLUDE_DIR})
  target_link_libraries(bench_mesh PRIVATE
    dart_tools_internal ${SCOTCH_LIBRARY} ${SCOTCH_ERROR_LIBRARY})

  find_path(METIS_INCLUDE_DIR metis.h)
  find_library(METIS_LIBRARY metis)
  if(METIS_INCLUDE_DIR AND METIS_LIBRARY)
    add_executable(bench_graph bench_graph.c graph_peers.c peer.c
                   ${PROJECT_SOURCE_DIR}/tools/dart-nodemap/map_lists.c)
    target_include_directories(bench_graph SYSTEM PRIVATE ${SCOTCH_INCLUDE_DIR} ${METIS_INCLUDE_DIR})
    target_link_libraries(bench_graph PRIVATE
      dart_tools_internal ${METIS_LIBRARY} ${SCOTCH_LIBRARY} ${SCOTCH_ERROR_LIBRARY})
  endif()
endif()

dart_add_simulated_program(simulated_halo
  simulated_halo.c ${PROJECT_SOURCE_DIR}/test/mpi/cart_support.c)

dart_add_simulated_program(simulated_replay
  simulated_replay.c ${PROJECT_SOURCE_DIR}/test/mpi/cart_support.c)

add_executable(repeat_sends repeat_sends.c)
target_link_libraries(repeat_sends PRIVATE cart_support)

add_executable(bench_weights bench_weights.c)
target_include_directories(bench_weights PRIVATE ${PROJECT_SOURCE_DIR}/dart-impl)
target_link_libraries(bench_weights PRIVATE DartLocality::dart cart_support)

find_path(CALLGRIND_INCLUDE_DIR valgrind/callgrind.h)
if(CALLGRIND_INCLUDE_DIR)
  add_executable(bench_scale bench_scale.c scale_queries.c scale_tree.c)
  target_include_directories(bench_scale SYSTEM PRIVATE ${CALLGRIND_INCLUDE_DIR})
  target_link_libraries(bench_scale PRIVATE scale_workload)
endif()

add_executable(random_hops random_hops.c)
target_link_libraries(random_hops PRIVATE dart_core_internal)
