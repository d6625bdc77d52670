#include "harness/expected_pairs.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

#include "geometry/lattice.hpp"

namespace plesio::test {
namespace {

using support::Entry;
using support::Row;

support::System const& rows_of(Expected const& expected) {
  return expected.queries != nullptr ? *expected.queries : expected.system;
}

std::vector<Row> reference(Expected const& expected, double width) {
  Options options;
  options.half = expected.options.half;
  options.strict = expected.options.strict;
  options.nearest = expected.options.nearest;
  options.shifts = true;
  auto const search = [&] {
    return support::reference_rows(expected.system, widened(expected.rules, width), options,
                                   expected.queries);
  };
  if (expected.name == nullptr) return search();
  static std::map<std::pair<std::string, double>, std::vector<Row>> kept;
  auto const [place, is_new] = kept.try_emplace({expected.name, width});
  if (is_new) place->second = search();
  return place->second;
}

/// Works out which image a pair is of, and checks its vector.
Entry entry_of(Pair<> const& pair, Expected const& expected, Box const& box,
               Triple<Vector> const& duals) {
  Vector const& from = rows_of(expected).positions.at(pair.i);
  Vector const& to = expected.system.positions.at(pair.j);
  Entry entry{pair.j, 0, 0, 0, pair.special};
  double size = norm(pair.vector);
  for (int a = 0; a < 3; ++a) {
    if (!box.is_periodic(a)) continue;
    entry.at(1 + a) = static_cast<int>(std::lround(dot(pair.vector - (to - from), duals[a])));
    size += norm(from) + norm(to) + (std::abs(entry.at(1 + a)) + 100) * norm(box.vector(a));
  }
  double const error = norm(pair.vector - support::vector_between(from, to, entry, box));
  double const squared = dot(pair.vector, pair.vector);
  double const rounding = expected.band > 0 ? 1e-6 * squared + 0x1p-148 : 1e-15 * squared;
  if (error > expected.band + 1e-14 * size ||
      std::fabs(pair.squared_distance - squared) > rounding) {
    ADD_FAILURE() << "the vector from " << pair.i << " to " << pair.j << " is off by " << error
                  << ", or its square is not " << pair.squared_distance;
  }
  return entry;
}

}  // namespace

Rules cutoffs_of(Rules const& rules) {
  Rules cutoffs = rules;
  cutoffs.excluded_groups = {};
  cutoffs.exclude_intra = cutoffs.exclude_inter = 0;
  cutoffs.special = {};
  return cutoffs;
}

Rules widened(Rules rules, double width) {
  if (rules.add_radii || rules.cutoff > 0) rules.cutoff += width;
  for (auto& types : rules.type_cutoffs) types.cutoff += types.cutoff > 0 ? width : 0;
  return rules;
}

void expect_same(std::vector<Pair<>> const& found, Expected const& expected) {
  auto const most = reference(expected, expected.band);
  auto const boxes = support::row_boxes(expected.system, most.size());
  std::vector<Row> rows(most.size());
  Box const* known = nullptr;
  Triple<Vector> duals{};
  for (Pair<> const& pair : found) {
    if (known != boxes.at(pair.i)) {
      known = boxes.at(pair.i);
      duals = detail::geometry::given_lattice(*known).duals;
    }
    rows.at(pair.i).push_back(entry_of(pair, expected, *known, duals));
    if (testing::Test::HasFailure()) return;
  }
  if (expected.band == 0) {
    EXPECT_EQ(support::first_difference(rows, most), std::nullopt);
    return;
  }
  auto const least = reference(expected, -expected.band);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::sort(rows[i].begin(), rows[i].end());
    ASSERT_TRUE(std::includes(most[i].begin(), most[i].end(), rows[i].begin(), rows[i].end()))
        << "row " << i << " has too much";
    ASSERT_TRUE(std::includes(rows[i].begin(), rows[i].end(), least[i].begin(), least[i].end()))
        << "row " << i << " lacks a pair";
  }
}

std::vector<Digest> digests_of(std::vector<Pair<>> const& found, Expected const& expected) {
  support::System const& system = rows_of(expected);
  std::vector<Digest> digests(system.size());
  for (int i = 0; i < system.owned(); ++i) digests[i].stores = system.active ? 0 : 1;
  for (int const i : system.active.value_or(std::vector<int>())) {
    digests[i].stores = i < system.owned() ? 1 : 0;
  }
  for (Pair<> const& pair : found) digests.at(pair.i) += Digest::of(pair.i, pair.j, pair.special);
  return digests;
}

}  // namespace plesio::test
