# The native CUDA kernels are left out for GPUs that cannot run them.
cmake_minimum_required(VERSION 3.22)

function(expect wanted variable value)
  unset(ENV{CUDAARCHS})
  set(${variable} "${value}")
  include(${SOURCE_DIR}/cmake/cuda_architectures.cmake)
  if(NOT plesio_has_new_gpus STREQUAL wanted)
    message(FATAL_ERROR "with ${variable}=${value}, plesio_has_new_gpus is ${plesio_has_new_gpus}")
  endif()
endfunction()

expect(OFF Kokkos_ARCH "ZEN2;PASCAL61")
expect(OFF Kokkos_CUDA_ARCHITECTURES 60)
expect(OFF CMAKE_CUDA_ARCHITECTURES "80;52-real")
expect(ON Kokkos_ARCH VOLTA70)
expect(ON CMAKE_CUDA_ARCHITECTURES "120;90a-virtual")
expect(ON CMAKE_CUDA_ARCHITECTURES native)
