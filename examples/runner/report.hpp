#pragma once

#include <cstdint>
#include <iosfwd>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <plesio/statistics.hpp>

#include "arguments.hpp"

namespace plesio::runner {

/// What `plesio build` found.
struct Report {
  std::int64_t frame = 0;
  std::string unit;
  Box box;
  std::string atom_style;
  std::map<int, std::string> species;
  std::string backend;
  /// The options that were really used.
  Options options;
  /// On several ranks, those of rank 0.
  Statistics statistics;
  int particles = 0;
  std::int64_t pairs = 0;
  /// Those of each system, in a batch.
  std::vector<std::int64_t> system_pairs;
  int min_neighbors = 0;
  int max_neighbors = 0;
  double build_seconds = 0;
  std::vector<std::pair<std::string, double>> phase_seconds;
  bool verified = false;

  /// On several ranks, the times above are the slowest rank's.
  int ranks = 1;
  Triple<int> grid{1, 1, 1};
  std::int64_t ghosts = 0;
  double exchange_seconds = 0;
};

/// Prints text, a row of a table of frames, or JSON, as `request` asks. It is flushed whole.
void print(std::ostream& out, BuildRequest const& request, Report const& report);

}  // namespace plesio::runner
