#pragma once

// The words of the flags that make rules. Each function throws `InvalidInput`.

#include <array>
#include <string_view>
#include <vector>

#include <plesio/rules.hpp>

namespace plesio::runner {

double parse_cutoff(std::string_view word);

/// Such as "drop,keep,flag".
std::array<Special, 3> parse_special(std::string_view word);

/// Such as "1-2", "1-2,3-3" and "1-2:4.5,3-3:6".
std::array<int, 2> parse_type_pair(std::string_view word);
std::vector<std::array<int, 2>> parse_type_pairs(std::string_view word);
std::vector<TypeCutoff> parse_type_cutoffs(std::string_view word);

}  // namespace plesio::runner
