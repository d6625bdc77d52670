// Real structures with counts that ASE confirmed. They belong to others and are not in this
// project, so these tests skip unless PLESIO_REFERENCE_DATA says where they are.

#include <fstream>
#include <sstream>

#include "runner/run.hpp"

namespace plesio::test {
namespace {

void expect_row(std::filesystem::path const& folder, std::string const& line) {
  SCOPED_TRACE(line);
  std::string file;
  std::string frame;
  std::string cutoff;
  std::string options;
  std::array<std::int64_t, 4> expected{};
  std::istringstream(line) >> file >> frame >> cutoff >> options >> expected[0] >> expected[1] >>
      expected[2] >> expected[3];
  auto const flags = "--frame " + frame + " --cutoff " + cutoff;
  auto const full = report(folder / file, flags);
  EXPECT_EQ((std::array<std::int64_t, 4>{full["particles"], full["pairs"], full["min_neighbors"],
                                         full["max_neighbors"]}),
            expected);
  EXPECT_EQ(report(folder / file, flags + " --half --layout padded --verify")["pairs"],
            expected[1] / 2);
}

class Reference : public testing::TestWithParam<char const*> {};

TEST_P(Reference, RowsGiveTheirCounts) {
  char const* const variable = std::getenv("PLESIO_REFERENCE_DATA");
  std::filesystem::path const root = variable != nullptr ? variable : PLESIO_REFERENCE_DATA;
  if (root.empty()) GTEST_SKIP() << "PLESIO_REFERENCE_DATA is not set";
  std::ifstream table(root / GetParam() / "expected.tsv");
  int checked = 0;
  for (std::string line; std::getline(table, line);) {
    auto const kind = std::filesystem::path(line.substr(0, line.find('\t'))).extension();
    if (kind != ".h5md" && kind != ".extxyz" && kind != ".xyz") continue;
    expect_row(root / GetParam(), line);
    ++checked;
  }
  EXPECT_GT(checked, 0) << "no rows under " << root;
}

INSTANTIATE_TEST_SUITE_P(, Reference, testing::Values("real", "edge"),
                         [](auto const& test) { return test.param; });

}  // namespace
}  // namespace plesio::test
