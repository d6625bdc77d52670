// SPDX-License-Identifier: GPL-2.0-only

// What LAMMPS loads. It needs only LAMMPS's C interface, and so loads into any release. It loads
// the styles only into the one that they were built for.

#include <dlfcn.h>

#include <cstdio>
#include <string>

#include "styles.hpp"

extern "C" int lammps_version(void* lammps);

namespace {

/// What LAMMPS wants to know of a style. Its packages lack the header that says so.
struct Registration {
  char const* version;
  char const* kind;
  char const* name;
  char const* description;
  char const* author;
  void* (*create)(void*);
  void* library;
};

/// Gives the cause if it cannot, and else nothing.
std::string add_styles(void* lammps, void* library, void (*add)(Registration*, void*)) {
  if (int const version = lammps_version(lammps); version != PLESIO_LAMMPS_VERSION) {
    return "it was built for LAMMPS " + std::to_string(PLESIO_LAMMPS_VERSION) + ", but this is " +
           std::to_string(version);
  }
  // They stay loaded, since Kokkos cannot start twice.
  void* const styles = dlopen("libplesio_lammps.so", RTLD_NOW | RTLD_NODELETE);
  if (styles == nullptr) return dlerror();
  auto const* style =
      reinterpret_cast<decltype(&plesio_styles)>(dlsym(styles, "plesio_styles"))(lammps);
  if (style == nullptr) return "it was built for another build of this release of LAMMPS";
  for (; style->name != nullptr; ++style) {
    Registration entry{nullptr, "pair", style->name, style->name, "Plesio", style->create, library};
    add(&entry, lammps);
  }
  return {};
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void lammpsplugin_init(void* lammps, void* library,
                                                                 void* add) {
  std::string const cause =
      add_styles(lammps, library, reinterpret_cast<void (*)(Registration*, void*)>(add));
  if (cause.empty()) return;
  std::fprintf(stderr, "Plesio's plug-in is not loaded, so LAMMPS runs its own styles: %s\n",
               cause.c_str());
}
