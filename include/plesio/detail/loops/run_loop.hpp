#pragma once

// Chooses the kernels for a loop of pair_loops.hpp.

#include <Kokkos_Core.hpp>
#include <climits>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <plesio/detail/list/list_storage.hpp>
#include <plesio/detail/loops/loop_data.hpp>
#include <plesio/detail/loops/pair_source.hpp>
#include <plesio/detail/loops/portable/team_bonds.hpp>
#include <plesio/detail/loops/portable/tile_sums.hpp>
#include <plesio/detail/loops/portable/whole_rows.hpp>
#include <plesio/detail/loops/simd/pair_kernel.hpp>
#include <plesio/detail/loops/simd/row_kernel.hpp>
#include <plesio/error.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <plesio/detail/loops/cuda/brick_sums.hpp>
#include <plesio/detail/loops/cuda/warp_bonds.hpp>
#endif

namespace plesio::detail {

/// A sum per particle, and their total.
template <class Sum>
struct SumArray {
  Sum* sums;

  KOKKOS_FUNCTION void operator()(int i, Sum const& sum) const { sums[i] = sum; }
  KOKKOS_FUNCTION void operator()(std::int64_t i) const { sums[i] = Sum{}; }

  struct Total : spaces::SumOf<Sum> {
    Sum const* sums;

    KOKKOS_FUNCTION void operator()(std::int64_t i, Sum& total) const { total += sums[i]; }
  };

  template <class Store>
  struct StoreEach {
    Sum const* sums;
    Store store;

    KOKKOS_FUNCTION void operator()(std::int64_t i) const { store(static_cast<int>(i), sums[i]); }
  };

  template <class Store>
  struct StoreZero {
    int first;
    Store store;

    KOKKOS_FUNCTION void operator()(std::int64_t n) const {
      store(first + static_cast<int>(n), Sum{});
    }
  };
};

/// It spares the compiler the kernels that would never run.
template <class Scalar>
struct UnsharedRows : PairRows<Scalar> {
  static constexpr bool can_share = false;
};

template <class Sum, class ExecutionSpace, class Scalar, class Own, class Load>
class PairLoop {
  using Data = DataOf<Load>;
  static_assert(std::is_trivially_copyable_v<Sum>, "a sum must be trivially copyable");
  static_assert(std::is_trivially_copyable_v<Data>, "a loop's data must be trivially copyable");
  static constexpr bool may_be_compact = std::is_same_v<Own, compact::List<Scalar>>;
  using Handle = PairHandle<ExecutionSpace, Scalar, Own>;

 public:
  PairLoop(Handle const& pairs, Load const& load, bool is_shared, LoopRequest request)
      : exec_(pairs.exec), source_(*pairs.source), rows_(source_.start(request)), gather_{load} {
    if (is_compact()) {
      gather_.guard = rows_.compact.guard;
      gather_.order = rows_.compact.order;
      gather_.kinds = rows_.compact.cutoffs.kind_of[1];
      gather_.point_kinds = rows_.compact.point_kinds;
    }
    if constexpr (has_data<Data>) {
      // Kernels read whole blocks.
      gather_.data = take<Stored<Data>>(Scratch::data,
                                        rows_.particles + std::int64_t{compact::block_size} + 4);
      if (is_shared) share_data();
    }
  }

  /// If the function `interacts`, it gets two sums.
  template <bool interacts, class Function, class Store>
  void over_pairs(Function const& function, Store const& store) const {
    Adding<Function, interacts, Data> const add{function, {gather_.data}};
    if constexpr (runs_on_host<ExecutionSpace>) {
      if (rows_.kernels.select != nullptr) return in_tiles(add, store);
    }
    in_parts([&] { in_kernels(add, store); });
    if constexpr (interacts && may_be_compact) {
      // These rows have all their pairs, so the ghosts' sums are zero.
      if (!rows_.has_ghost_sums || source_.halo != nullptr) return;
      spaces::for_each("plesio::pairs::ghosts", exec_, rows_.particles - rows_.rows,
                       typename SumArray<Sum>::template StoreZero<Store>{rows_.rows, store});
    }
  }

  template <class Function, class Store>
  void over_triplets(Function const& function, Store const& store) const {
    static_assert(!has_data<Data>, "a loop over triplets takes no data: use sum_rows");
    Adding<Function> const add{function};
    if constexpr (runs_on_host<ExecutionSpace>) {
      if (rows_.kernels.select != nullptr) {
        using Each = RowFunction<KeepPair, EachTwo<Adding<Function>>, NoData>;
        Each const each{{}, {add}, {}};
        auto const make = [&](Worker& worker) {
          return RowKernel<Scalar, Sum, NoSum, Each>(rows_, each, worker);
        };
        return in_parts([&] { tiles().sum("plesio::rows::simd", make, store); });
      }
    }
    in_parts([&] {
      with_source([&](auto const& source) {
        by_rows(PairTriplets<Scalar, std::decay_t<decltype(source)>>{source}, add, store, {});
      });
    });
  }

