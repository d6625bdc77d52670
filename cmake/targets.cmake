# Gives a target of this project its standard, headers and warnings, and the arithmetic that
# exactness rests on: no fused multiply-adds and no fast-math, whatever the user's flags say.
# With PUBLIC_API it cannot include the library's own headers in src.
function(plesio_configure target)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  if(NOT "PUBLIC_API" IN_LIST ARGN)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_compile_definitions(${target} PRIVATE PLESIO_UNFUSED)
  endif()
  target_compile_definitions(${target} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  set(flags -Wall -Wextra -Wshadow -fno-fast-math -ffp-contract=off)
  if(PLESIO_WARNINGS_AS_ERRORS)
    list(APPEND flags -Werror)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CUDA_STANDARD 17 CUDA_STANDARD_REQUIRED ON)
endfunction()

# Adds sources that include no Kokkos to a target that links it. They keep the host compiler, where
# a GPU build would send them through nvcc. LIBRARIES are needed to compile them.
# They must do without definitions in quotes, which nvcc_wrapper garbles for its host compiler.
function(plesio_host_sources target)
  cmake_parse_arguments(arg "PUBLIC_API" "" "SOURCES;LIBRARIES" ${ARGN})
  add_library(${target}_host OBJECT ${arg_SOURCES})
  if(arg_PUBLIC_API)
    plesio_configure(${target}_host PUBLIC_API)
  else()
    plesio_configure(${target}_host)
  endif()
  if(NOT target MATCHES "^plesio(_c|_io|_mpi|_potentials)?$")
    target_include_directories(${target}_host PRIVATE ${PROJECT_SOURCE_DIR}/examples)
  endif()
  if(Kokkos_ENABLE_CUDA)
    include(CheckCXXCompilerFlag)
    check_cxx_compiler_flag(--host-only PLESIO_COMPILER_IS_NVCC_WRAPPER)
    if(PLESIO_COMPILER_IS_NVCC_WRAPPER)
      target_compile_options(${target}_host PRIVATE --host-only)
    endif()
  endif()
  target_link_libraries(${target}_host PRIVATE ${arg_LIBRARIES})
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_host>)
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
endfunction()

# Makes a library public as Plesio::<name>, in this build and in the installed package, whose file
# `export` then has it. Headers share structures with the library, so each release has its own ABI.
function(plesio_publish target name export)
  plesio_configure(${target})
  add_library(Plesio::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION})
  if(PLESIO_INSTALL)
    plesio_find_libraries_in(${target} .)
    install(TARGETS ${target} EXPORT ${export})
  endif()
endfunction()

# Lets an installed binary find Plesio's libraries at a path from itself, and others where they were.
function(plesio_find_libraries_in target path)
  if(APPLE)
    set(origin @loader_path)
  else()
    set(origin $ORIGIN)
  endif()
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${origin}/${path})
  set_property(TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

# Tells a target which native kernels the library runs.
function(plesio_define_native target)
  if(PLESIO_ENABLE_SIMD)
    target_compile_definitions(${target} PRIVATE PLESIO_NATIVE_SIMD)
  endif()
  if(PLESIO_ENABLE_CUDA AND Kokkos_ENABLE_CUDA)
    target_compile_definitions(${target} PRIVATE PLESIO_NATIVE_CUDA)
  endif()
endfunction()
