include(GoogleTest)

set(PLESIO_REFERENCE_DATA "" CACHE PATH
    "A folder with an expected.tsv in each of real, edge, files and files2, whose rows the tests then check")

find_path(PLESIO_LAMMPS_INCLUDE_DIR lammps/library.h)
find_library(PLESIO_LAMMPS_LIBRARY lammps)
set(record_lammps "")
if(PLESIO_LAMMPS_INCLUDE_DIR AND PLESIO_LAMMPS_LIBRARY)
  add_executable(plesio_record_lammps lammps/record.cpp)
  plesio_configure(plesio_record_lammps)
  target_include_directories(plesio_record_lammps PRIVATE ../examples)
  target_include_directories(plesio_record_lammps SYSTEM PRIVATE ${PLESIO_LAMMPS_INCLUDE_DIR})
  target_link_libraries(plesio_record_lammps
    PRIVATE ${PLESIO_LAMMPS_LIBRARY} nlohmann_json::nlohmann_json)
  set(record_lammps $<TARGET_FILE:plesio_record_lammps>)
endif()

find_program(PLESIO_LAMMPS_PROGRAM lmp)
find_path(PLESIO_LAMMPS_POTENTIALS Si.tersoff PATH_SUFFIXES share/lammps/potentials)
set(lammps_program "")
if(PLESIO_LAMMPS_PROGRAM)
  set(lammps_program ${PLESIO_LAMMPS_PROGRAM})
endif()

set(launcher "")
if(TARGET lmp_plesio)
  set(launcher $<TARGET_FILE:lmp_plesio>)
endif()

function(plesio_configure_tests target)
  plesio_configure(${target})
  plesio_define_native(${target})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ../examples)
  target_compile_definitions(${target} PRIVATE
    PLESIO_VERSION="${PROJECT_VERSION}"
    PLESIO_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    PLESIO_RUNNER="$<TARGET_FILE:plesio_runner>"
    PLESIO_MD="$<TARGET_FILE:plesio_md>"
    PLESIO_DEM="$<TARGET_FILE:plesio_dem>"
    PLESIO_SPH="$<TARGET_FILE:plesio_sph>"
    PLESIO_LAMMPS="${lammps_program}"
    PLESIO_LMP_PLESIO="${launcher}"
    PLESIO_POTENTIALS="${PLESIO_LAMMPS_POTENTIALS}"
    PLESIO_MD_MPI="$<TARGET_FILE_DIR:plesio_md>/plesio_md_mpi"
    PLESIO_MPIEXEC="${plesio_mpiexec}"
    PLESIO_RECORD_LAMMPS="${record_lammps}"
    PLESIO_REFERENCE_DATA="${PLESIO_REFERENCE_DATA}")
endfunction()

function(plesio_test_suite target)
  plesio_configure_tests(${target})
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES LABELS unit)
endfunction()

# Adds SOURCES to plesio_tests. Those without KOKKOS keep the host compiler. Kokkos's wrapper around
# nvcc would warn of the FLAGS.
function(plesio_test_part part)
  cmake_parse_arguments(arg "KOKKOS" "" "SOURCES;FLAGS" ${ARGN})
  add_library(${part} OBJECT ${arg_SOURCES})
  plesio_configure_tests(${part})
  target_link_libraries(${part} PRIVATE GTest::gtest HDF5::HDF5 ZLIB::ZLIB nlohmann_json::nlohmann_json)
  if(arg_KOKKOS)
    target_link_libraries(${part} PRIVATE plesio_support)
  endif()
  if(NOT arg_KOKKOS OR NOT Kokkos_ENABLE_CUDA)
    target_compile_options(${part} PRIVATE ${arg_FLAGS})
  endif()
  target_link_libraries(plesio_tests PRIVATE ${part})
endfunction()

