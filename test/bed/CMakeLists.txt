add_library(yield_when_idle MODULE yield_when_idle.c)
target_compile_definitions(yield_when_idle PRIVATE _GNU_SOURCE)
target_compile_options(yield_when_idle PRIVATE -fno-sanitize=all)
target_link_options(yield_when_idle PRIVATE -fno-sanitize=all)
target_link_libraries(yield_when_idle PRIVATE ${CMAKE_DL_LIBS})

add_library(skip_disconnect MODULE skip_disconnect.c)
target_compile_options(skip_disconnect PRIVATE -fno-sanitize=all)
target_link_options(skip_disconnect PRIVATE -fno-sanitize=all)

add_subdirectory(simgrid)
