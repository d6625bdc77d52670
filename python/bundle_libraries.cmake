# Copies the shared libraries that `module` needs into the package, apart from those of the system's
# C and C++ runtimes.
set(runtimes "ld-linux|libc|libdl|libgcc_s|libgomp|libm|libpthread|librt|libstdc\\+\\+")
file(GET_RUNTIME_DEPENDENCIES MODULES ${module} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^(${runtimes})[-.]")
execute_process(
  COMMAND ${python} ${CMAKE_CURRENT_LIST_DIR}/bundle_libraries.py
          $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/plesio/${module_name} ${libraries}
  COMMAND_ERROR_IS_FATAL ANY)
