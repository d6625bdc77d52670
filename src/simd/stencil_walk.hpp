#pragma once

#include "search/stencil.hpp"

namespace plesio::detail {

/// Visits the cells around one tile after another. Most tiles lie well inside a dense table, where
/// the usual stencil of 27 cells has the same slots and offsets around each.
class StencilWalk {
 public:
  explicit StencilWalk(Job const& job) : job_(job), table_(job.other.table()) {}

  /// Calls `visit(begin, end, image, offset, is_home)` for each cell of the stencil.
  template <class Visit>
  void around(Cell const& home, Visit const& visit) {
    int const size = stencil_size(job_.grid);
    bool const usual = has_usual_stencil(job_.grid) && !job_.systems.given();
    int const slot = usual ? inner_slot(home) : -1;
    if (slot >= 0 && !has_pattern_) learn_pattern(home, slot);
    int const* const starts = job_.other.bins.starts;
    for (int entry = 0; entry < size; ++entry) {
      if (slot >= 0) {
        int const* const start = starts + slot + pattern_[entry].index;
        visit(start[0], start[1], no_image, pattern_[entry], entry == usual_stencil / 2);
        continue;
      }
      Cell const step = usual ? usual_step(entry) : stencil_step(job_.grid, entry);
      Run const run = stencil_run(job_, table_, home, step);
      if (run.begin == run.end) continue;
      visit(run.begin, run.end, run.image, filter_point(job_.grid, step, 0), entry == size / 2);
    }
  }

 private:
  static constexpr Shift no_image{};

  [[nodiscard]] int slot_at(Cell const& home, Cell const& step) const {
    return table_.find(job_.other.bins, {home[0] + step[0], home[1] + step[1], home[2] + step[2]},
                       0);
  }

  /// The slot of `home` if the whole stencil lies in a dense table, and otherwise -1.
  [[nodiscard]] PLESIO_FLATTENED int inner_slot(Cell const& home) const {
    if (table_.hashed() || slot_at(home, {-1, -1, -1}) < 0 || slot_at(home, {1, 1, 1}) < 0)
      return -1;
    return slot_at(home, {});
  }

  void learn_pattern(Cell const& home, int slot) {
    for (int entry = 0; entry < usual_stencil; ++entry) {
      Cell const step = stencil_step(job_.grid, entry);
      pattern_[entry] = filter_point(job_.grid, step, slot_at(home, step) - slot);
    }
    has_pattern_ = true;
  }

  Job const& job_;
  CellTable table_;
  /// Each entry's offset, and in `index` how far its slot is from home's.
  Point pattern_[usual_stencil]{};
  bool has_pattern_ = false;
};

}  // namespace plesio::detail
