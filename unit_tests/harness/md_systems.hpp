#pragma once

// Systems with what MD codes keep per particle.

#include <algorithm>
#include <cmath>
#include <numeric>

#include <plesio/rules.hpp>

#include "harness/systems.hpp"
#include "support/system.hpp"

namespace plesio::test {

/// Branched molecules of 1 to 12 particles with bonds of length 0.6, in random order, with ids
/// beyond 32 bits, types 0 to 3, three groups, and radii from 0.5 to 0.9.
inline support::System molecules(Box const& box, int count, std::uint64_t seed = 1) {
  support::Random random(seed);
  support::System system(gas(box, count, seed));
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  system.molecules.resize(count);
  for (int i = 0; i < count; ++i) {
    // Only the upper half of an id tells it from half of the others.
    system.ids.push_back((std::int64_t{i / 2 + 1} << 33U) + i % 2);
    system.types.push_back(random.integer(0, 3));
    system.groups.push_back(random.integer(0, 3) | (i % 5 == 0 ? 1U << 31U : 0));
    system.radii.push_back(random.real(0.5, 0.9));
  }
  for (int n = 0, first = 0, length = 0; n < count; ++n) {
    int const i = order[n];
    if (n == first + length) {
      first = n;
      length = random.integer(1, 12);
    } else {
      int const parent = order[random.integer(std::max(first, n - 2), n - 1)];
      Vector const step{random.real(-1, 1), random.real(-1, 1), random.real(-1, 1)};
      double const scale = 0.6 / std::sqrt(detail::dot(step, step));
      for (int k = 0; k < 3; ++k) {
        system.positions[i][k] = system.positions[parent][k] + scale * step[k];
      }
      system.bonds.push_back({system.ids[parent], system.ids[i]});
    }
    system.molecules[i] = std::int64_t{first} << 32U;
  }
  return system;
}

/// Every kind of rule but radii, for `molecules`.
inline Rules every_rule(double cutoff) {
  Rules rules(cutoff);
  rules.types = 4;
  rules.type_cutoffs = {{0, 1, 0.8 * cutoff}, {2, 2, 0.4 * cutoff}, {3, 2, 0.6 * cutoff}};
  rules.excluded_types = {{3, 0}};
  rules.excluded_groups = {{1U << 31U, 2}};
  rules.exclude_intra = 1U << 31U;
  rules.special = {Special::drop, Special::flag, Special::flag};
  return rules;
}

/// Appends particle `i` of `from`, at `x`.
inline void append(support::System& system, support::System const& from, int i, Vector const& x) {
  system.positions.push_back(x);
  system.ids.push_back(from.ids[i]);
  system.types.push_back(from.types[i]);
  system.molecules.push_back(from.molecules[i]);
  system.groups.push_back(from.groups[i]);
  system.radii.push_back(from.radii[i]);
}

/// Whether box coordinates `s` are within `reach` of slab `rank` of `ranks` along a.
inline bool is_in_slab(Box const& box, Vector const& s, int rank, int ranks, double reach) {
  bool near = true;
  for (int a = 0; a < 3; ++a) {
    double const parts = a == 0 ? ranks : 1;
    double const place = s[a] * parts - (a == 0 ? rank : 0);
    double const margin = 1.2 * reach / box.vector(a)[a] * parts;
    near = near && place >= -margin && place < 1 + margin;
  }
  return near;
}

/// That slab of a periodic box in LAMMPS's form, as an open system with every image within `reach`
/// as a ghost. Ghosts of active particles are active.
inline support::System sub_domain(support::System const& whole, int rank, int ranks, double reach) {
  Triple<Vector> const h{whole.box.vector(0), whole.box.vector(1), whole.box.vector(2)};
  support::System part;
  part.bonds = whole.bonds;
  auto const active = whole.active.value_or(std::vector<int>());
  std::vector<int> own_active;
  for (bool const ghosts : {false, true}) {
    for (int n = 0; n < 125 * whole.size(); ++n) {
      int const i = n / 125;
      Shift const image{n % 5 - 2, n / 5 % 5 - 2, n / 25 % 5 - 2};
      Vector const& x = whole.positions[i];
      Vector s{0, 0, x[2] / h[2][2]};
      s[1] = (x[1] - s[2] * h[2][1]) / h[1][1];
      s[0] = (x[0] - s[1] * h[1][0] - s[2] * h[2][0]) / h[0][0];
      Vector periods{};
      for (int a = 0; a < 3; ++a) s[a] += periods[a] = image[a] - std::floor(s[a]);
      bool const owned = is_in_slab(whole.box, s, rank, ranks, 0);
      if (owned == ghosts || !is_in_slab(whole.box, s, rank, ranks, reach)) continue;
      if (std::count(active.begin(), active.end(), i) > 0) own_active.push_back(part.size());
      Vector const move = detail::combine(periods, h);
      append(part, whole, i, {x[0] + move[0], x[1] + move[1], x[2] + move[2]});
      part.ghosts += static_cast<int>(ghosts);
    }
  }
  if (whole.active) part.active = own_active;
  return part;
}

/// Every `step`th index, last first, and one of them twice.
inline std::vector<int> every(int step, int size) {
  std::vector<int> indices{0};
  for (int i = (size - 1) / step * step; i >= 0; i -= step) indices.push_back(i);
  return indices;
}

}  // namespace plesio::test
