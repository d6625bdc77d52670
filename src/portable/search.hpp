#pragma once

// The portable binned search. A team serves one tile. It stages some blocks of candidates in
// scratch memory, and each of its threads filters those for one row.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>

#include <plesio/detail/arithmetic.hpp>
#include <plesio/detail/dispatch.hpp>

#include "search/search_args.hpp"
#include "search/special_pairs.hpp"
#include "search/tile_frame.hpp"

namespace plesio::detail::portable {

using search::Block;
using search::block_size;
using search::Cutoffs;
using search::Mask;

/// A team's scratch memory. The alignment lets a GPU load four candidates at once.
struct alignas(16) SearchScratch {
  static constexpr int blocks_at_once = 4;
  static constexpr int candidates = blocks_at_once * block_size;
  static constexpr int runs_at_once = 32;

  float x[candidates];
  float y[candidates];
  float z[candidates];
  /// The squared norm, less the squared radius if cutoffs depend on that.
  float norm[candidates];
  float size[candidates];
  int index[candidates];
  Block blocks[blocks_at_once];
  int lengths[blocks_at_once];

  search::Run runs[runs_at_once];
  std::uint64_t record;
  /// Per point of the tile: its hits so far, or its next column if rows are written.
  int found[search::tile_size];
};

/// The search of one tile.
template <class Team, bool on_host, Cutoffs cutoffs>
class TileSearch {
 public:
  KOKKOS_FUNCTION TileSearch(Team const& team, SearchScratch& scratch,
                             search::SearchArgs const& args, search::SearchOutput const& output,
                             search::Pass pass, BitTable const& bits, search::Tile const& tile,
                             Mask rows)
      : team_(team),
        scratch_(scratch),
        args_(args),
        output_(output),
        bits_(bits),
        pass_(pass),
        tile_(tile),
        rows_(rows),
        frame_(search::TileFrame::of(args, tile, rows)),
        margin_(frame_.error.float_margin(cutoffs != Cutoffs::same)) {}

  KOKKOS_FUNCTION void run() {
    int const runs = frame_.stencil.size();
    for (int first = 0; first < runs; first += SearchScratch::runs_at_once) {
      for (int n = 0, count = look_up_runs(first); n < count; ++n) {
        blocks_ += scratch_.runs[n].blocks();
      }
    }
    if (!open_record()) return;
    for (int first = 0; first < runs; first += SearchScratch::runs_at_once) {
      int const count = runs > SearchScratch::runs_at_once ? look_up_runs(first) : runs;
      for (int n = 0; n < count; ++n) stage_run(scratch_.runs[n]);
    }
    // Empty blocks fill the record's last quad.
    while (staged_ > 0) stage_block({}, 0);
    if (pass_ == search::Pass::write) return;
    for_rows([&](int n, int i) { output_.rows.counts[i] += scratch_.found[n]; });
  }

 private:
  static_assert(SearchScratch::blocks_at_once == search::quad_size);

  /// Calls `visit(point within the tile, particle)` for each row.
  template <class Visit>
  KOKKOS_FUNCTION void for_rows(Visit const& visit) const {
    for (int n = team_.team_rank(); n < tile_.size; n += team_.team_size()) {
      if ((rows_ >> n & 1U) != 0) visit(n, args_.i_grid.indices[tile_.first + n]);
    }
  }

