# Packs the build, and uses the archive. A .deb, if there is one, must have a runner that works.
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

step(passes "tar.gz generated" ${CMAKE_CPACK_COMMAND} --config ${BINARY_DIR}/CPackConfig.cmake)
file(GLOB archive ${work}/plesio-*.tar.gz)
file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${work}/unpacked)
file(GLOB prefix ${work}/unpacked/*)
step(passes "MIT License" ${CMAKE_COMMAND} -E cat ${prefix}/share/doc/plesio/LICENSE)
use_package(${prefix})

include(${BINARY_DIR}/CPackConfig.cmake)
if(CPACK_GENERATOR MATCHES DEB)
  file(GLOB deb ${work}/plesio_*.deb)
  step(passes "libhdf5" dpkg-deb --field ${deb} Depends)
  step(passes "PlesioConfig.cmake" dpkg-deb --vextract ${deb} deb)
  step(passes "pairs +103424" deb/usr/bin/plesio build ${liquid} --cutoff 2.8)
endif()
file(REMOVE_RECURSE ${work})
