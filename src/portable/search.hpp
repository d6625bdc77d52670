#pragma once

// The portable binned search. On a GPU a team serves a few tiles, each with a thread for each of
// its rows, and on the host a thread serves one. The candidates are staged in scratch memory, a few
// blocks at a time. The tiles of a team share its barriers, so each loop runs as often as the
// longest of them needs.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/dispatch.hpp>

#include "base/plain_atomics.hpp"
#include "portable/filter.hpp"

namespace plesio::detail::portable {

/// What a team keeps of one tile.
template <class Filter>
struct TileScratch {
  static constexpr int runs_at_once = 32;
  static constexpr int blocks_at_once = 32;

  struct alignas(8) ListedBlock {
    int first;
    std::int16_t length;
    std::int16_t run;
  };

  typename Filter::Storage filter;
  union {
    /// Of the tile, until its rows are staged.
    search::Point points[search::tile_size];
    /// Of the staged candidates, for a half list.
    int indices[chunk_blocks * block_size];
  };
  search::Run runs[runs_at_once];
  ListedBlock blocks[blocks_at_once];

  search::TileFrame frame;
  search::Tile tile;
  Mask rows;
  int run_count;
  /// The blocks of `runs`.
  int block_count;
  std::uint64_t record;
  /// Per point of the tile: its particle, and its hits so far or else its next column.
  int particles[search::tile_size];
  int found[search::tile_size];
};

/// One thread's part in the search of its team's tiles.
template <class Team, bool on_host, Cutoffs cutoffs>
class TileSearch {
 public:
  using Filter = FloatFilter<on_host, cutoffs>;
  using Scratch = TileScratch<Filter>;

  /// The tiles of a team, and the threads of a tile.
  static constexpr int tiles = on_host ? 1 : spaces::device_team_size / search::tile_size;
  static constexpr int workers = on_host ? 1 : search::tile_size;

  KOKKOS_FUNCTION TileSearch(Team const& team, Scratch* all, search::SearchArgs const& args,
                             search::SearchOutput const& output, search::Pass pass)
      : team_(team),
        all_(all),
        own_(all[on_host ? 0 : team.team_rank() / workers]),
        args_(args),
        output_(output),
        writes_(pass == search::Pass::write),
        must_count_(pass == search::Pass::count),
        worker_(on_host ? 0 : team.team_rank() % workers) {}

  /// Searches the tiles from `first_tile` on.
  KOKKOS_FUNCTION void run(int first_tile) {
    plan(first_tile);
    Filter const filter(own_.filter, args_.test.rules, own_.frame);
    for_rows([&](int n, int i) {
      filter.stage_row(n, own_.points[n]);
      own_.found[n] = writes_ ? output_.part.begin(i) : 0;
    });
    int const runs = most(&Scratch::run_count);
    int blocks = 0;
    for (int first = 0; first < runs; first += Scratch::runs_at_once) blocks += look_up_runs(first);
    if (!writes_) open_record(blocks);
    for (int first = 0; first < runs; first += Scratch::runs_at_once) {
      if (runs > Scratch::runs_at_once) look_up_runs(first);
      search_runs(filter);
    }
    if (writes_) return;
    for_rows([&](int n, int i) {
      output_.rows.counts[i] += own_.found[n];
      // Empty blocks fill the record's last quad.
      search::RowMasks const record = record_of(n);
      for (int block = done_; block < record.blocks; ++block) {
        record.mask(block) = 0;
        if (n == lowest_bit(own_.rows)) record.describe(block, search::Block{});
      }
    });
  }

 private:
  /// Calls `visit(n)` for the thread's share of the numbers below `count`, which is 32 at most.
  template <class Visit>
  KOKKOS_FUNCTION void share(int count, Visit const& visit) const {
    if constexpr (on_host) {
      for (int n = 0; n < count; ++n) visit(n);
    } else {
      if (worker_ < count) visit(worker_);
    }
  }

