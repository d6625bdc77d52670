// Real structures with counts that ASE or LAMMPS confirmed. They belong to others and are not in
// this project, so these tests skip unless PLESIO_REFERENCE_DATA says where they are.

#include <fstream>
#include <sstream>

#include "runner/run.hpp"

namespace plesio::test {
namespace {

void expect_row(std::filesystem::path const& folder, std::string const& line) {
  SCOPED_TRACE(line);
  std::vector<std::string> fields;
  std::istringstream in(line);
  for (std::string field; std::getline(in, field, '\t');) fields.push_back(field);
  auto const& file = fields.at(0);
  auto const flags =
      "--frame " + fields[1] + " --cutoff " + fields[2] + (fields[3] == "-" ? "" : " " + fields[3]);
  if (fields.at(8).find("refusal") != std::string::npos) {
    auto const outcome = run("build " + shell_word(folder / file) + " " + flags);
    if (fields[8] == "refusal" || outcome.status != 0) {
      EXPECT_TRUE(fails_with(outcome, file));
      return;
    }
  }
  std::array<std::int64_t, 4> expected{};
  for (int n = 0; n < 4; ++n) expected.at(n) = std::stoll(fields.at(4 + n));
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
    if (line.empty() || line.rfind("file\t", 0) == 0) continue;
    expect_row(root / GetParam(), line);
    ++checked;
  }
  EXPECT_GT(checked, 0) << "no rows under " << root;
}

INSTANTIATE_TEST_SUITE_P(, Reference, testing::Values("real", "edge", "files", "files2"),
                         [](auto const& test) { return test.param; });

}  // namespace
}  // namespace plesio::test
