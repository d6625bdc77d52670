#pragma once

// The kernel of a loop over pairs on a CPU. See tile_loop.hpp.

#include <cmath>
#include <cstdint>
#include <type_traits>

#include <plesio/detail/loops/simd/described_sums.hpp>
#include <plesio/detail/loops/simd/strip_sums.hpp>

namespace plesio::detail {

template <class Scalar, class Sum, class Function, bool interacts, class Data>
class PairKernel {
#ifdef PLESIO_HAS_LANES
  static constexpr bool in_lanes = takes_lanes<Function> && !std::is_same_v<Sum, NoSum>;
#else
  static constexpr bool in_lanes = false;
#endif

 public:
  using Add = Adding<Function, interacts, Data>;
  using Cell = std::conditional_t<in_lanes, LaneCell<Sum, Scalar>, SumCell<Sum>>;

  /// Whether the function gets lanes.
  static bool takes_entries(LoopRows const& rows) {
    return in_lanes && rows.store == LoopRows::Store::compact && rows.kernels.vector_bytes > 0;
  }

  /// Whether it can do without a selection, if it applies the third law.
  static bool takes_strips(LoopRows const& rows) {
    return is_central<Function> && takes_entries(rows) && !rows.compact.cutoffs.vary() &&
           (sizeof(Scalar) == sizeof(double) ||
            std::isnormal(rows.compact.unit * rows.compact.unit));
  }

  /// With `third_law` it takes only the pairs that lead. It has memory for their `strips`, for
  /// `Selection::kept`, or for neither.
  PairKernel(LoopRows const& rows, Add const& add, Worker& worker, bool third_law,
             // NOLINTNEXTLINE(readability-non-const-parameter): the selection writes to it.
             std::uint32_t* strips, std::uint8_t* kept)
      : rows_(rows),
        add_(add),
        worker_(worker),
        third_law_(third_law),
        strips_(strips),
        described_(rows, add, PagedSums<Cell>(worker), third_law) {
    selected_.kept = kept;
  }

  /// With `third_law` it gives up, and returns false, if the function is not the same from both
  /// sides of a pair.
  bool operator()(int tile, Sum* sums) {
    selected_.cursor = {tile, third_law_, third_law_ || has_data<Data>, takes_entries(rows_), 0, 0};
    for (skip_strips(sums); rows_.kernels.select(rows_, &selected_); skip_strips(sums)) {
      // The pairs of a small system are tried more densely.
      ++selections_;
      if constexpr (interacts && !is_central<Function>) {
        bool const tries = selections_ <= 256 || selections_ % 16 == 0;
        if (third_law_ && tries && !is_two_sided()) return false;
      }
      add_selected(sums);
    }
    return true;
  }

 private:
  /// Adds the segments from the cursor on by their strips, up to the first that needs a selection.
  void skip_strips([[maybe_unused]] Sum* sums) {
#ifdef PLESIO_HAS_LANES
    if constexpr (is_central<Function>) {
      auto& cursor = selected_.cursor;
      if (strips_ == nullptr || cursor.lane > 0) return;
      compact::Tile const& tile = rows_.compact.tiles[cursor.tile];
      in_vectors_of(rows_.kernels.vector_bytes, [&](auto bytes) {
        auto const& force = add_.function.function.force;
        StripSums<Scalar, decltype(bytes)::value, std::decay_t<decltype(force)>, Data> const strips(
            rows_.compact, force, add_.data, worker_);
        while (cursor.position < tile.blocks && strips.add(tile, cursor.position, strips_, sums))
          cursor.position += staged_blocks;
      });
    }
#endif
  }

  void add_selected(Sum* sums) {
#ifdef PLESIO_HAS_LANES
    if constexpr (in_lanes) {
      if (selected_.cursor.takes_entries) {
        EntrySums<Scalar, Sum, Function, interacts, Data> const entries(add_, worker_, third_law_);
        in_vectors_of(rows_.kernels.vector_bytes, [&](auto bytes) {
          entries.template add<decltype(bytes)::value>(selected_, sums);
        });
      }
    } else if (rows_.kernels.vector_bytes > 0) {
      return in_32_bytes([&](auto /*bytes*/) { described_.add(selected_, sums); });
    }
#endif
    if (selected_.is_described) add_as_compiled(sums);
  }

  PLESIO_FLATTEN void add_as_compiled(Sum* sums) { described_.add(selected_, sums); }

  /// Tries one of the selected pairs from both of its sides.
  [[nodiscard]] [[gnu::noinline]] bool is_two_sided() const {
    int const lane = selected_.first +
                     static_cast<int>(hash_of(selections_) % (selected_.end - selected_.first));
    int const lanes =
        selected_.is_described ? 1 : rows_.kernels.vector_bytes / static_cast<int>(sizeof(Scalar));
    auto const start_of = [&](int row) {
      return row > selected_.first ? round_up(selected_.ends[row - 1], lanes) : 0;
    };
    // The last row before it stands in for an empty one.
    int row = lane;
    while (row > selected_.first && start_of(row) >= selected_.ends[row]) --row;
    while (row < selected_.end && start_of(row) >= selected_.ends[row]) ++row;
    if (row == selected_.end) return true;
    int const size = selected_.ends[row] - start_of(row);
    int const own = selected_.place_of_row(rows_, row);
    auto const pair_at = [&](int k) {
      return selected_.placed_pair(own, start_of(row) + k % size);
    };
    int const first = static_cast<int>(hash_of(-selections_) % size);
    PlacedPair<Scalar> pair = pair_at(first);
    // A ghost gets nothing, and so shows nothing.
    for (int k = 1; k < size && pair.j >= rows_.rows; ++k) pair = pair_at(first + k);
    if (pair.j >= rows_.rows) return true;
    Sum found[4]{};
    add_(pair, found[0], found[1]);
    add_(
        PlacedPair<Scalar>{
            {pair.j, pair.i, -pair.vector, pair.squared_distance, pair.special}, pair.other, own},
        found[2], found[3]);
    LaneSums<Sum, 4> words;
    for (int n = 0; n < 4; ++n) words.set(n, found[n]);
    return words.are_alike(0, 3) && words.are_alike(1, 2);
  }

  LoopRows const& rows_;
  Add const& add_;
  Worker& worker_;
  bool third_law_;
  std::uint32_t* strips_;
  int selections_ = 0;
  Selection<Scalar> selected_;
  DescribedSums<Scalar, Sum, Cell, Function, interacts, Data> described_;
};

}  // namespace plesio::detail
