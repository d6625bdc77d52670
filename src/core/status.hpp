#pragma once

#include <climits>
#include <cstdint>

#include "core/grid.hpp"

namespace plesio::detail {

/// What locating found out about a set of particles. Every field merges by minimum, which lets
/// native kernels merge it with one kind of atomic.
struct Survey {
  enum Field : std::uint8_t {
    lowest = 0,           ///< Three fields: the lowest occupied cell along each axis.
    negated_highest = 3,  ///< Three fields: minus the highest.
    first_invalid = 6,    ///< The first particle that could not be located.
    first_clamped = 7,    ///< The first particle that was clamped into range.
    field_count = 8,
  };
  static constexpr int none = INT_MAX;

  int fields[field_count];

  PLESIO_FUNCTION void clear() {
    for (int& field : fields) field = none;
  }

  PLESIO_FUNCTION void include(int particle, Place const& place) {
    for (int a = 0; a < 3; ++a) {
      lower(lowest + a, place.cell[a]);
      lower(negated_highest + a, -place.cell[a]);
    }
    if (!place.valid) lower(first_invalid, particle);
    if (place.clamped) lower(first_clamped, particle);
  }

  [[nodiscard]] PLESIO_FUNCTION bool failed() const { return fields[first_invalid] != none; }
  [[nodiscard]] PLESIO_FUNCTION bool clamped() const { return fields[first_clamped] != none; }

 private:
  PLESIO_FUNCTION void lower(int field, int value) { fields[field] = lesser(fields[field], value); }
};

/// What the kernels of one build tell each other and the host.
struct Status {
  Survey survey;
  std::int64_t pairs;
  int max_count;
  int tiles;
};

}  // namespace plesio::detail
