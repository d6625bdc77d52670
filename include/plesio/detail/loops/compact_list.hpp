#pragma once

// The list behind a `VerletList` of even sizes. Its particles are *points*, in the order of the
// search's grid, and up to 32 consecutive points make a *tile*. A tile's candidates lie in *blocks*
// of 32 consecutive points in one periodic image. Those blocks are numbered within *segments*, so
// that an entry fits into 16 bits. On CUDA a few tiles that lie side by side make a *brick*, and
// mostly share their blocks. docs/architecture.md has a drawing.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <plesio/detail/loops/portable/row_walk.hpp>
#include <plesio/detail/no_copy.hpp>

namespace plesio::detail::compact {

inline constexpr int tile_size = 32;
inline constexpr int block_size = 32;

/// An entry is a candidate's *slot* in its segment, followed by two bits for the special level.
inline constexpr int level_bits = 2;
inline constexpr unsigned level_mask = (1U << level_bits) - 1;
inline constexpr int most_segment_blocks = (1 << (16 - level_bits)) / block_size;
/// The blocks of a segment for the portable kernels of a GPU, whose scratch memory holds so many.
inline constexpr int staged_segment_blocks = 32;

/// Four entries of one row, from the lowest bits up. A row starts a new pack in each segment.
using Pack = std::uint64_t;
inline constexpr int pack_size = 4;
/// A vector may read so far beyond the last row.
inline constexpr int spare_packs = 4;

PLESIO_FUNCTION int packs_for(int entries) { return (entries + pack_size - 1) / pack_size; }

struct alignas(8) Block {
  int first;
  /// Its place in `List::images`.
  int image;
};

struct alignas(16) Tile {
  static constexpr std::int64_t no_segment = -1;

  std::int64_t first_pack;
  std::int64_t first_block;
  std::int64_t first_segment;
  int first;
  int size;
  int blocks;
  /// A bit for each point that has a row.
  std::uint32_t rows;
  /// Whether its blocks are those of its whole brick. They are then one segment.
  bool is_shared;

  /// Whether point `lane` has a row, and some row of the tile has entries.
  [[nodiscard]] PLESIO_FUNCTION bool has_entries(int lane) const {
    return (rows >> lane & 1U) != 0 && first_segment != no_segment;
  }
};

/// Finds one row's packs, segment after segment. For a GPU the rows of a tile take turns with their
/// packs. For the SIMD kernels they lie `by_row`: one after the other within each segment.
class RowCursor {
 public:
  /// `counts` are those of the whole list.
  PLESIO_FUNCTION RowCursor(Tile const& tile, int lane, std::uint16_t const* counts, bool by_row)
      : counts_(counts + tile.first_segment * tile_size),
        base_(tile.first_pack),
        lane_(lane),
        rows_(tile.size),
        by_row_(by_row) {}

  [[nodiscard]] PLESIO_FUNCTION int count() const { return counts_[lane_]; }
  [[nodiscard]] PLESIO_FUNCTION int stride() const { return by_row_ ? 1 : rows_; }
  [[nodiscard]] PLESIO_FUNCTION std::int64_t first_pack() const {
    return base_ + (by_row_ ? packs_before(lane_) : lane_);
  }

  PLESIO_FUNCTION void next_segment() {
    base_ += by_row_ ? packs_before(rows_) : packs_for(count()) * rows_;
    counts_ += tile_size;
  }

 private:
  [[nodiscard]] PLESIO_FUNCTION int packs_before(int end) const {
    int packs = 0;
    for (int lane = 0; lane < end; ++lane) packs += packs_for(counts_[lane]);
    return packs;
  }

  std::uint16_t const* counts_;
  std::int64_t base_;
  int lane_;
  int rows_;
  bool by_row_;
};

/// A position, wrapped into the box, and its particle.
template <class Scalar>
struct Point;

template <>
struct alignas(32) Point<double> {
  Vector x;
  std::int64_t index;
};

/// In mixed precision a position is a whole number of `List::unit`s, of which only the lowest 32
/// bits are kept. The difference of two near ones is then exact wherever they lie.
template <>
struct alignas(16) Point<float> {
  Triple<std::uint32_t> x;
  int index;
};

/// Points in double, in the arrays that a GPU stages them from.
struct Planes {
  struct alignas(16) Xy {
    double x;
    double y;
  };

  Xy* xy;
  double* z;
};

/// What the loops know of a segment's strips. See strip_sums.hpp.
enum class Strips : std::uint8_t { unknown, found, too_many };

/// A pair of two particles that have rows is in both rows, and *leads* in one of them. A row's
/// other pairs lead too. Those that lead come first in each segment.
struct Leaders {
  /// A bit for each block that has some.
  std::uint64_t blocks;
  std::int64_t first_pack;
  std::uint16_t counts[tile_size];
  mutable Strips strips;
  /// So many rows had their bits in `Selection::kept` after so many `Arrays::moves`.
  mutable int selected_rows;
  mutable std::int64_t moves;
};

struct Arrays {
  static constexpr bool can_share = false;

