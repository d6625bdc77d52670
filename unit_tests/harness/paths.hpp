#pragma once

// Runs a build on any execution space, kernels and algorithm, for tests that include no Kokkos.

#include <gtest/gtest.h>

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "support/brute_force.hpp"

namespace plesio::test {

using io::Snapshot;
using support::Row;

struct Built {
  std::vector<Row> rows;
  std::int64_t pairs = 0;
  int max_count = 0;
  Options options;
};

/// Builds with one builder into one list, call after call, and fails the test if the list's plain
/// views disagree with its accessors.
using Rebuild = std::function<Built(Snapshot const&, double cutoff, bool as_float)>;

struct Path {
  std::string name;
  Kernels kernels;
  Algorithm algorithm;
  /// Empty if this build of Kokkos lacks the execution space.
  std::function<Rebuild(Options const&)> make_builder;
};

inline std::ostream& operator<<(std::ostream& out, Path const& path) { return out << path.name; }

/// Every path, also those that cannot run here.
std::vector<Path> all_paths();

/// Tests of this fixture run on each path.
class EveryPath : public testing::TestWithParam<Path> {
 protected:
  void SetUp() override {
    if (!GetParam().make_builder) GTEST_SKIP() << "this Kokkos has no Cuda back end";
  }

  static Rebuild builder(Options options = {});
  static Built build(Snapshot const& snapshot, double cutoff, Options const& options = {});

  /// Compares with brute force for `options`, with shifts if the box needs them, and returns the
  /// number of pairs.
  static std::int64_t expect_exact(Snapshot snapshot, double cutoff, Options options,
                                   bool as_float = false);

  /// The same for full and half lists, in both layouts, with and without shifts. Returns the number
  /// of pairs in the full list.
  static std::int64_t expect_always_exact(Snapshot const& snapshot, double cutoff);
};

}  // namespace plesio::test
