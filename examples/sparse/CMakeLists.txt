foreach(example smooth color)
  add_executable(plesio_${example} ${example}.cpp)
  target_link_libraries(plesio_${example} PRIVATE Plesio::io Kokkos::kokkoskernels)
endforeach()
