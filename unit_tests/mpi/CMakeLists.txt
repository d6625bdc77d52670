add_executable(plesio_mpi_tests
  balance_test.cpp errors_test.cpp exchange_test.cpp main.cpp pair_data_test.cpp pairs_test.cpp
  verlet_list_test.cpp)
plesio_configure(plesio_mpi_tests)
target_include_directories(plesio_mpi_tests PRIVATE ..)
target_link_libraries(plesio_mpi_tests PRIVATE plesio_mpi plesio_support GTest::gtest)
set_source_files_properties(verlet_list_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(NOT Kokkos_ENABLE_CUDA)
  target_compile_options(plesio_mpi_tests PRIVATE -O0)
endif()

foreach(ranks 1 2 4 7)
  add_test(NAME Mpi.On${ranks}Ranks
           COMMAND ${plesio_mpiexec} ${ranks} $<TARGET_FILE:plesio_mpi_tests> --gtest_brief=1)
  set_tests_properties(Mpi.On${ranks}Ranks PROPERTIES LABELS unit TIMEOUT 600
                       SKIP_REGULAR_EXPRESSION "cannot start without a GPU")
endforeach()
