# What the package tests share. `work` is an empty folder with a copy of the consumer, which a test
# that passes removes.
set(temporary /tmp)
if(DEFINED ENV{TMPDIR})
  set(temporary $ENV{TMPDIR})
endif()
string(RANDOM LENGTH 12 suffix)
set(work ${temporary}/plesio-package-${suffix})
file(COPY ${CMAKE_CURRENT_LIST_DIR}/consumer DESTINATION ${work})
set(liquid ${SOURCE_DIR}/examples/data/liquid.h5md)
set(configure_consumer ${CMAKE_COMMAND} -S ${work}/consumer -B ${work}/build -G ${GENERATOR}
    -DCMAKE_CXX_COMPILER=${COMPILER})

# Runs a command, whose `outcome` must be "passes" or "fails", and whose output must match.
function(step outcome expected)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${work} RESULT_VARIABLE status
                  OUTPUT_VARIABLE output ERROR_VARIABLE output)
  set(found fails)
  if(status EQUAL 0)
    set(found passes)
  endif()
  if(NOT found STREQUAL outcome OR NOT output MATCHES "${expected}")
    message(FATAL_ERROR "${ARGN} ended with ${status}; expected: it ${outcome}, with \"${expected}\"\n${output}")
  endif()
endfunction()

# Runs the runner in `prefix`, and builds and runs the consumer against all its components.
function(use_package prefix)
  step(passes "Generating done" ${configure_consumer} -DCMAKE_PREFIX_PATH=${prefix} -DWITH_IO=ON
       -DWITH_MPI=${WITH_MPI})
  step(passes "consumer" ${CMAKE_COMMAND} --build build)
  step(passes "pairs +103424" ${prefix}/bin/plesio build ${liquid} --cutoff 2.8)
  set(launcher "")
  if(WITH_MPI)
    set(launcher ${MPIEXEC} 2)
  endif()
  step(passes "103424 pairs" ${launcher} build/consumer ${liquid})
endfunction()