  KOKKOS_FUNCTION int look_up_runs(int first) const {
    int const count = min(frame_.stencil.size() - first, +SearchScratch::runs_at_once);
    team_.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team_, count), [&](int n) {
      scratch_.runs[n] = frame_.stencil.run(args_.j_grid, first + n);
    });
    team_.team_barrier();
    return count;
  }

  [[nodiscard]] KOKKOS_FUNCTION search::RowAddress address_of(int n) const {
    return output_.masks.address(scratch_.record, blocks_, count_bits(rows_),
                                 count_bits(rows_ & search::first_bits(n)));
  }

  /// Takes memory for the tile's masks, and returns whether the search goes on.
  KOKKOS_FUNCTION bool open_record() {
    bool const writes = pass_ == search::Pass::write;
    for_rows([&](int n, int i) { scratch_.found[n] = writes ? output_.part.begin(i) : 0; });
    if (writes) return true;
    if (team_.team_rank() == 0) {
      scratch_.record = spaces::Atomics::add(
          &output_.report->mask_quads, output_.masks.record_quads(blocks_, count_bits(rows_)));
    }
    team_.team_barrier();
    for_rows([&](int n, int i) { output_.masks.directory[i] = address_of(n); });
    saves_ = address_of(0).quads() > 0;
    return saves_ || pass_ == search::Pass::count;
  }

  KOKKOS_FUNCTION void stage_run(search::Run const& run) {
    for (int first = run.points.begin; first < run.points.end; first += block_size) {
      stage_block(run, first);
    }
  }

  KOKKOS_FUNCTION void stage_block(search::Run const& run, int first) {
    int const length = min(run.points.end - first, +block_size);
    for (int k = team_.team_rank(); k < block_size; k += team_.team_size()) {
      // Beyond the block's end stands a candidate that no margin reaches.
      search::Point const p =
          k < length ? args_.j_grid.points[first + k] : search::Point{1e15F, 0, 0, 0};
      int const n = staged_ * block_size + k;
      float const x = scratch_.x[n] = p.x + run.offset[0];
      float const y = scratch_.y[n] = p.y + run.offset[1];
      float const z = scratch_.z[n] = p.z + run.offset[2];
      float const size = scratch_.size[n] = size_of(p);
      scratch_.norm[n] =
          search::squared_norm(x, y, z) - (cutoffs == Cutoffs::by_radius ? size * size : 0);
      if (args_.test.rules.halves_by_index()) {
        scratch_.index[n] = k < length ? args_.j_grid.indices[first + k] : 0;
      }
    }
    if (team_.team_rank() == 0) {
      scratch_.blocks[staged_] = {first, run.image};
      scratch_.lengths[staged_] = length;
    }
    if (++staged_ < SearchScratch::blocks_at_once) return;
    team_.team_barrier();
    for_rows([&](int n, int i) { test_staged(n, i); });
    team_.team_barrier();
    done_ += staged_;
    staged_ = 0;
  }

  [[nodiscard]] KOKKOS_FUNCTION float size_of(search::Point const& p) const {
    return cutoffs == Cutoffs::by_radius ? p.size * frame_.geometry->floats.largest_cutoff : p.size;
  }

  /// One row's side of the filter.
  struct Row {
    float x;
    float y;
    float z;
    float size;
    float constant;
  };

  [[nodiscard]] KOKKOS_FUNCTION Row row_at(int point) const {
    search::Point const p = args_.i_grid.points[point];
    float const x = p.x - frame_.center()[0];
    float const y = p.y - frame_.center()[1];
    float const z = p.z - frame_.center()[2];
    float cutoff = cutoffs == Cutoffs::same ? frame_.geometry->floats.cutoff : 0;
    if (cutoffs == Cutoffs::by_radius) cutoff = size_of(p);
    return {-2 * x, -2 * y, -2 * z, cutoffs == Cutoffs::by_radius ? -2 * cutoff : p.size,
            search::squared_norm(x, y, z) - cutoff * cutoff + margin_};
  }

  /// The excess plus the margin. It is negative for a certain hit, and up to twice the margin for a
  /// borderline one.
  [[nodiscard]] KOKKOS_FUNCTION float raised_excess(Row const& row, int n) const {
    // NOLINTNEXTLINE(misc-const-correctness): some instantiations write it.
    float sum = row.constant + scratch_.norm[n];
    if constexpr (cutoffs == Cutoffs::by_radius) sum += row.size * scratch_.size[n];
    if constexpr (cutoffs == Cutoffs::by_kind) {
      sum -= search::squared_kind_cutoff(args_.test.rules, *frame_.geometry,
                                         static_cast<int>(row.size),
                                         static_cast<int>(scratch_.size[n]));
    }
    return row.x * scratch_.x[n] + (row.y * scratch_.y[n] + (row.z * scratch_.z[n] + sum));
  }

  KOKKOS_FUNCTION void test_staged(int n, int i) const {
    Row const row = row_at(tile_.first + n);
    search::RowMasks const record =
        output_.masks.open(saves_ ? address_of(n) : search::RowAddress{});
    for (int block = 0; block < SearchScratch::blocks_at_once; ++block) {
      Mask const hits = scratch_.lengths[block] > 0 ? hits_of(row, tile_.first + n, i, block) : 0;
      if (pass_ == search::Pass::write) {
        scratch_.found[n] = search::write_hits(args_, output_.rows, i, scratch_.found[n],
                                               scratch_.blocks[block], hits);
        continue;
      }
      scratch_.found[n] += count_bits(hits);
      if (!saves_) continue;
      record.mask(done_ + block) = hits;
      if (n == lowest_bit(rows_)) record.describe(done_ + block, scratch_.blocks[block]);
    }
  }

  struct Verdicts {
    Mask certain;
    Mask possible;
  };

  [[nodiscard]] KOKKOS_FUNCTION Verdicts filter(Row const& row, int first, int length) const {
    if constexpr (!on_host) {
      // A GPU takes fewer instructions to keep the signs, and the least value that is not negative.
      Mask signs = 0;
      Mask least = ~Mask{0};
      // The last block of a run is mostly short.
      constexpr int part = block_size / 4;
      for (int start = block_size - part; start >= 0; start -= part) {
        if (start >= length) continue;
        for (int k = start + part - 1; k >= start; --k) {
          Mask const bits = bits_of(raised_excess(row, first + k));
          signs = signs << 1U | bits >> 31U;
          least = min(least, bits);
        }
      }
      if (least > bits_of(2 * margin_)) return {signs, signs};
    }
    Verdicts verdicts{};
    for (int k = 0; k < block_size; ++k) {
      float const value = raised_excess(row, first + k);
      verdicts.certain |= bits_.bit_if<on_host>(value < 0, k);
      verdicts.possible |= bits_.bit_if<on_host>(value <= 2 * margin_, k);
    }
    return verdicts;
  }

  KOKKOS_FUNCTION static Mask bits_of(float value) {
    Mask bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
  }

  [[nodiscard]] KOKKOS_FUNCTION Mask hits_of(Row const& row, int point, int i, int block) const {
    auto [certain, possible] = filter(row, block * block_size, scratch_.lengths[block]);
    Block const& described = scratch_.blocks[block];
    possible &= search::first_bits(scratch_.lengths[block]) & allowed(point, i, block);
    Mask borderline = possible & ~certain;
    certain &= possible;
    rules::PairRules const& rules = args_.test.rules;
    bool const asks_each = rules.has_exclusions() || rules.newton;
    for (Mask rest = asks_each ? certain : 0; rest != 0; rest &= rest - 1) {
      using Verdict = rules::PairTest::Verdict;
      int const j = args_.j_grid.indices[described.first + lowest_bit(rest)];
      if (j < rules.owned && !rules.has_exclusions()) continue;
      Verdict const verdict = args_.test.admits(i, j);
      if (verdict != Verdict::yes) certain &= ~(rest & -rest);
      if (verdict == Verdict::by_direction) borderline |= rest & -rest;
    }
    return borderline != 0 ? certain | args_.recheck(i, described, borderline) : certain;
  }

  /// The candidates that are neither the row's own particle, nor lower than it in a half list.
  [[nodiscard]] KOKKOS_FUNCTION Mask allowed(int point, int i, int block) const {
    rules::PairRules const& rules = args_.test.rules;
    Mask mask = ~Mask{0};
    if (rules.halves_by_index()) {
      mask = 0;
      for (int k = 0; k < block_size; ++k) {
        mask |= bits_.bit_if<on_host>(scratch_.index[block * block_size + k] >= i, k);
      }
    }
    Block const& described = scratch_.blocks[block];
    auto const own = static_cast<unsigned>(point - described.first);
    bool const is_own = own < block_size && args_.has_one_grid();
    return is_own && !rules::holds_own_image(rules.half, described.image) ? mask & ~(1U << own)
                                                                          : mask;
  }

  Team const& team_;
  SearchScratch& scratch_;
  search::SearchArgs const& args_;
  search::SearchOutput const& output_;
  BitTable const& bits_;
  search::Pass pass_;
  search::Tile tile_;
  Mask rows_;
  search::TileFrame frame_;
  float margin_;
  bool saves_ = false;
  /// The blocks in all, those that have been tested, and those that wait in scratch memory.
  int blocks_ = 0;
  int done_ = 0;
  int staged_ = 0;
};

