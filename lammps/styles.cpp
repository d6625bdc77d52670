// SPDX-License-Identifier: GPL-2.0-only

#include "styles.hpp"

#include <atom.h>
#include <domain.h>
#include <force.h>
#include <library.h>
#include <update.h>

#include <array>
#include <string>
#include <utility>

#include "served_style.hpp"

namespace {

constexpr std::array names{"lj/cut/plesio",
                           "lj/cut/coul/cut/plesio",
                           "lj/cut/coul/long/plesio",
                           "lj/charmm/coul/long/plesio",
                           "morse/plesio",
                           "eam/plesio",
                           "eam/alloy/plesio",
                           "eam/fs/plesio",
                           "sw/plesio",
                           "tersoff/plesio"};

template <std::size_t n>
void* create(void* lammps) {
  std::string const name = names[n];
  return static_cast<LAMMPS_NS::Pair*>(new plesio::lammps::ServedStyle(
      static_cast<LAMMPS_NS::LAMMPS*>(lammps), name.substr(0, name.rfind('/'))));
}

template <std::size_t... n>
constexpr std::array<PlesioStyle, sizeof...(n) + 1> styles_of(std::index_sequence<n...> /*all*/) {
  return {{{names[n], create<n>}..., {nullptr, nullptr}}};
}

/// Two builds of one release may still differ, in the sizes of their integers or by an update.
bool fits(LAMMPS_NS::LAMMPS& host) {
  auto const has = [&](char const* name, void const* place) {
    return lammps_extract_global(&host, name) == place;
  };
  return lammps_extract_setting(&host, "tagint") == sizeof(LAMMPS_NS::tagint) &&
         lammps_extract_setting(&host, "bigint") == sizeof(LAMMPS_NS::bigint) &&
         has("nmax", &host.atom->nmax) && has("q_flag", &host.atom->q_flag) &&
         has("xy", &host.domain->xy) && has("qqr2e", &host.force->qqr2e) &&
         has("ntimestep", &host.update->ntimestep);
}

}  // namespace

PlesioStyle const* plesio_styles(void* lammps) {
  static constexpr auto styles = styles_of(std::make_index_sequence<names.size()>());
  return fits(*static_cast<LAMMPS_NS::LAMMPS*>(lammps)) ? styles.data() : nullptr;
}
