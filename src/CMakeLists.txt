add_library(plesio
  spaces/dispatch.cpp portable/common_steps.cpp portable/family_steps.cpp
  features/batch.cpp features/builder.cpp features/cell_list.cpp features/cell_pairs.cpp
  features/edges.cpp features/host_copy.cpp features/index.cpp features/make_backend.cpp
  features/list_pairs.cpp features/reverse_edges.cpp features/skin.cpp features/special_bonds.cpp
  features/verlet_list.cpp)
plesio_publish(plesio plesio PlesioTargets)
plesio_define_native(plesio)
plesio_host_sources(plesio
  SOURCES base/memory.cpp base/threads.cpp geometry/box.cpp geometry/geometry.cpp search/plan.cpp
          rules/check_input.cpp rules/cutoffs.cpp rules/division.cpp rules/listed_rules.cpp
          engine/engine.cpp engine/list/list_memory.cpp engine/update/updating_list.cpp
          engine/build/find_pairs.cpp engine/build/pipeline.cpp engine/build/workspace.cpp
          engine/index/index.cpp
          engine/loops/loop_cutoffs.cpp engine/loops/loop_source.cpp engine/loops/row_plan.cpp)
target_link_libraries(plesio PUBLIC Kokkos::kokkos PRIVATE ${CMAKE_DL_LIBS} pthread)

# For CMAKE_UNITY_BUILD. Highway includes its files several times, and two readers share type names.
set_source_files_properties(simd/compact_kernels.cpp simd/kernels.cpp simd/tree_kernels.cpp
                            io/xyz_reader.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(PLESIO_ENABLE_SIMD)
  target_sources(plesio_host PRIVATE simd/compact_kernels.cpp simd/kernels.cpp
                                     simd/scalar_paths.cpp simd/select_pairs.cpp simd/tree_kernels.cpp)
  target_link_libraries(plesio_host PRIVATE hwy::hwy)
  target_link_libraries(plesio PRIVATE $<LINK_ONLY:hwy::hwy>)
endif()

add_library(plesio_c c/handles.cpp)
plesio_publish(plesio_c c PlesioTargets)
plesio_host_sources(plesio_c SOURCES c/arguments.cpp c/index.cpp c/plesio.cpp)
target_link_libraries(plesio_c PRIVATE plesio)

if(PLESIO_ENABLE_CUDA)
  add_library(plesio_cuda
    cuda/backend.cpp cuda/launch/launcher.cpp cuda/launch/print_kernels.cpp
    cuda/bin/binning.cu cuda/bin/census.cu
    cuda/compact/form_bricks.cu cuda/compact/pack_bricks.cu
    cuda/fill/expand.cu cuda/fill/expand_shifts.cu cuda/fill/scan_counts.cu cuda/fill/transpose_table.cu
    cuda/search/all_pairs.cu cuda/search/plan_tiles.cu cuda/search/search_scalar.cu
    cuda/search/search_sparse.cu cuda/search/search_tensor.cu cuda/search/special_pairs.cu
    cuda/sort/sort_long_rows.cu cuda/sort/sort_rows.cu
    cuda/toolkit/launch_shape.cpp cuda/toolkit/occupancy.cpp cuda/toolkit/tuning.cu
    cuda/tree/build_tree.cu cuda/tree/bundle_nearest.cu
    cuda/tree/tree_nearest.cu cuda/tree/tree_pairs.cu)
  set_target_properties(plesio_cuda PROPERTIES UNITY_BUILD OFF)
  plesio_publish(plesio_cuda cuda PlesioTargets)
  target_link_libraries(plesio_cuda PUBLIC CUDA::cudart PRIVATE ${CMAKE_DL_LIBS})
  if(Kokkos_ENABLE_CUDA)
    target_link_libraries(plesio PUBLIC plesio_cuda)
  endif()
endif()

if(PLESIO_ENABLE_IO)
  add_library(plesio_io io/list_file.cpp)
  plesio_publish(plesio_io io Plesio_io_Targets)
  plesio_host_sources(plesio_io
    SOURCES io/atom_styles.cpp io/atoms_section.cpp io/file_buffer.cpp io/files.cpp io/h5md_reader.cpp
            io/h5md_writer.cpp io/hdf5.cpp io/hdf5_file.cpp io/lammps_data.cpp io/lammps_dump.cpp
            io/snapshot.cpp io/temporary_file.cpp io/text.cpp io/text_frames.cpp io/xyz_keys.cpp
            io/xyz_cell.cpp io/xyz_reader.cpp
    LIBRARIES HDF5::HDF5 ZLIB::ZLIB)
  if(PLESIO_ENABLE_ZSTD)
    target_compile_definitions(plesio_io_host PRIVATE PLESIO_WITH_ZSTD)
    target_link_libraries(plesio_io_host PRIVATE Plesio::zstd)
    target_link_libraries(plesio_io PRIVATE $<LINK_ONLY:Plesio::zstd>)
  endif()
  target_link_libraries(plesio_io PUBLIC plesio)
endif()

if(PLESIO_ENABLE_POTENTIALS)
  add_library(plesio_potentials potentials/parameters.cpp)
  plesio_publish(plesio_potentials potentials Plesio_potentials_Targets)
  plesio_host_sources(plesio_potentials SOURCES potentials/eam_file.cpp potentials/triplet_file.cpp)
  target_link_libraries(plesio_potentials PUBLIC plesio PRIVATE plesio_io)
endif()

if(PLESIO_ENABLE_MPI)
  add_library(plesio_mpi mpi/domain.cpp)
  plesio_publish(plesio_mpi mpi Plesio_mpi_Targets)
  plesio_host_sources(plesio_mpi
    SOURCES mpi/balance.cpp mpi/calls.cpp mpi/decomposition.cpp mpi/ranks.cpp
    LIBRARIES MPI::MPI_CXX)
  target_link_libraries(plesio_mpi PUBLIC plesio MPI::MPI_CXX)
endif()
