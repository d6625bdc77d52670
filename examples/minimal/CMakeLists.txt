# This folder is also a project of its own, which builds against an installed Plesio.
cmake_minimum_required(VERSION 3.22)
project(PlesioMinimal LANGUAGES CXX)

if(NOT TARGET Plesio::plesio)
  find_package(Plesio REQUIRED)
endif()

add_executable(plesio_minimal minimal.cpp)
target_link_libraries(plesio_minimal PRIVATE Plesio::plesio)
