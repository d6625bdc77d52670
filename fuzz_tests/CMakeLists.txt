# A project of its own, because libFuzzer needs Clang, and the text readers need nothing else.
cmake_minimum_required(VERSION 3.22)
project(PlesioFuzzers LANGUAGES CXX)
enable_testing()

set(PLESIO_FUZZ_SECONDS 600 CACHE STRING "How long each reader is fuzzed")
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=fuzzer,address,undefined)

cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH root)
set(sources geometry/box.cpp geometry/geometry.cpp io/atom_styles.cpp io/atoms_section.cpp
            io/lammps_data.cpp io/lammps_dump.cpp io/text.cpp
            io/text_frames.cpp io/xyz_cell.cpp io/xyz_keys.cpp io/xyz_reader.cpp)
list(TRANSFORM sources PREPEND ${root}/src/)
add_library(readers STATIC ${sources})
target_include_directories(readers PUBLIC ${root}/include ${root}/src)

foreach(format xyz lammps_data lammps_dump)
  add_executable(fuzz_${format} text_reader.cpp)
  target_compile_definitions(fuzz_${format} PRIVATE PLESIO_OPEN=open_${format})
  target_link_libraries(fuzz_${format} PRIVATE readers)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${format})
  add_test(NAME fuzz.${format}
           COMMAND fuzz_${format} -max_total_time=${PLESIO_FUZZ_SECONDS} -timeout=5
                   -malloc_limit_mb=64 ${format} ${PROJECT_SOURCE_DIR}/${format})
  set_tests_properties(fuzz.${format} PROPERTIES TIMEOUT 0)
endforeach()
