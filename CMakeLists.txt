cmake_minimum_required(VERSION 3.22)
project(Plesio VERSION 0.1.0 DESCRIPTION "Cell lists and neighbor lists on Kokkos" LANGUAGES CXX)

include(CMakeDependentOption)
include(GNUInstallDirs)

set(CMAKE_CXX_EXTENSIONS OFF)
if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

include(cmake/kokkos.cmake)
find_package(hwy 1.0 QUIET)

option(PLESIO_ENABLE_SIMD "Build the native host kernels, which need Highway" ${hwy_FOUND})
option(PLESIO_ENABLE_CUDA "Build the native CUDA kernels and the launch toolkit" ${Kokkos_ENABLE_CUDA})
option(PLESIO_ENABLE_IO "Build Plesio::io, which needs HDF5" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(PLESIO_BUILD_EXAMPLES "Build the runner and the examples"
                       ${PROJECT_IS_TOP_LEVEL} PLESIO_ENABLE_IO OFF)
cmake_dependent_option(PLESIO_BUILD_TESTS "Build the unit tests and the perf suite"
                       ${PROJECT_IS_TOP_LEVEL} PLESIO_BUILD_EXAMPLES OFF)
option(PLESIO_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

if(PLESIO_ENABLE_SIMD)
  find_package(hwy 1.0 REQUIRED)
endif()
if(PLESIO_ENABLE_CUDA)
  include(cmake/cuda.cmake)
endif()
if(PLESIO_ENABLE_IO)
  include(cmake/hdf5.cmake)
endif()
include(cmake/targets.cmake)

add_subdirectory(src)
if(PLESIO_BUILD_EXAMPLES)
  include(cmake/kokkos_kernels.cmake)
  add_subdirectory(examples)
endif()
if(PLESIO_BUILD_TESTS)
  enable_testing()
  add_subdirectory(unit_tests)
  add_subdirectory(perf_tests)
endif()
include(cmake/install.cmake)

message(STATUS "Plesio ${PROJECT_VERSION}: Kokkos devices ${Kokkos_DEVICES}; "
               "CUDA kernels ${PLESIO_ENABLE_CUDA}; SIMD kernels ${PLESIO_ENABLE_SIMD}; "
               "io ${PLESIO_ENABLE_IO}; "
               "examples ${PLESIO_BUILD_EXAMPLES}; tests ${PLESIO_BUILD_TESTS}")
