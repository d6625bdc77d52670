# Copies the shared libraries that `module` needs into the package, apart from those of the system's
# C and C++ runtimes. A wheel holds no links, so each copy has the name that is asked for.
set(runtimes "ld-linux|libc|libdl|libgcc_s|libgomp|libm|libpthread|librt|libstdc\\+\\+")
file(GET_RUNTIME_DEPENDENCIES MODULES ${module} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^(${runtimes})[-.]")
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} library)
  file(INSTALL ${library} DESTINATION ${CMAKE_INSTALL_PREFIX}/plesio/libraries RENAME ${name})
endforeach()