template <class ExecutionSpace, Cutoffs cutoffs>
struct SearchTiles {
  /// The bounds hold a GPU thread to 128 registers. With a few more, a quarter fewer teams fit.
  using Policy = Kokkos::TeamPolicy<ExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>,
                                    Kokkos::LaunchBounds<512, 1>>;
  using Team = typename Policy::member_type;
  static constexpr bool on_host = runs_on_host<ExecutionSpace>;

  search::SearchArgs args;
  search::SearchOutput output;
  search::Pass pass;
  BitTable bits;

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    bool const writes = pass == search::Pass::write;
    if (output.report->deferred || (writes && !output.fills(Fill::search))) return;
    if (team.league_rank() == 0 && team.team_rank() == 0) {
      output.report->filter = Filter::scalar;
      if (writes) output.report->fill = Fill::search;
    }
    auto& scratch = *static_cast<SearchScratch*>(
        team.team_scratch(0).get_shmem_aligned(sizeof(SearchScratch), alignof(SearchScratch)));
    for (int n = team.league_rank(); n < args.i_grid.stats->tiles; n += team.league_size()) {
      search::Tile const tile = args.i_grid.tiles[n];
      Mask const rows = search::points_with_rows(args, tile);
      if (rows == 0) continue;
      TileSearch<Team, on_host, cutoffs>(team, scratch, args, output, pass, bits, tile, rows).run();
    }
  }

  void launch(ExecutionSpace const& exec) const {
    // A device strides through the tiles, whose number the host does not know.
    int const most = pass == search::Pass::write ? 1 << 12 : 1 << 16;
    int const teams =
        on_host ? args.i_grid.stats->tiles : min(args.i_grid.positions.size / 16 + 1, most);
    Policy policy(exec, teams, on_host ? 1 : search::tile_size);
    policy.set_scratch_size(0, Kokkos::PerTeam(sizeof(SearchScratch) + alignof(SearchScratch)));
    spaces::for_teams("plesio::search", policy, *this);
  }
};

