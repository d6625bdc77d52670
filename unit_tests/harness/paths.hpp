#pragma once

// Runs a build on any execution space, kernels and algorithm, for tests that include no Kokkos.

#include <gtest/gtest.h>

#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include <plesio/statistics.hpp>

#include "support/reference.hpp"

namespace plesio::test {

using io::Snapshot;
using support::Row;

using support::System;

/// One call of a builder.
struct Request {
  Request(System asked, Rules asked_rules)
      : system(std::move(asked)), rules(std::move(asked_rules)) {}

  System system;
  Rules rules;
  bool as_float = false;
  std::optional<System> queries;
  /// Whether the build has `predicate_keeps` as its predicate.
  bool filtered = false;
  /// If set, the list is then pruned to these rules, with the particles at `moved`.
  std::optional<Rules> pruned;
  std::vector<Vector> moved;
  /// Whether all edge arrays are wanted too.
  bool edges = false;
  /// Whether the native kernels of a GPU must take the search for sparse cells.
  bool is_sparse = false;
};

PLESIO_FUNCTION bool predicate_keeps(int i, int j, int special) {
  return (i + j + special) % 3 != 0;
}

/// i, j and the shift; the vector and the distance.
using Edge = std::pair<std::array<int, 5>, std::array<double, 4>>;

struct Built {
  std::vector<Row> rows;
  std::int64_t pairs = 0;
  int max_count = 0;
  Options options;
  std::vector<int> inner_counts;
  std::vector<int> border_rows;
  std::vector<int> active_rows;
  std::vector<double> kth_distances;
  /// What `Builder::finish` returned.
  bool fitted = true;
  std::vector<Edge> edges;
  Statistics statistics;
};

/// Builds with one builder into one list, call after call, and fails the test if the list's plain
/// views disagree with its accessors.
using Rebuild = std::function<Built(Request const&)>;

struct Path {
  std::string name;
  Kernels kernels;
  Algorithm algorithm;
  bool on_gpu;
  /// Empty if this build lacks the execution space or the kernels.
  std::function<Rebuild(Options const&)> make_builder;
};

inline std::ostream& operator<<(std::ostream& out, Path const& path) { return out << path.name; }

/// Whether the native kernels run on a GPU, and were compiled for one with tensor cores.
bool has_tensor_cores();

/// The names of the kernels that Kokkos launches for `work`.
std::vector<std::string> portable_kernels_of(std::function<void()> const& work);

/// Every path, also those that cannot run here.
std::vector<Path> all_paths();

/// The same for `Algorithm::tree`.
std::vector<Path> tree_paths();

/// Tests of this fixture run on each path.
class EveryPath : public testing::TestWithParam<Path> {
 protected:
  void SetUp() override {
    if (!GetParam().make_builder) GTEST_SKIP() << "this build lacks these kernels";
  }

  static Rebuild builder(Options options = {});
  static Built build(System const& system, Rules const& rules, Options const& options = {});

  /// Compares with brute force for `options`, with shifts if the box needs them, and returns the
  /// number of pairs.
  static std::int64_t expect_exact(Snapshot snapshot, double cutoff, Options options,
                                   bool as_float = false);

  /// The same for any request, and for the inner counts and the lists of rows too.
  static std::int64_t expect_exact(Request const& request, Options options);

  /// The same for full and half lists, in both layouts, with and without shifts. Returns the number
  /// of pairs in the full list.
  static std::int64_t expect_always_exact(Snapshot const& snapshot, double cutoff);

  /// The same for any request, on top of `options`. With ghosts, half lists are not half as long.
  static std::int64_t expect_always_exact(Request const& request, Options const& options = {});
};

/// Tests of this one run on the search of a tree, with each execution space and kernel family.
class EveryTree : public EveryPath {};

}  // namespace plesio::test
