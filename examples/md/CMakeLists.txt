# This folder is also a project of its own, which builds against an installed Plesio.
cmake_minimum_required(VERSION 3.22)
project(PlesioMd LANGUAGES CXX)

if(NOT TARGET Plesio::io)
  find_package(Plesio REQUIRED)
endif()

add_executable(plesio_md md.cpp)
target_link_libraries(plesio_md PRIVATE Plesio::io)
