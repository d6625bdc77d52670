// Views with two columns or with spare rows.

#include <Kokkos_Core.hpp>
#include <cmath>

#include <plesio/plesio.hpp>

#include "harness/errors.hpp"
#include "harness/md_systems.hpp"
#include "harness/visited_pairs.hpp"
#include "support/upload.hpp"

namespace plesio::test {
namespace {

using support::System;

class Shapes : public EachKernels {
 protected:
  template <class Input>
  static void expect_list(Input const& particles, System const& system, Rules const& rules,
                          Options const& options) {
    auto const list = host_copy(Space(), build(Space(), particles, system.box, rules, options));
    EXPECT_GT(list.pairs(), 500);
    EXPECT_EQ(support::first_difference(support::rows_of(list),
                                        support::reference_rows(system, rules, options)),
              std::nullopt);
  }
};
PLESIO_ON_EACH_KERNELS(Shapes);

/// So many `columns` of the positions, and then NaN up to so many `rows`.
Kokkos::View<double**> positions_in(System const& system, int rows, int columns) {
  Kokkos::View<double**> x("x", rows, columns);
  auto const host = Kokkos::create_mirror_view(x);
  for (int i = 0; i < rows; ++i) {
    for (int k = 0; k < columns; ++k) host(i, k) = i < system.size() ? system.positions[i][k] : NAN;
  }
  Kokkos::deep_copy(x, host);
  return x;
}

TEST_P(Shapes, TwoColumnsArePositionsInAPlane) {
  System system(gas(Box::periodic(20, 15), 500));
  for (Vector& position : system.positions) position[2] = 0;
  auto const x = positions_in(system, 500, 2);
  expect_list(x, system, 1.5, options());
  Options nearest = options();
  nearest.nearest = 6;
  expect_list(x, system, no_cutoff, nearest);

  VerletList pairs(Space(), 1.5, 0.2, {false, GetParam()});
  pairs.update(x, system.box);
  EXPECT_GT(expect_pairs<Space>(pairs, {system, 1.5}), 500U);
  EXPECT_EQ(system.box.volume(), 300);
  EXPECT_TRUE(refuses([&] { return build(Space(), x, Box::periodic(20, 15, 9), 1.5); }, "no z"));
}

TEST_P(Shapes, SpareRowsAreNeitherReadNorMoved) {
  System const system = molecules(triclinic(), 300);
  auto const x = positions_in(system, 350, 3);
  auto radii = system.radii;
  radii.resize(400, 1e30);
  auto const radius = support::copy_to(Space(), "radii", radii);
  Particles particles(x, 300);
  particles.radii = radius;
  Rules rules(0.1);
  rules.add_radii = true;
  expect_list(particles, system, rules, options());
  EXPECT_TRUE(refuses([&] { return Particles(x, 351); }, "350 rows"));

  SpatialSort sorter(Space(), GetParam());
  sorter.sort(Kokkos::subview(x, std::pair(0, 300), Kokkos::ALL), system.box, 2, radius);
  auto const order = on_host(sorter.permutation());
  auto const sorted = on_host(radius);
  for (int p = 0; p < 400; ++p) EXPECT_EQ(sorted(p), radii[p < 300 ? order(p) : p]);
}

}  // namespace
}  // namespace plesio::test
