// Every path against brute force, on random cases. PLESIO_CASES says how many, and PLESIO_SEED
// which is the first.

#include <set>

#include "harness/random_case.hpp"

namespace plesio::test {
namespace {

TEST_P(EveryPath, EqualsBruteForceOnRandomCases) {
  for_random_cases([](Case const& drawn, support::Random& /*random*/) {
    // All pairs of a large case would take a CPU a minute.
    bool const is_slow = GetParam().algorithm == Algorithm::all_pairs && !GetParam().on_gpu;
    if (is_slow && drawn.request.system.size() == large_case) return;
    expect_exact(drawn.request, drawn.options);
  });
}

/// Brute force takes long over a large case, unless it has a GPU.
bool is_quick(Path const& path, Case const& drawn) {
  return drawn.request.system.size() != large_case ||
         (path.on_gpu && drawn.request.rules.cutoff != no_cutoff);
}

TEST_P(EveryPath, EqualsBruteForceOnRandomSizes) {
  std::set<int> searches;
  for_random_cases([&](Case drawn, support::Random& random) {
    spread_sizes(drawn, random);
    add_queries(drawn, random);
    if (!is_quick(GetParam(), drawn)) return;
    expect_exact(drawn.request, drawn.options);
    drawn.options.shifts = true;
    searches.insert(builder(drawn.options)(drawn.request).statistics.searches);
  });
  // A tree beside cells takes two searches, and two tiers take four.
  if (GetParam().algorithm == Algorithm::binned) {
    EXPECT_EQ(searches.count(2) + searches.count(4), 2U);
  }
}

TEST_P(EveryTree, EqualsBruteForceOnRandomCases) {
  for_random_cases([](Case drawn, support::Random& random) {
    int const variant = random.integer(0, 3);
    if (variant == 0) spread_sizes(drawn, random);
    if (variant >= 2) drop_cutoff(drawn, random);
    add_queries(drawn, random);
    if (is_quick(GetParam(), drawn)) expect_exact(drawn.request, drawn.options);
  });
}

TEST(RandomCases, HavePairsAndTiesAndBatches) {
  int with_pairs = 0;
  int with_ties = 0;
  int batches = 0;
  for (int seed = 0; seed < 299; ++seed) {
    auto const request = random_case(seed).request;
    Options strict;
    strict.strict = true;
    auto const rows = support::reference_rows(request.system, request.rules, {});
    with_pairs += static_cast<int>(rows != std::vector<Row>(rows.size()));
    with_ties +=
        static_cast<int>(rows != support::reference_rows(request.system, request.rules, strict));
    batches += static_cast<int>(request.system.is_batch());
  }
  EXPECT_GT(with_pairs, 200);
  EXPECT_GT(with_ties, 50);
  EXPECT_GT(batches, 50);
  EXPECT_EQ(random_case(299).request.system.size(), large_case);
}

}  // namespace
}  // namespace plesio::test
