# Installs the build, moves it, and uses it.
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

step(passes "PlesioConfigVersion.cmake" ${CMAKE_COMMAND} --install ${BINARY_DIR} --prefix ${work}/first)
file(RENAME ${work}/first ${work}/moved)

file(GLOB_RECURSE package_files ${work}/moved/*.cmake)
foreach(file IN LISTS package_files)
  file(READ ${file} text)
  foreach(place ${work}/first ${SOURCE_DIR}/ ${BINARY_DIR}/)
    string(FIND "${text}" ${place} found)
    if(found GREATER -1)
      message(FATAL_ERROR "${file} names ${place}")
    endif()
  endforeach()
endforeach()

# Each link of the installed manual leads to an installed file.
file(GLOB_RECURSE pages ${work}/moved/*.md)
if(NOT pages)
  message(FATAL_ERROR "the manual is not installed")
endif()
foreach(page IN LISTS pages)
  file(READ ${page} text)
  string(REPLACE "](" "link=" text "${text}")
  string(REGEX MATCHALL "link=[A-Za-z0-9_./-]+[#)]" links "${text}")
  cmake_path(GET page PARENT_PATH folder)
  foreach(link IN LISTS links)
    string(REGEX REPLACE "^link=|[#)]$" "" target "${link}")
    if(NOT EXISTS ${folder}/${target})
      message(FATAL_ERROR "${page} links to ${target}, which is not installed")
    endif()
  endforeach()
endforeach()

set(configure ${configure_consumer} -DCMAKE_PREFIX_PATH=${work}/moved)
step(passes "Generating done" ${configure} -DCMAKE_DISABLE_FIND_PACKAGE_HDF5=ON
     -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON)
step(fails "mpi needs MPI|without the component mpi" ${configure} -DWITH_MPI=ON)
step(fails "version \"99\"" ${configure} -DWITH_MPI=OFF -DVERSION=99)
file(REMOVE_RECURSE ${work}/build)

use_package(${work}/moved)
step(passes "Generating done" ${CMAKE_COMMAND} -S ${work}/moved/share/doc/plesio/examples/c -B c -G ${GENERATOR}
     -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_PREFIX_PATH=${work}/moved)
step(passes "plesio_crystal" ${CMAKE_COMMAND} --build c)
step(passes "144 edges" c/plesio_crystal)
file(REMOVE_RECURSE ${work})