add_executable(plesio_tests harness/main.cpp harness/paths.cpp core/large_test.cpp)
target_link_libraries(plesio_tests PRIVATE plesio_support plesio_c plesio_potentials GTest::gtest)
add_dependencies(plesio_tests plesio_runner plesio_md plesio_dem plesio_sph)
if(TARGET plesio_record_lammps)
  add_dependencies(plesio_tests plesio_record_lammps)
endif()
plesio_test_suite(plesio_tests)
plesio_test_part(plesio_test_harness
  SOURCES harness/every_path.cpp harness/expected_pairs.cpp harness/random_case.cpp)

# The tests themselves compile three times as fast without optimization, and the work is elsewhere.
# Sanitizers watch the library, the harness, and the tests that instantiate the headers' kernels.
plesio_test_part(plesio_kernel_tests KOKKOS FLAGS -O0
  SOURCES core/cell_list_test.cpp core/md_loop_test.cpp core/pair_data_test.cpp
          core/pair_sources_test.cpp core/traversal_test.cpp)
plesio_test_part(plesio_loop_tests KOKKOS FLAGS -O0
  SOURCES core/central_force_test.cpp core/half_loops_test.cpp core/loop_data_test.cpp core/row_loops_test.cpp)
plesio_test_part(plesio_potential_tests KOKKOS FLAGS -O0
  SOURCES potentials/many_body_test.cpp potentials/pair_potential_test.cpp)
plesio_test_part(plesio_kokkos_tests KOKKOS FLAGS -O0 -fno-sanitize=all
  SOURCES core/blocks_test.cpp core/bricks_test.cpp core/builder_test.cpp core/c_interface_test.cpp
          core/edges_test.cpp core/engine_test.cpp core/guest_test.cpp core/host_list_test.cpp
          core/list_misuse_test.cpp core/pair_loops_test.cpp core/replay_test.cpp core/shapes_test.cpp
          core/contexts_test.cpp core/sequences_test.cpp core/units_test.cpp core/verlet_list_test.cpp
          core/index_test.cpp core/index_paths_test.cpp core/threads_test.cpp io/list_file_test.cpp)
plesio_test_part(plesio_optimized_tests KOKKOS FLAGS -O2 -fno-sanitize=all SOURCES core/side_effects_test.cpp)
plesio_test_part(plesio_host_tests FLAGS -O0 -fno-sanitize=all
  SOURCES core/batch_test.cpp core/box_test.cpp core/brute_force_test.cpp core/choose_kernels_test.cpp
          core/ghosts_test.cpp core/history_test.cpp
          core/memory_test.cpp core/masks_test.cpp core/nearest_test.cpp core/nearest_cost_test.cpp
          core/pairs_test.cpp
          core/property_test.cpp core/rebuild_test.cpp core/reuse_test.cpp core/rules_test.cpp
          core/division_test.cpp core/sizes_test.cpp core/sparse_cells_test.cpp core/tree_test.cpp
          io/atom_styles_test.cpp io/h5md_test.cpp io/h5md_trajectory_test.cpp
          io/lammps_files_test.cpp io/output_test.cpp io/slice_test.cpp io/text_files_test.cpp
          io/stopped_runs_test.cpp io/xyz_comments_test.cpp io/xyz_test.cpp
          lammps/lammps_test.cpp lammps/written_files_test.cpp
          potentials/example_test.cpp potentials/files_test.cpp potentials/lammps_forces.cpp
          runner/examples_test.cpp runner/md_flags_test.cpp runner/reference_test.cpp
          runner/input_test.cpp runner/runner_test.cpp runner/workloads_test.cpp)

# These only run programs, so they serve any LAMMPS and any build of the plug-in.
if(PLESIO_BUILD_LAMMPS)
  add_executable(plesio_plugin_tests lammps/plugin_test.cpp potentials/lammps_forces.cpp)
  target_link_libraries(plesio_plugin_tests PRIVATE plesio_support GTest::gtest_main nlohmann_json::nlohmann_json)
  target_compile_options(plesio_plugin_tests PRIVATE -O0)
  add_dependencies(plesio_plugin_tests plesio_plugin)
  plesio_test_suite(plesio_plugin_tests)
