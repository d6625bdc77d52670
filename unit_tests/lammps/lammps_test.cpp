// Plesio against real runs of LAMMPS, which record.cpp makes.

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include "harness/paths.hpp"
#include "runner/run.hpp"

namespace plesio::test {
namespace {

using Json = nlohmann::json;

bool has_lammps() { return !std::string(PLESIO_RECORD_LAMMPS).empty(); }

Json record(std::string const& what, Folder const& folder) {
  auto const outcome = run_program(PLESIO_RECORD_LAMMPS, what + " " + shell_word(folder.path("")));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return Json::parse(contents_of(folder.path(what + ".json")));
}

System system_of(Json const& run) {
  System system;
  for (auto const& x : run["x"]) system.positions.push_back({x[0], x[1], x[2]});
  system.ghosts = run["ghosts"];
  run["id"].get_to(system.ids);
  run["type"].get_to(system.types);
  run["mask"].get_to(system.groups);
  run["molecule"].get_to(system.molecules);
  run["bonds"].get_to(system.bonds);
  return system;
}

/// What record.cpp's commands for a system mean.
Rules rules_of(Json const& run) {
  constexpr std::uint32_t first = 2;
  constexpr std::uint32_t second = 4;
  constexpr double skin = 0.25;
  Rules rules(2 + skin);
  auto const& box = run["box"];
  rules.global_box = Box({box[0], 0, 0}, {box[3], box[1], 0}, {box[4], box[5], box[2]});
  rules.types = 4;
  if (run["name"] == "mixture") {
    rules.type_cutoffs = {{1, 1, 0.75 + skin}, {1, 3, 1.25 + skin}};
    rules.excluded_types = {{2, 3}};
    rules.excluded_groups = {{first, second}};
  } else if (run["name"] == "molecular") {
    rules.special = {Special::drop, Special::keep, Special::flag};
    rules.exclude_intra = first;
    rules.exclude_inter = second;
  } else if (run["name"] == "triclinic") {
    rules.special = {Special::flag, Special::flag, Special::drop};
  } else if (run["name"] != "atomic") {
    rules.special = {Special::drop, Special::flag, Special::flag};
  }
  return rules;
}

std::vector<Row> rows_of(Json const& list) {
  std::vector<Row> rows;
  for (auto const& entries : list) {
    auto& row = rows.emplace_back();
    for (int const entry : entries) {
      auto const bits = static_cast<unsigned>(entry);
      row.push_back({static_cast<int>(bits & 0x3FFFFFFFU), 0, 0, 0, static_cast<int>(bits >> 30U)});
    }
    std::sort(row.begin(), row.end());
  }
  return rows;
}

/// Each pair as two ids, the period that leads to the second's image, and the special level. Of the
/// two ways to write one it takes the lesser.
auto physical_pairs(System const& system, std::vector<Row> const& rows) {
  std::map<std::int64_t, Vector> owned;
  for (int i = 0; i < system.owned(); ++i) owned[system.ids[i]] = system.positions[i];
  std::vector<std::array<std::int64_t, 6>> pairs;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (auto const& entry : rows[i]) {
      int const j = entry[0];
      std::array<std::int64_t, 6> forward{system.ids[i], system.ids[j], 0, 0, 0, entry[4]};
      std::array<std::int64_t, 6> backward{system.ids[j], system.ids[i], 0, 0, 0, entry[4]};
      for (int k = 0; k < 3; ++k) {
        forward.at(2 + k) = std::lround(10 * (system.positions[j][k] - owned[system.ids[j]][k]));
        backward.at(2 + k) = -forward.at(2 + k);
      }
      pairs.push_back(std::min(forward, backward));
    }
  }
  std::sort(pairs.begin(), pairs.end());
  return pairs;
}

TEST_P(EveryPath, FindsThePairsAndFlagsOfLammps) {
  if (!has_lammps()) GTEST_SKIP() << "LAMMPS was not found";
  Folder const folder;
  auto const runs = record("lists", folder);
  EXPECT_EQ(runs.size(), 12U);
  for (auto const& run : runs) {
    auto const system = system_of(run);
    for (int variant = 0; variant < 4; ++variant) {
      Options options{variant % 2 == 1, variant / 2 == 0 ? Layout::csr : Layout::padded};
      options.newton = run["newton"];
      SCOPED_TRACE(testing::Message() << run["name"] << ", newton " << options.newton << ", half "
                                      << options.half << ", padded " << variant / 2);
      auto const found = build(system, rules_of(run), options).rows;
      auto const expected = rows_of(run[options.half ? "half" : "full"]);
      auto const pairs = physical_pairs(system, expected);
      EXPECT_GT(pairs.size(), 300U);
      auto const is_flagged = [](auto const& pair) { return pair[5] > 0; };
      EXPECT_EQ(std::any_of(pairs.begin(), pairs.end(), is_flagged), !system.bonds.empty());
      EXPECT_TRUE(physical_pairs(system, found) == pairs);
      // With Newton on, LAMMPS's bins decide which of the two rows holds a pair.
      if (options.half && options.newton) continue;
      EXPECT_EQ(support::first_difference(found, expected), std::nullopt);
    }
  }
}

TEST(Lammps, HasTheEnergyAndPressureOfTheMdExample) {
  if (!has_lammps()) GTEST_SKIP() << "LAMMPS was not found";
  Folder const folder;
  auto const expected = record("md", folder);
  for (int variant = 0; variant < 4; ++variant) {
    std::string const potential = variant % 2 == 0 ? "lj" : "morse";
    bool const mixed = variant >= 2;
    auto const outcome = run_program(PLESIO_MD, shell_word(folder.path("start.data")) + " " +
                                                    potential + (mixed ? " 100 mixed" : " 100"));
    auto const rows = numbers_in(outcome.out);
    ASSERT_EQ(rows.size(), 3U) << outcome.err;
    EXPECT_EQ(rows.back().at(0), 100);
    for (int n = 0; n < 3; ++n) {
      EXPECT_NEAR(rows.front().at(1 + n), expected[potential][0][n], mixed ? 1e-5 : 1e-10)
          << variant;
      EXPECT_NEAR(rows.back().at(1 + n), expected[potential][1][n], mixed ? 1e-3 : 1e-6) << variant;
    }
  }
}

TEST(Lammps, HasTheRadialDistributionOfTheRunner) {
  if (!has_lammps()) GTEST_SKIP() << "LAMMPS was not found";
  Folder const folder;
  auto const expected = record("md", folder)["rdf"];
  for (auto const& [flags, column] : {std::pair{"", 1}, {" --pair 1-2", 3}}) {
    auto const outcome = run("rdf " + shell_word(folder.path("start.data")) + flags +
                             " --cutoff 2.5 --bins 25 -o " + shell_word(folder.path("g.csv")));
    auto const rows = numbers_in(contents_of(folder.path("g.csv")));
    ASSERT_EQ(rows.size(), expected.size()) << outcome.err;
    for (std::size_t n = 0; n < rows.size(); ++n) {
      EXPECT_NEAR(rows[n].at(0), expected[n][0], 1e-8);
      EXPECT_NEAR(rows[n].at(1), expected[n][column], 1e-7);
      EXPECT_NEAR(rows[n].at(2), expected[n][column + 1], 1e-7);
    }
  }
}

}  // namespace
}  // namespace plesio::test
