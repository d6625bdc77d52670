enable_language(CUDA)
find_package(CUDAToolkit 11.8 REQUIRED)

# Kokkos links the shared runtime, and two runtimes in one program would not share their state.
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
