find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

add_executable(plesio_runner runner/build.cpp runner/info.cpp runner/main.cpp runner/rdf.cpp)
plesio_configure(plesio_runner)
plesio_define_native(plesio_runner)
plesio_host_sources(plesio_runner
  SOURCES runner/arguments.cpp runner/frames.cpp runner/generate.cpp runner/plot.cpp
          runner/progress.cpp runner/report.cpp runner/rule_words.cpp
  LIBRARIES CLI11::CLI11 nlohmann_json::nlohmann_json)
target_link_libraries(plesio_runner PRIVATE plesio_support)
set_target_properties(plesio_runner PROPERTIES
  OUTPUT_NAME plesio
  INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}"
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS plesio_runner)

add_subdirectory(minimal)
add_subdirectory(md)
if(TARGET Kokkos::kokkoskernels)
  add_subdirectory(sparse)
endif()
