#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/kokkos_bridge.hpp>

#include "core/stencil.hpp"
#include "core/steps.hpp"
#include "portable/sort_segments.hpp"

namespace plesio::detail {

KOKKOS_INLINE_FUNCTION int count_bits(std::uint32_t mask) {
#ifdef __CUDA_ARCH__
  return __popc(mask);
#else
  return __builtin_popcount(mask);
#endif
}

KOKKOS_INLINE_FUNCTION int lowest_bit(std::uint32_t mask) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(mask)) - 1;
#else
  return __builtin_ctz(mask);
#endif
}

/// The portable binned search. A team serves one tile: it stages the stencil's points in scratch
/// memory, and each of its threads tests one of the tile's particles against them.
template <class ExecutionSpace, Pass pass, bool half>
class CellSearch {
  using Policy = Kokkos::TeamPolicy<ExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>>;
  using Team = typename Policy::member_type;

  /// Candidates are tested a mask word at a time.
  static constexpr int word_size = 32;
  static constexpr int stage_capacity = 8 * word_size;

  struct Stage {
    float x[stage_capacity];
    float y[stage_capacity];
    float z[stage_capacity];
    float norm[stage_capacity];
    int index[stage_capacity];
    Shift image[stage_capacity];
    /// The length so far of each of the tile's rows.
    int found[tile_size];

    KOKKOS_FUNCTION void put(int n, Point const& point, Shift const& point_image) {
      x[n] = point.x;
      y[n] = point.y;
      z[n] = point.z;
      norm[n] = squared_norm(point);
      index[n] = point.index;
      image[n] = point_image;
    }
  };
  using Scratch = Kokkos::View<Stage, typename ExecutionSpace::scratch_memory_space,
                               Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

 public:
  CellSearch(Job const& job, Survey const& survey)
      : job_(job), table_(survey, job.bins.capacity), band_(doubt_band(job.grid, survey)) {}

