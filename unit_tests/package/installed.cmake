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

set(configure ${configure_consumer} -DCMAKE_PREFIX_PATH=${work}/moved)
step(passes "Generating done" ${configure} -DCMAKE_DISABLE_FIND_PACKAGE_HDF5=ON
     -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON)
step(fails "mpi needs MPI|without the component mpi" ${configure} -DWITH_MPI=ON)
step(fails "version \"99\"" ${configure} -DWITH_MPI=OFF -DVERSION=99)
file(REMOVE_RECURSE ${work}/build)

use_package(${work}/moved)
file(REMOVE_RECURSE ${work})
