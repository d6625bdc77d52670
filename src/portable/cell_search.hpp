#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <new>

#include <plesio/detail/bits.hpp>
#include <plesio/detail/kokkos_bridge.hpp>

#include "kokkos/on_device.hpp"
#include "search/backend.hpp"
#include "search/row_writer.hpp"
#include "search/stencil.hpp"

namespace plesio::detail {

/// The portable binned search. A team serves one tile: it stages the stencil's points in scratch
/// memory, and each of its threads tests one of the tile's particles against them. If the search is
/// `ruled`, `judge` decides about each that passes the filter, and `half` is not used.
template <class ExecutionSpace, Pass pass, bool half, bool ruled = false>
class CellSearch {
  using Policy = Kokkos::TeamPolicy<ExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>>;
  using Team = typename Policy::member_type;

  /// Candidates are tested a mask word at a time.
  static constexpr int word_size = 32;
  static constexpr int stage_capacity = 8 * word_size;

  /// The stencil is looked up this many cells at a time.
  static constexpr int cells_at_once = 32;

  /// The alignment lets a GPU load four candidates at once.
  struct alignas(16) Stage {
    float x[stage_capacity];
    float y[stage_capacity];
    float z[stage_capacity];
    float norm[stage_capacity];
    int index[stage_capacity];
    /// Which of `runs` a candidate is from.
    std::uint8_t run[stage_capacity];
    Run runs[cells_at_once];
    Point offsets[cells_at_once];
    /// The length so far of each of the tile's rows.
    int found[tile_size];

    KOKKOS_FUNCTION void put(int n, Point const& point, int from) {
      x[n] = point.x;
      y[n] = point.y;
      z[n] = point.z;
      norm[n] = squared_norm(point);
      index[n] = point.index;
      run[n] = static_cast<std::uint8_t>(from);
    }

    [[nodiscard]] KOKKOS_FUNCTION Shift const& image(int n) const { return runs[run[n]].image; }

    [[nodiscard]] KOKKOS_FUNCTION float excess(int n, Probe const& probe) const {
      return probe.excess(x[n], y[n], z[n], norm[n]);
    }
  };

 public:
  /// The kernel. In a batch, a team works with a copy of the search in scratch memory, which it
  /// focuses on each tile's system.
  template <bool batch>
  struct Kernel {
    struct Room {
      Stage stage;
      alignas(CellSearch) char copy[batch ? sizeof(CellSearch) : 1];
    };

    CellSearch all;

    KOKKOS_FUNCTION void operator()(Team const& team) const {
      Job const& job = all.job_;
      if (!may_run(job, pass)) return;
      Room& room =
          *static_cast<Room*>(team.team_scratch(0).get_shmem_aligned(sizeof(Room), alignof(Room)));
      for (int n = team.league_rank(); n < job.own.census->tiles; n += team.league_size()) {
        Tile const tile = with_rows(job, job.own.tiles[n]);
        if (tile.size == 0) continue;
        if constexpr (batch) {
          team.team_barrier();
          if (team.team_rank() == 0) (new (room.copy) CellSearch(all))->job_.focus(tile);
          team.team_barrier();
          reinterpret_cast<CellSearch const*>(room.copy)->search(team, room.stage, tile);
        } else {
          all.search(team, room.stage, tile);
        }
      }
    }
  };

  explicit CellSearch(Job const& job) : job_(job) {}

  void launch(ExecutionSpace const& exec) const {
    job_.systems.given() ? launch(exec, Kernel<true>{*this}) : launch(exec, Kernel<false>{*this});
  }

 private:
  template <class Functor>
  void launch(ExecutionSpace const& exec, Functor const& kernel) const {
    int const teams = league_size<ExecutionSpace>(job_.own.positions.size,
                                                  [&] { return job_.own.census->tiles; });
    Policy policy(exec, teams, runs_on_host<ExecutionSpace> ? 1 : tile_size);
    using Room = typename Functor::Room;
    // Threads write a table's long rows at very different columns. The cache can put those lines
    // together only for a few teams at a time, so each asks for more scratch memory than it uses.
    bool const crowds_cache =
        !runs_on_host<ExecutionSpace> && job_.rows.padded() && job_.rows.capacity > 256;
    policy.set_scratch_size(
        0, Kokkos::PerTeam(crowds_cache ? 3 * sizeof(Room) : sizeof(Room) + alignof(Room)));
    Kokkos::parallel_for(pass == Pass::count ? "plesio::search::count" : "plesio::search::fill",
                         lightweight(policy), kernel);
  }

  KOKKOS_FUNCTION void search(Team const& team, Stage& stage, Tile const& tile) const {
    Point const* const own = job_.own.points + tile.first;
    Cell const home = job_.own.bins.cells[own->index];
    CellTable const table = job_.other.table();
    TileBounds const bounds = bounds_of(job_, tile);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile.size), [&](int n) {
      stage.found[n] = job_.append ? job_.rows.counts[own[n].index] : 0;
    });

