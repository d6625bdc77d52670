# Installs the build, runs the installed runner, and builds and runs examples/minimal against it.
set(work ${PLESIO_BINARY_DIR}/package_test)
file(REMOVE_RECURSE ${work})

function(step expected)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status EQUAL 0 OR NOT output MATCHES "${expected}")
    message(FATAL_ERROR "${ARGN} ended with ${status}:\n${output}")
  endif()
endfunction()

step("PlesioConfig.cmake" ${CMAKE_COMMAND} --install ${PLESIO_BINARY_DIR} --prefix ${work}/prefix)
step("pairs +103424" ${work}/prefix/bin/plesio build ${PLESIO_SOURCE_DIR}/examples/data/liquid.h5md
     --cutoff 2.8)
step("Generating done" ${CMAKE_COMMAND} -S ${PLESIO_SOURCE_DIR}/examples/minimal -B ${work}/build
     -G ${GENERATOR} -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_PREFIX_PATH=${work}/prefix)
step("plesio_minimal" ${CMAKE_COMMAND} --build ${work}/build)
step("18000 pairs, 8000 of them in one plane" ${work}/build/plesio_minimal)
