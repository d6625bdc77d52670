// The union of the ranks' lists against brute force on the whole system.

#include <algorithm>
#include <array>

#include <plesio/plesio.hpp>

#include "harness/errors.hpp"
#include "mpi/world.hpp"
#include "support/reference.hpp"
#include "support/upload.hpp"

namespace plesio::test {
namespace {

using mpi::Ghosts;
using support::System;

/// The two particles, the special level, and the vector between them in millionths.
using Pair = std::array<std::int64_t, 6>;

Pair pair_of(int i, int j, int level, Vector const& d, bool half) {
  Pair pair{i, j, level};
  Pair mirror{j, i, level};
  for (int k = 0; k < 3; ++k) mirror[3 + k] = -(pair[3 + k] = std::llround(d[k] * 1e6));
  return half ? std::min(pair, mirror) : pair;
}

/// `names` are the indices of the particles of `system` in the whole.
std::vector<Pair> pairs_in(std::vector<support::Row> const& rows, System const& system,
                           std::vector<int> const& names, bool half) {
  std::vector<Pair> pairs;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (auto const& entry : rows[i]) {
      auto const d = support::vector_between(system.positions[i], system.positions[entry[0]], entry,
                                             system.box);
      pairs.push_back(pair_of(names[i], names[entry[0]], entry[4], d, half));
    }
  }
  return pairs;
}

Vector random_vector(support::Random& random, int seed, int axis) {
  Vector v{random.real(-3, 3), random.real(-3, 3), random.real(-3, 3)};
  v[axis] = random.real(7, 12) * (seed % 5 == 0 ? -1 : 1);
  return v;
}

Box random_box(support::Random& random, int seed) {
  return {random_vector(random, seed, 0),
          random_vector(random, seed, 1),
          random_vector(random, seed, 2),
          {seed % 2 == 0, seed % 4 < 2, seed % 8 < 4}};
}

mpi::DomainOptions random_options(support::Random& random, int seed, int ranks) {
  mpi::DomainOptions options;
  options.grid[seed % 3] = seed < 12 ? ranks : 0;
  options.origin = random_vector(random, seed, 0);
  options.transport = seed % 3 == 0 ? mpi::Transport::host : mpi::Transport::automatic;
  return options;
}

/// Moves each particle by some periods.
System unwrapped(System whole, support::Random& random) {
  for (auto& position : whole.positions) {
    int const axis = random.integer(0, 2);
    int const periods = whole.box.is_periodic(axis) ? random.integer(-9, 9) : 0;
    for (int k = 0; k < 3; ++k) position[k] += periods * whole.box.vector(axis)[k];
  }
  return whole;
}

Rules contacts(double skin) {
  Rules rules(skin);
  rules.add_radii = true;
  return rules;
}

class Union : public OnRanks {
 protected:
  /// What this rank holds, as a system of its own.
  [[nodiscard]] System local_part(mpi::Domain<> const& domain, System const& whole) const {
    System part(io::Snapshot{{}, domain.local_box(), {}});
    part.bonds = whole.bonds;
    part.ghosts = domain.ghosts();
    auto const positions = on_host(x);
    for (int const name : front_of(index, domain.owned() + domain.ghosts())) {
      int const i = part.size();
      Vector const position{positions(i, 0), positions(i, 1), positions(i, 2)};
      if (whole.ids.empty()) {
        part.positions.push_back(position);
        part.ids.push_back(name);
      } else {
        append(part, whole, name, position);
      }
    }
    return part;
  }

  /// Finds the ghosts by the radii of `whole`, and returns how many all ranks have together.
  int find_ghosts_by_radii(mpi::Domain<>& domain, System const& whole, double reach) {
    std::vector<double> radii;
    for (int const name : front_of(index, domain.owned())) radii.push_back(whole.radii[name]);
    domain.find_ghosts(detail::view_of(Space(), "radii", radii), reach, x, index);
    auto const ghosts = gather(std::vector{domain.ghosts()});
    return std::accumulate(ghosts.begin(), ghosts.end(), 0);
  }