  template <class Describe, class Interact, class Store>
  void over_rows(Describe const& describe, Interact const& interact, Store const& store) const {
    static_assert(may_be_compact || std::is_void_v<Own>,
                  "sum_rows takes a VerletList or a ListPairs");
    RowFunction<Describe, Interact, Data> const function{describe, interact, {gather_.data}};
    if constexpr (runs_on_host<ExecutionSpace>) {
      if (rows_.kernels.select != nullptr) return rows_in_tiles(function, store);
    }
    rows_in_kernels(function, store);
  }

  /// Calls `run(store)`, and returns the total of the rows' sums.
  template <class Run>
  [[nodiscard]] Sum total(Run const& run) const {
    SumArray<Sum> const array{take<Sum>(Scratch::sums, rows_.rows)};
    spaces::for_each("plesio::pairs::clear", exec_, rows_.rows, array);
    run(array);
    Sum const result = spaces::reduce("plesio::pairs::total", exec_, rows_.rows,
                                      typename SumArray<Sum>::Total{{}, array.sums});
    source_.verify();
    return result;
  }

 private:
  using Unshared = UnsharedRows<Scalar>;

  [[nodiscard]] bool is_compact() const { return rows_.store == LoopRows::Store::compact; }
  [[nodiscard]] TileLoop<ExecutionSpace, Sum> tiles() const { return {exec_, source_, rows_}; }

  template <class T>
  [[nodiscard]] T* take(Scratch use, std::int64_t count) const {
    return static_cast<T*>(source_.scratch(use, sizeof(T) * count));
  }

  /// Loads the data of the owned particles, and starts to send them to their ghosts.
  void share_data() {
    if (source_.halo == nullptr) {
      if (rows_.rows == rows_.particles) return;
      throw InvalidInput("ghosts can get the data of their owners only in an mpi::VerletList");
    }
    auto* const loaded = take<Stored<Data>>(Scratch::shared_data, rows_.particles);
    spaces::for_each("plesio::pairs::load", exec_, rows_.rows,
                     GatherData<Load>{gather_.load, {}, nullptr, 0, INT_MAX, nullptr, loaded});
    source_.send_to_ghosts(loaded, sizeof(Stored<Data>));
    gather_.loaded = loaded;
  }

  /// Calls `run()` for each part of the rows, once that has its data.
  template <class Run>
  void in_parts(Run const& run) const {
    do {
      Part const part = is_compact() ? rows_.compact.part : Part::all;
      if (has_data<Data> || gather_.point_kinds != nullptr) {
        GatherData<Load> some = gather_;
        some.first = part == Part::border ? rows_.rows : 0;
        some.end = part == Part::inner ? rows_.rows : INT_MAX;
        // A central force may get any point of a block, even one that only pads the last.
        bool const pads = is_compact() && some.point_kinds == nullptr && rows_.particles > 0;
        spaces::for_each("plesio::pairs::gather", exec_,
                         std::int64_t{rows_.particles} + (pads ? compact::block_size : 0), some);
      }
      run();
    } while (source_.next_part());
  }

  [[nodiscard]] auto own() const {
    if constexpr (may_be_compact) {
      return Own{rows_.compact};
    } else {
      return Own{rows_.cells};
    }
  }

  template <class Run>
  void with_source(Run const& run) const {
    if constexpr (!std::is_void_v<Own>) {
      if (rows_.store != LoopRows::Store::listed) return run(own());
    }
    run(Unshared{{rows_.walk, rows_.listed}});
  }

  template <class Source, class Add, class Store>
  void by_rows(Source const& source, Add const& add, Store const& store, RowPlan plan) const {
    RowSums<ExecutionSpace, Sum, Source, Add, Store>{source, add, store, plan}.run(exec_);
  }

