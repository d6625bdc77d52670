#pragma once

#include <cstdint>

#include "search/report.hpp"

namespace plesio::detail {

/// Keeps slot numbers, two per particle, within an int.
inline constexpr int max_particles = 1'000'000'000;

/// A hash table of this size is at most half full, since every occupied cell holds a particle.
constexpr int slot_capacity(int particles) { return 2 * particles + 128; }

/// The arrays of a counting sort by cell. Each occupied cell has a slot of its own.
struct Bins {
  int capacity;  ///< The slots that are allocated.

  Cell* cells;   ///< Per particle.
  Shift* wraps;  ///< Per particle.
  int* slots;    ///< Per particle: its cell's slot, or -1.
  int* ranks;    ///< Per particle: its place within the cell, in order of arrival.

  int* starts;   ///< Per slot, and one more: first a count, then where the slot's members start.
  int* owners;   ///< Per slot, if hashed: a particle of the cell that took it, or `no_owner`.
  int* members;  ///< The particles, slot after slot. They may be read four at a time.

  /// Per particle of a batch, and otherwise null. Two systems share no cell.
  int const* system_of;
};

inline constexpr int no_owner = -1;

/// The first coordinate in `Bins::cells` of a particle that is invalid or belongs to another set.
inline constexpr int not_binned = INT_MIN;

PLESIO_FUNCTION bool is_binned(Bins const& bins, int i) { return bins.cells[i][0] != not_binned; }

/// Maps cells to slots. If the occupied cells' bounding block fits, each of its cells has a slot,
/// x fastest. Otherwise, and in a batch, cells are hashed, so that empty volume costs neither time
/// nor memory.
class CellTable {
 public:
  PLESIO_FUNCTION CellTable(Survey const& survey, Bins const& bins) {
    int const capacity = bins.capacity;
    std::int64_t volume = 1;
    // An empty set has one slot, which no cell maps to.
    for (int a = 0; a < 3 && !survey.empty(); ++a) {
      lowest_[a] = survey.fields[Survey::lowest + a];
      extents_[a] = 1 - survey.fields[Survey::negated_highest + a] - lowest_[a];
      volume = min<std::int64_t>(volume * extents_[a], capacity + 1);
    }
    hashed_ = volume > capacity || bins.system_of != nullptr;
    size_ = hashed_ ? capacity - static_cast<int>(capacity % probe_step == 0)
                    : static_cast<int>(volume);
  }

  [[nodiscard]] PLESIO_FUNCTION int size() const { return size_; }
  [[nodiscard]] PLESIO_FUNCTION bool hashed() const { return hashed_; }

  /// The slot of `particle`'s `cell`, which takes one if it has none yet; -1 if it is not binned.
  /// `exchange(address, value)` atomically stores `value` if `no_owner` is there, and returns what
  /// was there.
  template <class Exchange>
  [[nodiscard]] PLESIO_FUNCTION int claim(Bins const& bins, int particle, Cell const& cell,
                                          Exchange exchange) const {
    if (cell[0] == not_binned) return -1;
    if (!hashed_) return dense_slot(cell);
    int const system = bins.system_of != nullptr ? bins.system_of[particle] : 0;
    for (int slot = hash(cell, system);; slot = next(slot)) {
      int const owner = exchange(bins.owners + slot, particle);
      if (owner == no_owner || lies_in(bins, owner, cell, system)) return slot;
    }
  }

  /// The slot of `cell`, or -1 if it has none. All claims must have finished.
  [[nodiscard]] PLESIO_FUNCTION int find(Bins const& bins, Cell const& cell, int system) const {
    for (int a = 0; a < 3; ++a) {
      if (cell[a] < lowest_[a] || cell[a] - lowest_[a] >= extents_[a]) return -1;
    }
    if (!hashed_) return dense_slot(cell);
    for (int slot = hash(cell, system);; slot = next(slot)) {
      int const owner = bins.owners[slot];
      if (owner == no_owner) return -1;
      if (lies_in(bins, owner, cell, system)) return slot;
    }
  }

 private:
  [[nodiscard]] PLESIO_FUNCTION static bool lies_in(Bins const& bins, int particle,
                                                    Cell const& cell, int system) {
    return bins.cells[particle] == cell &&
           (bins.system_of == nullptr || bins.system_of[particle] == system);
  }

  [[nodiscard]] PLESIO_FUNCTION int dense_slot(Cell const& cell) const {
    return (cell[0] - lowest_[0]) +
           extents_[0] * ((cell[1] - lowest_[1]) + extents_[1] * (cell[2] - lowest_[2]));
  }

  /// Blocks of 4 by 4 by 4 cells are hashed to consecutive slots, so that near cells stay near in
  /// memory. A probe steps over a whole block, by a prime that does not divide the table's size.
  static constexpr int probe_step = 67;

  [[nodiscard]] PLESIO_FUNCTION int hash(Cell const& cell, int system) const {
    std::uint64_t state = static_cast<std::uint64_t>(system) << 32U;
    unsigned within = 0;
    for (int a = 2; a >= 0; --a) {
      auto const coordinate = static_cast<std::uint32_t>(cell[a]);
      within = 4 * within + coordinate % 4;
      state = (state + coordinate / 4) * 0x9E3779B97F4A7C15U;
      state ^= state >> 29U;
    }
    auto const block = ((state >> 32U) * static_cast<std::uint64_t>(size_)) >> 32U;
    return wrapped(static_cast<int>(block + within));
  }

  [[nodiscard]] PLESIO_FUNCTION int next(int slot) const { return wrapped(slot + probe_step); }
  [[nodiscard]] PLESIO_FUNCTION int wrapped(int slot) const {
    return slot < size_ ? slot : slot - size_;
  }

  Cell lowest_{};
  Triple<int> extents_{};
  int size_;
  bool hashed_;
};

}  // namespace plesio::detail
