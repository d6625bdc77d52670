#pragma once

// The SIMD kernels, each for a range of tiles or rows. They run with the widest vectors that this
// CPU has.

#include <algorithm>
#include <cstdint>

#include <plesio/detail/loops/pair_source.hpp>

#include "search/backend.hpp"
#include "search/compact_rows.hpp"
#include "search/special_pairs.hpp"
#include "search/tree.hpp"

// Vectors whose size is not known at compile time cannot be members of a class. The few CPUs
// that end at SSSE3 are not worth the time that it takes to compile, and run the plainest code.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

namespace plesio::detail::simd {

/// For each mask of 8 lanes, the lanes that it has, in rising order and times `factor`.
template <class T, unsigned factor>
struct BasicCompressTable {
  static constexpr int lanes = 8;

  alignas(32) T sources[1 << lanes][lanes]{};

  constexpr BasicCompressTable() noexcept {
    for (unsigned mask = 0; mask < 1U << lanes; ++mask) {
      int count = 0;
      for (int lane = 0; lane < lanes; ++lane) {
        if ((mask >> lane & 1U) != 0) sources[mask][count++] = static_cast<T>(lane * factor);
      }
    }
  }
};

using CompressTable = BasicCompressTable<std::int32_t, 1>;

inline constexpr CompressTable compress_table;

void search_tiles(search::SearchArgs const& args, search::Pass pass,
                  search::SearchOutput const& output, int first, int last);

void expand_tiles(search::SearchArgs const& args, search::SearchOutput const& output, int first,
                  int last);

/// Whether the rows of a search for the nearest lie close enough together to share their walks.
inline bool suits_bundles(search::TreeSearch const& args) {
  if (!args.test.rules.queries) return true;
  double const members_each =
      std::clamp(1.0 * args.work.nearest * args.work.nearest / 4, 2.0, 16.0);
  return args.query_order != nullptr && args.work.tasks * members_each >= args.members();
}

/// With `TreeWork::settled`, it first tries bundles, or else the search for the nearest one of
/// scattered queries.
void search_tree(search::TreeSearch const& args, int worker);

void search_balls(search::BallSearch const& args, int first, int last);

void sort_rows(Rows const& rows, int first, int last);

/// Whether the rules treat each special pair of some rows alike in its other row.
bool partners_name_each_other(search::SearchArgs const& args, int first, int last);

/// Writes the counts and packs of some tiles, and their leaders if `rows` has an array for them.
void write_packs(search::CompactRows const& rows, int first, int last);

/// See selection.hpp.
template <class Scalar>
bool select_pairs(LoopRows const& source, void* selection);

LoopKernels loop_kernels(LoopRows const& rows, bool mixed);

// The seldom taken paths of the search use no vectors. They are most of its code, so they are
// compiled once, and not into each kernel for each instruction set.

/// `search::write_hits`.
int write_hits(search::SearchArgs const& args, Rows const& rows, int i, int column,
               search::Block const& block, search::Mask hits);

/// `SpecialPairs::drop` and `flag`, for a row that no other thread works on.
void drop_partner(search::SpecialPairs const& row, int n);
void flag_partner(search::SpecialPairs const& row, int n);

}  // namespace plesio::detail::simd
