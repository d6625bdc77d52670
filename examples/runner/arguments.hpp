#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include <plesio/io/snapshot.hpp>
#include <plesio/options.hpp>

#include "support/workloads.hpp"

namespace plesio::runner {

struct BuildRequest {
  std::string file;
  io::Selection selection;
  double cutoff = 0;
  Options options;
  bool single_precision = false;
  int repeat = 1;
  bool verify = false;
  bool json = false;
  std::string output;
};

struct GenerateRequest {
  std::string workload;
  support::Order order = support::Order::spatial;
  std::uint64_t seed = support::default_seed;
  std::string output;
};

struct InfoRequest {};

/// Help or the version: the answer is already there.
struct TextRequest {
  std::string text;
};

using Request = std::variant<TextRequest, BuildRequest, GenerateRequest, InfoRequest>;

/// `arguments` has neither the program's name nor Kokkos's flags. Throws `InvalidInput`.
Request parse_arguments(std::vector<std::string> const& arguments);

}  // namespace plesio::runner
