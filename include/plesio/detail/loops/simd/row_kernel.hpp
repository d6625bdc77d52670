#pragma once

// The kernel of a loop over rows on a CPU. See tile_loop.hpp. It collects the pairs of each row of
// a tile. A function that takes lanes then gets a row in each.

#include <algorithm>
#include <type_traits>

#include <plesio/detail/loops/row_function.hpp>
#include <plesio/detail/loops/simd/entry_sums.hpp>

namespace plesio::detail {

/// `Given` is what a row gives a neighbor: `Sum`, or `NoSum`.
template <class Scalar, class Sum, class Given, class Function>
class RowKernel {
 public:
  using Cell = SumCell<Sum>;

  // NOLINTNEXTLINE(clang-analyzer-optin.cplusplus.UninitializedObject): a selection is large.
  RowKernel(LoopRows const& rows, Function const& function, Worker& worker)
      : rows_(rows), function_(function), worker_(worker), pages_(worker) {}

  /// Whether the function gets lanes.
  static bool takes_lanes([[maybe_unused]] LoopRows const& rows) {
#ifdef PLESIO_HAS_LANES
    return Function::in_lanes && rows.kernels.vector_bytes > 0;
#else
    return false;
#endif
  }

  bool operator()(int tile, Sum* sums) {
    collect(tile);
#ifdef PLESIO_HAS_LANES
    if constexpr (Function::in_lanes) {
      if (takes_lanes(rows_)) {
        in_vectors_of(rows_.kernels.vector_bytes,
                      [&](auto bytes) { in_groups<Lanes<Scalar, decltype(bytes)::value>>(sums); });
        return true;
      }
    }
#endif
    for (int lane = 0; lane < tile_size; ++lane) {
      if (sizes_[lane] > 0) take_row(lane, sums[lane]);
    }
    return true;
  }

 private:
  static constexpr int tile_size = compact::tile_size;

  struct Found {
    Triple<Scalar> vector;
    Scalar squared_distance;
    /// For `index_of` and `special_of`.
    int neighbor;
    int place;
  };

  void collect(int tile) {
    std::fill_n(sizes_, tile_size, 0);
    selected_.cursor = {tile, false, true, false, 0, 0};
    while (rows_.kernels.select(rows_, &selected_)) {
      for (int lane = selected_.first, k = 0; lane < selected_.end; ++lane) {
        int const end = selected_.ends[lane];
        if (k == end) continue;
        particles_[lane] = static_cast<int>(selected_.particles[k]);
        // NOLINTNEXTLINE(misc-const-correctness): the loop below writes it.
        Found* const row =
            worker_.pairs[lane].reserve<Found>(sizes_[lane] + end - k) + sizes_[lane];
        sizes_[lane] += end - k;
        for (int n = 0; k < end; ++k, ++n) {
          row[n] = {{selected_.x[k], selected_.y[k], selected_.z[k]},
                    selected_.squared_distances[k],
                    static_cast<int>(selected_.neighbors[k]),
                    selected_.places[k]};
        }
      }
    }
  }

  [[nodiscard]] Found const* pairs_of(int lane) const {
    return worker_.pairs[lane].template as<Found>();
  }