  GraphGuard guard;
  int particles;
  int tile_count;
  /// 0 unless the tiles come in bricks. Some tiles of a brick may be empty.
  int brick_tiles;
  /// Nearly all bricks have at most so many blocks.
  int brick_blocks;
  int segment_blocks;
  Tile const* tiles;
  Block const* blocks;
  /// Per segment, the entries of each of `tile_size` rows.
  std::uint16_t const* counts;
  /// There are `spare_packs` more than the rows need.
  Pack const* packs;
  /// Per segment. Null unless the SIMD kernels can take each pair from one side.
  Leaders const* leaders;
  /// How often the points have moved.
  std::int64_t moves;
  bool by_row;
  bool has_levels;
  /// The tiles that a loop takes now. Unless those are all, each has a flag for whether it may have
  /// a ghost among its candidates, which the tiles of a brick have alike.
  Part part;
  bool const* borders;

  /// There is a block more than the particles need. Per point: its particle, and either a `Point`
  /// or its place in the planes.
  int const* order;
  void const* points;
  Planes planes;
  /// The `Point` that each periodic image adds to another, and the image that adds nothing.
  void const* images;
  int home_image;
  float unit;

  PairCutoffs cutoffs;
  /// If those go by kind alone, the kind of each point. Each loop fills it in. Otherwise null.
  int* point_kinds;
  /// No pair's cutoff is longer.
  double largest_cutoff;

  // In double, for borderline pairs.
  double borderline_width;
  Basis periods;
  Shift const* image_shifts;
  /// Per point: the shift that leads from it to the particle, and unless that is zero, the
  /// particle's position.
  Shift const* image_flags;
  Vector const* unwrapped;

  /// A loop has a work item for each point that a tile could have.
  [[nodiscard]] std::int64_t size() const { return std::int64_t{tile_count} * tile_size; }

  [[nodiscard]] PLESIO_FUNCTION bool is_due(std::int64_t tile) const {
    return part == Part::all || borders[tile] == (part == Part::border);
  }

  [[nodiscard]] PLESIO_FUNCTION int place_of_row(std::int64_t n, int /*i*/) const {
    return tiles[n / tile_size].first + static_cast<int>(n % tile_size);
  }

  /// Unless the packs lie `by_row`.
  [[nodiscard]] PLESIO_FUNCTION EntryNumbers entry_numbers(std::int64_t n, int /*i*/) const {
    Tile const& tile = tiles[n / tile_size];
    return {tile.first_pack * pack_size + n % tile_size, tile.size};
  }

  [[nodiscard]] PLESIO_FUNCTION int row(std::int64_t n) const {
    if (!guard.admits(n == 0) || !is_due(n / tile_size)) return -1;
    Tile const& tile = tiles[n / tile_size];
    auto const lane = static_cast<int>(n % tile_size);
    return (tile.rows >> lane & 1U) != 0 ? order[tile.first + lane] : -1;
  }
};

/// Those arrays as a source of rows, for the kernels of row_sums.hpp.
template <class Scalar>
struct List : Arrays {
  using Item = PlacedPair<Scalar>;

  [[nodiscard]] PLESIO_FUNCTION Point<Scalar> const* points_from(int p) const {
    return static_cast<Point<Scalar> const*>(points) + p;
  }
  [[nodiscard]] PLESIO_FUNCTION auto const& image_at(int n) const {
    return static_cast<Point<Scalar> const*>(images)[n].x;
  }
  [[nodiscard]] PLESIO_FUNCTION Point<Scalar> point_at(int p) const {
    if constexpr (std::is_same_v<Scalar, double>) {
      if (points == nullptr) return {{planes.xy[p].x, planes.xy[p].y, planes.z[p]}, order[p]};
    }
    return *points_from(p);
  }

  template <class Visit>
  PLESIO_FUNCTION void for_items(std::int64_t n, int /*i*/, Share /*whole*/,
                                 Visit const& visit) const {
    Tile const tile = tiles[n / tile_size];
    auto const lane = static_cast<int>(n % tile_size);
    if (!tile.has_entries(lane)) return;
    RowCursor cursor(tile, lane, counts, by_row);
    for (int first = 0; first < tile.blocks; first += segment_blocks) {
      if (first > 0) cursor.next_segment();
      if (!for_pairs_in(blocks + tile.first_block + first, tile.first + lane,
                        packs + cursor.first_pack(), cursor.stride(), cursor.count(), visit)) {
        return;
      }
    }
  }