  template <class Add, class Store>
  void in_kernels(Add const& add, Store const& store) const {
    bool const may_share = may_share_rows<ExecutionSpace, Pair<Scalar>, Sum>(add);
#ifdef KOKKOS_ENABLE_CUDA
    if constexpr (std::is_same_v<ExecutionSpace, Kokkos::Cuda> && may_be_compact) {
      if (is_compact() && rows_.compact.brick_tiles > 0) {
        ProfiledKernel const profiled("plesio::pairs::staged", exec_);
        auto const run = rows_.compact.cutoffs.vary()
                             ? compact::BrickSums<Scalar, true, Sum, Add, Store>::run
                             : compact::BrickSums<Scalar, false, Sum, Add, Store>::run;
        return run(*rows_.kernels.launcher, exec_.cuda_stream(), own(), may_share, add, store);
      }
    }
#endif
    if constexpr (!runs_on_host<ExecutionSpace> && may_be_compact && !std::is_same_v<Sum, NoSum>) {
      auto const run = rows_.compact.cutoffs.vary()
                           ? compact::TileSums<ExecutionSpace, Scalar, true, Sum, Add, Store>::run
                           : compact::TileSums<ExecutionSpace, Scalar, false, Sum, Add, Store>::run;
      if (is_compact() && may_share && run(exec_, own(), add, store)) return;
    }
    if constexpr (!std::is_void_v<Own>) {
      if (rows_.store != LoopRows::Store::listed) return by_rows(own(), add, store, {});
    }
    RowPlan const plan = plan_rows(rows_.list, {}, device_threads(exec_), may_share);
    if constexpr (runs_on_host<ExecutionSpace> || std::is_same_v<Sum, NoSum>) {
      by_rows(Unshared{{rows_.walk, rows_.listed}}, add, store, plan);
    } else {
      // The rows of a `VerletList` have shifts, and so are never plain.
      if constexpr (!may_be_compact) {
        if (rows_.listed.is_plain() && rows_.listed.positions[1].is_double)
          return by_rows(PairRows<Scalar, double>{rows_.walk, rows_.listed}, add, store, plan);
      }
      by_rows(PairRows<Scalar>{rows_.walk, rows_.listed}, add, store, plan);
    }
  }

  template <class Function, bool interacts, class Store>
  void in_tiles(Adding<Function, interacts, Data> const& add, Store const& store) const {
    using Kernel = PairKernel<Scalar, Sum, Function, interacts, Data>;
    bool const in_lanes = Kernel::takes_entries(rows_);
    bool third_law = false;
    if constexpr (interacts) {
      third_law =
          rows_.has_leaders &&
          (rows_.is_one_sided || writes_only_sums<ExecutionSpace, Pair<Scalar>, Sum, Sum>(add));
      // The threads' sums of a list in any order are all as long as the particles.
      if (!is_compact() && !rows_.is_one_sided && concurrency(exec_) > 1)
        third_law =
            third_law && 4 * std::int64_t{rows_.particles} * concurrency(exec_) <= rows_.entries;
    }
    auto* const strips = third_law && Kernel::takes_strips(rows_)
                             ? take<std::uint32_t>(Scratch::strips, rows_.entries)
                             : nullptr;
    auto* const kept =
        third_law && is_compact() && strips == nullptr
            ? take<std::uint8_t>(Scratch::selected, rows_.entries / compact::pack_size + 1)
            : nullptr;
    auto const make = [&](Worker& worker) {
      return Kernel(rows_, add, worker, third_law, strips, kept);
    };
    auto const take_whole_rows = [&] {
      tiles().sum(in_lanes ? "plesio::pairs::lanes" : "plesio::pairs::simd", make, store);
    };
    if (!third_law) return in_parts(take_whole_rows);
    if constexpr (interacts) {
      char const* label =
          in_lanes ? "plesio::pairs::third_law_in_lanes" : "plesio::pairs::third_law";
      if (strips != nullptr) label = "plesio::pairs::strips";
      if (scatter<typename Kernel::Cell>(label, make))
        return collect<typename Kernel::Cell>(store, rows_.has_ghost_sums);
      if (rows_.is_one_sided) {
        throw InvalidInput(
            "a half VerletList needs a function that gives the same from both sides of a pair");
      }
      third_law = false;
      take_whole_rows();
    }
  }

  template <class Cell, class Make>
  [[nodiscard]] bool scatter(char const* label, Make const& make) const {
    bool is_sound = true;
    bool starts = true;
    in_parts([&] {
      is_sound =
          is_sound && tiles().template scatter<Cell>(label, make, std::exchange(starts, false));
    });
    return is_sound;
  }

  /// Stores what `scatter` has given the rows, or `all` particles.
  template <class Cell, class Store>
  void collect(Store const& store, bool all) const {
    if (!all) return tiles().template collect<Cell>(store, false);
    to_owners(store, [&](auto const& each) { tiles().template collect<Cell>(each, true); });
  }

  template <class Function, class Store>
  void rows_in_tiles(Function const& function, Store const& store) const {
    using Kernel = RowKernel<Scalar, Sum, Sum, Function>;
    static_cast<void>(scatter<typename Kernel::Cell>(
        Kernel::takes_lanes(rows_) ? "plesio::rows::lanes" : "plesio::rows::simd",
        [&](Worker& worker) { return Kernel(rows_, function, worker); }));
    collect<typename Kernel::Cell>(store, true);
  }

