# What the runner, the tests and the perf suite share. It is not installed.
add_library(plesio_support STATIC support/brute_force.cpp)
plesio_configure(plesio_support PUBLIC_API)
plesio_host_sources(plesio_support PUBLIC_API
  SOURCES support/reference.cpp support/system.cpp support/uneven.cpp support/workloads.cpp)
target_include_directories(plesio_support PUBLIC .)
target_link_libraries(plesio_support PUBLIC plesio_io)

add_executable(plesio_runner
  runner/build.cpp runner/info.cpp runner/main.cpp runner/rdf.cpp runner/timed_build.cpp)
plesio_configure(plesio_runner PUBLIC_API)
plesio_define_native(plesio_runner)
plesio_host_sources(plesio_runner PUBLIC_API
  SOURCES runner/arguments.cpp runner/frame_rules.cpp runner/frames.cpp runner/generate.cpp
          runner/launcher.cpp runner/plot.cpp runner/printable.cpp
          runner/progress.cpp runner/report.cpp runner/rule_words.cpp
  LIBRARIES CLI11::CLI11 nlohmann_json::nlohmann_json)
# CLI11 takes the optimizer longer than any other file, and parses one command line.
set_source_files_properties(runner/arguments.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(plesio_runner PRIVATE plesio_support)
set_target_properties(plesio_runner PROPERTIES OUTPUT_NAME plesio)
if(PLESIO_ENABLE_MPI)
  target_sources(plesio_runner PRIVATE runner/ranks/build.cpp runner/ranks/sub_domain.cpp
                 runner/ranks/whole_list.cpp runner/ranks/world.cpp)
  target_compile_definitions(plesio_runner PRIVATE PLESIO_WITH_MPI)
  target_link_libraries(plesio_runner PRIVATE plesio_mpi)
endif()
if(PLESIO_INSTALL)
  file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  plesio_find_libraries_in(plesio_runner ${libraries})
  install(TARGETS plesio_runner)
  # Whoever has built the runner alone, as scripts/run does, can then install.
  add_dependencies(plesio_runner plesio_c plesio_potentials)
  if(PLESIO_ENABLE_CUDA)
    add_dependencies(plesio_runner plesio_cuda)
  endif()
endif()

add_subdirectory(minimal)
add_subdirectory(c)
add_subdirectory(md)
add_subdirectory(dem)
add_subdirectory(sph)
if(PLESIO_ENABLE_KOKKOS_KERNELS)
  add_subdirectory(sparse)
endif()
