// Requests that no machine has the memory for. Counting their pairs would take hours.

#include <cmath>
#include <filesystem>
#include <regex>

#include "base/memory.hpp"
#include "harness/errors.hpp"
#include "harness/files.hpp"
#include "harness/md_systems.hpp"
#include "harness/paths.hpp"

namespace plesio::test {
namespace {

/// The bytes that the refusal of `request` names. The builder must then take a small one.
double refused_bytes(Rebuild const& rebuild, Request const& request) {
  std::string cause;
  try {
    rebuild(request);
  } catch (Error const& error) {
    cause = error.what();
  }
  EXPECT_EQ(rebuild({crystal(4, 1), 1}).pairs, 64 * 6);
  std::smatch match;
  EXPECT_TRUE(std::regex_search(cause, match, std::regex(R"((\S+) bytes)"))) << cause;
  return match.empty() ? 0 : std::stod(match[1]);
}

Options with_shifts(Layout layout = Layout::csr, int capacity = 0) {
  Options options;
  options.shifts = true;
  options.layout = layout;
  options.capacity = capacity;
  return options;
}

constexpr double unit_ball = 4.18879;

TEST_P(EveryPath, RefusesACutoffInTheWrongUnitWithTheBytes) {
  // The second has more images than a row can count.
  for (double const cutoff : {400.0, 4000.0}) {
    double const bytes = 16 * 27000 * unit_ball * std::pow(cutoff, 3);
    for (auto const& options :
         {with_shifts(), with_shifts(Layout::padded), with_shifts(Layout::csr, 9)}) {
      EXPECT_NEAR(refused_bytes(builder(options), {crystal(30, 1), cutoff}) / bytes, 1, 0.2);
    }
  }
}

TEST_P(EveryPath, RefusesAMillionCoincidentParticles) {
  Snapshot const collapsed{std::vector<Vector>(1'000'000), Box::open(), {}};
  EXPECT_NEAR(refused_bytes(builder(), {collapsed, 1}) / 4e12, 1, 0.01);
}

TEST_P(EveryPath, RefusesATableThatOneClumpMakesTooWide) {
  Snapshot system{std::vector<Vector>(60'000), Box::open(), {}};
  add_clump(system, {10, 10, 10}, 1e4, 2'000'000);
  EXPECT_NEAR(
      refused_bytes(builder(with_shifts(Layout::padded)), {system, 1}) / (16 * 6e4 * 2.06e6), 1,
      0.2);
}

TEST_P(EveryPath, RefusesABatchInWhichOneSystemIsInTheWrongUnit) {
  System batch;
  for (int n = 0; n < 500; ++n) batch.join(n == 321 ? crystal(16, 0.004) : crystal(4, 1));
  double const bytes = 16 * 4096 * unit_ball * std::pow(1.5 / 0.004, 3);
  EXPECT_NEAR(refused_bytes(builder(with_shifts()), {batch, 1.5}) / bytes, 1, 0.2);
}

TEST_P(EveryPath, ForecastsTheListThatRulesLeave) {
  // All pairs of these would take 160 GB.
  System system(Snapshot{std::vector<Vector>(100'000), Box::open(), {}});
  system.active = {7};
  EXPECT_EQ(builder(with_shifts())({system, 1}).pairs, 99'999);
}

TEST_P(EveryPath, ForgetsTheWidthOfAMuchSmallerSystemsTable) {
  auto const rebuild = builder(with_shifts(Layout::padded));
  EXPECT_GT(rebuild({crystal(1, 1), 50}).max_count, 500'000);
  System system(crystal(40, 1));
  system.active = {0};
  EXPECT_EQ(rebuild({system, 1}).pairs, 6);
}

TEST_P(EveryPath, KeepsARaisedCapacityFromAMuchLargerSystem) {
  auto const rebuild = builder(with_shifts(Layout::padded, 8));
  EXPECT_TRUE(rebuild({crystal(4, 1), 1}).fitted);
  EXPECT_FALSE(rebuild({crystal(1, 1), 70}).fitted);
  // The capacity that one row needed would make this table 180 GB.
  auto const built = rebuild({crystal(20, 1), 1});
  EXPECT_TRUE(built.fitted);
  EXPECT_EQ(built.pairs, 6 * 8000);
}

TEST(FreeMemory, IsTheLeastThatTheMachineTheGroupsAndTheLimitsLeave) {
  Folder const root;
  auto const after = [&](std::string const& name, std::string const& contents) {
    std::filesystem::create_directories(std::filesystem::path(root.path(name)).parent_path());
    static_cast<void>(root.file(name, contents));
    return detail::free_host_bytes(root.path(""));
  };
  double const installed = after("proc/self/limits", "Max address space  unlimited  unlimited\n");
  EXPECT_TRUE(installed > 1e8 && installed < 1e15);
  EXPECT_EQ(after("proc/meminfo", "MemFree: 1 kB\nMemAvailable:  90 kB\nSwapFree: 10 kB\n"),
            102400);
  after("proc/self/cgroup", "4:memory:/old\n0::/job/step\n");
  EXPECT_EQ(after("sys/fs/cgroup/job/step/memory.max", "max\n"), 102400);
  EXPECT_EQ(after("sys/fs/cgroup/job/memory.max", "90000\n"), 90000);
  EXPECT_EQ(after("sys/fs/cgroup/job/memory.stat", "anon_thp 5\nanon 10000\nfile 70000\n"), 80000);
  EXPECT_EQ(after("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "70000\n"), 70000);
  after("proc/self/status", "VmSize:\t10 kB\n");
  EXPECT_EQ(after("proc/self/limits", "Max address space  60240  unlimited  bytes\n"), 50000);
}

}  // namespace
}  // namespace plesio::test
