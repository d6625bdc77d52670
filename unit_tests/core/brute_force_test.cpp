// The reference has to be right too, and the comparison has to be able to fail.

#include "support/brute_force.hpp"

#include <gtest/gtest.h>

namespace plesio::test {
namespace {

using support::first_difference;
using support::Row;

TEST(BruteForce, FindsThePairsOfAWorkedExample) {
  io::Snapshot const snapshot{
      {{0, 0, 0}, {1, 0, 0}, {0, 5, 0}}, Box({2, 0, 0}, {}, {}, {true, false, false}), {}};
  Options options;
  options.shifts = true;
  EXPECT_EQ(support::brute_force(snapshot, 1, options),
            (std::vector<Row>{{{1, -1, 0, 0}, {1, 0, 0, 0}}, {{0, 0, 0, 0}, {0, 1, 0, 0}}, {}}));
  options.strict = true;
  EXPECT_EQ(support::brute_force(snapshot, 1, options), std::vector<Row>(3));
}

TEST(BruteForce, NamesTheFirstDifference) {
  std::vector<Row> const expected{{}, {{2}, {5}}};
  EXPECT_EQ(first_difference({{}, {{5}, {2}}}, expected), std::nullopt);
  EXPECT_EQ(first_difference({{}, {{2, 0, 0, 0, 1}, {5}}}, {{}, {{2, 0, 0, 0, 3}, {5}}}),
            "row 1 has an extra neighbor 2 with shift (0, 0, 0) and special level 1");
  EXPECT_EQ(first_difference({{}, {{5}}}, expected), "row 1 lacks neighbor 2 with shift (0, 0, 0)");
  EXPECT_EQ(first_difference({{}, {{2}, {5}, {5}}}, expected),
            "row 1 has an extra neighbor 5 with shift (0, 0, 0)");
  EXPECT_EQ(first_difference({{}, {{2}, {5, 0, -1, 0}}}, expected),
            "row 1 has an extra neighbor 5 with shift (0, -1, 0)");
  EXPECT_EQ(first_difference({{}}, expected), "there are 1 rows rather than 2");
}

}  // namespace
}  // namespace plesio::test
