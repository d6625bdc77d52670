# The consumer fetches a git repository of the sources as they are now, and has Kokkos alone.
# It makes a unity build, which reads Kokkos's headers once.
if(NOT GIT)
  message("skipped: git was not found")
  return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

foreach(part CMakeLists.txt cmake examples include perf_tests src unit_tests)
  file(COPY ${SOURCE_DIR}/${part} DESTINATION ${work}/plesio)
endforeach()
set(git ${GIT} -C plesio -c user.name=test -c user.email= -c commit.gpgsign=false)
step(passes "" ${git} init --initial-branch=main)
step(passes "" ${git} add .)
step(passes "" ${git} commit --message=sources)

step(passes "SIMD OFF.*IO OFF.*MPI OFF.*KOKKOS_KERNELS OFF.*TESTS OFF" ${configure_consumer}
     -DREPOSITORY=file://${work}/plesio -DKokkos_DIR=${Kokkos_DIR} -DPLESIO_ENABLE_SIMD=OFF
     -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0)
step(passes "Total Tests: 0" ${CMAKE_CTEST_COMMAND} --test-dir build -N)
step(passes "CMAKE_BUILD_TYPE:STRING=\n" ${CMAKE_COMMAND} -L -N build)
file(STRINGS ${work}/build/compile_commands.json command REGEX "\"command\".*consumer.dir")
if(NOT command OR command MATCHES " -(Wall|Wshadow|O[0-3]|ffp-contract|DPLESIO|fPIC)|plesio-src/src")
  message(FATAL_ERROR "The consumer is compiled with Plesio's flags: ${command}")
endif()

step(passes "consumer" ${CMAKE_COMMAND} --build build --parallel 2)
step(passes "" ${CMAKE_COMMAND} --install build --prefix ${work}/prefix)
if(EXISTS ${work}/prefix)
  message(FATAL_ERROR "Plesio has added install rules to the consumer")
endif()
step(passes "48000 pairs" build/consumer)
file(REMOVE_RECURSE ${work})
