#pragma once

// The product of a search. A tile's runs are cut into *blocks* of up to 32 consecutive points, and
// each of the tile's rows has a 32-bit *hit mask* for each block. A tile's *record* holds the first
// point of each block, with its image if the list has shifts, and then the masks.

#include <cstdint>

#include <plesio/detail/arithmetic.hpp>

#include "search/cell_grid.hpp"
#include "search/report.hpp"

namespace plesio::detail::search {

using Mask = std::uint32_t;

/// Records are measured in *quads* of four masks, and have a multiple of four blocks.
inline constexpr int quad_size = 4;
inline constexpr int quad_bytes = 16;

/// A search filters this many blocks before it applies the rules to their masks.
inline constexpr int chunk_blocks = 32;

/// A bit for each of the first `count` candidates of a block. There may be more, or none.
PLESIO_FUNCTION Mask first_bits(int count) {
#ifdef __CUDA_ARCH__
  return __funnelshift_lc(~0U, 0, max(count, 0));
#else
  return count >= block_size ? ~0U : (1U << max(count, 0)) - 1;
#endif
}

/// Four words that a GPU loads or stores with one instruction.
struct alignas(quad_bytes) Quad {
  std::uint32_t words[quad_size];
};

/// A thread that walks along a row takes so many quads at a time, so that a GPU has their loads in
/// flight together.
inline constexpr int quads_together = 8;

struct alignas(16) Block {
  int first;
  Shift image;
};

/// Where one row's masks are.
struct alignas(8) RowAddress {
  static constexpr int most_quads = (1 << 21) - 1;

  std::uint32_t record;  ///< In quads from the start of the store.
  std::uint32_t packed;

  PLESIO_FUNCTION static RowAddress of(std::uint64_t record, int quads, int rows, int row,
                                       bool by_row) {
    return {static_cast<std::uint32_t>(record),
            static_cast<std::uint32_t>(quads) << 11U | static_cast<std::uint32_t>(by_row) << 10U |
                static_cast<std::uint32_t>((rows - 1) << 5 | row)};
  }

  /// The quads of one row; 0 if the record did not fit.
  [[nodiscard]] PLESIO_FUNCTION int quads() const { return static_cast<int>(packed >> 11U); }
  /// Whether the record's rows lie one after the other, instead of taking turns.
  [[nodiscard]] PLESIO_FUNCTION bool by_row() const { return (packed >> 10U & 1U) != 0; }
  [[nodiscard]] PLESIO_FUNCTION int rows() const {
    return static_cast<int>(packed >> 5U & 31U) + 1;
  }
  [[nodiscard]] PLESIO_FUNCTION int row() const { return static_cast<int>(packed & 31U); }
};

/// One row of a record.
struct RowMasks {
  int blocks;
  /// Each block's first point, `first_stride` ints apart. With a stride of 4 they are `Block`s.
  int* firsts;
  int first_stride;
  Mask* masks;
  /// The rows that take turns, and the bits of a block's number that count within one turn.
  int rows;
  int turn_bits;

  [[nodiscard]] PLESIO_FUNCTION int first(int block) const {
    return firsts[std::int64_t{block} * first_stride];
  }
  [[nodiscard]] PLESIO_FUNCTION Mask& mask(int block) const {
    return masks[std::int64_t{block & ~turn_bits} * rows + (block & turn_bits)];
  }

  /// The first points of four blocks. `block` is a multiple of four.
  template <bool has_images>
  [[nodiscard]] PLESIO_FUNCTION Quad first_quad(int block) const {
    if (!has_images) return *reinterpret_cast<Quad const*>(firsts + block);
    Quad quad{};
    for (int n = 0; n < quad_size; ++n) quad.words[n] = first(block + n);
    return quad;
  }

  /// The hits before `bit` of block `end`.
  [[nodiscard]] PLESIO_FUNCTION int column_of(int end, Mask bit) const {
    int hits = count_bits(mask(end) & (bit - 1));
    int const whole = turn_bits != 0 ? end & -quad_size : 0;
    for (int base = 0; base < whole; base += quads_together * quad_size) {
      for (int n = 0; n < quads_together; ++n) {
        int const block = base + n * quad_size;
        Quad const quad = block < whole ? *reinterpret_cast<Quad const*>(&mask(block)) : Quad{};
        for (Mask const word : quad.words) hits += count_bits(word);
      }
    }
    for (int block = whole; block < end; ++block) hits += count_bits(mask(block));
    return hits;
  }

  /// Zero unless the list has shifts.
  [[nodiscard]] PLESIO_FUNCTION Shift image(int block) const {
    return first_stride == 1 ? Shift{} : reinterpret_cast<Block const*>(firsts)[block].image;
  }

  PLESIO_FUNCTION void describe(int block, Block const& described) const {
    if (first_stride == 1) {
      firsts[block] = described.first;
    } else {
      reinterpret_cast<Block*>(firsts)[block] = described;
    }
  }
};

/// The memory for the records of one build, and one search's directory of them.
struct MaskStore {
  Mask* words;
  /// In quads.
  std::uint64_t capacity;
  /// Per particle, or per point if the family says so. Valid for the rows that the search serves.
  RowAddress* directory;
  bool has_images;
  /// A record's rows take turns, each with a quad of masks or else with one.
  bool by_quad;

  /// Whether the searches so far have saved all their masks.
  [[nodiscard]] PLESIO_FUNCTION bool holds_all(Report const& report) const {
    return report.mask_quads <= capacity;
  }

  /// The size of a record, or more than any capacity if no address could describe it.
  [[nodiscard]] PLESIO_FUNCTION std::uint64_t record_quads(int blocks, int rows) const {
    auto const quads = static_cast<std::uint64_t>(divide_up(blocks, +quad_size));
    // Records begin on whole memory sectors.
    return round_up<std::uint64_t>(quads * (rows + first_stride()), 2) +
           (quads > RowAddress::most_quads ? UINT32_MAX : 0);
  }

  /// The address of `row` in a record that starts at quad `start`, if that fits.
  [[nodiscard]] PLESIO_FUNCTION RowAddress address(std::uint64_t start, int blocks, int rows,
                                                   int row, bool by_row = false) const {
    bool const fits = start + record_quads(blocks, rows) <= capacity;
    return RowAddress::of(fits ? start : 0, fits ? divide_up(blocks, +quad_size) : 0, rows, row,
                          by_row);
  }

  [[nodiscard]] PLESIO_FUNCTION RowMasks open(RowAddress const& address) const {
    std::int64_t const blocks = std::int64_t{address.quads()} * quad_size;
    Mask* const record = words + std::int64_t{address.record} * quad_size;
    int const turn = by_quad ? quad_size : 1;
    std::int64_t const row_step = address.by_row() ? blocks : turn;
    return {static_cast<int>(blocks),
            reinterpret_cast<int*>(record),
            first_stride(),
            record + blocks * first_stride() + address.row() * row_step,
            address.by_row() ? 1 : address.rows(),
            turn - 1};
  }

  [[nodiscard]] PLESIO_FUNCTION int first_stride() const { return has_images ? 4 : 1; }
};

}  // namespace plesio::detail::search
