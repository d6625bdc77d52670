// Large systems with few particles in a cell, which have a kernel of their own on CUDA.

#include "harness/md_systems.hpp"
#include "harness/paths.hpp"
#include "support/uneven.hpp"

namespace plesio::test {
namespace {

class SparseCells : public EveryPath {
 protected:
  static constexpr int count = 70000;

  /// In both layouts, as a full and as a half list.
  static void expect_sparse(Request request, Options options = {}) {
    request.is_sparse = true;
    for (int n = 0; n < 3; ++n) {
      options.half = n > 0;
      options.layout = n == 1 ? Layout::padded : Layout::csr;
      EXPECT_GT(expect_exact(request, options), count / 10);
    }
  }
};

TEST_P(SparseCells, HoldThePairsOfAnyBox) {
  // The second has a last pencil of one cell, and the third has two cells along each of two axes.
  for (Box const& box : {Box({40, 0, 0}, {-9, 38, 0}, {5, 11, 36}, {true, true, true}),
                         Box::periodic(65.5, 30, 30), Box::periodic(9000, 2.1, 2.5),
                         Box({150, 0, 0}, {3, 20, 0}, {0, 0, 20}, {false, true, false})}) {
    Request request(gas(box, count), 1);
    for (int i = 0; i < count; i += 7) request.system.positions[i] -= (i % 5) * box.vector(1);
    expect_sparse(request);
  }
}

TEST_P(SparseCells, DecideTiesAtTheCutoff) {
  Request request(crystal(42, 0.1), 0.1);
  expect_sparse(request);
  Options options;
  options.strict = true;
  request.as_float = true;
  expect_sparse(request, options);
}

TEST_P(SparseCells, MayHaveSomeLongRows) {
  Request request(gas(Box::periodic(40, 40, 40), count), 1);
  add_clump(request.system, {38.5, 7, 7}, 3, 900);
  expect_sparse(request);
  Options options;
  options.capacity = 200;
  expect_sparse(request, options);
}

TEST_P(SparseCells, HoldTheContactsOfGrainsBesideBoulders) {
  Request request(support::grains(count, 1.5), support::grain_rules());
  expect_sparse(request);
  for (int const i : {3, 40000}) request.system.radii[i] = 1.8;
  request.is_sparse = true;
  EXPECT_EQ(builder()(request).statistics.searches, 2);
  expect_exact(request, {});
}

TEST_P(SparseCells, FollowTheRulesOfASubDomain) {
  // The box is so thin that particles are near their own ghosts.
  System whole = molecules(Box::periodic(150, 150, 0.9), count / 2);
  Rules rules(0.95);
  rules.excluded_groups = {{1U << 31U, 2}};
  rules.exclude_intra = 1;
  Options options;
  options.newton = true;
  expect_sparse({sub_domain(whole, 0, 1, rules.cutoff), rules}, options);

  whole = molecules(Box::periodic(42, 42, 42), count);
  whole.active = every(2, count);
  expect_sparse({whole, rules});
}

TEST_P(SparseCells, AreLeftToTheTilesIfTheyAreFuller) {
  EXPECT_GT(expect_exact({gas(Box::periodic(20, 20, 20), count), 1}, {}), 30 * count);
}

std::vector<Path> native_gpu_paths() {
  std::vector<Path> paths;
  for (Path const& path : all_paths()) {
    if (path.on_gpu && path.kernels == Kernels::native && path.algorithm == Algorithm::binned)
      paths.push_back(path);
  }
  return paths;
}

INSTANTIATE_TEST_SUITE_P(, SparseCells, testing::ValuesIn(native_gpu_paths()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace plesio::test
