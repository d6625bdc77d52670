# This folder is also a project of its own, which builds against an installed Plesio.
cmake_minimum_required(VERSION 3.22)
project(PlesioDem LANGUAGES CXX)

if(NOT TARGET Plesio::io)
  find_package(Plesio REQUIRED COMPONENTS io)
endif()

add_executable(plesio_dem dem.cpp)
target_link_libraries(plesio_dem PRIVATE Plesio::io)
