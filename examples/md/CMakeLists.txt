# This folder is also a project of its own, which builds against an installed Plesio.
cmake_minimum_required(VERSION 3.22)
project(PlesioMd LANGUAGES CXX)

if(NOT TARGET Plesio::io)
  find_package(Plesio REQUIRED COMPONENTS io OPTIONAL_COMPONENTS mpi)
endif()

add_library(plesio_md_atoms OBJECT atoms.cpp)
target_link_libraries(plesio_md_atoms PUBLIC Plesio::io)

add_executable(plesio_md md.cpp)
target_link_libraries(plesio_md PRIVATE plesio_md_atoms)

if(TARGET Plesio::mpi)
  add_executable(plesio_md_mpi md_mpi.cpp)
  target_link_libraries(plesio_md_mpi PRIVATE plesio_md_atoms Plesio::mpi)
endif()