  /// Calls `visit(point within the tile, particle)` for the thread's rows.
  template <class Visit>
  KOKKOS_FUNCTION void for_rows(Visit const& visit) const {
    share(search::tile_size, [&](int n) {
      if ((own_.rows >> n & 1U) != 0) visit(n, own_.particles[n]);
    });
  }

  [[nodiscard]] KOKKOS_FUNCTION int most(int Scratch::*count) const {
    int largest = 0;
    for (int n = 0; n < tiles; ++n) largest = max(largest, all_[n].*count);
    return largest;
  }

  /// Planning is work for one thread, so the first few of the team plan all its tiles side by side.
  KOKKOS_FUNCTION void plan(int first_tile) const {
    search::CellGrid const& grid = args_.i_grid;
    int const number = first_tile + static_cast<int>(&own_ - all_);
    search::Tile const tile = number < grid.stats->tiles ? grid.tiles[number] : search::Tile{};
    team_.team_barrier();
    if (worker_ == 0) own_.tile = tile;
    // The planner would otherwise wait for one load after the other.
    share(tile.size, [&](int n) {
      own_.particles[n] = grid.indices[tile.first + n];
      own_.points[n] = grid.points[tile.first + n];
    });
    team_.team_barrier();
    if (team_.team_rank() < tiles) {
      Scratch& planned = all_[team_.team_rank()];
      planned.rows = search::points_with_rows(args_, planned.particles, planned.tile.size);
      planned.frame = {};
      if (planned.rows != 0) {
        planned.frame =
            search::TileFrame::of(args_, planned.points, planned.particles, planned.rows);
      }
      planned.run_count = planned.frame.stencil.size();
      planned.block_count = 0;
    }
    team_.team_barrier();
  }

  /// Returns the blocks of the tile's runs from `first` on, as far as scratch memory holds them.
  KOKKOS_FUNCTION int look_up_runs(int first) const {
    team_.team_barrier();
    if (worker_ == 0) own_.block_count = 0;
    team_.team_barrier();
    share(min(own_.run_count - first, +Scratch::runs_at_once), [&](int n) {
      own_.runs[n] = own_.frame.stencil.run(args_.j_grid, first + n);
      Atomics::add(&own_.block_count, own_.runs[n].blocks());
    });
    team_.team_barrier();
    return own_.block_count;
  }

  /// Takes memory for the tile's masks. If they do not fit, its search may end here.
  KOKKOS_FUNCTION void open_record(int blocks) {
    int const rows = count_bits(own_.rows);
    if (worker_ == 0 && rows > 0) {
      own_.record = spaces::Atomics::add(&output_.report->mask_quads,
                                         output_.masks.record_quads(blocks, rows));
    }
    team_.team_barrier();
    if (rows > 0) address_ = output_.masks.address(own_.record, blocks, rows, 0);
    for_rows([&](int n, int i) { output_.masks.directory[i] = address_of(n); });
    if (worker_ == 0 && !saves() && !must_count_) own_.run_count = own_.block_count = 0;
    team_.team_barrier();
  }

  [[nodiscard]] KOKKOS_FUNCTION bool saves() const { return address_.quads() > 0; }

  [[nodiscard]] KOKKOS_FUNCTION search::RowAddress address_of(int n) const {
    return {address_.record, address_.packed + count_bits(own_.rows & search::first_bits(n))};
  }

  [[nodiscard]] KOKKOS_FUNCTION search::RowMasks record_of(int n) const {
    return output_.masks.open(address_of(n));
  }

  KOKKOS_FUNCTION void search_runs(Filter const& filter) {
    int const blocks = own_.block_count;
    for (int first = 0, end = most(&Scratch::block_count); first < end; first += chunk_blocks) {
      int const place = first % Scratch::blocks_at_once;
      if (place == 0) {
        share(Scratch::blocks_at_once, [&](int n) { list_block(first + n, blocks); });
        team_.team_barrier();
      }
      if (first < blocks) share(block_size, [&](int k) { stage(filter, place, k); });
      team_.team_barrier();
      for_rows(
          [&](int n, int i) { test(filter, n, i, first, min(blocks - first, +chunk_blocks)); });
      team_.team_barrier();
    }
    done_ += blocks;
  }

