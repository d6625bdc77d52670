#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "kokkos/views.hpp"
#include "search/cell_grid.hpp"

namespace plesio::detail {

/// Owns the memory in which a count takes notes for its fill. It is sized by the build before, and
/// a fill whose notes had no room searches again.
template <class ExecutionSpace>
class NoteRoom {
 public:
  /// False while notes would take much memory, and more than their list.
  [[nodiscard]] bool are_worthwhile() const { return worthwhile_; }

  void lend(Job& job) const {
    job.notes = notes_.data();
    job.note_capacity = capacity();
  }

  /// Whether the notes that were last observed had room.
  [[nodiscard]] bool sufficed() const { return wanted_ <= capacity(); }

  /// A count of `rows` has taken so many `words` of notes, or would have.
  void observe(std::int64_t words, int rows) {
    wanted_ = words;
    words_per_row_ = static_cast<double>(words) / rows;
  }

  /// Makes room for the notes that were observed since the last call.
  void keep(ExecutionSpace const& exec, int rows, std::int64_t pairs) {
    worthwhile_ = words_per_row_ * rows <= static_cast<double>(max(pairs, +little));
    if (worthwhile_)
      reserve(exec, notes_, "plesio::notes", round_up<std::int64_t>(wanted_, sector_ints));
    wanted_ = 0;
  }

  /// Makes room for the notes of a liquid that fills the list of `job`. In a small box, cells may
  /// be much wider than the cutoff.
  void guess(ExecutionSpace const& exec, Job const& job) {
    std::int64_t const rows = job.rows.size;
    std::int64_t const entries = job.rows.capacity * (job.rows.padded() ? rows : 1);
    std::int64_t const words = entries / (job.extra.any || job.rules.half ? 2 : 4) + 4 * rows;
    reserve(exec, notes_, "plesio::notes", max(words, min(4 * words, +little)));
  }

 private:
  static constexpr std::int64_t little = 1 << 20;

  /// Kernels number the sectors in 32 bits.
  [[nodiscard]] std::int64_t capacity() const {
    return min<std::int64_t>(notes_.size() / sector_ints, UINT32_MAX) * sector_ints;
  }

  Kokkos::View<int*, typename ExecutionSpace::memory_space> notes_;
  std::int64_t wanted_ = 0;
  double words_per_row_ = 0;
  bool worthwhile_ = true;
};

}  // namespace plesio::detail
