#pragma once

// The counting sort of search/binning.hpp in Kokkos kernels. Every size stays on the device, so
// that the host need not wait between them.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "base/plain_atomics.hpp"
#include "portable/scan.hpp"
#include "search/binning.hpp"
#include "search/sorting.hpp"

namespace plesio::detail::portable {

/// With `serial`, one thread runs each kernel in order.
template <class ExecutionSpace, bool serial>
class Binner {
  using Atomics = std::conditional_t<serial, PlainAtomics, spaces::Atomics>;
  using Steps = search::Binning<Atomics>;
  using Team = TeamOf<ExecutionSpace>;
  static constexpr bool on_host = runs_on_host<ExecutionSpace>;

 public:
  Binner(search::Queue const& queue, search::BinArgs const& args)
      : queue_(queue), exec_(spaces::exec_of<ExecutionSpace>(queue.stream)), steps_{args} {}

  void run() const {
    int const size = steps_.size();
    if (steps_.input.depth == search::Depth::check) return launch<Step::check>("check", size);
    if (!steps_.input.has_range) {
      int const teams = on_host ? concurrency(exec_) : min(size / 1024 + 1, 1024);
      for_teams("plesio::bin::measure", exec_, teams, 256, Measure{steps_});
    }
    launch<Step::choose_table>("choose_table", 1);
    if (steps_.grid.key_particles != nullptr && (!on_host || table().hashed)) hash_pencils();

    int const bins = on_host ? table().bins : steps_.input.limits.bins();
    // An atomic makes a CPU finish one particle before it starts to locate the next.
    if constexpr (on_host && !serial) launch<Step::locate>("locate", size);
    launch<Step::count>("count", size);
    Scan<ExecutionSpace, BinCounts>(queue_, bins, {steps_.grid}).run("plesio::bin::scan", queue_);
    launch<Step::scatter>("scatter", size);
    if (on_host && !serial) launch<Step::order_bin>("order", bins);
    launch<Step::pack>("pack", size);
    if (steps_.input.depth != search::Depth::pack) return;
    if (must_repeat()) {
      if constexpr (on_host && !serial)
        Scan<ExecutionSpace, TileCounts>(queue_, Steps::pencils(table()), {steps_})
            .run("plesio::bin::tiles", queue_);
    } else {
      launch<Step::cut_tiles>("tiles", on_host ? Steps::pencils(table()) : min(size, 1 << 16));
    }
    if (steps_.grid.highest_indices == nullptr) return;
    launch<Step::find_highest>("highest", divide_up(size, +search::block_size));
  }

  enum class Step : std::uint8_t {
    check,
    choose_table,
    clear_slot,
    mark_pencils,
    claim_marked,
    claim,
    locate,
    count,
    scatter,
    order_bin,
    pack,
    cut_tiles,
    find_highest,
  };

  /// One step for one of `size` particles, bins or slots.
  template <Step step>
  struct Kernel {
    Steps steps;
    int size;

    KOKKOS_FUNCTION PLESIO_FLATTEN void operator()(std::int64_t item) const {
      auto const n = static_cast<int>(item);
      search::WritableGrid const& grid = steps.grid;
      search::BinTable const& table = grid.stats->table;
      if constexpr (step == Step::check) {
        steps.check(n);
      } else if constexpr (step == Step::choose_table) {
        grid.stats->table = search::BinTable::choose(grid.stats->range, steps.input.limits);
      } else if constexpr (step == Step::clear_slot) {
        if (table.hashed && n <= table.slots) steps.clear_slot(table, n);
      } else if constexpr (step == Step::mark_pencils) {
        steps.scratch.slots[n] = static_cast<int>(n == 0 || steps.key_of(table, n).pencil !=
                                                                steps.key_of(table, n - 1).pencil);
      } else if constexpr (step == Step::claim_marked) {
        claim_marked();
      } else if constexpr (step == Step::claim) {
        fetch_ahead(n);
        if (table.hashed) steps.scratch.slots[n] = steps.claim(table, steps.key_of(table, n), n, 1);
      } else if constexpr (step == Step::locate) {
        fetch_ahead(n);
        static_cast<void>(steps.locate(table, n, grid.positions(n)));
      } else if constexpr (step == Step::count && on_host && !serial) {
        steps.scratch.ranks[n] = steps.count_in(steps.scratch.bins[n]);
      } else if constexpr (step == Step::count) {
        fetch_ahead(n);
        steps.scratch.ranks[n] = steps.count_in(steps.locate(table, n, grid.positions(n)));
      } else if constexpr (step == Step::scatter) {
        int const bin = steps.scratch.bins[n];
        steps.scatter(n, bin, grid.starts[max(bin, 0)], steps.scratch.ranks[n]);
      } else if constexpr (step == Step::order_bin) {
        search::heap_sort(search::IntSegment<search::ByIndex>{
            steps.scratch.members + grid.starts[n], grid.starts[n + 1] - grid.starts[n], {}});
      } else if constexpr (step == Step::pack) {
        pack(n);
      } else if constexpr (step == Step::cut_tiles) {
        cut_tiles(n);
      } else {
        find_highest(n);
      }
    }

