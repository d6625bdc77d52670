#pragma once

#include <climits>
#include <cstdint>

#include "geometry/grid.hpp"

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
    if (!place.valid) {
      lower(first_invalid, particle);
      return;
    }
    for (int a = 0; a < 3; ++a) {
      lower(lowest + a, place.cell[a]);
      lower(negated_highest + a, -place.cell[a]);
    }
    if (place.clamped) lower(first_clamped, particle);
  }

  PLESIO_FUNCTION void merge(Survey const& other) {
    for (int field = 0; field < field_count; ++field) lower(field, other.fields[field]);
  }

  [[nodiscard]] PLESIO_FUNCTION bool empty() const { return fields[lowest] == none; }
  [[nodiscard]] PLESIO_FUNCTION bool clamped() const { return fields[first_clamped] != none; }

 private:
  PLESIO_FUNCTION void lower(int field, int value) { fields[field] = min(fields[field], value); }
};

/// What binning has found out about one set of particles.
struct Census {
  Survey survey;
  int tiles;
  /// Only the CUDA kernels keep these two: the particles that are packed, and whether those with
  /// consecutive indices tend to lie in different cells.
  int points;
  bool shuffled;
  /// A bound on the pair tests that crowded cells take. In a batch, all cells count.
  double crowding;
};

/// A cell with more particles than this is crowded.
inline constexpr int crowded_cell = 64;

/// Something wrong with one particle or system.
enum class Fault : std::uint8_t {
  position,
  type,
  radius,
  active,
  special,
  outgrown,  ///< Its radius is larger than the build was planned for.
  box,       ///< The system's box does not suit the cutoff.
};
inline constexpr int fault_kinds = 7;

/// Sizes are sorted into at most this many classes, which takes at most this many sets.
inline constexpr int max_classes = 4;
inline constexpr int max_sets = 6 * max_classes - 4;

struct RowTotals {
  std::int64_t pairs;
  int max_count;
};

/// Notes are counted in multiples of this, and their lines of 32 words below it.
inline constexpr std::uint64_t one_note = std::uint64_t{1} << 32U;

/// The room that so many notes take, with two words each in their directory.
PLESIO_FUNCTION std::int64_t note_words(std::uint64_t notes) {
  return static_cast<std::int64_t>(32 * (notes % one_note) + 2 * (notes / one_note));
}

/// The ints of the least piece of memory that a GPU reads or writes.
inline constexpr int sector_ints = 8;

/// What the kernels of one build tell each other and the host.
struct Status {
  RowTotals totals;
  /// The notes that the count took, or would have taken.
  std::uint64_t notes;
  /// The same for the notes of a plain build: see cuda/words.cuh.
  std::uint64_t word_sectors;
  /// For the particles and then for the queries, the first with each fault, or `Survey::none`.
  /// Only a batch or a build with rules fills this in, and each survey has its own bad positions.
  int offenders[2 * fault_kinds];
  Census sets[max_sets];

  /// The ints that the notes take, of whichever kind they are.
  [[nodiscard]] std::int64_t note_size() const {
    return note_words(notes) + static_cast<std::int64_t>(word_sectors) * sector_ints;
  }
};

/// The first thing wrong with a build's input.
struct Finding {
  /// An index into `Status::offenders`, or -1 if all is well.
  int fault = -1;
  int offender = Survey::none;

  [[nodiscard]] PLESIO_FUNCTION bool is(Fault kind) const {
    return fault >= 0 && fault % fault_kinds == static_cast<int>(kind);
  }

  PLESIO_FUNCTION void keep_first(Finding const& other) {
    if (other.offender < offender) *this = other;
  }
};

/// Which parts of a `Status` a build has filled in.
struct StatusUse {
  bool offenders;
  int sets;
  /// A bit for each set of queries.
  unsigned query_sets;

  /// The first bad box, or else the first bad particle, or else the first that has outgrown the
  /// plan.
  [[nodiscard]] PLESIO_FUNCTION Finding find_fault(Status const& status) const {
    Finding first;
    Finding outgrown;
    for (int n = 0; n < 2 * fault_kinds && offenders; ++n) {
      Finding const found{n, status.offenders[n]};
      if (found.offender == Survey::none) continue;
      if (found.is(Fault::box)) return found;
      (found.is(Fault::outgrown) ? outgrown : first).keep_first(found);
    }
    for (int n = 0; n < sets; ++n) {
      first.keep_first({(query_sets >> n & 1U) != 0 ? fault_kinds : 0,
                        status.sets[n].survey.fields[Survey::first_invalid]});
    }
    return first.fault >= 0 ? first : outgrown;
  }

  [[nodiscard]] double crowding(Status const& status) const {
    double most = 0;
    for (int n = 0; n < sets; ++n) most = max(most, status.sets[n].crowding);
    return most;
  }
};

}  // namespace plesio::detail