  void launch(ExecutionSpace const& exec, int tiles) const {
    Policy policy(exec, tiles, runs_on_host<ExecutionSpace> ? 1 : tile_size);
    policy.set_scratch_size(0, Kokkos::PerTeam(Scratch::shmem_size()));
    Kokkos::parallel_for(pass == Pass::count ? "plesio::search::count" : "plesio::search::fill",
                         lightweight(policy), *this);
  }

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Stage& stage = *Scratch(team.team_scratch(0)).data();
    Tile const tile = job_.tiles[team.league_rank()];
    Cell const home = job_.bins.cells[job_.points[tile.first].index];
    TileBounds const bounds = bounds_of(tile);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile.size),
                         [&](int n) { stage.found[n] = 0; });

    int staged = 0;
    for (int entry = 0; entry < stencil_size(job_.grid); ++entry) {
      Cell const step = stencil_step(job_.grid, entry);
      Run run = stencil_run(job_, table_, home, step);
      while (run.begin < run.end) {
        staged = gather(team, stage, staged, run, filter_point(job_.grid, step, 0), bounds);
        if (staged < stage_capacity) continue;
        test_staged(team, stage, staged, tile);
        staged = 0;
      }
    }
    test_staged(team, stage, staged, tile);

    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile.size), [&](int n) {
      job_.rows.counts[job_.points[tile.first + n].index] = stage.found[n];
    });
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION TileBounds bounds_of(Tile const& tile) const {
    Point low = job_.points[tile.first];
    Point high = low;
    for (int n = 1; n < tile.size; ++n) {
      Point const p = job_.points[tile.first + n];
      low = {lesser(low.x, p.x), lesser(low.y, p.y), lesser(low.z, p.z), low.index};
      high = {greater(high.x, p.x), greater(high.y, p.y), greater(high.z, p.z), p.index};
    }
    return {low, high};
  }

  /// Stages points from the front of `run`, which shrinks, and returns how many are now staged.
  KOKKOS_FUNCTION int gather(Team const& team, Stage& stage, int staged, Run& run,
                             Point const& offset, TileBounds const& bounds) const {
    int const size = lesser(run.end - run.begin, stage_capacity - staged);
    Point const* const points = job_.points + run.begin;
    run.begin += size;
    if (team.team_size() > 1) {
      // Culling here would need a scan across the team for every cell of the stencil.
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, size), [&](int n) {
        stage.put(staged + n, moved(points[n], offset), run.image);
      });
      return staged + size;
    }
    for (int n = 0; n < size; ++n) {
      Point const candidate = moved(points[n], offset);
      stage.put(staged, candidate, run.image);
      staged += static_cast<int>(bounds.admits(job_.grid, half, candidate));
    }
    return staged;
  }

  KOKKOS_FUNCTION void test_staged(Team const& team, Stage& stage, int staged,
                                   Tile const& tile) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, staged, round_up(staged, +word_size)),
                         [&](int n) { stage.put(n, far_point(), {}); });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile.size), [&](int n) {
      Point const point = job_.points[tile.first + n];
      Probe const probe = probe_of(job_.grid, point);
      int found = stage.found[n];
      for (int first = 0; first < staged; first += word_size) {
        std::uint32_t const hits = test_word(stage, first, point.index, probe);
        if (pass == Pass::fill) emit(stage, first, point.index, hits, found);
        found += count_bits(hits);
      }
      stage.found[n] = found;
    });
    team.team_barrier();
  }

  /// A bit for each of the candidates from `first` on that row `i` holds.
  [[nodiscard]] KOKKOS_FUNCTION std::uint32_t test_word(Stage const& stage, int first, int i,
                                                        Probe const& probe) const {
    std::uint32_t certain = 0;
    std::uint32_t possible = 0;
    for (int k = 0; k < word_size; ++k) {
      int const n = first + k;
      int const j = stage.index[n];
      float const excess = probe.excess(stage.x[n], stage.y[n], stage.z[n], stage.norm[n]);
      certain |= bit_if((excess < -band_) & row_holds(half, i, j, 0), k);
      possible |= bit_if((excess <= band_) & row_holds(half, i, j, 1), k);
    }
    for (std::uint32_t doubts = possible & ~certain; doubts != 0; doubts &= doubts - 1) {
      int const k = lowest_bit(doubts);
      int const j = stage.index[first + k];
      Shift const shift = pair_shift(job_.bins, i, j, stage.image[first + k]);
      certain |= bit_if(row_holds(half, i, j, direction(shift)) &&
                            within_cutoff(job_.rules, job_.positions(i), job_.positions(j), shift),
                        k);
    }
    return certain;
  }

  /// Bit `k` if `condition` holds. On the host a table replaces the shift, because baseline x86-64
  /// cannot shift the lanes of a vector by different amounts, and the loop would stay scalar.
  [[nodiscard]] KOKKOS_FUNCTION std::uint32_t bit_if(bool condition, int k) const {
    std::uint32_t const bit = runs_on_host<ExecutionSpace> ? bits_.values[k] : 1U << k;
    return bit & -static_cast<std::uint32_t>(condition);
  }

  KOKKOS_FUNCTION void emit(Stage const& stage, int first, int i, std::uint32_t hits,
                            int column) const {
    Rows const& rows = job_.rows;
    std::int64_t place = rows.at(i, column);
    for (; hits != 0 && rows.has_column(column); hits &= hits - 1, ++column) {
      int const n = first + lowest_bit(hits);
      int const j = stage.index[n];
      rows.store(place, j,
                 rows.shifts != nullptr ? pair_shift(job_.bins, i, j, stage.image[n]) : Shift{});
      place += rows.column_stride;
    }
  }

  struct Bits {
    std::uint32_t values[word_size]{};
    constexpr Bits() {
      for (int k = 0; k < word_size; ++k) values[k] = 1U << k;
    }
  };

  Job job_;
  CellTable table_;
  float band_;
  Bits bits_;
};

}  // namespace plesio::detail