    /// A CPU would wait for each slot of a hash table that is larger than its cache. Pencils have
    /// too few slots for that to pay.
    KOKKOS_FUNCTION void fetch_ahead([[maybe_unused]] int n) const {
#ifndef PLESIO_ON_DEVICE
      constexpr int lead = 16;
      constexpr int cached_slots = 1 << 18;
      search::WritableGrid const& grid = steps.grid;
      search::BinTable const& table = grid.stats->table;
      if (!on_host || table.slots < cached_slots || !steps.input.limits.whole_cells ||
          n + 2 * lead >= size)
        return;
      if constexpr (step == Step::claim) {
        search::PencilKey const key = steps.key_of(table, n + lead);
        int const slot = table.first_slot(key.pencil, key.system);
        __builtin_prefetch(grid.key_particles + slot, 1);
        __builtin_prefetch(grid.first_bins + slot, 1);
      } else {
        __builtin_prefetch(grid.first_bins + steps.scratch.slots[n + 2 * lead]);
        __builtin_prefetch(grid.starts + grid.first_bins[steps.scratch.slots[n + lead]], 1);
      }
#endif
    }

    /// One thread gives the pencils their slots, which would otherwise go to whichever came first.
    KOKKOS_FUNCTION void claim_marked() const {
      search::BinTable const& table = steps.grid.stats->table;
      for (int i = 0; i < steps.size(); ++i) {
        if (steps.scratch.slots[i] != 0)
          static_cast<void>(steps.claim(table, steps.key_of(table, i), i, 0));
      }
    }

    KOKKOS_FUNCTION void pack(int member) const {
      if (member == 0 && steps.is_deferred()) steps.report->deferred = true;
      if (member >= steps.grid.stats->points || steps.is_deferred()) return;
      int const i = steps.scratch.members[member];
      search::Located const located = steps.located(i);
      // NOLINTNEXTLINE(misc-const-correctness): some instantiations write it.
      int point[1]{member};
      if constexpr (!on_host) {
        int const* const start = steps.grid.starts + located.bin;
        int const particle[1]{i};
        search::PointRange const bin[1]{{start[0], start[1]}};
        steps.rank_by_index(particle, bin, point);
      }
      steps.pack(i, point[0], located);
    }

    KOKKOS_FUNCTION void cut_tiles(int first) const {
      if (steps.is_deferred()) return;
      search::BinTable const& table = steps.grid.stats->table;
      for (int n = first, end = Steps::pencils(table); n < end; n += size) {
        steps.cut_tiles(table, n, search::tile_size);
      }
    }

    KOKKOS_FUNCTION void find_highest(int block) const {
      int const end = min((block + 1) * search::block_size, steps.grid.stats->points);
      int highest = 0;
      for (int p = block * search::block_size; p < end && !steps.is_deferred(); ++p) {
        highest = max(highest, steps.grid.indices[p]);
      }
      steps.grid.highest_indices[block] = highest;
    }
  };

  struct Measure {
    Steps steps;

