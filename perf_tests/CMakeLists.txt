find_package(ArborX 2 QUIET)
find_program(PLESIO_LAMMPS_PROGRAM lmp)
find_program(PLESIO_GROMACS_PROGRAM gmx)
find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
message(STATUS "Plesio perf suite's peers: Cabana ${Cabana_FOUND}; ArborX ${ArborX_FOUND}; "
               "LAMMPS ${PLESIO_LAMMPS_PROGRAM}; GROMACS ${PLESIO_GROMACS_PROGRAM}; "
               "those in Python ${Python3_FOUND}")

add_executable(plesio_perf builds.cpp charges.cpp growth.cpp growth_shapes.cpp index.cpp main.cpp md.cpp md_lists.cpp md_systems.cpp
                           md_workloads.cpp pair_loops.cpp rules.cpp threads.cpp traversal.cpp uneven.cpp
                           updates.cpp)
plesio_host_sources(plesio_perf SOURCES program.cpp)
add_dependencies(plesio_perf plesio_md)
target_compile_definitions(plesio_perf PRIVATE PLESIO_MD="$<TARGET_FILE:plesio_md>"
  PLESIO_MPIEXEC="${plesio_mpiexec}" PLESIO_POTENTIALS="${PLESIO_LAMMPS_POTENTIALS}")
plesio_configure(plesio_perf)
plesio_define_native(plesio_perf)
target_link_libraries(plesio_perf PRIVATE plesio_support plesio_c benchmark::benchmark)
if(PLESIO_ENABLE_MPI)
  target_sources(plesio_perf PRIVATE ranks.cpp)
  target_sources(plesio_perf PRIVATE growth_on_ranks.cpp)
  target_link_libraries(plesio_perf PRIVATE plesio_mpi)
  add_dependencies(plesio_perf plesio_md_mpi)
  target_compile_definitions(plesio_perf PRIVATE PLESIO_WITH_MPI)
endif()
if(Cabana_FOUND)
  target_sources(plesio_perf PRIVATE cabana.cpp)
  set_source_files_properties(cabana.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_compile_definitions(plesio_perf PRIVATE PLESIO_HAVE_CABANA)
  target_link_libraries(plesio_perf PRIVATE Cabana::Core)
endif()
if(ArborX_FOUND)
  target_sources(plesio_perf PRIVATE arborx.cpp)
  target_compile_definitions(plesio_perf PRIVATE PLESIO_HAVE_ARBORX)
  target_link_libraries(plesio_perf PRIVATE ArborX::ArborX)
endif()
if(Python3_FOUND)
  target_sources(plesio_perf PRIVATE python_peers.cpp)
  target_compile_definitions(plesio_perf PRIVATE
                             PLESIO_PEERS_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/peers.py")
  add_test(NAME Report.TurnsResultsIntoTables
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/report_test.py)
  set_tests_properties(Report.TurnsResultsIntoTables PROPERTIES LABELS unit)
endif()
if(PLESIO_GROMACS_PROGRAM)
  target_sources(plesio_perf PRIVATE gromacs.cpp)
  target_compile_definitions(plesio_perf PRIVATE PLESIO_GROMACS="${PLESIO_GROMACS_PROGRAM}")
  target_link_libraries(plesio_perf PRIVATE plesio_potentials)
endif()
# These are compiled like a user's program, whose arithmetic may be fused.
set_source_files_properties(charges.cpp gromacs.cpp PROPERTIES
                            COMPILE_OPTIONS -ffp-contract=fast SKIP_UNITY_BUILD_INCLUSION ON)
if(PLESIO_LAMMPS_PROGRAM)
  target_sources(plesio_perf PRIVATE lammps.cpp)
  target_compile_definitions(plesio_perf PRIVATE PLESIO_LAMMPS="${PLESIO_LAMMPS_PROGRAM}")
endif()

foreach(workload melt-32k melt-1m mixture-32k mixture-1m copper-32k copper-1m silicon-sw-32k
                 silicon-sw-1m silicon-tersoff-32k silicon-tersoff-1m water-32k rhodo-32k rhodo-512k
                 lj-32k lj-1m lj-16m water-500k clumps-1m knot-1m gas-1m batch-4k
                 grains-100k grains-1m plummer-100k plummer-1m index growth)
  add_test(NAME perf.${workload}
           COMMAND plesio_perf --benchmark_filter=^${workload}/
                   --benchmark_out=${CMAKE_CURRENT_BINARY_DIR}/${workload}.json)
  set_tests_properties(perf.${workload} PROPERTIES
                       ENVIRONMENT_MODIFICATION "OMP_PROC_BIND=set:spread;OMP_PLACES=set:cores"
                       LABELS perf RUN_SERIAL ON TIMEOUT 7200 SKIP_RETURN_CODE 77)
endforeach()

# These take the Python package and its peers from the interpreter that CMake finds.
function(plesio_python_benchmark name script)
  add_test(NAME perf.python-${name}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/python_${script}.py ${ARGN})
  set_tests_properties(perf.python-${name} PROPERTIES LABELS perf RUN_SERIAL ON TIMEOUT 7200
                       SKIP_REGULAR_EXPRESSION "No module named")
endfunction()
if(Python3_FOUND)
  set(place cpu)
  if(Kokkos_ENABLE_CUDA)
    set(place gpu)
    plesio_python_benchmark(index-on-gpu index gpu)
  endif()
  plesio_python_benchmark(edges calls ${place} edges)
  plesio_python_benchmark(gradients calls ${place} gradients)
  plesio_python_benchmark(cores calls cpu cores)
  plesio_python_benchmark(index index)
  plesio_python_benchmark(stand-ins index stand-ins)
endif()

if(PLESIO_BUILD_LAMMPS AND PLESIO_LAMMPS_PROGRAM AND Python3_FOUND)
  set(with_plugin "env LAMMPS_PLUGIN_PATH=$<TARGET_FILE_DIR:plesio_plugin> ${PLESIO_LAMMPS_PROGRAM}")
  set(size "")
  if(TARGET lmp_plesio)
    set(with_plugin $<TARGET_FILE:lmp_plesio>)
  elseif(Kokkos_ENABLE_CUDA)
    set(size --gpu --copies 2 2 4 --steps 500 --rounds 1)
  endif()
  add_test(NAME perf.plugin
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/plugin.py
                   --lammps ${PLESIO_LAMMPS_PROGRAM} --plugin ${with_plugin} ${size})
  set_tests_properties(perf.plugin PROPERTIES LABELS perf RUN_SERIAL ON TIMEOUT 7200 SKIP_RETURN_CODE 77)
endif()
