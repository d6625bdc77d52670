// Fills rows from their hit masks on a CPU, where a row is contiguous in either layout.

#if defined(PLESIO_SIMD_EXPAND) == defined(HWY_TARGET_TOGGLE)
#ifdef PLESIO_SIMD_EXPAND
#undef PLESIO_SIMD_EXPAND
#else
#define PLESIO_SIMD_EXPAND
#endif

#include <algorithm>

#include "search/tile_frame.hpp"
#include "simd/special_pairs.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {

/// Fills the indices of a tile's rows, a chunk of blocks at a time. It first finds the blocks in
/// which each row has hits, for all rows together.
class IndexExpander {
 public:
  /// `record` is the first row's. This family's rows take turns with single masks.
  IndexExpander(int const* indices, search::RowMasks const& record)
      : indices_(indices), record_(record) {}

  /// `targets` and `counts` have an element for each row of the record.
  void run(int** targets, int const* counts) {
    for (int first = 0; first < record_.blocks; first += search::chunk_blocks) {
      int const blocks = min(record_.blocks - first, +search::chunk_blocks);
      masks_ = &record_.mask(first);
      for (int block = 0; block < blocks; ++block) firsts_[block] = record_.first(first + block);
      find_used_blocks(blocks);
      for (int row = 0; row < record_.rows; ++row) {
        bool const has_few = counts[row] < blocks && blocks == record_.blocks;
        targets[row] =
            has_few ? expand_few(row, counts[row], targets[row]) : expand(row, targets[row]);
      }
    }
  }

 private:
  void find_used_blocks(int blocks) {
    std::ptrdiff_t const rows = record_.rows;
    for (int row = 0; row < rows && rows < lanes; ++row) {
      used_[row] = 0;
      for (int block = 0; block < blocks; ++block) {
        used_[row] |= static_cast<Mask>(masks_[block * rows + row] != 0) << block;
      }
    }
    for (std::ptrdiff_t start = 0; start < rows && rows >= lanes; start += lanes) {
      std::ptrdiff_t const row = min(start, rows - lanes);
      WordVector unused = hn::Zero(Words());
      for (int block = blocks - 1; block >= 0; --block) {
        auto const is_empty = hn::Eq(load(masks_ + block * rows + row), hn::Zero(Words()));
        unused = hn::Sub(hn::Add(unused, unused), words_of(Words(), is_empty));
      }
      store(hn::AndNot(unused, splat(search::first_bits(blocks))), used_ + row);
    }
  }

  /// Compresses the indices of each block into a buffer, since whole vectors would overrun the row.
  int* expand(int row, int* target) const {
    constexpr Mask vector_bits = ~Mask{0} >> (block_size - lanes);
    int buffer[(search::chunk_blocks + 1) * block_size];
    int* end = buffer;
    Mask const* const masks = masks_ + row;
    std::ptrdiff_t const stride = record_.rows;
    int const* const all = indices_;
    for (Mask rest = used_[row]; rest != 0; rest &= rest - 1) {
      Mask const hits = masks[lowest_bit(rest) * stride];
      int const* const indices = all + firsts_[lowest_bit(rest)];
      for (int k = 0; k < block_size; k += lanes) {
        end += compress(load(indices + k), hits >> k & vector_bits, end);
      }
    }
    std::ptrdiff_t const size = end - buffer;
    if (size < lanes) return std::copy(buffer, end, target);
    for (std::ptrdiff_t k = 0; k < size; k += lanes) {
      store(load(buffer + min(k, size - lanes)), target + min(k, size - lanes));
    }
    return target + size;
  }

  /// For a row with fewer hits than blocks, all of them in this chunk. It has one branch.
  int* expand_few(int row, int count, int* target) const {
    Mask const* const masks = masks_ + row;
    std::ptrdiff_t const stride = record_.rows;
    int const* const all = indices_;
    Mask blocks = used_[row];
    // The hits of the present block that are yet to be written.
    Mask left = ~Mask{0};
    for (int k = 0; k < count; ++k) {
      int const block = lowest_bit(blocks);
      left &= masks[block * stride];
      target[k] = all[firsts_[block] + lowest_bit(left)];
      left &= left - 1;
      auto const is_done = static_cast<Mask>(left == 0);
      blocks &= blocks - is_done;
      left -= is_done;
    }
    return target + count;
  }

  int const* indices_;
  search::RowMasks record_;

  // Of the present chunk.
  Mask const* masks_ = nullptr;
  int firsts_[search::chunk_blocks];
  /// Per row, a bit for each block in which it has hits.
  Mask used_[search::tile_size];
};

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

inline void expand_tile(search::SearchArgs const& args, search::SearchOutput const& output,
                        search::Tile const& tile) {
  search::Rows const& rows = output.rows;
  Mask const points = search::points_with_rows(args, tile);
  if (points == 0) return;
  int* targets[search::tile_size];
  int particles[search::tile_size];
  int counts[search::tile_size];
  int size = 0;
  for (Mask rest = points; rest != 0; rest &= rest - 1, ++size) {
    int const i = args.i_grid.indices[tile.first + lowest_bit(rest)];
    targets[size] = rows.indices + rows.at(i, output.part.begin(i));
    particles[size] = i;
    counts[size] = output.part.size(i);
  }
  auto const masks_of = [&](int i) { return output.masks.open(output.masks.directory[i]); };
  search::RowMasks const record = masks_of(args.i_grid.indices[tile.first + lowest_bit(points)]);
  IndexExpander(args.j_grid.indices, record).run(targets, counts);
  if (args.test.rules.flagged_levels != 0) {
    edit_special_pairs<true>(args, output, record, particles, size);
  }

  for (Mask rest = rows.shifts != nullptr ? points : 0; rest != 0; rest &= rest - 1) {
    int const point = tile.first + lowest_bit(rest);
    int const i = args.i_grid.indices[point];
    expand_shifts(args, masks_of(i), point, output.part.size(i),
                  rows.shifts + 3 * rows.at(i, output.part.begin(i)));
  }
}

}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
