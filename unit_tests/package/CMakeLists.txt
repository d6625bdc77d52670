find_package(Git QUIET)

# Runs a script of this folder. It works in a temporary folder, outside the checkout.
function(plesio_package_test name script)
  add_test(NAME Package.${name}
           COMMAND ${CMAKE_COMMAND} -DBINARY_DIR=${PROJECT_BINARY_DIR}
                   -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DCOMPILER=${CMAKE_CXX_COMPILER}
                   "-DGENERATOR=${CMAKE_GENERATOR}" -DWITH_MPI=${PLESIO_ENABLE_MPI}
                   "-DMPIEXEC=${plesio_mpiexec}" -DKokkos_DIR=${Kokkos_DIR}
                   -DGIT=${GIT_EXECUTABLE} -P ${CMAKE_CURRENT_SOURCE_DIR}/${script}.cmake)
  set_tests_properties(Package.${name} PROPERTIES LABELS package COST 1000
                       SKIP_REGULAR_EXPRESSION "needs a GPU|cudaError(NoDevice|InsufficientDriver|Stub)|skipped: ")
endfunction()

plesio_package_test(ServesAnApplicationAfterBeingMoved installed)
plesio_package_test(ServesAnApplicationFromItsArchive archive)
plesio_package_test(ServesAnApplicationThatFetchesIt fetched)
plesio_package_test(LeavesOutNativeKernelsForOldGpus architectures)
# Both write the build's install manifest.
set_tests_properties(Package.ServesAnApplicationAfterBeingMoved
                     Package.ServesAnApplicationFromItsArchive PROPERTIES RESOURCE_LOCK install)

# This is never built, but gives the linter the flags of the consumer.
add_library(plesio_consumer OBJECT EXCLUDE_FROM_ALL consumer/consumer.cpp)
target_link_libraries(plesio_consumer PRIVATE Plesio::io)
target_compile_definitions(plesio_consumer PRIVATE WITH_IO)
if(PLESIO_ENABLE_MPI)
  target_link_libraries(plesio_consumer PRIVATE Plesio::mpi)
  target_compile_definitions(plesio_consumer PRIVATE WITH_MPI)
endif()