  void take_row(int lane, Sum& sum) const {
    using Own = Row<typename Function::template Bond<Scalar>, Given>;
    int const size = sizes_[lane];
    Found const* const pairs = pairs_of(lane);
    auto* const items = worker_.bonds.reserve<typename Own::Item>(size);
    auto const of_i = function_.data[selected_.place_of_row(rows_, lane)];
    for (int k = 0; k < size; ++k) {
      Pair<Scalar> const pair{particles_[lane], index_of(pairs[k].neighbor), pairs[k].vector,
                              pairs[k].squared_distance, special_of(pairs[k].neighbor)};
      items[k] = {call_with_data(function_.describe, pair, of_i, function_.data[pairs[k].place]),
                  Given{}};
    }
    Own const row(items, size);
    function_.interact(row, sum);
    if constexpr (!std::is_same_v<Given, NoSum>) {
      for (int k = 0; k < size; ++k) pages_[pairs[k].place].sum += items[k].sum;
    }
  }

#ifdef PLESIO_HAS_LANES
  /// Rows of like sizes go together, so that few lanes idle.
  template <class Real>
  void in_groups(Sum* sums) const {
    int sorted[tile_size];
    for (int lane = 0; lane < tile_size; ++lane) {
      int rank = 0;
      int const key = min(sizes_[lane], 1 << 20) * tile_size + lane;
      for (int other = 0; other < tile_size; ++other)
        rank += static_cast<int>(min(sizes_[other], 1 << 20) * tile_size + other > key);
      sorted[rank] = lane;
    }
    for (int first = 0; first < tile_size && sizes_[sorted[first]] > 0; first += Real::size)
      take_rows<Real>(sorted + first, sums);
  }

  /// The first of these `lanes` of the tile has pairs.
  template <class Real>
  void take_rows(int const* lanes, Sum* sums) const {
    using Words = LaneWords<Real>;
    using Data = decltype(function_.data[0]);
    using Datas = LaneData<Data, Real>;
    using Own = Row<typename Function::template Bond<Real, typename Datas::Type>, Wide<Sum, Real>>;
    constexpr int width = Real::size;

    // A lane beyond its row's end measures a real pair again.
    Found const* pairs[width];
    int last[width];
    int own[width];
    int size = 0;
    for (int n = 0; n < width; ++n) {
      own[n] = sizes_[lanes[n]] > 0 ? lanes[n] : lanes[0];
      pairs[n] = pairs_of(own[n]);
      last[n] = sizes_[own[n]] - 1;
      size = max(size, sizes_[own[n]]);
    }
    Real sizes;
    Words::make(sizes.raw, [&](int n) { return static_cast<Scalar>(sizes_[lanes[n]]); });
    auto const* const data = function_.data.stored;
    auto const of_i =
        Datas::gather([&](int n) { return data + selected_.place_of_row(rows_, own[n]); });

    auto* const items = worker_.bonds.reserve<typename Own::Item>(size);
    for (int k = 0; k < size; ++k) {
      auto const at = [&](int n) { return pairs[n] + min(k, last[n]); };
      Raw<Scalar, sizeof(Real)> words[4];
      Words::gather_quad(words, [&](int n) { return &at(n)->vector[0]; });
      Pair<Real> pair;
      for (int a = 0; a < 3; ++a) pair.vector[a].raw = words[a];
      pair.squared_distance.raw = words[3];
      pair.i = Words::indices([&](int n) { return particles_[own[n]]; });
      pair.j = Words::indices([&](int n) { return index_of(at(n)->neighbor); });
      pair.special = Words::indices([&](int n) { return special_of(at(n)->neighbor); });
      auto bond = call_with_data(function_.describe, pair, of_i,
                                 Datas::gather([&](int n) { return data + at(n)->place; }));
      Words::keep(bond, Real(k) < sizes);
      items[k] = {bond, {}};
    }
    Own const row(items, size);
    Wide<Sum, Real> sum{};
    function_.interact(row, sum);

    for (int n = 0; n < width && sizes_[lanes[n]] > 0; ++n) {
      sums[lanes[n]] = Words::template lane_of<Sum>(sum, n);
      for (int k = 0; k <= last[n]; ++k)
        pages_[pairs[n][k].place].sum += Words::template lane_of<Sum>(items[k].sum, n);
    }
  }
#endif

  LoopRows const& rows_;
  Function const& function_;
  Worker& worker_;
  PagedSums<Cell> pages_;
  Selection<Scalar> selected_;
  /// Per row of the tile.
  int sizes_[tile_size];
  int particles_[tile_size];
};

}  // namespace plesio::detail