  /// Finds the block with that `number` among the `count` of the runs at hand.
  KOKKOS_FUNCTION void list_block(int number, int count) const {
    typename Scratch::ListedBlock listed{};
    if (number < count) {
      int rest = number;
      while (rest >= own_.runs[listed.run].blocks()) rest -= own_.runs[listed.run++].blocks();
      search::Run const& run = own_.runs[listed.run];
      listed.first = run.points.begin + rest * block_size;
      listed.length = static_cast<std::int16_t>(min(run.points.end - listed.first, +block_size));
      if (saves()) output_.masks.open(address_).describe(done_ + number, block_of(listed));
    }
    own_.blocks[number % Scratch::blocks_at_once] = listed;
  }

  /// Stages candidate `k` of each of the listed blocks from `place` on.
  KOKKOS_FUNCTION void stage(Filter const& filter, int place, int k) const {
    // The loads are in flight together.
    search::Point points[chunk_blocks];
    PLESIO_UNROLL
    for (int b = 0; b < chunk_blocks; ++b)
      points[b] = args_.j_grid.points[own_.blocks[place + b].first + k];
    PLESIO_UNROLL
    for (int b = 0; b < chunk_blocks; ++b) {
      auto const listed = own_.blocks[place + b];
      filter.stage(b * block_size + k, points[b], k < listed.length, own_.runs[listed.run].offset);
    }
    for (int b = 0; b < chunk_blocks && args_.test.rules.halves_by_index(); ++b) {
      auto const listed = own_.blocks[place + b];
      own_.indices[b * block_size + k] =
          k < listed.length ? args_.j_grid.indices[listed.first + k] : 0;
    }
  }

  /// Tests row `n`, of particle `i`, against the `count` staged blocks, from the `first` on.
  KOKKOS_FUNCTION void test(Filter const& filter, int n, int i, int first, int count) const {
    typename Filter::Row const row = own_.filter.rows[n];
    search::RowMasks const record = record_of(n);
    int found = own_.found[n];
    PLESIO_NO_UNROLL
    for (int b = 0; b < count; ++b) {
      auto const listed = own_.blocks[first % Scratch::blocks_at_once + b];
      Mask const hits = hits_of(filter.test(row, n, b, listed.length), n, i, b, listed);
      found = writes_ ? search::write_hits(args_, output_.rows, i, found, block_of(listed), hits)
                      : found + count_bits(hits);
      if (saves()) record.mask(done_ + first + b) = hits;
    }
    own_.found[n] = found;
  }

  [[nodiscard]] KOKKOS_FUNCTION search::Block block_of(typename Scratch::ListedBlock listed) const {
    return {listed.first, own_.runs[listed.run].image};
  }

  [[nodiscard]] KOKKOS_FUNCTION Mask hits_of(typename Filter::Verdicts verdicts, int n, int i,
                                             int b, typename Scratch::ListedBlock listed) const {
    auto [certain, possible] = verdicts;
    possible &= search::first_bits(listed.length) & allowed(n, i, b, listed);
    Mask borderline = possible & ~certain;
    certain &= possible;
    rules::PairRules const& rules = args_.test.rules;
    bool const asks_each = rules.has_exclusions() || rules.newton;
    for (Mask rest = asks_each ? certain : 0; rest != 0; rest &= rest - 1) {
      using Verdict = rules::PairTest::Verdict;
      int const j = args_.j_grid.indices[listed.first + lowest_bit(rest)];
      if (j < rules.owned && !rules.has_exclusions()) continue;
      Verdict const verdict = args_.test.admits(i, j);
      if (verdict != Verdict::yes) certain &= ~(rest & -rest);
      if (verdict == Verdict::by_direction) borderline |= rest & -rest;
    }
    return borderline != 0 ? certain | args_.recheck(i, block_of(listed), borderline) : certain;
  }

