// Turns the hit masks of a tile into the packs of a compact list, on a CPU.

#include <algorithm>
#include <cstring>

#include <plesio/detail/loops/simd/selection.hpp>

#include "search/compact_rows.hpp"
#include "search/tile_frame.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {

class PackWriter {
 public:
  PackWriter(search::CompactRows const& rows, compact::Tile const& tile)
      : rows_(rows), tile_(tile) {}

  void run() {
    if (tile_.blocks == 0) return;
    for (int first = 0; first < tile_.blocks; first += staged_blocks) {
      sort_blocks(first);
      for (int lane = 0; lane < tile_.size; ++lane) write_row(first, lane);
    }
    // A loop reads whole vectors, and so may take any pack for entries.
    std::fill(next_, rows_.packs + tile_.first_pack + rows_.packs_of(tile_), 0);
  }

 private:
  static constexpr int step = CompressTable::lanes;

  /// A block in which some of the tile's pairs may lead, or may not.
  struct Part {
    int block;
    /// What `leaders_in` needs.
    int threshold;
    Mask rowless;
  };

  /// A pair leads in the row of its lower point. That of a point with its own image leads where the
  /// image's number is the higher.
  static HWY_INLINE Mask leaders_in(Part const& part, int point) {
    auto const following =
        static_cast<unsigned>(std::clamp(point - part.threshold, 0, +block_size));
    return static_cast<Mask>(~std::uint64_t{0} << following) | part.rowless;
  }

  void sort_blocks(int first) {
    bool const sorts = rows_.leaders != nullptr;
    std::uint64_t used = 0;
    leading_ = following_ = 0;
    for (int n = 0; n < min(tile_.blocks - first, +staged_blocks); ++n) {
      compact::Block const block = rows_.blocks[tile_.first_block + first + n];
      Part const part{n, block.first - static_cast<int>(block.image <= rows_.home_image),
                      sorts ? points_without_rows(block.first) : ~Mask{0}};
      if (leaders_in(part, tile_.first) != 0) {
        leading_parts_[leading_++] = part;
        used |= std::uint64_t{1} << n;
      }
      if (~leaders_in(part, tile_.first + tile_.size - 1) != 0)
        following_parts_[following_++] = part;
    }
    if (!sorts) return;
    leaders_ = rows_.leaders + tile_.first_segment + first / staged_blocks;
    *leaders_ = {used, {}};
  }

  [[nodiscard]] Mask points_without_rows(int first) const {
    rules::PairTest const& test = rows_.args.test;
    int const particles = test.j_set.positions.size;
    if (test.rows == particles && !test.rules.has_active) return 0;
    int const size = min(particles - first, +block_size);
    return ~search::points_with_rows(rows_.args, {first, size}) & search::first_bits(size);
  }

  void write_row(int first, int lane) {
    std::uint16_t entries[staged_points + step];
    std::uint16_t* end = entries;
    if ((tile_.rows >> lane & 1U) != 0) {
      int const point = tile_.first + lane;
      // This family's rows take turns with single masks.
      search::RowMasks const row = rows_.masks_of(point);
      Mask const* const masks = &row.mask(first);
      std::ptrdiff_t const stride = row.rows;
      for (int n = 0, size = leading_; n < size; ++n) {
        Part const part = leading_parts_[n];
        end = append(end, part.block, masks[part.block * stride] & leaders_in(part, point));
      }
      if (leaders_ != nullptr) leaders_->counts[lane] = static_cast<std::uint16_t>(end - entries);
      for (int n = 0, size = following_; n < size; ++n) {
        Part const part = following_parts_[n];
        end = append(end, part.block, masks[part.block * stride] & ~leaders_in(part, point));
      }
    }
    rows_.count(tile_, lane, first) = static_cast<std::uint16_t>(end - entries);
    std::fill_n(end, compact::pack_size, 0);
    int const packs = compact::packs_for(static_cast<int>(end - entries));
    std::memcpy(next_, entries, packs * sizeof(compact::Pack));
    next_ += packs;
  }

  static HWY_INLINE std::uint16_t* append(std::uint16_t* end, int block, Mask hits) {
    hn::CappedTag<std::uint16_t, step> const d;
    auto const start =
        hn::Set(d, static_cast<std::uint16_t>(block * block_size << compact::level_bits));
    for (int byte = 0; byte < block_size / 8; ++byte) {
      Mask const bits = hits >> (8 * byte) & 255U;
      auto const base =
          hn::Add(start, hn::Set(d, static_cast<std::uint16_t>(8 * byte << compact::level_bits)));
      for (std::size_t k = 0; k < step; k += hn::MaxLanes(d)) {
        hn::StoreU(hn::Add(hn::LoadU(d, entry_table.sources[bits] + k), base), d, end + k);
      }
      end += hwy::PopCount(bits);
    }
    return end;
  }

  static constexpr BasicCompressTable<std::uint16_t, 1U << compact::level_bits> entry_table{};

  search::CompactRows const& rows_;
  compact::Tile const tile_;
  compact::Pack* next_ = rows_.packs + tile_.first_pack;

  // Of the present segment.
  compact::Leaders* leaders_ = nullptr;
  int leading_ = 0;
  int following_ = 0;
  Part leading_parts_[staged_blocks];
  Part following_parts_[staged_blocks];
};

}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
