// Fills rows from their hit masks on a CPU, where a row is contiguous in either layout.

#if defined(PLESIO_SIMD_EXPAND) == defined(HWY_TARGET_TOGGLE)
#ifdef PLESIO_SIMD_EXPAND
#undef PLESIO_SIMD_EXPAND
#else
#define PLESIO_SIMD_EXPAND
#endif

#include <algorithm>

#include "search/search_args.hpp"
#include "simd/special_pairs.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {

/// Compresses the indices of each block into a buffer, since whole vectors would overrun the row.
inline void expand_indices(search::CellGrid const& grid, search::RowMasks const& row, int* target) {
  constexpr int capacity = 1024;
  constexpr Mask vector_bits = ~Mask{0} >> (block_size - lanes);
  int buffer[capacity + block_size];
  int size = 0;
  for (int block = 0; block < row.blocks; ++block) {
    Mask const hits = row.mask(block);
    int const* const indices = grid.indices + row.first(block);
    for (int k = 0; k < block_size; k += lanes) {
      size += compress(load(indices + k), hits >> k & vector_bits, buffer + size);
    }
    if (size < capacity) continue;
    target = std::copy_n(buffer, size, target);
    size = 0;
  }
  std::copy_n(buffer, size, target);
}

/// For a row with fewer hits than blocks. It first lists the blocks that have any, without a
/// branch.
inline void expand_few_indices(search::CellGrid const& grid, search::RowMasks const& row, int count,
                               int* target) {
  Mask hits[search::chunk_blocks + 1];
  int firsts[search::chunk_blocks + 1];
  int size = 0;
  for (int block = 0; block < row.blocks; ++block) {
    hits[size] = row.mask(block);
    firsts[size] = row.first(block);
    size += static_cast<int>(hits[size] != 0);
  }
  for (int k = 0, n = 0; k < count; ++k) {
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the masks have `count` hits.
    target[k] = grid.indices[firsts[n] + lowest_bit(hits[n])];
    hits[n] &= hits[n] - 1;
    n += static_cast<int>(hits[n] == 0);
  }
}

/// While all particles lie inside the box, a block's hits have its image as their shift, and that
/// is mostly zero.
inline void expand_shifts(search::SearchArgs const& args, search::RowMasks const& row, int point,
                          int count, int* shifts) {
  bool const any_outside = args.any_outside();
  Shift const own = args.i_grid.image_flags[point].flags;
  std::fill_n(shifts, std::ptrdiff_t{3} * count, 0);
  for (int block = 0; block < row.blocks; ++block) {
    Mask hits = row.mask(block);
    Shift const image = row.image(block);
    if (!any_outside && (image[0] | image[1] | image[2]) == 0) {
      shifts += std::ptrdiff_t{3} * count_bits(hits);
      continue;
    }
    for (; hits != 0; hits &= hits - 1, shifts += 3) {
      Shift const& other = args.j_grid.image_flags[row.first(block) + lowest_bit(hits)].flags;
      for (int a = 0; a < 3; ++a) shifts[a] = image[a] + own[a] - other[a];
    }
  }
}

HWY_NOINLINE inline void flag_special(search::SearchArgs const& args,
                                      search::SearchOutput const& output, int i, int* entries) {
  RowPartners(args, output, i).flag(entries);
}

inline void expand_tile(search::SearchArgs const& args, search::SearchOutput const& output,
                        search::Tile const& tile) {
  search::Rows const& rows = output.rows;
  for (int point = tile.first; point < tile.first + tile.size; ++point) {
    int const i = args.i_grid.indices[point];
    int const count = i < rows.size ? output.part.size(i) : 0;
    if (count == 0) continue;
    search::RowMasks const row = output.masks.open(output.masks.directory[i]);
    std::int64_t const place = rows.at(i, output.part.begin(i));
    if (count < row.blocks && row.blocks <= search::chunk_blocks) {
      expand_few_indices(args.j_grid, row, count, rows.indices + place);
    } else {
      expand_indices(args.j_grid, row, rows.indices + place);
    }
    if (args.test.rules.flagged_levels != 0) flag_special(args, output, i, rows.indices + place);
    if (rows.shifts != nullptr) expand_shifts(args, row, point, count, rows.shifts + 3 * place);
  }
}

}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
