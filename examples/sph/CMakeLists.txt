# This folder is also a project of its own, which builds against an installed Plesio.
cmake_minimum_required(VERSION 3.22)
project(PlesioSph LANGUAGES CXX)

if(NOT TARGET Plesio::plesio)
  find_package(Plesio REQUIRED)
endif()

add_executable(plesio_sph sph.cpp)
target_link_libraries(plesio_sph PRIVATE Plesio::plesio)
