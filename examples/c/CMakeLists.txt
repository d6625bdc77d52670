# This folder is also a project of its own, which builds against an installed Plesio. The library
# is C++, so a C program needs that language to link it.
cmake_minimum_required(VERSION 3.22)
project(PlesioCrystal LANGUAGES C CXX)

if(NOT TARGET Plesio::c)
  find_package(Plesio REQUIRED COMPONENTS c)
endif()

add_executable(plesio_crystal crystal.c)
set_target_properties(plesio_crystal PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
target_link_libraries(plesio_crystal PRIVATE Plesio::c)
