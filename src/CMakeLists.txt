add_library(plesio
  features/batch.cpp features/builder.cpp features/cell_list.cpp features/edges.cpp engine/forecast.cpp
  features/host_copy.cpp engine/make_steps.cpp engine/nearest.cpp features/skin.cpp
  features/special_bonds.cpp)
plesio_publish(plesio plesio PlesioTargets)
plesio_define_native(plesio)
plesio_host_sources(plesio
  SOURCES features/bond_levels.cpp geometry/box.cpp rules/check_input.cpp rules/cutoffs.cpp
          features/edge_columns.cpp base/free_memory.cpp geometry/geometry.cpp geometry/grid.cpp
          geometry/lattice.cpp search/plan.cpp geometry/positions.cpp features/schedule.cpp)
target_link_libraries(plesio PUBLIC Kokkos::kokkos)

if(PLESIO_ENABLE_SIMD)
  target_sources(plesio_host PRIVATE simd/cell_search.cpp)
  target_link_libraries(plesio_host PRIVATE hwy::hwy)
  target_link_libraries(plesio PRIVATE $<LINK_ONLY:hwy::hwy>)
endif()

if(PLESIO_ENABLE_CUDA)
  add_library(plesio_cuda
    cuda/toolkit/check.cpp cuda/toolkit/launch_shape.cpp cuda/toolkit/occupancy.cpp
    cuda/toolkit/tuning.cu
    cuda/all_pairs.cu cuda/binning.cu cuda/cell_search.cu cuda/expand_notes.cu
    cuda/expand_words.cu cuda/ruled_search.cu cuda/steps.cu cuda/table.cu cuda/tally.cu
    cuda/word_search.cu)
  plesio_publish(plesio_cuda cuda PlesioTargets)
  target_link_libraries(plesio_cuda PUBLIC CUDA::cudart)
  if(Kokkos_ENABLE_CUDA)
    target_link_libraries(plesio PUBLIC plesio_cuda)
  endif()
endif()

if(PLESIO_ENABLE_IO)
  add_library(plesio_io io/list_file.cpp)
  plesio_publish(plesio_io io Plesio_io_Targets)
  plesio_host_sources(plesio_io
    SOURCES io/files.cpp io/h5md_reader.cpp io/h5md_writer.cpp io/hdf5.cpp io/hdf5_storage.cpp
            io/lammps_atoms.cpp io/lammps_data.cpp io/lammps_dump.cpp io/snapshot.cpp
            io/text.cpp io/text_frames.cpp io/xyz_reader.cpp
    LIBRARIES HDF5::HDF5)
  target_link_libraries(plesio_io PUBLIC plesio)
endif()

if(PLESIO_ENABLE_MPI)
  add_library(plesio_mpi mpi/domain.cpp)
  plesio_publish(plesio_mpi mpi Plesio_mpi_Targets)
  plesio_host_sources(plesio_mpi
    SOURCES mpi/calls.cpp mpi/communicator.cpp mpi/decomposition.cpp mpi/ranks.cpp
    LIBRARIES MPI::MPI_CXX)
  target_link_libraries(plesio_mpi PUBLIC plesio MPI::MPI_CXX)
endif()

if(PLESIO_BUILD_EXAMPLES)
  # What the runner, the tests and the perf suite share. It is not installed.
  add_library(plesio_support STATIC support/brute_force.cpp)
  plesio_configure(plesio_support)
  plesio_host_sources(plesio_support
    SOURCES support/reference.cpp support/system.cpp support/workloads.cpp)
  target_link_libraries(plesio_support PUBLIC plesio_io)
endif()