    for (int first = 0; first < stencil_size(job_.grid); first += cells_at_once) {
      int const cells = min(stencil_size(job_.grid) - first, +cells_at_once);
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, cells), [&](int n) {
        Cell const step = stencil_step(job_.grid, first + n);
        stage.runs[n] = stencil_run(job_, table, home, step);
        stage.offsets[n] = filter_point(job_.grid, step, 0);
      });
      team.team_barrier();
      search_runs(team, stage, cells, tile, bounds);
    }

    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile.size),
                         [&](int n) { job_.rows.counts[own[n].index] = stage.found[n]; });
  }

  KOKKOS_FUNCTION void search_runs(Team const& team, Stage& stage, int cells, Tile const& tile,
                                   TileBounds const& bounds) const {
    int staged = 0;
    for (int cell = 0; cell < cells; ++cell) {
      for (Run run = stage.runs[cell]; run.begin < run.end;) {
        staged = gather(team, stage, staged, run, cell, bounds);
        if (staged < stage_capacity) continue;
        test_staged(team, stage, staged, tile);
        staged = 0;
      }
    }
    test_staged(team, stage, staged, tile);
  }

  /// Stages points from the front of `run`, which shrinks, and returns how many are now staged.
  KOKKOS_FUNCTION int gather(Team const& team, Stage& stage, int staged, Run& run, int cell,
                             TileBounds const& bounds) const {
    int const size = min(run.end - run.begin, stage_capacity - staged);
    Point const offset = stage.offsets[cell];
    Point const* const points = job_.other.points + run.begin;
    run.begin += size;
    if (team.team_size() > 1) {
      // Culling here would need a scan across the team for every cell of the stencil.
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, size),
                           [&](int n) { stage.put(staged + n, moved(points[n], offset), cell); });
      return staged + size;
    }
    for (int n = 0; n < size; ++n) {
      Point const candidate = moved(points[n], offset);
      stage.put(staged, candidate, cell);
      staged += static_cast<int>(
          bounds.admits(job_.grid, ruled ? job_.halves_by_index() : half, candidate));
    }
    return staged;
  }

  KOKKOS_FUNCTION void test_staged(Team const& team, Stage& stage, int staged,
                                   Tile const& tile) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, staged, round_up(staged, +word_size)),
                         [&](int n) { stage.put(n, far_point(), 0); });
    team.team_barrier();
    float const band = doubt_band(job_, job_.own.points[tile.first].index);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile.size), [&](int n) {
      Point const point = job_.own.points[tile.first + n];
      if (ruled && !job_.has_row(point.index)) return;
      Probe const probe = probe_of(job_.grid, point);
      int found = stage.found[n];
      for (int first = 0; first < staged; first += word_size) {
        found = extend_row(stage, first, point.index, probe, band, found);
      }
      stage.found[n] = found;
    });
    team.team_barrier();
  }

  /// Extends row `i` from `found` by a word of candidates, and returns its new length.
  [[nodiscard]] KOKKOS_FUNCTION int extend_row(Stage const& stage, int first, int i,
                                               Probe const& probe, float band, int found) const {
    if constexpr (ruled) {
      std::uint32_t possible = 0;
      for (int k = 0; k < word_size; ++k) {
        possible |= bit_if(stage.excess(first + k, probe) <= band, k);
      }
      for (; possible != 0; possible &= possible - 1) {
        int const n = first + lowest_bit(possible);
        found = append_if_judged(job_, pass, i, found, stage.index[n], stage.image(n),
                                 stage.excess(n, probe), band);
      }
      return found;
    } else {
      std::uint32_t const hits = test_word(stage, first, i, probe, band);
      if (pass == Pass::fill) emit(stage, first, i, hits, found);
      return found + count_bits(hits);
    }
  }

  /// A bit for each of the candidates from `first` on that row `i` holds.
  [[nodiscard]] KOKKOS_FUNCTION std::uint32_t test_word(Stage const& stage, int first, int i,
                                                        Probe const& probe, float band) const {
    std::uint32_t certain = 0;
    std::uint32_t possible = 0;
    for (int k = 0; k < word_size; ++k) {
      int const n = first + k;
      int const j = stage.index[n];
      float const excess = stage.excess(n, probe);
      certain |= bit_if((excess < -band) & row_holds(half, i, j, 0), k);
      possible |= bit_if((excess <= band) & row_holds(half, i, j, 1), k);
    }
    for (std::uint32_t doubts = possible & ~certain; doubts != 0; doubts &= doubts - 1) {
      int const k = lowest_bit(doubts);
      int const j = stage.index[first + k];
      Shift const shift = pair_shift(job_, i, j, stage.image(first + k));
      certain |= bit_if(is_plain_pair(job_, i, j, shift, false), k);
    }
    return certain;
  }

  [[nodiscard]] KOKKOS_FUNCTION std::uint32_t bit_if(bool condition, int k) const {
    return bits_.template bit_if<runs_on_host<ExecutionSpace>>(condition, k);
  }

  KOKKOS_FUNCTION void emit(Stage const& stage, int first, int i, std::uint32_t hits,
                            int column) const {
    Rows const& rows = job_.rows;
    std::int64_t place = rows.at(i, column);
    for (; hits != 0 && rows.has_column(column); hits &= hits - 1, ++column) {
      int const n = first + lowest_bit(hits);
      int const j = stage.index[n];
      rows.store(place, j,
                 rows.shifts != nullptr ? pair_shift(job_, i, j, stage.image(n)) : Shift{});
      place += rows.column_stride;
    }
  }

  Job job_;
  BitTable bits_;
};

}  // namespace plesio::detail
