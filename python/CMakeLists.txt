# The module plesio._native, with all of Plesio inside it. pyproject.toml leads here.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind REQUIRED)
if(NOT Kokkos_ENABLE_SERIAL)
  message(FATAL_ERROR "The Python package needs a Kokkos with Kokkos_ENABLE_SERIAL=ON")
endif()

# Only this part meets Kokkos, and so nvcc.
add_library(plesio_python_kernels STATIC src/gradients.cpp src/kernels.cpp src/start_kokkos.cpp)
plesio_configure(plesio_python_kernels)
target_link_libraries(plesio_python_kernels PRIVATE plesio)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP
  src/arrays.cpp src/finder.cpp src/index.cpp src/module.cpp src/molecule.cpp)
plesio_configure(_native)
plesio_define_native(_native)
# jaxlib has the headers of XLA's interface, but no wheel for some machines.
execute_process(
  COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u; print(*u.find_spec('jaxlib').submodule_search_locations)"
  OUTPUT_VARIABLE jaxlib OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(EXISTS ${jaxlib}/include/xla/ffi/api/ffi.h)
  target_sources(_native PRIVATE src/xla.cpp)
  target_include_directories(_native SYSTEM PRIVATE ${jaxlib}/include)
  target_compile_definitions(_native PRIVATE PLESIO_WITH_XLA)
endif()
if(Kokkos_ENABLE_CUDA)
  # With these first on the command line, the linker needs neither the driver nor a shared runtime.
  target_sources(_native PRIVATE src/driver_calls.cpp)
  target_link_libraries(_native PRIVATE -Wl,--whole-archive CUDA::cudart_static -Wl,--no-whole-archive)
endif()
if(Kokkos_ENABLE_CUDA AND PLESIO_ENABLE_CUDA)
  target_sources(_native PRIVATE src/select_edges.cu
                                 src/small_systems.cu)
  target_include_directories(_native SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
target_link_libraries(_native PRIVATE plesio_python_kernels)
# Another module may have another Kokkos inside it, and must not see this one.
target_link_options(_native PRIVATE LINKER:--as-needed,--exclude-libs,ALL,--disable-new-dtags)
set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN/libraries)

# A shared Kokkos or Highway goes into the wheel.
install(TARGETS _native LIBRARY DESTINATION plesio)
install(CODE "set(module $<TARGET_FILE:_native>)
              set(module_name $<TARGET_FILE_NAME:_native>)
              set(python \"${Python_EXECUTABLE}\")")
install(SCRIPT bundle_libraries.cmake)