  template <class Function, class Store>
  void rows_in_kernels(Function const& function, Store const& store) const {
    using Item = typename Row<typename Function::template Bond<Scalar>, Sum>::Item;
    std::int64_t const numbers = source_.entry_numbers();
    int const places = max(rows_.particles, 1);
    // The pool holds any row but one with several images of millions of particles.
    auto const pool = static_cast<int>(min<std::int64_t>(numbers, max(places, 1 << 22)));
    Gifts<Sum> const gifts{take<typename Gifts<Sum>::Gift>(Scratch::gifts, numbers),
                           take<std::uint32_t>(Scratch::chains, places),
                           take<Sum>(Scratch::own_sums, places)};
    auto* const items = take<Item>(Scratch::bonds, pool);
    auto* const integers = take<int>(Scratch::places, std::int64_t{pool} + 1);
    LeftRows const left{
        take<bool>(Scratch::left_rows, is_compact() ? rows_.compact.size() : rows_.walk.size()),
        integers};
    spaces::for_each("plesio::rows::clear", exec_, places,
                     ClearGifts<Sum>{gifts, left.longest, !rows_.has_all_rows});
    in_parts([&] {
      with_source([&](auto const& source) {
        GivingRows<Scalar, Sum, std::decay_t<decltype(source)>, Function> const giving{
            source, function, gifts, {items, integers + 1, pool}, left};
        start_rows(giving);
        giving.take_left(exec_);
      });
    });
    to_owners(store, [&](auto const& each) {
      spaces::for_each(
          "plesio::rows::collect", exec_, rows_.particles,
          CollectGifts<Sum, std::decay_t<decltype(each)>>{
              gifts, is_compact() ? rows_.compact.guard : rows_.walk.guard, gather_.order, each});
    });
  }

  /// Runs the kernel that takes most rows.
  template <class Source, class Function>
  void start_rows(GivingRows<Scalar, Sum, Source, Function> const& giving) const {
    using Bonds = compact::BondRows<Scalar, Sum, Function>;
    if constexpr (!runs_on_host<ExecutionSpace> && std::is_same_v<Source, compact::List<Scalar>> &&
                  Bonds::serves) {
      Bonds const bonds{giving.source, giving.function, giving.all, giving.left};
#ifdef KOKKOS_ENABLE_CUDA
      if (rows_.compact.brick_tiles > 0) {
        ProfiledKernel const profiled("plesio::rows::by_bond", exec_);
        return compact::WarpBonds<Scalar, Sum, Function>{bonds}.run(*rows_.kernels.launcher,
                                                                    exec_.cuda_stream());
      }
#endif
      if (compact::TeamBonds<ExecutionSpace, Scalar, Sum, Function>{bonds}.run(exec_)) return;
    }
    giving.take_short(exec_);
  }

  /// `finish(each)` calls `each` with the sums of all particles. On ranks, those of the ghosts then
  /// go to their owners.
  template <class Store, class Finish>
  void to_owners(Store const& store, Finish const& finish) const {
    if (!may_be_compact || source_.halo == nullptr) return finish(store);
    if constexpr (may_be_compact) {
      SumArray<Sum> const array{take<Sum>(Scratch::sums, rows_.particles)};
      finish(array);
      source_.halo->add_to_owners(array.sums, member_number<Sum>, sizeof(Sum));
      spaces::for_each("plesio::rows::store", exec_, rows_.rows,
                       typename SumArray<Sum>::template StoreEach<Store>{array.sums, store});
    }
  }

  ExecutionSpace const& exec_;
  PairSource& source_;
  LoopRows const& rows_;
  GatherData<Load> gather_;
};

template <class Sum, class ExecutionSpace, class Scalar, class Own, class Load>
auto pair_loop(PairHandle<ExecutionSpace, Scalar, Own> const& pairs, Load const& load,
               bool is_shared, LoopRequest request) {
  return PairLoop<Sum, ExecutionSpace, Scalar, Own, Load>(pairs, load, is_shared, request);
}

template <class Sum, class Pairs>
auto pair_loop(Pairs const& pairs, char const* name, Needs needs = Needs::nothing) {
  return pair_loop<Sum>(Access::storage(pairs), NoLoad{}, false, {name, needs, false});
}

template <class Sum, class Pairs, class Load>
auto pair_loop(WithData<Pairs, Load> const& pairs, char const* name, Needs needs = Needs::nothing) {
  return pair_loop<Sum>(Access::storage(pairs.pairs), pairs.load, pairs.is_shared,
                        {name, needs, true});
}

}  // namespace plesio::detail
