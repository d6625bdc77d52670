find_package(benchmark 1.6 REQUIRED)
find_package(Cabana QUIET)
find_program(PLESIO_LAMMPS_PROGRAM lmp)
message(STATUS "Plesio perf suite's peers: Cabana ${Cabana_FOUND}; LAMMPS ${PLESIO_LAMMPS_PROGRAM}")

add_executable(plesio_perf builds.cpp main.cpp rules.cpp threads.cpp traversal.cpp)
plesio_configure(plesio_perf)
target_link_libraries(plesio_perf PRIVATE plesio_support benchmark::benchmark)
if(Cabana_FOUND)
  target_sources(plesio_perf PRIVATE cabana.cpp)
  target_compile_definitions(plesio_perf PRIVATE PLESIO_HAVE_CABANA)
  target_link_libraries(plesio_perf PRIVATE Cabana::Core)
endif()
if(PLESIO_LAMMPS_PROGRAM)
  target_sources(plesio_perf PRIVATE lammps.cpp)
  target_compile_definitions(plesio_perf PRIVATE PLESIO_LAMMPS="${PLESIO_LAMMPS_PROGRAM}")
endif()

foreach(workload lj-32k lj-1m lj-16m water-500k clumps-1m knot-1m batch-4k)
  add_test(NAME perf.${workload}
           COMMAND plesio_perf --benchmark_filter=^${workload}/
                   --benchmark_out=${CMAKE_CURRENT_BINARY_DIR}/${workload}.json)
  set_tests_properties(perf.${workload} PROPERTIES
                       LABELS perf RUN_SERIAL ON TIMEOUT 7200 SKIP_RETURN_CODE 77)
endforeach()
