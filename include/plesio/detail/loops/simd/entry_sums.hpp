#pragma once

// The sums of selected entries, for a function that takes lanes. Each lane has one entry of a row.
// The candidates' data and sums are staged like their points.

#include <cstdint>
#include <cstring>

#include <plesio/detail/loops/adding.hpp>
#include <plesio/detail/loops/simd/selection.hpp>
#include <plesio/detail/loops/simd/staged_row.hpp>
#include <plesio/detail/loops/simd/tile_loop.hpp>

namespace plesio::detail {

/// The cell of a sum that is added to from lanes.
template <class Sum, class Scalar>
using LaneCell = SumCell<Sum, sizeof(Sum) == sizeof(Scalar) ? 0 : 4 * sizeof(Scalar)>;

#ifdef PLESIO_HAS_LANES

/// Data in lanes, if there are any.
template <class Data, class Real>
struct LaneData {
  using Type = Wide<Data, Real>;

  static Type broadcast(Data const& data) { return LaneWords<Real>::broadcast(data); }
  template <class Place>
  static Type gather(Place const& place) {
    return LaneWords<Real>::template gather<Data, true>(place);
  }
};

template <class Real>
struct LaneData<NoData, Real> {
  using Type = NoData;

  static NoData broadcast(NoData /*none*/) { return {}; }
  template <class Place>
  static NoData gather(Place const& /*place*/) {
    return {};
  }
};

/// Whether each lane's number is below `count`.
template <class Real>
auto first_lanes(int count) {
  Real numbers;
  LaneWords<Real>::make(numbers.raw,
                        [](int lane) { return static_cast<typename Real::Scalar>(lane); });
  return numbers < Real(count);
}

template <class Scalar, class Sum, class Function, bool interacts, class Data>
class EntrySums {
 public:
  using Add = Adding<Function, interacts, Data>;
  using Cell = LaneCell<Sum, Scalar>;

  EntrySums(Add const& add, Worker& worker, bool third_law)
      : add_(add),
        pages_(worker),
        data_(worker.data.reserve<Stored<Data>>(has_data<Data> ? staged_points : 0)),
        others_(third_law ? worker.sums.reserve<Cell>(staged_points) : nullptr) {}

  /// Takes a selection in either form, and adds its entries if it has those.
  template <int bytes>
  void add(Selection<Scalar> const& selected, Sum* sums) const {
    if (selected.first == 0) stage<bytes>(selected);
    if (!selected.is_described) apart<bytes>([&] { add_rows<bytes>(selected, sums); });
    if (selected.cursor.lane == 0 && others_ != nullptr) hand_over<bytes>(selected);
  }

 private:
  static constexpr int block_size = compact::block_size;
  static constexpr int cell_words = sizeof(Cell) / sizeof(Scalar);

  template <class Visit>
  static void for_blocks(Selection<Scalar> const& selected, Visit const& visit) {
    for (std::uint64_t rest = selected.used_blocks; rest != 0; rest &= rest - 1) {
      int const n = __builtin_ctzll(rest);
      visit(n * block_size, selected.blocks[n].first);
    }
  }

  template <int bytes>
  void stage(Selection<Scalar> const& selected) const {
    using Vector = Raw<Scalar, bytes>;
    // Compilers would call memset, which takes longer.
    // NOLINTNEXTLINE(misc-const-correctness): the next line may write it.
    Vector unknown{};
    asm("" : "+m"(unknown));
    Vector const zero = unknown;
    for_blocks(selected, [zero, stored = add_.data.stored, data = data_, others = others_](
                             int slot, [[maybe_unused]] int point) {
      for (std::size_t k = 0; has_data<Data> && k < block_size * sizeof *data; k += bytes) {
        Vector some;
        std::memcpy(&some, reinterpret_cast<char const*>(stored + point) + k, bytes);
        std::memcpy(reinterpret_cast<char*>(data + slot) + k, &some, bytes);
      }
      for (std::size_t k = 0; others != nullptr && k < block_size * sizeof(Cell); k += bytes)
        std::memcpy(reinterpret_cast<char*>(others + slot) + k, &zero, bytes);
    });
  }

