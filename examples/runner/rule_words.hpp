#pragma once

// The words of the flags that make rules. Each function throws `InvalidInput`.

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <plesio/rules.hpp>
#include <plesio/triple.hpp>

namespace plesio::runner {

/// Each is the number of a type, or the name of a species.
using TypePair = std::array<std::string, 2>;

struct PairCutoff {
  TypePair types;
  double cutoff;
};

/// Nothing if `word` is a name.
std::optional<int> type_number(std::string_view word);

double parse_cutoff(std::string_view word);

/// Such as "drop,keep,flag".
std::array<Special, 3> parse_special(std::string_view word);

/// Such as "xy" or "none".
Triple<bool> parse_periodic(std::string_view word);

/// Such as "1-2", "H-O,3-3" and "1-2:4.5,Ni-P:6".
TypePair parse_type_pair(std::string_view word);
std::vector<TypePair> parse_type_pairs(std::string_view word);
std::vector<PairCutoff> parse_type_cutoffs(std::string_view word);

}  // namespace plesio::runner
