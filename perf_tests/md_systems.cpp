#include "md_systems.hpp"

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include <plesio/plesio.hpp>

#include "lennard_jones.hpp"
#include "suite.hpp"
#include "support/upload.hpp"
#include "support/workloads.hpp"

namespace plesio::perf {

using support::System;

/// Runs 200 steps of 0.005 on a hot Lennard-Jones crystal, with a force cutoff of 2.5. It has
/// external linkage because nvcc asks that of a function with device lambdas.
System melt(int cells) {  // NOLINT(misc-use-internal-linkage)
  constexpr double step = 0.005;
  System system(support::hot_crystal(cells));
  auto const x = support::copy_to(Space(), "x", system.positions);
  auto const v = support::copy_to(Space(), "v", system.velocities);
  Kokkos::View<double* [3], Kokkos::LayoutRight> const positions(&x.data()->values[0], x.size());
  double const side = system.box.vector(0)[0];
  Builder builder{Space()};
  NeighborList<> list;
  for (int n = 0; n < 200; ++n) {
    if (n % 5 == 0) builder.build(list, positions, system.box, 2.8);
    Kokkos::parallel_for(
        "kick", system.size(), KOKKOS_LAMBDA(int i) {
          Force force;
          for (int k = 0; k < list.count(i); ++k) {
            Vector d{};
            for (int a = 0; a < 3; ++a) {
              d[a] = x(list.neighbor(i, k))[a] - x(i)[a];
              d[a] -= side * std::rint(d[a] * (1 / side));
            }
            if (d[0] * d[0] + d[1] * d[1] + d[2] * d[2] < 2.5 * 2.5) LennardJones::add(d, force);
          }
          for (int a = 0; a < 3; ++a) v(i)[a] += step * force.value[a];
        });
    Kokkos::parallel_for(
        "drift", system.size(), KOKKOS_LAMBDA(int i) {
          for (int a = 0; a < 3; ++a) x(i)[a] += step * v(i)[a];
        });
  }
  Kokkos::deep_copy(Kokkos::View<Vector*, Kokkos::HostSpace>(system.positions.data(), x.size()), x);
  Kokkos::deep_copy(Kokkos::View<Vector*, Kokkos::HostSpace>(system.velocities.data(), v.size()),
                    v);
  system.ids.resize(x.size());
  std::iota(system.ids.begin(), system.ids.end(), 1);
  return system;
}

namespace {

/// Adds particle `i` of `from` at `position`.
void append(System& to, System const& from, int i, Vector const& position) {
  to.positions.push_back(position);
  to.ids.push_back(from.ids[i]);
  if (!from.velocities.empty()) to.velocities.push_back(from.velocities[i]);
  if (!from.types.empty()) to.types.push_back(from.types[i]);
  if (!from.molecules.empty()) to.molecules.push_back(from.molecules[i]);
}

System wrapped_and_sorted(System system, double cutoff) {
  for (auto& x : system.positions) {
    for (int a = 0; a < 3; ++a) {
      double const side = system.box.vector(a)[a];
      x[a] -= side * std::floor(x[a] / side);
    }
  }
  System sorted;
  sorted.box = system.box;
  sorted.bonds = system.bonds;
  for (int const i : support::order_by_cell(system, cutoff)) {
    append(sorted, system, i, system.positions[i]);
  }
  return sorted;
}

/// Repeats an orthogonal system whose ids count from 1. A bond may cross into the next copy.
System repeated(System const& one, Triple<int> const& copies) {
  Vector const sides{one.box.vector(0)[0], one.box.vector(1)[1], one.box.vector(2)[2]};
  System all;
  all.box = Box::periodic(copies[0] * sides[0], copies[1] * sides[1], copies[2] * sides[2]);
  std::vector<Vector> by_id(one.size() + 1);
  for (int i = 0; i < one.size(); ++i) by_id.at(one.ids[i]) = one.positions[i];
  auto const ids_before = [&](Triple<int> const& copy) {
    std::int64_t number = 0;
    for (int a = 2; a >= 0; --a) number = number * copies[a] + (copy[a] + copies[a]) % copies[a];
    return number * one.size();
  };
  for (int n = 0; n < copies[0] * copies[1] * copies[2]; ++n) {
    Triple<int> const copy{n % copies[0], n / copies[0] % copies[1], n / copies[0] / copies[1]};
    for (int i = 0; i < one.size(); ++i) {
      Vector x = one.positions[i];
      for (int a = 0; a < 3; ++a) x[a] += (copy[a] + 0.5) * sides[a];
      append(all, one, i, x);
      all.ids.back() += ids_before(copy);
      all.molecules.back() += ids_before(copy);
    }
    for (auto const& [first, second] : one.bonds) {
      Triple<int> other = copy;
      for (int a = 0; a < 3; ++a) {
        other[a] += static_cast<int>(std::rint((by_id[first][a] - by_id[second][a]) / sides[a]));
      }
      all.bonds.push_back({first + ids_before(copy), second + ids_before(other)});
    }
  }
  return all;
}

MdSystem make(std::string const& name) {
  if (name.rfind("melt", 0) == 0) {
    return {wrapped_and_sorted(melt(name == "melt-1m" ? 64 : 20), 2.8), 2.8};
  }
  Rules rules(12);
  rules.special = {Special::drop, Special::drop, Special::flag};
  return {wrapped_and_sorted(rhodo_in_file_order(name), rules.cutoff), rules};
}

}  // namespace

std::vector<std::string> md_system_names() {
  if (rhodo_path().empty()) return {"melt-32k", "melt-1m"};
  return {"melt-32k", "melt-1m", "rhodo-32k", "rhodo-512k"};
}

std::string rhodo_path() {
  char const* const path = std::getenv("PLESIO_RHODO");
  return path != nullptr ? path : "";
}

Triple<int> rhodo_copies(std::string const& name) {
  return name == "rhodo-512k" ? Triple<int>{2, 2, 4} : Triple<int>{1, 1, 1};
}

System rhodo_in_file_order(std::string const& name) {
  return repeated(io::read_snapshot(rhodo_path()), rhodo_copies(name));
}

MdSystem const& md_system(std::string const& name) {
  static std::string made;
  static MdSystem system{{}, 0};
  if (name != made) system = make(name);
  made = name;
  return system;
}

System with_ghosts(System system, double cutoff) {
  int const owned = system.size();
  for (int a = 0; a < 3; ++a) {
    double const side = system.box.vector(a)[a];
    int const known = system.size();
    for (double const shift : {side, -side}) {
      for (int i = 0; i < known; ++i) {
        Vector x = system.positions[i];
        x[a] += shift;
        if (x[a] >= -cutoff && x[a] <= side + cutoff) append(system, system, i, x);
      }
    }
  }
  system.ghosts = system.size() - owned;
  system.box = Box::open();
  return system;
}

}  // namespace plesio::perf