  /// Adds the staged sums to the thread's own.
  template <int bytes>
  void hand_over(Selection<Scalar> const& selected) const {
    auto const add_words = [&](int slot, int point, int count) {
      auto const* __restrict const from = reinterpret_cast<Scalar const*>(others_ + slot);
      auto* __restrict const to = reinterpret_cast<Scalar*>(&pages_[point]);
      int const words = count * cell_words;
      int k = 0;
      for (constexpr int size = bytes / sizeof(Scalar); k + size <= words; k += size)
        add_vector<bytes>(to + k, from + k);
      if constexpr (cell_words == 1) {
        for (; k < words; ++k) to[k] += from[k];
      } else {
        for (; k < words; k += 4) add_vector<4 * sizeof(Scalar)>(to + k, from + k);
      }
    };
    for_blocks(selected, [&](int slot, int point) {
      int const head = block_size - point % block_size;
      add_words(slot, point, head);
      if (head < block_size) add_words(slot + head, point + head, block_size - head);
    });
  }

  template <int bytes>
  static void add_vector(Scalar* to, Scalar const* from) {
    Raw<Scalar, bytes> sum;
    Raw<Scalar, bytes> more;
    std::memcpy(&sum, to, bytes);
    std::memcpy(&more, from, bytes);
    sum += more;
    std::memcpy(to, &sum, bytes);
  }

  template <int bytes>
  void add_rows(Selection<Scalar> const& selected, Sum* sums) const {
    using Real = Lanes<Scalar, bytes>;
    using Words = LaneWords<Real>;
    using Datas = LaneData<Data, Real>;
    constexpr int size = Real::size;
    // Nothing that the loop writes can change these copies.
    Add const function = add_;
    auto const* const data = reinterpret_cast<char const*>(data_);
    auto* const others = reinterpret_cast<char*>(others_);
    compact::List<Scalar> const& list = selected.list;
    bool const has_levels = list.has_levels;
    int const first_point = list.tiles[selected.cursor.tile].first;
    // An entry is a slot times four.
    auto const offset = [](std::size_t entry, std::size_t each) { return entry * (each / 4); };

    for (int lane = selected.first, k = 0; lane < selected.end; ++lane) {
      int const end = selected.ends[lane];
      if (k >= end) continue;
      compact::Point<Scalar> const& own = *list.points_from(first_point + lane);
      StagedRow<Scalar, bytes> const row(own, selected.staged, list.unit);
      auto const of_i = Datas::broadcast(function.data[first_point + lane]);
      Wide<Sum, Real> sum{};
      for (; k < end; k += size) {
        PlainEntries<size> const plain(selected.entries + k, has_levels);
        std::uint16_t const* const entries = plain.data();
        auto const [vector, squared, tag] = row.to(entries);
        Pair<Real> pair{static_cast<int>(own.index), {}, vector, squared, {}};
        name_neighbors(pair, selected, k, tag);
        Wide<Sum, Real> on_i{};
        Wide<Sum, Real> on_j{};
        function(pair, of_i, Datas::gather([&](int n) {
                   return data + offset(entries[n], sizeof(Stored<Data>));
                 }),
                 on_i, on_j);
        auto const is_real = first_lanes<Real>(end - k);
        Words::keep(on_i, is_real);
        Words::add(sum, on_i);
        if (!interacts || others == nullptr) continue;
        Words::keep(on_j, is_real);
        Words::template scatter<Sum>(on_j, [&](int n) {
          return reinterpret_cast<Scalar*>(others + offset(entries[n], sizeof(Cell)));
        });
      }
      sums[lane] += Words::template add_up<Sum>(sum);
    }
  }

  /// This costs nothing unless the function uses it.
  template <class Real>
  static void name_neighbors(Pair<Real>& pair, Selection<Scalar> const& selected, int k,
                             Real const& tag) {
    auto const entry = [&](int n) { return selected.entries[k + n]; };
    Raw<std::uint16_t, 2 * Real::size> all;
    std::memcpy(&all, selected.entries + k, sizeof all);
    pair.special.raw = reinterpret_cast<decltype(pair.special.raw)>(
                           __builtin_convertvector(all, decltype(Real::Flags::raw))) &
                       compact::level_mask;
    pair.j.raw = reinterpret_cast<decltype(pair.j.raw)>(tag.raw);
    if (selected.list.point_kinds == nullptr) return;
    pair.j = LaneWords<Real>::indices(
        [&](int n) { return selected.list.order[selected.point_of(entry(n))]; });
  }

  Add const& add_;
  PagedSums<Cell> pages_;
  /// Per slot.
  Stored<Data>* data_;
  Cell* others_;
};

#endif

}  // namespace plesio::detail
