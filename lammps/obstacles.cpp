// SPDX-License-Identifier: GPL-2.0-only

#include "obstacles.hpp"

#include <atom.h>
#include <comm.h>
#include <compute.h>
#include <fix.h>
#include <force.h>
#include <modify.h>
#include <neighbor.h>
#include <update.h>

#include <algorithm>
#include <regex>

#ifdef LMP_KOKKOS
#include <kokkos.h>
#endif

namespace plesio::lammps {
namespace {

using Kind = Parameters::Kind;

bool matches(std::string const& text, char const* pattern) {
  return std::regex_match(text, std::regex(pattern));
}

/// The first fix or compute that matches, as in "fix adapt".
std::string first_of(LAMMPS_NS::Modify const& modify, char const* pattern) {
  std::regex const wanted(std::string("(") + pattern + ")(/kk.*)?");
  for (int n = 0; n < modify.nfix + modify.ncompute; ++n) {
    std::string name = n < modify.nfix
                           ? std::string("fix ") + modify.fix[n]->style
                           : std::string("compute ") + modify.compute[n - modify.nfix]->style;
    if (std::regex_match(name, wanted)) return name;
  }
  return {};
}

std::string obstacle_to_any(LAMMPS_NS::LAMMPS const& host) {
#ifdef LMP_KOKKOS
  if (host.kokkos == nullptr) return "a run without -k on, since the plug-in was built for KOKKOS";
#else
  if (host.kokkos != nullptr) return "-k on, since the plug-in was not built for KOKKOS";
#endif
  if (matches(host.update->integrate_style, "respa.*")) return "run_style respa";
  if (matches(host.force->pair_style, "hybrid/molecular.*")) return "pair_style hybrid/molecular";
  if (host.atom->firstgroupname != nullptr) return "atom_modify first";
  if (needs_ghosts(host) && host.comm->mode != LAMMPS_NS::Comm::SINGLE)
    return "comm_modify mode multi";
  auto const are_one = [](double const* weights) {
    return std::all_of(weights + 1, weights + 4, [](double weight) { return weight == 1; });
  };
  if (host.atom->molecular == LAMMPS_NS::Atom::TEMPLATE &&
      !(are_one(host.force->special_lj) && are_one(host.force->special_coul)))
    return "the special bonds of atom_style template";
  return first_of(*host.modify, "compute .*/tally");
}

std::string obstacle_to_embedded(LAMMPS_NS::LAMMPS const& host) {
#ifdef LMP_KOKKOS
  if (needs_ghosts(host) && (host.kokkos->forward_pair_comm_classic != 0 || host.comm->style != 0))
    return "ghosts that get their values through the host";
#endif
  // They scale the potential, or ask for the densities that LAMMPS's style keeps.
  return first_of(*host.modify,
                  "fix (adapt|adapt/fep|pair|bond/swap)|compute (fep|ti|group/group|pair/local|hma|"
                  "stress/(mop|cartesian|cylinder|spherical).*|pressure/cylinder)");
}

std::string obstacle_to_three_body(LAMMPS_NS::LAMMPS const& host) {
  if (host.force->newton_pair == 0 && needs_ghosts(host)) return "newton off";
  // The library shares the virial out by bonds, and LAMMPS by triplets.
  for (int n = 0; n < host.modify->ncompute; ++n) {
    LAMMPS_NS::Compute const& compute = *host.modify->compute[n];
    if (compute.pressatomflag != 0) return std::string("compute ") + compute.style;
  }
  return {};
}

}  // namespace

bool needs_ghosts(LAMMPS_NS::LAMMPS const& host) {
  // These strain the atoms and the ghosts, but not the box.
  return host.comm->nprocs > 1 ||
         !first_of(*host.modify, "fix numdiff/virial|compute born/matrix").empty();
}

bool gains_by_virial_of_forces(LAMMPS_NS::LAMMPS const& host) {
  return !first_of(*host.modify, "fix (.*np[th].*|press/.*|msst)").empty() &&
         host.comm->mode == LAMMPS_NS::Comm::SINGLE && !matches(host.force->pair_style, "hybrid.*");
}

std::string obstacle_in(LAMMPS_NS::LAMMPS const& host, Kind kind) {
  if (std::string any = obstacle_to_any(host); !any.empty()) return any;
  if (kind == Kind::embedded) return obstacle_to_embedded(host);
  return kind == Kind::three_body ? obstacle_to_three_body(host) : std::string();
}

}  // namespace plesio::lammps
