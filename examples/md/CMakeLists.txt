# This folder is also a project of its own, which builds against an installed Plesio.
cmake_minimum_required(VERSION 3.22)
project(PlesioMd LANGUAGES CXX)

if(NOT TARGET Plesio::potentials)
  find_package(Plesio REQUIRED COMPONENTS io potentials OPTIONAL_COMPONENTS mpi)
endif()

add_library(plesio_md_steps OBJECT atoms.cpp force_field.cpp pair_fields.cpp three_body_fields.cpp)
target_link_libraries(plesio_md_steps PUBLIC Plesio::io Plesio::potentials)
set_target_properties(plesio_md_steps PROPERTIES UNITY_BUILD OFF)

add_executable(plesio_md md.cpp)
target_link_libraries(plesio_md PRIVATE plesio_md_steps)

if(TARGET Plesio::mpi)
  add_executable(plesio_md_mpi md_mpi.cpp)
  target_link_libraries(plesio_md_mpi PRIVATE plesio_md_steps Plesio::mpi)
endif()
