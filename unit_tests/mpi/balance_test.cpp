// Cuts that share an uneven system evenly.

#include <algorithm>
#include <cmath>

#include <plesio/plesio.hpp>

#include "harness/errors.hpp"
#include "mpi/world.hpp"
#include "support/upload.hpp"

namespace plesio::test {
namespace {

io::Snapshot plummer_sphere(int count) {
  support::Random random(3);
  io::Snapshot sphere;
  while (static_cast<int>(sphere.positions.size()) < count) {
    Vector const x{random.real(-1, 1), random.real(-1, 1), random.real(-1, 1)};
    if (norm(x) < 1) sphere.positions.push_back(x / std::sqrt(1 - dot(x, x)));
  }
  return sphere;
}

/// Some layers of a crystal at the bottom of a tall box.
io::Snapshot pile(bool is_periodic) {
  auto layers = crystal(20, 1);
  layers.positions.resize(1200);
  layers.box = {{20, 0, 0}, {0, 20, 0}, {0, 0, 300}, {true, true, is_periodic}};
  return layers;
}

class Balance : public OnRanks {
 protected:
  /// The largest of the ranks' `loads` over their mean.
  [[nodiscard]] double imbalance(double load) const {
    auto const all = gather(std::vector{load});
    return *std::max_element(all.begin(), all.end()) * ranks.size() /
           std::accumulate(all.begin(), all.end(), 0.0);
  }

  /// Migrates, and checks that the ranks' lists together have the pairs of `whole`.
  void expect_all_pairs(mpi::Domain<>& domain, int owned, io::Snapshot const& whole,
                        double cutoff) {
    domain.migrate(owned, x, index);
    domain.find_ghosts(cutoff, x, index);
    auto const own = build(Space(), domain.particles(x), domain.local_box(), cutoff).pairs();
    auto const all = gather(std::vector{own});
    auto const expected =
        build(Space(), io::positions_view(Space(), whole), whole.box, cutoff).pairs();
    EXPECT_GT(expected, 1000);
    EXPECT_EQ(std::accumulate(all.begin(), all.end(), std::int64_t{0}), expected);
  }
};

TEST_F(Balance, GivesEachRankItsShareOfAPileOrASphere) {
  for (auto const& whole : {pile(true), pile(false), plummer_sphere(3000)}) {
    for (int variant = 0; variant < 4; ++variant) {
      SCOPED_TRACE(variant);
      mpi::DomainOptions options;
      options.ghosts = variant % 2 == 0 ? mpi::Ghosts::images : mpi::Ghosts::copies;
      // The cuts must then divide the layers of the pile.
      if (variant >= 2) options.grid = {1, 1, 0};
      mpi::Domain<> domain(Space(), ranks, whole.box, options);
      int const dealt = load(whole);
      domain.balance(dealt, x);
      expect_all_pairs(domain, dealt, whole, 1.2);
      EXPECT_LT(imbalance(domain.owned()), 1.01);
    }
  }
}

TEST_F(Balance, CutsAPileAcrossItsLayersAndFollowsAStrainedBox) {
  auto whole = pile(true);
  mpi::Domain<> domain(Space(), ranks, whole.box);
  domain.balance(load(whole), x);
  EXPECT_EQ(domain.grid()[2], 1);

  for (Vector& position : whole.positions) position *= 2;
  whole.box = Box::periodic(40, 40, 600);
  domain.set_box(whole.box, {});
  expect_all_pairs(domain, load(whole), whole, 2.4);
  EXPECT_LT(imbalance(domain.owned()), 1.01);
}

TEST_F(Balance, SharesWeightsAfterAnEvenCut) {
  auto const whole = plummer_sphere(3000);
  auto const weights_of = [&](std::vector<int> const& names) {
    std::vector<float> weights;
    weights.reserve(names.size());
    for (int const i : names) weights.push_back(whole.positions[i][0] > 0 ? 9 : 1);
    return weights;
  };
  auto domain = spread(whole, 0.1);
  if (ranks.size() > 2) {
    EXPECT_GT(imbalance(domain.owned()), 1.5);
  }
  domain.balance(domain.owned(), x,
                 support::copy_to(Space(), "weights", weights_of(front_of(index, domain.owned()))));
  expect_all_pairs(domain, domain.owned(), whole, 0.3);
  auto const weights = weights_of(front_of(index, domain.owned()));
  EXPECT_LT(imbalance(std::accumulate(weights.begin(), weights.end(), 0.0)), 1.01);
}

TEST_F(Balance, RefusesBadWeightsOnAllRanksAndKeepsItsCutsWithoutParticles) {
  auto const whole = gas(triclinic(), 700);
  auto domain = spread(whole, 2);
  int const owned = domain.owned();
  Kokkos::View<double*> const weights("weights", owned);
  if (is_last()) Kokkos::deep_copy(Kokkos::subview(weights, 2), -1);
  EXPECT_TRUE(refuses([&] { domain.balance(owned, x, weights); }, "the weight of particle 2"));
  EXPECT_TRUE(refuses([&] { domain.balance(owned, x, Kokkos::View<double*>("few", 1)); },
                      "there are 1 weights"));
  domain.balance(0, x);
  expect_all_pairs(domain, owned, whole, 2);
  EXPECT_EQ(domain.owned(), owned);
}

}  // namespace
}  // namespace plesio::test
