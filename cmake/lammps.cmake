# Finds what the LAMMPS plug-in is built against: the LAMMPS that is installed in
# PLESIO_LAMMPS_ROOT or on the system, or the source tree in PLESIO_LAMMPS_ROOT. Nothing is cached,
# so another root takes effect.
set(PLESIO_LAMMPS_ROOT "$ENV{PLESIO_LAMMPS_ROOT}" CACHE PATH "Where LAMMPS is installed, or its source tree")

set(where "")
if(PLESIO_LAMMPS_ROOT)
  set(where PATHS ${PLESIO_LAMMPS_ROOT} NO_DEFAULT_PATH)
endif()
find_path(plesio_lammps_headers pair.h PATH_SUFFIXES src include/lammps lammps ${where} NO_CACHE)
find_library(plesio_lammps_library liblammps.so PATH_SUFFIXES lib lib64 build ${where} NO_CACHE)
set(plesio_lammps_folders ${plesio_lammps_headers})
set(plesio_lammps_definitions "")
set(plesio_lammps_version "")

# The version is its date, as in 20250722.
set(date "")
if(EXISTS ${plesio_lammps_headers}/version.h)
  file(READ ${plesio_lammps_headers}/version.h text)
  if(text MATCHES "LAMMPS_VERSION \"([0-9]+) ([A-Z][a-z][a-z])[a-z]* ([0-9]+)")
    string(FIND "...JanFebMarAprMayJunJulAugSepOctNovDec" ${CMAKE_MATCH_2} place)
    set(date "${CMAKE_MATCH_3} * 10000 + ${place} / 3 * 100 + ${CMAKE_MATCH_1}")
  endif()
elseif(plesio_lammps_library)
  get_filename_component(folder ${plesio_lammps_library} DIRECTORY)
  if(EXISTS ${folder}/pkgconfig/liblammps.pc)
    file(READ ${folder}/pkgconfig/liblammps.pc text)
    if(text MATCHES "Version: ([0-9]+)\\.([0-9]+)\\.([0-9]+)")
      set(date "${CMAKE_MATCH_1} * 10000 + ${CMAKE_MATCH_2} * 100 + ${CMAKE_MATCH_3}")
    elseif(text MATCHES "Version: ([0-9]+)")
      set(date ${CMAKE_MATCH_1})
    endif()
    string(REGEX MATCH "LAMMPS_BIGBIG" plesio_lammps_definitions "${text}")
  endif()
endif()
if(date)
  math(EXPR plesio_lammps_version "${date}")
endif()

# Only a LAMMPS that loads no plug-ins needs the launcher.
set(plesio_lammps_needs_launcher OFF)
if(plesio_lammps_library)
  execute_process(COMMAND ${CMAKE_NM} --dynamic ${plesio_lammps_library} OUTPUT_VARIABLE text)
  if(NOT text MATCHES "plugin_load")
    set(plesio_lammps_needs_launcher ON)
  endif()
endif()

if(NOT EXISTS ${plesio_lammps_headers}/fmt)
  list(APPEND plesio_lammps_folders ${PROJECT_SOURCE_DIR}/lammps/without_fmt)
endif()

# The styles call nothing of MPI, so any header of it will do.
find_package(MPI 3.0 QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  list(APPEND plesio_lammps_folders ${MPI_CXX_INCLUDE_DIRS})
  set(plesio_lammps_mpi ON)
elseif(EXISTS ${plesio_lammps_headers}/STUBS/mpi.h)
  list(APPEND plesio_lammps_folders ${plesio_lammps_headers}/STUBS)
  set(plesio_lammps_mpi ON)
endif()

# On a GPU the styles work on the views of the KOKKOS package, whose headers are not installed. The
# two must share one Kokkos.
set(plesio_lammps_has_views ON)
if(Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  get_target_property(kind Kokkos::kokkoscore TYPE)
  if(NOT kind STREQUAL "SHARED_LIBRARY" OR NOT EXISTS ${plesio_lammps_headers}/KOKKOS/atom_kokkos.h)
    set(plesio_lammps_has_views OFF)
  endif()
  list(APPEND plesio_lammps_folders ${plesio_lammps_headers}/KOKKOS)
  list(APPEND plesio_lammps_definitions LMP_KOKKOS)
endif()