  /// Checks the full list, and the half list under Newton's law. Returns the size of the latter.
  std::size_t expect_union(mpi::Domain<> const& domain, System const& whole, Rules rules) {
    std::vector<int> all(whole.size());
    std::iota(all.begin(), all.end(), 0);
    System const part = local_part(domain, whole);
    std::vector<Pair> expected;
    for (bool const half : {false, true}) {
      Options options;
      options.shifts = true;
      options.half = options.newton = half;
      rules.global_box = whole.box;
      auto const list = build(Space(), support::upload(Space(), part), part.box, rules, options);
      auto found = gather(pairs_in(support::rows_of(host_copy(Space(), list)), part,
                                   front_of(index, part.size()), half));
      if (ranks.rank() > 0) continue;
      expected = pairs_in(support::reference_rows(whole, rules, options), whole, all, half);
      std::sort(found.begin(), found.end());
      std::sort(expected.begin(), expected.end());
      EXPECT_TRUE(found == expected) << found.size() << " pairs, not " << expected.size();
    }
    return gather(std::vector{expected.size()}).front();
  }

  /// Does that for both kinds of ghosts.
  std::size_t expect_unions(System const& whole, Rules const& rules,
                            mpi::DomainOptions options = {}) {
    std::size_t pairs = 0;
    for (auto const ghosts : {Ghosts::images, Ghosts::copies}) {
      SCOPED_TRACE(ghosts == Ghosts::images ? "images" : "copies");
      options.ghosts = ghosts;
      pairs = expect_union(spread(whole, support::largest_cutoff(rules), options), whole, rules);
    }
    return pairs;
  }
};

TEST_F(Union, IsTheListOfATriclinicLiquid) {
  EXPECT_GT(expect_unions(gas(triclinic(), 600), 2.0), 8000U);
}

TEST_F(Union, IsTheListOfMolecules) {
  EXPECT_GT(expect_unions(molecules(triclinic(), 400), every_rule(2.5)), 3000U);
}

TEST_F(Union, IsTheListWithACutoffWiderThanASubDomainOrTheBox) {
  EXPECT_GT(expect_unions(molecules(triclinic(), 60), every_rule(5.5)), 500U);
  EXPECT_GT(expect_unions(gas(triclinic(), 12), 19.0, {{0, 1, 1}}), 2000U);
}

TEST_F(Union, IsTheListWhereRanksHaveNoParticles) {
  io::Snapshot corner{{}, Box::periodic(40, 40, 40), {}};
  EXPECT_EQ(expect_unions(corner, 2.0), 0U);
  add_clump(corner, {-1, 3, 3}, 2, 50);
  EXPECT_GT(expect_unions(corner, 2.0), 500U);
  EXPECT_EQ(expect_unions(gas(Box::periodic(1, 1, 1), 1), 1.2), 3U);
}

TEST_F(Union, IsTheListOfRandomBoxesAndGrids) {
  for (int seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    support::Random random(seed);
    System const whole = unwrapped(gas(random_box(random, seed), 120, seed), random);
    auto const options = random_options(random, seed, ranks.size());
    EXPECT_GT(expect_unions(whole, random.real(1.5, 5), options), 20U);
  }
}

TEST_F(Union, IsTheListOfGrainsAndBouldersWithHalosOfTheirOwnSizes) {
  System whole = molecules(Box::periodic(40, 12, 12), 2000);
  for (double& radius : whole.radii) radius /= 2;
  whole.radii[7] = 5;
  for (auto const ghosts : {Ghosts::images, Ghosts::copies}) {
    mpi::DomainOptions options;
    options.ghosts = ghosts;
    auto domain = spread(whole, 10.1, options);
    auto const wide = gather(std::vector{domain.ghosts()});
    EXPECT_LE(2 * find_ghosts_by_radii(domain, whole, 0.1),
              std::accumulate(wide.begin(), wide.end(), 0));
    EXPECT_GT(expect_union(domain, whole, contacts(0.1)), 1000U);

    auto const bad = detail::view_of(Space(), "radii", std::vector(domain.owned(), -1.0));
    EXPECT_TRUE(refuses([&] { domain.find_ghosts(bad, 0.1, x, index); }, "radius of particle 0"));
  }
}

TEST_F(Union, IsTheListOfWideSizesInRandomBoxesAndGrids) {
  for (int seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    support::Random random(seed);
    System whole = unwrapped(molecules(random_box(random, seed), 200), random);
    for (double& radius : whole.radii) radius = 0.1 / random.real(0.025, 1);
    auto options = random_options(random, seed, ranks.size());
    for (auto const ghosts : {Ghosts::images, Ghosts::copies}) {
      options.ghosts = ghosts;
      auto domain = spread(whole, 0, options);
      System asked = whole;
      // Along no axis is this box periodic.
      if (seed % 8 == 7) asked.radii[3] = HUGE_VAL;
      find_ghosts_by_radii(domain, asked, 0.2);
      EXPECT_GT(expect_union(domain, whole, contacts(0.2)), 100U);
    }
  }
}

TEST_F(Union, LeavesADenseCoreWithItsOwnersThoughTheBoxesOfAllRanksHoldIt) {
  for (Box const& box : {Box::open(), Box::periodic(90, 90, 90)}) {
    // Each of eight giants touches a clump of its own, and the box around each holds the core.
    System whole = molecules(Box::periodic(2, 2, 2), 1600);
    whole.box = box;
    whole.bonds.clear();
    for (int i = 0; i < whole.size(); ++i) {
      Vector const corner{i % 2 - 0.5, i / 2 % 2 - 0.5, i / 4 % 2 - 0.5};
      whole.radii[i] = i < 8 ? 14 : 0.05;
      whole.positions[i] += Vector{44, 44, 44};
      if (i < 80) whole.positions[i] += corner * (i < 8 ? 24 : 8);
    }
    for (auto const ghosts : {Ghosts::images, Ghosts::copies}) {
      mpi::DomainOptions options;
      options.ghosts = ghosts;
      mpi::Domain<> domain(Space(), ranks, box, options);
      int const dealt = load(whole);
      domain.balance(dealt, x);
      domain.migrate(dealt, x, index);
      EXPECT_LT(find_ghosts_by_radii(domain, whole, 0), 250 * ranks.size());
      EXPECT_GT(expect_union(domain, whole, contacts(0)), 200U);
    }
  }
}

TEST_F(Union, IsTheListOfPositionsInAPlane) {
  System whole = gas(Box::periodic(9, 7), 200);
  for (auto& position : whole.positions) position = {position[0] - 20, position[1], 0};
  int const count = load(whole);
  Kokkos::View<double* [2]> planar("planar", count);
  std::pair const xy(0, 2);
  Kokkos::deep_copy(planar, Kokkos::subview(x, Kokkos::ALL, xy));
  mpi::Domain<> domain(Space(), ranks, whole.box);
  domain.migrate(count, planar, index);
  domain.find_ghosts(1.5, planar, index);
  x = Vectors("x", planar.extent(0));
  Kokkos::deep_copy(Kokkos::subview(x, Kokkos::ALL, xy), planar);
  EXPECT_GT(expect_union(domain, whole, 1.5), 1500U);
  EXPECT_EQ(domain.grid()[2], 1);

  domain.set_box(Box::periodic(9, 7, 5), {});
  EXPECT_TRUE(refuses([&] { domain.find_ghosts(1.5, planar, index); }, "have no z"));
}

TEST_F(Union, IsExactAtTheCutoffByDefault) {
  // Rounding decides which of the nearest neighbors are in.
  System const whole = crystal(7, 0.7);
  auto const pairs = expect_union(spread(whole, 0.7), whole, 0.7);
  EXPECT_GT(pairs, 100U);
  EXPECT_LT(pairs, 3U * 343);
}

TEST_F(Union, IsTheListAfterParticlesHaveLeftTheirSubDomains) {
  System whole = gas(triclinic(), 200);
  auto domain = spread(whole, 1);
  support::Random random(3);
  for (auto& position : whole.positions) position[random.integer(0, 2)] += random.real(-5, 5);
  auto const positions = snapshot_of(x);
  auto const names = front_of(index, domain.owned());
  for (int n = 0; n < 3 * domain.owned(); ++n)
    positions(n / 3, n % 3) = whole.positions[names[n / 3]][n % 3];
  Kokkos::deep_copy(x, positions);
  domain.find_ghosts(2, x, index);
  EXPECT_GT(expect_union(domain, whole, 2.0), 700U);
}

}  // namespace
}  // namespace plesio::test
