// SPDX-License-Identifier: GPL-2.0-only

// lmp_plesio: `lmp -sf plesio` for a LAMMPS that loads no plug-ins.

#include <dlfcn.h>
#include <force.h>
#include <input.h>
#include <lammps.h>
#include <library.h>
#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>
#include <vector>

#include "styles.hpp"

using LAMMPS_NS::LAMMPS;

namespace {

void add_styles(LAMMPS& lammps) {
  auto const* style =
      lammps_version(&lammps) == PLESIO_LAMMPS_VERSION ? plesio_styles(&lammps) : nullptr;
  if (style == nullptr) {
    std::fputs("lmp_plesio was built for another LAMMPS: build it again\n", stderr);
    MPI_Abort(MPI_COMM_WORLD, 1);
    std::exit(1);
  }
  for (; style->name != nullptr; ++style)
    (*lammps.force->pair_map)[style->name] =
        reinterpret_cast<LAMMPS_NS::Force::PairCreator>(style->create);
}

}  // namespace

/// The command `clear` forgets all added styles, and then calls this in place of LAMMPS's own.
void LAMMPS::post_create() {
  reinterpret_cast<void (*)(LAMMPS*)>(dlsym(RTLD_NEXT, "_ZN9LAMMPS_NS6LAMMPS11post_createEv"))(
      this);
  add_styles(*this);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  std::vector<std::string> words(argv, argv + argc);
  if (std::none_of(words.begin(), words.end(),
                   [](std::string const& word) { return word == "-sf" || word == "-suffix"; }))
    words.insert(words.begin() + 1, {"-sf", "plesio"});
  std::vector<char*> arguments(words.size());
  std::transform(words.begin(), words.end(), arguments.begin(),
                 [](std::string& word) { return word.data(); });
  try {
    LAMMPS lammps(static_cast<int>(arguments.size()), arguments.data(), MPI_COMM_WORLD);
    add_styles(lammps);
    lammps.input->file();
  } catch (std::exception const& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