template <class ExecutionSpace>
void search_tiles(ExecutionSpace const& exec, search::SearchArgs const& args, search::Pass pass,
                  search::SearchOutput const& output) {
  if (args.test.rules.radii) {
    SearchTiles<ExecutionSpace, Cutoffs::by_radius>{args, output, pass, {}}.launch(exec);
  } else if (args.test.rules.cutoffs_vary()) {
    SearchTiles<ExecutionSpace, Cutoffs::by_kind>{args, output, pass, {}}.launch(exec);
  } else {
    SearchTiles<ExecutionSpace, Cutoffs::same>{args, output, pass, {}}.launch(exec);
  }
}

/// Drops or flags the special pairs of a search. Some threads share a row's partners.
template <bool flags>
struct EditSpecialPairs {
  search::SearchArgs args;
  search::SearchOutput output;
  int workers;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    auto const point = static_cast<int>(thread / workers);
    if (point >= args.i_grid.stats->points || output.report->deferred) return;
    int const i = args.i_grid.indices[point];
    if (!args.test.has_row(i)) return;
    if (flags && !output.fills(Fill::masks)) return;
    unsigned const levels = flags ? args.test.rules.flagged_levels : args.test.rules.dropped_levels;
    search::SpecialPairs const pairs(args, output, i, i);
    int const count = pairs.partners().count_at(levels);
    for (auto n = static_cast<int>(thread % workers); n < count; n += workers) {
      int const place = pairs.partners().place_at(levels, n);
      flags ? pairs.flag(place) : pairs.drop<spaces::Atomics>(place);
    }
  }
};

template <bool flags, class ExecutionSpace>
void edit_special_pairs(ExecutionSpace const& exec, search::SearchArgs const& args,
                        search::SearchOutput const& output) {
  if ((flags ? args.test.rules.flagged_levels : args.test.rules.dropped_levels) == 0) return;
  int const workers = runs_on_host<ExecutionSpace> ? 1 : 4;
  spaces::for_each(flags ? "plesio::flag_special" : "plesio::drop_special", exec,
                   std::int64_t{args.i_grid.positions.size} * workers,
                   EditSpecialPairs<flags>{args, output, workers});
}

}  // namespace plesio::detail::portable