    KOKKOS_FUNCTION PLESIO_FLATTEN void operator()(Team const& team) const {
      int const length = divide_up(steps.size(), team.league_size());
      int const begin = team.league_rank() * length;
      search::CellRange range{};
      for (int i = begin + team.team_rank(), end = min(begin + length, steps.size()); i < end;
           i += team.team_size()) {
        steps.measure(i, range);
      }
      for (int n = 0; n < search::CellRange::field_count; ++n) {
        team.team_reduce(Kokkos::Max<int>(range.fields[n]));
        if (team.team_rank() == 0)
          Atomics::max(steps.grid.stats->range.fields + n, range.fields[n]);
      }
    }
  };

  /// Turns each pencil's number of particles into its first bin.
  struct PencilCounts {
    search::WritableGrid grid;

    [[nodiscard]] KOKKOS_FUNCTION int size() const { return grid.stats->table.slots; }
    [[nodiscard]] KOKKOS_FUNCTION int value(std::int64_t slot) const {
      return min(grid.first_bins[slot], grid.stats->table.pencil_bins);
    }
    KOKKOS_FUNCTION void store(std::int64_t slot, std::int64_t sum) const {
      grid.first_bins[slot] = static_cast<int>(sum);
      if (slot == size() && grid.stats->table.hashed)
        grid.stats->table.bins = static_cast<int>(sum);
    }
  };

  /// Turns each bin's number of particles into its first point.
  struct BinCounts {
    search::WritableGrid grid;

    [[nodiscard]] KOKKOS_FUNCTION int size() const { return grid.stats->table.bins; }
    [[nodiscard]] KOKKOS_FUNCTION int value(std::int64_t bin) const { return grid.starts[bin]; }
    KOKKOS_FUNCTION void store(std::int64_t bin, std::int64_t sum) const {
      grid.starts[bin] = static_cast<int>(sum);
      if (bin == size()) grid.stats->points = static_cast<int>(sum);
    }
  };

  /// Cuts the pencils into tiles in their own order.
  struct TileCounts {
    Steps steps;

    [[nodiscard]] KOKKOS_FUNCTION search::PencilCut cut(std::int64_t n) const {
      search::PointRange const points =
          steps.pencil_points(steps.grid.stats->table, static_cast<int>(n));
      return points.begin < points.end ? search::PencilCut(points, search::tile_size)
                                       : search::PencilCut();
    }
    [[nodiscard]] KOKKOS_FUNCTION int size() const {
      return steps.is_deferred() ? 0 : Steps::pencils(steps.grid.stats->table);
    }
    [[nodiscard]] KOKKOS_FUNCTION int value(std::int64_t n) const { return cut(n).tiles; }
    KOKKOS_FUNCTION void store(std::int64_t n, std::int64_t first) const {
      if (n == size()) {
        steps.grid.stats->tiles = static_cast<int>(first);
        return;
      }
      search::PencilCut const own = cut(n);
      for (int k = 0; k < own.tiles; ++k) steps.grid.tiles[first + k] = own.tile(k);
    }
  };

 private:
  [[nodiscard]] bool must_repeat() const {
    return on_host && !serial && steps_.input.is_repeatable;
  }

  /// Only the host may look.
  [[nodiscard]] search::BinTable const& table() const {
    wait_for(exec_);
    return steps_.grid.stats->table;
  }

  template <Step step>
  void launch(char const* name, int size) const {
    spaces::for_each((std::string("plesio::bin::") + name).c_str(), exec_, size,
                     Kernel<step>{steps_, size});
  }

  void hash_pencils() const {
    int const slots = steps_.input.limits.slots();
    launch<Step::clear_slot>("clear_slots", slots + 1);
    if constexpr (on_host && !serial) {
      if (must_repeat()) {
        launch<Step::mark_pencils>("mark_pencils", steps_.size());
        launch<Step::claim_marked>("claim_marked", 1);
      }
    }
    launch<Step::claim>("claim", steps_.size());
    Scan<ExecutionSpace, PencilCounts>(queue_, slots, {steps_.grid})
        .run("plesio::bin::scan_pencils", queue_);
  }

  search::Queue const& queue_;
  ExecutionSpace const& exec_;
  Steps steps_;
};

}  // namespace plesio::detail::portable
