# The native kernels target the GPU that Kokkos was built for, unless the user names others.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  if(Kokkos_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES ${Kokkos_CUDA_ARCHITECTURES})
  elseif(Kokkos_ARCH MATCHES "(VOLTA|TURING|AMPERE|ADA|HOPPER|BLACKWELL)([0-9]+)")
    set(CMAKE_CUDA_ARCHITECTURES ${CMAKE_MATCH_2})
  endif()
endif()
enable_language(CUDA)
find_package(CUDAToolkit 11.8 REQUIRED)

# Kokkos links the shared runtime, and two runtimes in one program would not share their state.
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