  /// The candidates that are neither the row's own particle, nor lower than it in a half list.
  [[nodiscard]] KOKKOS_FUNCTION Mask allowed(int n, int i, int b,
                                             typename Scratch::ListedBlock listed) const {
    rules::PairRules const& rules = args_.test.rules;
    Mask mask = ~Mask{0};
    if (rules.halves_by_index()) {
      constexpr BitTable bits;
      mask = 0;
      for (int k = 0; k < block_size; ++k)
        mask |= bits.bit_if<on_host>(own_.indices[b * block_size + k] >= i, k);
    }
    auto const place = static_cast<unsigned>(own_.tile.first + n - listed.first);
    if (place >= block_size || !args_.has_one_grid()) return mask;
    return rules::holds_own_image(rules.half, own_.runs[listed.run].image) ? mask
                                                                           : mask & ~(1U << place);
  }

  using Atomics = std::conditional_t<on_host, PlainAtomics, spaces::Atomics>;

  Team const& team_;
  Scratch* all_;
  Scratch& own_;
  search::SearchArgs const& args_;
  search::SearchOutput const& output_;
  bool writes_;
  bool must_count_;
  int worker_;
  /// That of the tile's first row. It has no quads unless the masks are saved.
  search::RowAddress address_{};
  /// The blocks of the runs before those at hand.
  int done_ = 0;
};

template <class ExecutionSpace, Cutoffs cutoffs>
struct SearchTiles {
  static constexpr bool on_host = runs_on_host<ExecutionSpace>;
  /// The rare cases would take the registers that the filter needs for more teams.
  using Policy = Kokkos::TeamPolicy<ExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>,
                                    Kokkos::LaunchBounds<spaces::device_team_size, 7>>;
  using Team = typename Policy::member_type;
  using Search = TileSearch<Team, on_host, cutoffs>;
  using Scratch = typename Search::Scratch;

  search::SearchArgs args;
  search::SearchOutput output;
  search::Pass pass;

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    bool const writes = pass == search::Pass::write;
    if (output.report->deferred || (writes && !output.fills(Fill::search))) return;
    if (team.league_rank() == 0 && team.team_rank() == 0) {
      output.report->filter = Filter::scalar;
      if (writes) output.report->fill = Fill::search;
    }
    auto* const scratch = spaces::take_scratch<Scratch>(team, Search::tiles);
    for (int n = team.league_rank() * Search::tiles; n < args.i_grid.stats->tiles;
         n += team.league_size() * Search::tiles) {
      Search(team, scratch, args, output, pass).run(n);
    }
  }

  void launch(ExecutionSpace const& exec) const {
    // A device strides through the tiles, whose number the host does not know. Most have more
    // points than this.
    constexpr int usual_tile = 24;
    int const most = pass == search::Pass::write ? 1 << 10 : 1 << 16;
    int const teams =
        on_host ? args.i_grid.stats->tiles
                : min(args.i_grid.positions.size / (usual_tile * Search::tiles) + 16, most);
    Policy const policy(exec, teams, Search::tiles * Search::workers);
    spaces::for_teams("plesio::search", spaces::with_scratch<Scratch>(policy, Search::tiles),
                      *this);
  }
};

template <class ExecutionSpace>
void search_tiles(ExecutionSpace const& exec, search::SearchArgs const& args, search::Pass pass,
                  search::SearchOutput const& output) {
  if (args.test.rules.radii) {
    SearchTiles<ExecutionSpace, Cutoffs::by_radius>{args, output, pass}.launch(exec);
  } else if (args.test.rules.cutoffs_vary()) {
    SearchTiles<ExecutionSpace, Cutoffs::by_kind>{args, output, pass}.launch(exec);
  } else {
    SearchTiles<ExecutionSpace, Cutoffs::same>{args, output, pass}.launch(exec);
  }
}

}  // namespace plesio::detail::portable
