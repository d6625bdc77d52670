#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <plesio/io/snapshot.hpp>
#include <plesio/options.hpp>
#include <plesio/rules.hpp>

#include "rule_words.hpp"
#include "support/workloads.hpp"

namespace plesio::runner {

/// Which pairs of which frames a command is about.
struct PairRequest {
  std::string file;
  io::Selection selection;
  /// The part of each frame that this rank reads.
  io::Slice slice;
  bool all_frames = false;
  /// Empty unless it is asked for.
  std::optional<int> threads;
  /// Without the rules about types, which each frame settles from the next two.
  Rules rules;
  std::vector<TypePair> excluded_types;
  std::vector<PairCutoff> type_cutoffs;
  /// For g(r): the types of the central particles and of their neighbors.
  std::optional<TypePair> pair;
};

struct RdfRequest : PairRequest {
  int bins = 200;
  std::string output = "rdf.csv";
  std::string svg;
};

struct BuildRequest : PairRequest {
  Options options;
  bool batch = false;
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

using Request = std::variant<TextRequest, BuildRequest, RdfRequest, GenerateRequest, InfoRequest>;

/// `arguments` has neither the program's name nor Kokkos's flags. Throws `InvalidInput`.
Request parse_arguments(std::vector<std::string> const& arguments);

}  // namespace plesio::runner
