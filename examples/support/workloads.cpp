#include "support/workloads.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <plesio/error.hpp>

#include "support/random.hpp"

namespace plesio::support {
namespace {

using Positions = std::vector<Vector>;

constexpr double lj_density = 0.8442;
constexpr double lj_cutoff = 2.8;

/// A cubic lattice: its sites within a unit cell, and the distance between the nearest two.
struct Crystal {
  Positions basis;
  double nearest;
  double density;

  [[nodiscard]] double spacing() const {
    return std::cbrt(static_cast<double>(basis.size()) / density);
  }

  [[nodiscard]] Positions sites(int cells) const {
    Positions sites;
    double const a = spacing();
    for (int n = 0; n < cells * cells * cells; ++n) {
      Triple<int> const cell{n % cells, n / cells % cells, n / cells / cells};
      for (auto const& b : basis) {
        sites.push_back({a * (cell[0] + b[0]), a * (cell[1] + b[1]), a * (cell[2] + b[2])});
      }
    }
    return sites;
  }

  /// Displaces each site by up to 0.3 of the nearest-neighbor distance per axis.
  void melt(Positions& sites, Random& random) const {
    double const most = 0.3 * nearest * spacing();
    for (auto& site : sites) {
      for (double& x : site.values) x += random.real(-most, most);
    }
  }
};

Crystal lj_crystal() {
  return {{{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}}, std::sqrt(0.5), lj_density};
}

Crystal simple_cubic(double density) { return {{{0, 0, 0}}, 1, density}; }

Workload in_periodic_cube(Positions positions, double side, double cutoff) {
  for (auto& position : positions) {
    for (double& x : position.values) x -= side * std::floor(x / side);
  }
  Workload workload{{}, cutoff};
  workload.frames.push_back({std::move(positions), Box::periodic(side, side, side), {}});
  return workload;
}

Workload liquid(Crystal const& crystal, int cells, double cutoff, Random& random) {
  auto sites = crystal.sites(cells);
  crystal.melt(sites, random);
  return in_periodic_cube(std::move(sites), cells * crystal.spacing(), cutoff);
}

Workload clumps(Random& random) {
  constexpr int cells = 22;
  constexpr double side = 1e4;
  auto const crystal = lj_crystal();
  auto droplet = crystal.sites(cells);
  // Whole numbers, so that rounding cannot change which of two equally distant sites is kept.
  auto const radius = [&](Vector const& site) {
    double squared = 0;
    for (double const x : site.values) {
      squared += std::pow(std::round(2 * x / crystal.spacing()) - cells, 2);
    }
    return squared;
  };
  std::stable_sort(droplet.begin(), droplet.end(),
                   [&](Vector const& a, Vector const& b) { return radius(a) < radius(b); });
  droplet.resize(16384);

  Positions positions;
  for (int n = 0; n < 64; ++n) {
    Vector const corner{random.real(0, side), random.real(0, side), random.real(0, side)};
    for (auto const& site : droplet) {
      positions.push_back({corner[0] + site[0], corner[1] + site[1], corner[2] + site[2]});
    }
  }
  crystal.melt(positions, random);
  return in_periodic_cube(std::move(positions), side, lj_cutoff);
}

/// A gas with about four neighbors each, and in it 16,384 particles within two cutoffs.
Workload knot(Random& random) {
  constexpr int size = 1 << 20;
  constexpr double side = 288;
  Positions positions(size);
  for (int i = 0; i < size; ++i) {
    for (double& x : positions[i].values) x = random.real(0, i < 16384 ? 2 * lj_cutoff : side);
  }
  return in_periodic_cube(std::move(positions), side, lj_cutoff);
}

/// Some of the sites of a melted cube, stretched and sheared into a triclinic cell.
io::Snapshot small_cell(Random& random) {
  int const count = random.integer(8, 200);
  int cells = 2;
  while (cells * cells * cells < count) ++cells;
  auto const crystal = simple_cubic(cells * cells * cells);
  auto sites = crystal.sites(cells);
  crystal.melt(sites, random);
  random.shuffle(sites);
  sites.resize(count);

  double const side = std::cbrt(count / 0.08);
  double const lx = side * random.real(0.8, 1.25);
  double const ly = side * random.real(0.8, 1.25);
  Vector const tilts{random.real(-0.4, 0.4), random.real(-0.4, 0.4), random.real(-0.4, 0.4)};
  Triple<Vector> const vectors{{{lx, 0, 0},
                                {tilts[0] * lx, ly, 0},
                                {tilts[1] * lx, tilts[2] * ly, side * side * side / (lx * ly)}}};
  for (auto& site : sites) {
    Vector const s = site;
    for (int k = 0; k < 3; ++k) {
      site[k] = s[0] * vectors[0][k] + s[1] * vectors[1][k] + s[2] * vectors[2][k];
    }
  }
  return {std::move(sites), Box(vectors[0], vectors[1], vectors[2]), {}};
}

Workload batch(Random& random) {
  Workload workload{{}, 6};
  for (int n = 0; n < 4096; ++n) workload.frames.push_back(small_cell(random));
  return workload;
}

/// Uniform random points with six neighbors each.
Workload gas(Random& random) {
  constexpr int size = 1 << 20;
  constexpr double sphere = 4.18879020478639;
  double const side = std::cbrt(size * sphere / 6);
  Positions positions(size);
  for (auto& position : positions) {
    for (double& x : position.values) x = random.real(0, side);
  }
  return in_periodic_cube(std::move(positions), side, 1);
}

void sort_by_cell(io::Snapshot& frame, double cutoff) {
  Positions sorted;
  sorted.reserve(frame.positions.size());
  for (int const i : order_by_cell(frame, cutoff)) sorted.push_back(frame.positions[i]);
  frame.positions = std::move(sorted);
}

struct Recipe {
  char const* name;
  Workload (*make)(Random&);
};

constexpr Recipe recipes[] = {
    {"lj-32k", [](Random& random) { return liquid(lj_crystal(), 20, lj_cutoff, random); }},
    {"lj-1m", [](Random& random) { return liquid(lj_crystal(), 64, lj_cutoff, random); }},
    {"lj-16m", [](Random& random) { return liquid(lj_crystal(), 160, lj_cutoff, random); }},
    {"water-500k", [](Random& random) { return liquid(simple_cubic(0.1), 80, 12, random); }},
    {"clumps-1m", clumps},
    {"knot-1m", knot},
    {"gas-1m", gas},
    {"batch-4k", batch},
};

}  // namespace

std::vector<int> order_by_cell(io::Snapshot const& frame, double cutoff) {
  std::vector<std::array<int, 4>> keyed;
  keyed.reserve(frame.positions.size());
  for (auto const& x : frame.positions) {
    std::array<int, 4> key{0, 0, 0, static_cast<int>(keyed.size())};
    for (int k = 0; k < 3; ++k) {
      double const side = frame.box.vector(k)[k];
      key.at(2 - k) = static_cast<int>(std::floor(x[k] / side * std::floor(side / cutoff)));
    }
    keyed.push_back(key);
  }
  std::sort(keyed.begin(), keyed.end());
  std::vector<int> order;
  order.reserve(keyed.size());
  for (auto const& key : keyed) order.push_back(key.back());
  return order;
}

std::vector<std::string> workload_names() {
  std::vector<std::string> names;
  for (auto const& recipe : recipes) names.emplace_back(recipe.name);
  return names;
}

Workload make_workload(std::string const& name, Order order, std::uint64_t seed) {
  for (auto const& recipe : recipes) {
    if (name != recipe.name) continue;
    Random random(seed);
    Workload workload = recipe.make(random);
    for (auto& frame : workload.frames) {
      // Any unit would do, but some readers of H5MD need one.
      frame.unit = "Angstrom";
      if (order == Order::spatial) {
        sort_by_cell(frame, workload.cutoff);
      } else {
        random.shuffle(frame.positions);
      }
    }
    return workload;
  }
  throw InvalidInput("there is no workload named '" + name + "'");
}

io::Snapshot hot_crystal(int cells) {
  auto const crystal = lj_crystal();
  auto frame =
      in_periodic_cube(crystal.sites(cells), cells * crystal.spacing(), lj_cutoff).frames[0];
  Random random(default_seed);
  double const fastest = std::sqrt(3 * 1.44);
  frame.velocities.resize(frame.positions.size());
  for (auto& velocity : frame.velocities) {
    for (double& v : velocity.values) v = random.real(-fastest, fastest);
  }
  return frame;
}

}  // namespace plesio::support