  /// The same for `count` entries of the row of `point` in one `segment`.
  template <class Visit>
  PLESIO_FUNCTION bool for_pairs_in(Block const* segment, int point, Pack const* pack,
                                    int pack_stride, int count, Visit const& visit) const {
    Point<Scalar> const own = point_at(point);
    Pack rest = 0;
    for (int k = 0; k < count; ++k, rest >>= 16U) {
      if (k % pack_size == 0) {
        rest = *pack;
        pack += pack_stride;
      }
      auto const entry = static_cast<std::uint16_t>(rest);
      Block const block = segment[(entry >> level_bits) / block_size];
      // NOLINTNEXTLINE(misc-const-correctness): some instantiations write it.
      Item pair = pair_in(block, own, point, entry);
      if (holds(pair, point, pair.other, block.image) && !visit(pair)) return false;
    }
    return true;
  }

  /// The pair of an `entry` of the row of `point`, within its cutoff or not.
  [[nodiscard]] PLESIO_FUNCTION Item pair_in(Block const& block, Point<Scalar> const& own,
                                             int point, unsigned entry) const {
    int const candidate = block.first + static_cast<int>((entry >> level_bits) % block_size);
    Point<Scalar> other = point_at(candidate);
    if (block.image != home_image) other.x += image_at(block.image);
    return {pair_of(own, other, entry), point, candidate};
  }

  [[nodiscard]] PLESIO_FUNCTION Pair<Scalar> pair_of(Point<Scalar> const& own,
                                                     Point<Scalar> const& other,
                                                     unsigned entry) const {
    Triple<Scalar> const d = to_vector(other.x - own.x);
#ifdef PLESIO_ON_DEVICE
    // All kernels and passes must find the same pairs, whatever the compiler would fuse.
    Scalar const squared = std::fma(d[2], d[2], std::fma(d[1], d[1], d[0] * d[0]));
#else
    Scalar const squared = plesio::dot(d, d);
#endif
    return {static_cast<int>(own.index), static_cast<int>(other.index), d, squared,
            static_cast<int>(entry & level_mask)};
  }

  /// Measures a borderline pair by the definition, and returns whether it is within its cutoff.
  PLESIO_FUNCTION bool measure(Pair<>& pair, int point, int candidate, int image) const {
    Shift const shift = image_shifts[image] + image_flags[point] - image_flags[candidate];
    return cutoffs.measure(pair, position(point), position(candidate), triple_cast<double>(shift),
                           periods);
  }

  /// Whether a pair is within its cutoff.
  [[nodiscard]] PLESIO_FUNCTION bool holds(Pair<float> const& pair, int /*point*/,
                                           int /*candidate*/, int /*image*/) const {
    return pair.squared_distance < squared_cutoff(pair.i, pair.j);
  }

  PLESIO_FUNCTION bool holds(Pair<>& pair, int point, int candidate, int image) const {
    return cutoffs.hold(pair, borderline_width,
                        [&] { return measure(pair, point, candidate, image); });
  }

  /// In mixed precision.
  [[nodiscard]] PLESIO_FUNCTION float squared_cutoff(int i, int j) const {
    auto const cutoff = static_cast<float>(cutoffs.vary() ? cutoffs.between(i, j) : cutoffs.cutoff);
    return cutoff * cutoff;
  }

 private:
  [[nodiscard]] PLESIO_FUNCTION Vector to_vector(Vector const& d) const { return d; }
  [[nodiscard]] PLESIO_FUNCTION Triple<float> to_vector(Triple<std::uint32_t> const& d) const {
    return unit * triple_cast<float>(triple_cast<std::int32_t>(d));
  }

  [[nodiscard]] PLESIO_FUNCTION Vector position(int point) const {
    return image_flags[point] == Shift{} ? point_at(point).x : unwrapped[point];
  }
};

/// How one loop runs over the bricks of a list.
struct StagedLaunch {
  static constexpr int most_threads = 512;
  static constexpr int most_tiles = 8;

  /// The blocks of candidates that shared memory holds. A brick with more is not staged.
  int blocks;
  /// 2 to this power lanes share a row.
  int lane_bits;
  std::size_t shared_bytes;
};

/// Sizes the kernels of brick_sums.hpp by their occupancy, and launches them.
class StagedLauncher : NoCopy {
 public:
  virtual ~StagedLauncher() = default;

  [[nodiscard]] virtual StagedLaunch plan(void const* kernel, int slot_bytes, bool may_split) = 0;
  virtual void launch(void const* kernel, StagedLaunch const& plan, void* stream,
                      void* parameters) = 0;
};

}  // namespace plesio::detail::compact