endif()

if(PLESIO_ENABLE_SIMD)
  target_sources(plesio_host_tests PRIVATE core/simd_test.cpp)
  foreach(part host loop potential)
    target_link_libraries(plesio_${part}_tests PRIVATE hwy::hwy)
  endforeach()
endif()

if(Cabana_FOUND)
  target_sources(plesio_kokkos_tests PRIVATE core/cabana_test.cpp)
  target_link_libraries(plesio_kokkos_tests PRIVATE Cabana::Core)
  set_source_files_properties(core/cabana_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

if(PLESIO_ENABLE_MPI)
  target_sources(plesio_host_tests PRIVATE runner/ranks_test.cpp)
  target_compile_definitions(plesio_host_tests PRIVATE PLESIO_WITH_MPI)
  add_dependencies(plesio_tests plesio_md_mpi)
  add_subdirectory(mpi)
endif()

if(PLESIO_ENABLE_ZSTD)
  target_compile_definitions(plesio_host_tests PRIVATE PLESIO_WITH_ZSTD)
endif()

add_test(NAME Example.StartsKokkosAndListsEdgesFromC COMMAND plesio_crystal)
set_tests_properties(Example.StartsKokkosAndListsEdgesFromC PROPERTIES LABELS unit
                     PASS_REGULAR_EXPRESSION "^144 edges, of which 48 join nearest neighbors\n$"
                     SKIP_REGULAR_EXPRESSION "needs a GPU")

if(PLESIO_ENABLE_KOKKOS_KERNELS)
  target_sources(plesio_kokkos_tests PRIVATE core/sparse_test.cpp)
  target_link_libraries(plesio_kokkos_tests PRIVATE Kokkos::kokkoskernels)
  set(liquid ${PROJECT_SOURCE_DIR}/examples/data/liquid.h5md)
  add_test(NAME Example.SmoothsAField COMMAND plesio_smooth ${liquid} 2)
  add_test(NAME Example.AppliesAHalfListByColors COMMAND plesio_color ${liquid} 1.5)
  set_tests_properties(Example.SmoothsAField PROPERTIES
                       PASS_REGULAR_EXPRESSION "pass 0: noise 0.[67].*pass 3: noise 0.0")
  set_tests_properties(Example.AppliesAHalfListByColors PROPERTIES
                       PASS_REGULAR_EXPRESSION "colors. 0 of 1372 sums differ")
  set_tests_properties(Example.SmoothsAField Example.AppliesAHalfListByColors PROPERTIES
                       LABELS unit SKIP_REGULAR_EXPRESSION "cudaError(NoDevice|InsufficientDriver|Stub)")
endif()

if(PLESIO_ENABLE_CUDA)
  add_library(plesio_foreign_kernel OBJECT cuda/foreign_kernel.cu)
  plesio_configure(plesio_foreign_kernel)
  target_include_directories(plesio_foreign_kernel PRIVATE .)
  set_target_properties(plesio_foreign_kernel PROPERTIES CUDA_ARCHITECTURES 75-real)

  add_executable(plesio_cuda_tests
    cuda/block_raking_test.cu cuda/launch_shape_test.cpp cuda/launch_test.cu
    cuda/launcher_test.cpp cuda/occupancy_test.cpp)
  target_link_libraries(plesio_cuda_tests PRIVATE plesio_cuda plesio_foreign_kernel GTest::gtest_main)
  set_target_properties(plesio_cuda_tests PROPERTIES UNITY_BUILD OFF)
  plesio_test_suite(plesio_cuda_tests)
endif()

add_subdirectory(snippets)
if(PLESIO_INSTALL)
  add_subdirectory(package)
endif()
