# SPDX-License-Identifier: GPL-2.0-only

function(plesio_configure_lammps target)
  plesio_configure(${target} PUBLIC_API)
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD OFF CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugin BUILD_RPATH_USE_ORIGIN ON)
endfunction()

# These take most of the time, and do not depend on which LAMMPS it is.
add_library(plesio_lammps_potentials OBJECT
  charged_potentials.cpp many_body_potentials.cpp plain_potentials.cpp)
plesio_configure_lammps(plesio_lammps_potentials)
target_compile_options(plesio_lammps_potentials PRIVATE -ffp-contract=fast)
target_link_libraries(plesio_lammps_potentials PUBLIC Plesio::potentials)

add_library(plesio_lammps_headers INTERFACE)
target_include_directories(plesio_lammps_headers SYSTEM INTERFACE ${plesio_lammps_folders})
target_compile_definitions(plesio_lammps_headers INTERFACE ${plesio_lammps_definitions})

# The program that loads it has LAMMPS's symbols.
add_library(plesio_lammps SHARED atoms.cpp file_parameters.cpp forces.cpp obstacles.cpp
                                 own_style.cpp pair_parameters.cpp served_style.cpp styles.cpp)
plesio_configure_lammps(plesio_lammps)
target_link_libraries(plesio_lammps PRIVATE plesio_lammps_potentials plesio_lammps_headers)
target_link_options(plesio_lammps PRIVATE LINKER:--exclude-libs,ALL)
# Its styles derive from LAMMPS's classes, whose visibility is the default.
set_target_properties(plesio_lammps PROPERTIES CXX_VISIBILITY_PRESET default)

add_library(plesio_plugin MODULE plugin.cpp)
plesio_configure_lammps(plesio_plugin)
target_compile_definitions(plesio_plugin PRIVATE PLESIO_LAMMPS_VERSION=${plesio_lammps_version})
target_link_libraries(plesio_plugin PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(plesio_plugin PROPERTIES PREFIX "" OUTPUT_NAME plesioplugin BUILD_RPATH $ORIGIN)
add_dependencies(plesio_plugin plesio_lammps)

if(plesio_lammps_needs_launcher AND TARGET MPI::MPI_CXX)
  add_executable(lmp_plesio launcher.cpp)
  plesio_configure(lmp_plesio PUBLIC_API)
  target_compile_definitions(lmp_plesio PRIVATE PLESIO_LAMMPS_VERSION=${plesio_lammps_version})
  target_link_libraries(lmp_plesio
    PRIVATE plesio_lammps plesio_lammps_headers ${plesio_lammps_library} MPI::MPI_CXX ${CMAKE_DL_LIBS})
  add_dependencies(plesio_plugin lmp_plesio)
endif()
