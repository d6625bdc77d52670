// Fills rows from their hit masks on a CPU, where a row is contiguous in either layout.

#include <algorithm>

#include "base/prefetch.hpp"
#include "search/tile_frame.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {

/// Fills a tile's rows, a chunk of blocks at a time. It first finds the blocks in which each row
/// has hits, for all rows together.
class TileExpander {
 public:
  /// `record` is the first row's. This family's rows take turns with single masks.
  TileExpander(search::SearchArgs const& args, search::RowMasks const& record)
      : args_(args), record_(record) {}

  /// The arrays have an element for each row of the record: its next entry, its hits and its point.
  void run(Rows const& rows, int** targets, int const* counts, int const* points) {
    constexpr int lead = 4;
    for (int row = 0; row < min(lead, record_.rows); ++row)
      fetch_row(rows, targets[row], counts[row]);
    for (int first = 0; first < record_.blocks; first += search::chunk_blocks) {
      int const blocks = min(record_.blocks - first, +search::chunk_blocks);
      masks_ = &record_.mask(first);
      for (int block = 0; block < blocks; ++block) firsts_[block] = record_.first(first + block);
      find_used_blocks(blocks);
      if (rows.shifts != nullptr) read_images(first, blocks);
      for (int row = 0; row < record_.rows; ++row) {
        if (row + lead < record_.rows) fetch_row(rows, targets[row + lead], counts[row + lead]);
        bool const has_few = counts[row] < blocks && blocks == record_.blocks;
        int* const start = targets[row];
        targets[row] = has_few ? expand_few(row, counts[row], start) : expand(row, start);
        if (rows.shifts == nullptr) continue;
        expand_shifts(row, points[row], targets[row] - start,
                      rows.shifts + 3 * (start - rows.indices));
      }
    }
  }

 private:
  /// Room for a row's hits in a chunk, and for the vector that overruns them.
  using Hits = int[(search::chunk_blocks + 1) * block_size];

  /// Rows lie in the order of their particles, and a CPU would wait for each as it writes it.
  static void fetch_row(Rows const& rows, int const* target, int count) {
    int const bytes = min(count, 64) * static_cast<int>(sizeof(int));
    prefetch(target, bytes);
    if (rows.shifts != nullptr) prefetch(rows.shifts + 3 * (target - rows.indices), 3 * bytes);
  }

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

  void read_images(int first, int blocks) {
    shifted_ = args_.any_outside() ? ~Mask{0} : 0;
    for (int block = 0; block < blocks; ++block) {
      Shift const image = record_.image(first + block);
      images_[block] = {image, 0};
      shifted_ |= static_cast<Mask>((image[0] | image[1] | image[2]) != 0) << block;
    }
  }

  /// Returns the number of hits. `values(block, k)` is a vector for a block's points from k on.
  template <class Values>
  std::ptrdiff_t compress_hits(int row, Hits& buffer, Values const& values) const {
    constexpr Mask vector_bits = ~Mask{0} >> (block_size - lanes);
    int* end = buffer;
    Mask const* const masks = masks_ + row;
    std::ptrdiff_t const stride = record_.rows;
    for (Mask rest = used_[row]; rest != 0; rest &= rest - 1) {
      int const block = lowest_bit(rest);
      Mask const hits = masks[block * stride];
      for (int k = 0; k < block_size; k += lanes) {
        end += compress(values(block, k), hits >> k & vector_bits, end);
      }
    }
    return end - buffer;
  }

  /// Goes through a buffer, since whole vectors would overrun the row.
  int* expand(int row, int* target) const {
    Hits buffer;
    int const* const all = args_.j_grid.indices;
    std::ptrdiff_t const size = compress_hits(
        row, buffer, [&](int block, int k) HWY_ATTR { return load(all + firsts_[block] + k); });
    if (size < lanes) return std::copy_n(buffer, size, target);
    for (std::ptrdiff_t k = 0; k < size; k += lanes) {
      store(load(buffer + min(k, size - lanes)), target + min(k, size - lanes));
    }
    return target + size;
  }

  /// For a row with fewer hits than blocks, all of them in this chunk. It has one branch.
  int* expand_few(int row, int count, int* target) const {
    Mask const* const masks = masks_ + row;
    std::ptrdiff_t const stride = record_.rows;
    int const* const all = args_.j_grid.indices;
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

  void expand_shifts(int row, int point, std::ptrdiff_t count, int* shifts) const {
    if ((used_[row] & shifted_) == 0) {
      std::fill_n(shifts, 3 * count, 0);
      return;
    }
    Hits places;
    IntVector const steps = hn::Iota(Ints(), 0);
    compress_hits(row, places, [&](int block, int k) HWY_ATTR {
      return hn::Add(steps, splat(block * block_size + k));
    });
    search::ImageFlags const own = args_.i_grid.image_flags[point];
    search::ImageFlags const* const others = args_.j_grid.image_flags;
    // A shift is a vector of four, whose last lane the next shift overwrites.
    hn::CappedTag<int, 4> const d;
    constexpr bool has_vectors = lanes >= 4;
    auto const lanes_of = [&](search::ImageFlags const& shift) HWY_ATTR {
      return hn::LoadU(d, reinterpret_cast<int const*>(&shift));
    };
    auto const own_lanes = lanes_of(own);
    for (std::ptrdiff_t n = 0; n < count; ++n, shifts += 3) {
      auto const place = static_cast<unsigned>(places[n]);
      search::ImageFlags const& image = images_[place / block_size];
      search::ImageFlags const& other = others[firsts_[place / block_size] + place % block_size];
      if (has_vectors && n + 1 < count) {
        hn::StoreU(hn::Add(lanes_of(image), hn::Sub(own_lanes, lanes_of(other))), d, shifts);
      } else {
        for (int a = 0; a < 3; ++a) shifts[a] = image.flags[a] + own.flags[a] - other.flags[a];
      }
    }
  }

  search::SearchArgs const& args_;
  search::RowMasks record_;

  // Of the present chunk.
  Mask const* masks_ = nullptr;
  int firsts_[search::chunk_blocks];
  /// Per row, a bit for each block in which it has hits.
  Mask used_[search::tile_size];
  search::ImageFlags images_[search::chunk_blocks];
  /// The blocks whose hits may have a shift. While all particles lie inside the box, that is the
  /// block's image, and mostly zero.
  Mask shifted_ = 0;
};

inline void expand_tile(search::SearchArgs const& args, search::SearchOutput const& output,
                        search::Tile const& tile) {
  Rows const& rows = output.rows;
  Mask const points = search::points_with_rows(args, args.i_grid.indices + tile.first, tile.size);
  if (points == 0) return;
  int* targets[search::tile_size];
  int particles[search::tile_size];
  int counts[search::tile_size];
  int row_points[search::tile_size];
  int size = 0;
  for (Mask rest = points; rest != 0; rest &= rest - 1, ++size) {
    row_points[size] = tile.first + lowest_bit(rest);
    int const i = args.i_grid.indices[row_points[size]];
    targets[size] = rows.indices + rows.at(i, output.part.begin(i));
    particles[size] = i;
    counts[size] = output.part.size(i);
  }
  search::RowMasks const record = output.masks.open(output.masks.directory[particles[0]]);
  TileExpander(args, record).run(rows, targets, counts, row_points);
  if (args.test.rules.flagged_levels != 0) {
    edit_special_pairs<true>(args, output, record, particles, size);
  }
}

}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
