#pragma once

// Under extra rules, counting a CSR list takes notes of what it finds, and the fill expands those
// instead of searching again. A note is some lines of 32 words from the front of `Job::notes`, and
// has an entry in a directory that grows from the back. Notes may be expanded in any order.
//
// | Line     | A note of masks, for one stage of one tile | A note of single entries |
// | 0        | each row's index, or -1                    | the same                 |
// | 1        | its length so far                          | the same                 |
// | 2 and on | a candidate's index for each lane          | the entry                |
// | then     | each word of the `MaskTable`, for each row |                          |

#include <cstdint>

#include "cuda/mask_table.cuh"
#include "search/cell_grid.hpp"

namespace plesio::detail {

struct alignas(8) NoteEntry {
  static constexpr int unused = -1;

  unsigned line;
  /// The candidates per lane, 0 for single entries, or `unused`.
  int per_lane;
};

/// The words before line `n` of a note.
__device__ inline int note_line(int n) { return n * warp_size; }

__device__ inline NoteEntry* note_entry(Job const& job, std::int64_t number) {
  return reinterpret_cast<NoteEntry*>(job.notes + job.note_capacity) - 1 - number;
}

/// Whether the count's notes are all there, so that the fill need not search.
__device__ inline bool has_all_notes(Job const& job) {
  return job.takes_notes && note_words(job.status->notes) <= job.note_capacity;
}

/// One warp's way to take notes. A row is written fastest if its pieces are written at the same
/// time, so the warp draws places in the directory several at once, and its notes stay together.
class NoteTaker {
 public:
  /// Room for one note. Asking early and opening late hides the wait for the counter.
  struct Room {
    std::uint64_t before;
    std::uint64_t size;
  };

  __device__ explicit NoteTaker(Job const& job) : job_(job) {}

  __device__ Room ask(int lines, bool of_masks) const {
    int const entries = of_masks ? group * static_cast<int>(taken_ == group) : 1;
    Room room{0, entries * one_note + lines};
    if (lane_index() == 0 && job_.takes_notes) {
      room.before =
          atomicAdd(reinterpret_cast<unsigned long long*>(&job_.status->notes), room.size);
    }
    return room;
  }

  /// Writes the first two lines, and returns the lane's word of the third; null if there is no
  /// room.
  __device__ int* open(Room const& room, int per_lane, int i, int found) {
    std::uint64_t const before = from_lane(room.before, 0);
    auto const entries = static_cast<int>(room.size / one_note);
    auto first = static_cast<unsigned>(before / one_note);
    int own = 0;
    if (per_lane > 0) {
      if (entries > 0) {
        first_ = first;
        taken_ = 0;
      }
      first = first_;
      own = taken_++;
    }
    if (!job_.takes_notes || note_words(before + room.size) > job_.note_capacity) return nullptr;

    auto const line = static_cast<unsigned>(before % one_note);
    int const lane = lane_index();
    if (lane == own || lane < entries) {
      *note_entry(job_, first + lane) = {line, lane == own ? per_lane : NoteEntry::unused};
    }
    int* const words = job_.notes + std::int64_t{line} * warp_size + lane;
    words[0] = i;
    words[warp_size] = found;
    return words + note_line(2);
  }

 private:
  static constexpr int group = 16;

  Job const& job_;
  unsigned first_ = 0;
  int taken_ = group;
};

/// The tile's particles up to the last of `rows`.
__device__ inline int rows_spanned(unsigned rows) { return warp_size - __clz(rows); }

__device__ inline int mask_note_lines(int per_lane, unsigned rows) {
  return 2 + per_lane + divide_up(rows_spanned(rows), 2);
}

}  // namespace plesio::detail
