#include <algorithm>

#include "harness/paths.hpp"
#include "support/names.hpp"

namespace plesio::test {

Rebuild EveryPath::builder(Options options) {
  options.kernels = GetParam().kernels;
  options.algorithm = GetParam().algorithm;
  return GetParam().make_builder(options);
}

Built EveryPath::build(Snapshot const& snapshot, double cutoff, Options const& options) {
  return builder(options)(snapshot, cutoff, false);
}

std::int64_t EveryPath::expect_exact(Snapshot snapshot, double cutoff, Options options,
                                     bool as_float) {
  options.shifts = options.shifts || snapshot.box.needs_shifts(cutoff);
  SCOPED_TRACE(testing::Message() << support::name_of(options.layout) << ", half " << options.half
                                  << ", shifts " << options.shifts << ", float " << as_float);
  auto const built = builder(options)(snapshot, cutoff, as_float);
  if (as_float) support::round_to_float(snapshot);
  auto const expected = support::brute_force(snapshot, cutoff, options);
  EXPECT_EQ(support::first_difference(built.rows, expected).value_or(""), "");
  if (options.sorted) {
    EXPECT_TRUE(built.rows == expected) << "a row is not sorted";
  }

  std::size_t pairs = 0;
  std::size_t longest = 0;
  for (auto const& row : expected) {
    pairs += row.size();
    longest = std::max(longest, row.size());
  }
  EXPECT_EQ(built.pairs, static_cast<std::int64_t>(pairs));
  EXPECT_EQ(built.max_count, static_cast<int>(longest));
  EXPECT_EQ(built.options.kernels, GetParam().kernels);
  EXPECT_EQ(built.options.algorithm, GetParam().algorithm);
  return built.pairs;
}

std::int64_t EveryPath::expect_always_exact(Snapshot const& snapshot, double cutoff) {
  auto const full = expect_exact(snapshot, cutoff, {});
  for (unsigned flags = 1; flags < 8; ++flags) {
    Options options;
    options.half = (flags & 1U) != 0;
    options.layout = (flags & 2U) != 0 ? Layout::padded : Layout::csr;
    options.shifts = (flags & 4U) != 0;
    if (options.shifts && snapshot.box.needs_shifts(cutoff)) break;  // Done already.
    EXPECT_EQ(expect_exact(snapshot, cutoff, options) * (options.half ? 2 : 1), full);
  }
  return full;
}

INSTANTIATE_TEST_SUITE_P(, EveryPath, testing::ValuesIn(all_paths()),
                         testing::PrintToStringParamName());

}  // namespace plesio::test
