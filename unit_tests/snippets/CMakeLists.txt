# Compiles the manual's C++ blocks. Those of the README, and those of the tutorial, are a program.
# Each of the others becomes the body of a function that sees the names in context.hpp, apart from
# its includes, kernels and structs.

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})

# Leaves the file alone if it has that text.
function(plesio_write_source name text)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${name}.new "${text}")
  file(COPY_FILE ${CMAKE_CURRENT_BINARY_DIR}/${name}.new ${CMAKE_CURRENT_BINARY_DIR}/${name}
       ONLY_IF_DIFFERENT)
endfunction()

set(count 0)
foreach(page IN LISTS pages)
  file(READ ${page} rest)
  cmake_path(GET page STEM name)
  while(rest MATCHES "```cpp\n([^`]*)```(.*)")
    set(code "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_2}")
    math(EXPR count "${count} + 1")
    if(name MATCHES "README|tutorial")
      string(APPEND ${name}_program "${code}")
      continue()
    elseif((code MATCHES "mpi::|domain\\.|ranks\\." AND NOT PLESIO_ENABLE_MPI) OR
           (code MATCHES "crs_" AND NOT PLESIO_ENABLE_KOKKOS_KERNELS) OR
           (code MATCHES "Cabana::" AND NOT Cabana_FOUND))
      continue()
    endif()
    set(language cpp)
    if(code MATCHES "plesio::cuda")
      set(language cu)
    endif()
    string(REGEX MATCHALL "#include [^\n]*\n" includes "${code}")
    string(JOIN "" ${language}_head "${${language}_head}" ${includes})
    string(REGEX REPLACE "#include [^\n]*\n" "" code "${code}")
    set(kernels "")
    if(code MATCHES "^(.*__global__.*\n}\n|struct .*\n};\n)(.*)$")
      set(kernels "${CMAKE_MATCH_1}")
      set(code "${CMAKE_MATCH_2}")
    endif()
    # A kernel cannot capture a global list or view.
    set(signature "void snippet_${count}(plesio::NeighborList<>& list, Vectors const& f)")
    if(code MATCHES "__shared__")
      set(signature "__global__ void snippet_${count}()")
    elseif(language STREQUAL cu)
      set(signature "void snippet_${count}()")
    endif()
    string(APPEND ${language}_body "\n// ${page}\n${kernels}${signature} {{\n${code}}}\n")
  endwhile()
endforeach()

plesio_write_source(snippets.cpp "${cpp_head}#include \"context.hpp\"\nnamespace manual {${cpp_body}}\n")
add_library(plesio_snippets OBJECT ${CMAKE_CURRENT_BINARY_DIR}/snippets.cpp)
target_include_directories(plesio_snippets PRIVATE .)
target_link_libraries(plesio_snippets PRIVATE Plesio::io Plesio::potentials $<TARGET_NAME_IF_EXISTS:plesio_mpi>
                      $<TARGET_NAME_IF_EXISTS:Kokkos::kokkoskernels>
                      $<TARGET_NAME_IF_EXISTS:Cabana::Core>)
if(NOT Kokkos_ENABLE_CUDA)
  target_compile_options(plesio_snippets PRIVATE -O0)
endif()

if(PLESIO_ENABLE_CUDA)
  plesio_write_source(snippets.cu "${cu_head}#include \"context.cuh\"\nnamespace manual {${cu_body}}\n")
  add_library(plesio_cuda_snippets OBJECT ${CMAKE_CURRENT_BINARY_DIR}/snippets.cu)
  target_include_directories(plesio_cuda_snippets PRIVATE .)
  target_link_libraries(plesio_cuda_snippets PRIVATE Plesio::cuda)
  target_compile_features(plesio_cuda_snippets PRIVATE cuda_std_17)
endif()

# Runs the program of a page, which must print `output`.
function(plesio_test_program page test output)
  string(TOLOWER ${page} name)
  plesio_write_source(${name}.cpp "${${page}_program}")
  add_executable(plesio_${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(plesio_${name} PRIVATE Plesio::plesio)
  add_test(NAME Manual.${test} COMMAND plesio_${name})
  set_tests_properties(Manual.${test} PROPERTIES LABELS unit PASS_REGULAR_EXPRESSION "(^|\n)${output}"
                       SKIP_REGULAR_EXPRESSION "cudaError(NoDevice|InsufficientDriver|Stub)")
endfunction()

plesio_test_program(README HasAProgramThatRuns "2000 pairs")
file(READ ${PROJECT_SOURCE_DIR}/docs/tutorial.md tutorial)
if(NOT tutorial MATCHES "```text\n([^`]+)```")
  message(FATAL_ERROR "docs/tutorial.md does not show what its program prints")
endif()
plesio_test_program(tutorial HasATutorialThatPrintsWhatItShows "${CMAKE_MATCH_1}")
