#pragma once

// The notes of a plain build. A *word* is up to 32 consecutive points of a tile's stencil, and each
// of the tile's rows has a mask of those that it holds. Four words make a *group*, and their masks
// or first points a `Quad`. From the middle of a tile's notes, the rows' masks follow group after
// group, and the groups' first points go backwards.

#include "cuda/warp.cuh"
#include "search/cell_grid.hpp"

namespace plesio::detail {

using Quad = uint4;

inline constexpr int group_size = 4;

/// The rows that a tile has masks for. They fill whole sectors, since parts are slow to write.
__device__ inline int noted_rows(int rows) { return rows + (rows & 1); }

/// Where a row finds its masks.
struct RowNote {
  unsigned sector;  ///< The middle of its tile's notes.
  int row;          ///< Its number within the tile.
  int rows;         ///< The tile's `noted_rows`.
};

struct TileNotes {
  Quad* middle;
  /// From one group's masks to the next. If it is zero, all groups share one place.
  int stride;

  __device__ unsigned* masks(unsigned word, int row) const {
    return &middle[std::int64_t{word / group_size} * stride + row].x + word % group_size;
  }

  __device__ unsigned* first_point(unsigned word) const {
    return &(middle - 1 - (stride > 0 ? word / group_size : 0))->x + word % group_size;
  }
};

__device__ inline TileNotes notes_of(Job const& job, RowNote const& note) {
  return {reinterpret_cast<Quad*>(job.notes) + 2 * std::int64_t{note.sector}, note.rows};
}

/// Packing has finished with `slots` and `members`, so they keep the row notes.
__device__ inline void put_row_note(Bins const& bins, int key, RowNote const& note) {
  bins.slots[key] = static_cast<int>(note.sector);
  bins.members[key] = note.rows * warp_size + note.row;
}

__device__ inline RowNote row_note(Bins const& bins, int key) {
  auto const packed = static_cast<unsigned>(bins.members[key]);
  return {static_cast<unsigned>(bins.slots[key]), static_cast<int>(packed % warp_size),
          static_cast<int>(packed / warp_size)};
}

/// Rows are expanded 32 at a time. By index their entries lie side by side, which a table needs and
/// short CSR rows gain from. By point they share their candidates, as they do anyway in spatial
/// order.
__device__ inline bool expands_by_index(Job const& job) {
  constexpr std::int64_t full_tile = 26;
  Census const& census = *job.own.census;
  return job.rows.padded() || (!census.shuffled && census.points <= full_tile * census.tiles);
}

/// The index of each point, in `ranks`, which packing no longer needs.
__device__ inline int* point_indices(Bins const& bins) { return bins.ranks; }

__device__ inline bool has_room_for(Job const& job, std::uint64_t sectors) {
  return sectors <= static_cast<std::uint64_t>(job.note_capacity) / sector_ints;
}

/// Whether the count has written all its masks down, so that the fill need not search.
__device__ inline bool has_all_words(Job const& job) {
  return job.takes_notes && has_room_for(job, job.status->word_sectors);
}

}  // namespace plesio::detail
