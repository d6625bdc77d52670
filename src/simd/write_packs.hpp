// Turns the hit masks of a tile into the packs of a compact list, on a CPU.

#include <algorithm>

#include <cstring>

#include <plesio/detail/loops/simd/selection.hpp>

#include "search/compact_rows.hpp"
#include "simd/leads.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {

class PackWriter {
 public:
  PackWriter(search::CompactRows const& rows, compact::Tile const& tile)
      : rows_(rows), tile_(tile) {}

  void run() {
    if (tile_.blocks == 0) return;
    int rows = 0;
    for (Mask rest = tile_.rows; rest != 0; rest &= rest - 1) lanes_[rows++] = lowest_bit(rest);
    for (int first = 0; first < tile_.blocks; first += staged_blocks) {
      sort_blocks(first);
      for (int lane = 0; lane < tile_.size; ++lane) write_row(first, lane);
    }
    // A loop reads whole vectors, and so may take any pack for entries.
    std::fill(next_, rows_.packs + tile_.first_pack + rows_.packs_of(tile_), 0);
  }

 private:
  static constexpr int step = CompressTable::lanes;

  /// The blocks in which some of the tile's pairs lead, or in which some do not.
  struct Parts {
    int size = 0;
    /// Per part: the entry of its first candidate, and those hits for each of the tile's rows.
    std::uint16_t starts[staged_blocks];
    alignas(64) Mask hits[staged_blocks][compact::tile_size];
  };

  void sort_blocks(int first) {
    bool const sorts = rows_.leaders != nullptr;
    Mask const all_lead = sorts ? 0 : ~Mask{0};
    std::uint64_t used = 0;
    leading_.size = following_.size = 0;
    // This family's rows take turns with single masks.
    search::RowMasks const record = rows_.masks_of(tile_.first + lowest_bit(tile_.rows));
    for (int n = 0; n < min(tile_.blocks - first, +staged_blocks); ++n) {
      compact::Block const block = rows_.blocks[tile_.first_block + first + n];
      Leads const leads(rows_.args, tile_.first, block.first, block.image - rows_.home_image);
      Mask const* __restrict const masks = &record.mask(first + n);
      Mask* __restrict const leading = leading_.hits[leading_.size];
      Mask* __restrict const following = following_.hits[following_.size];
      Mask any_leading = 0;
      Mask any_following = 0;
      for (int row = 0, rows = record.rows; row < rows; ++row) {
        Mask const own = leads.of(lanes_[row]) | all_lead;
        any_leading |= leading[row] = masks[row] & own;
        any_following |= following[row] = masks[row] & ~own;
      }
      auto const start = static_cast<std::uint16_t>(n * block_size << compact::level_bits);
      if (any_following != 0) following_.starts[following_.size++] = start;
      if (any_leading == 0) continue;
      leading_.starts[leading_.size++] = start;
      used |= std::uint64_t{1} << n;
    }
    if (!sorts) return;
    leaders_ = rows_.leaders + tile_.first_segment + first / staged_blocks;
    *leaders_ = {used, next_ - rows_.packs, {}, compact::Strips::unknown, 0, 0};
  }

  void write_row(int first, int lane) {
    std::uint16_t entries[staged_points + block_size];
    std::uint16_t* end = entries;
    if ((tile_.rows >> lane & 1U) != 0) {
      int const row = count_bits(tile_.rows & search::first_bits(lane));
      end = append(end, leading_, row);
      if (leaders_ != nullptr) leaders_->counts[lane] = static_cast<std::uint16_t>(end - entries);
      end = append(end, following_, row);
    }
    rows_.count(tile_, lane, first) = static_cast<std::uint16_t>(end - entries);
    std::fill_n(end, compact::pack_size, 0);
    int const packs = compact::packs_for(static_cast<int>(end - entries));
    std::memcpy(next_, entries, packs * sizeof(compact::Pack));
    next_ += packs;
  }

  static HWY_INLINE std::uint16_t* append(std::uint16_t* end, Parts const& parts, int row) {
#if HWY_ARCH_X86_64 && HWY_TARGET < HWY_AVX2
    if (__builtin_cpu_supports("avx512vbmi2"))
      return append_whole_blocks(end, parts.starts, &parts.hits[0][row], parts.size);
#endif
    for (int n = 0, size = parts.size; n < size; ++n)
      end = append(end, parts.starts[n], parts.hits[n][row]);
    return end;
  }

  static HWY_INLINE std::uint16_t* append(std::uint16_t* end, std::uint16_t first, Mask hits) {
    hn::CappedTag<std::uint16_t, step> const d;
    auto const start = hn::Set(d, first);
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

  /// Those of the tile that have rows.
  int lanes_[compact::tile_size]{};

  // Of the present segment.
  compact::Leaders* leaders_ = nullptr;
  Parts leading_;
  Parts following_;
};

}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
