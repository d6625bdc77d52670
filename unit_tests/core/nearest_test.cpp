// Lists of each particle's nearest neighbors, on every path.

#include "harness/errors.hpp"
#include "harness/md_systems.hpp"
#include "harness/paths.hpp"

namespace plesio::test {
namespace {

Options nearest(int count) {
  Options options;
  options.nearest = count;
  return options;
}

TEST_P(EveryPath, KeepsTheNearestWithinTheCutoff) {
  Snapshot const line{
      {{0, 0, 0}, {1, 0, 0}, {2.5, 0, 0}, {9.75, 0, 0}, {6, 0, 0}}, Box::periodic(10, 10, 10), {}};
  Options options = nearest(2);
  options.sorted = true;
  EXPECT_EQ(build(line, 3, options).rows,
            (std::vector<Row>{{{1}, {3}}, {{0}, {3}}, {{0}, {1}}, {{0}, {1}}, {}}));
  for (int const count : {1, 12, 33, 1000}) {
    EXPECT_GE(expect_always_exact(Request(gas(triclinic(), 300), 2.7), nearest(count)), 300);
  }
}

TEST_P(EveryPath, TakesEquallyNearNeighborsByIndexAndShift) {
  Options options = nearest(2);
  options.shifts = options.sorted = true;
  EXPECT_EQ(build(crystal(1, 1), 2, options).rows,
            (std::vector<Row>{{{0, -1, 0, 0}, {0, 0, -1, 0}}}));
  EXPECT_EQ(expect_always_exact(Request(crystal(5, 1), 2), nearest(10)), 1250);
  EXPECT_EQ(expect_always_exact(Request(crystal(2, 0.1), 0.5), nearest(50)), 400);
  Snapshot const coincident{std::vector<Vector>(300, {1, 2, 3}), Box::open(), {}};
  EXPECT_EQ(expect_exact(coincident, 1, nearest(70)), 300 * 70);
}

TEST_P(EveryPath, ChoosesTheNearestAmongThoseThatPassEveryRule) {
  Request request(molecules(triclinic(), 400), every_rule(3.5));
  request.filtered = true;
  request.system.ghosts = 100;
  Options options = nearest(9);
  options.split = true;
  EXPECT_GT(expect_always_exact(request, options), 1500);
  request.filtered = false;
  request.queries = molecules(triclinic(), 50, 2);
  EXPECT_GT(expect_always_exact(request, options), 250);
}

TEST_P(EveryPath, RaisesAFixedCapacityForAllWithinTheCutoff) {
  for (auto const layout : {Layout::csr, Layout::padded}) {
    Options options = nearest(6);
    options.layout = layout;
    options.capacity = 8;
    auto const rebuild = builder(options);
    Request const request(crystal(5, 1), 1.5);
    // A native binned search may have left out enough of the others to fit.
    Built built = rebuild(request);
    if (GetParam().kernels == Kernels::portable) {
      EXPECT_FALSE(built.fitted);
    }
    if (!built.fitted) built = rebuild(request);
    EXPECT_EQ(support::first_difference(built.rows, support::brute_force(request.system, 1, {})),
              std::nullopt);
  }
}

TEST_P(EveryPath, RefusesNearestThatMakeNoSense) {
  Options half = nearest(4);
  half.half = true;
  EXPECT_TRUE(refuses([&] { return builder(half); }, "cannot be half"));
  EXPECT_TRUE(refuses([] { return builder(nearest(-1)); }, "nearest must not be negative"));
  EXPECT_TRUE(refuses([] { return build(crystal(2, 1), 1, nearest(4)); }, "ask for shifts"));
}

}  // namespace
}  // namespace plesio::test
