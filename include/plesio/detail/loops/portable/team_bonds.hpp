#pragma once

// The portable loop over rows `by_bond`, for a compact list on a GPU. A team serves a few tiles. It
// leaves the rows that are not short to another kernel.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <new>

#include <plesio/detail/loops/staged/bond_rows.hpp>

namespace plesio::detail::compact {

template <class ExecutionSpace, class Scalar, class Sum, class Function>
struct TeamBonds : BondRows<Scalar, Sum, Function> {
  using Rows = BondRows<Scalar, Sum, Function>;
  using Bond = typename Rows::Bond;

  static constexpr int threads = spaces::device_team_size;
  using Policy = Kokkos::TeamPolicy<ExecutionSpace, Kokkos::LaunchBounds<threads, 6>>;
  using Team = typename Policy::member_type;

  struct Scratch {
    /// First the bonds, and then what each gives its own row.
    alignas(8) alignas(Sum) char bytes[threads * max(sizeof(typename Rows::Slot), sizeof(Sum))];
    typename Rows::Selected entries[threads];
    /// The bonds of the team are numbered through its rows. These are where each row's start.
    int starts[threads + 1];
  };

  /// Returns false, and does nothing, if the bonds or the sums are too large.
  [[nodiscard]] bool run(ExecutionSpace const& exec) const {
    if (!spaces::fits_scratch<Scratch, Policy>()) return false;
    Policy const policy(exec, divide_up(this->list.tile_count, threads / tile_size), threads);
    spaces::for_teams("plesio::rows::by_bond", spaces::with_scratch<Scratch>(policy), *this);
    return true;
  }

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    auto& scratch = *spaces::take_scratch<Scratch>(team);
    int const thread = team.team_rank();
    std::int64_t const first_row = std::int64_t{team.league_rank()} * threads;
    int const size = select_row(first_row + thread, scratch.entries[thread]);
    int const start = team.team_scan(size);
    scratch.starts[thread] = start;
    if (thread == threads - 1) scratch.starts[threads] = start + size;
    team.team_barrier();
    for (int done = 0; done < scratch.starts[threads];) {
      int const end = scratch.starts[row_of(scratch, done + threads)];
      take_bonds(team, scratch, first_row, done, end);
      done = end;
    }
  }

  /// Returns the bonds of work item `n`, unless its row is left.
  KOKKOS_FUNCTION int select_row(std::int64_t n, typename Rows::Selected& kept) const {
    List<Scalar> const& list = this->list;
    if (n / tile_size >= list.tile_count || list.row(n) < 0) return 0;
    Tile const tile = list.tiles[n / tile_size];
    auto const lane = static_cast<int>(n % tile_size);
    if (!Rows::can_select(tile)) {
      this->left.flags[n] = true;
      this->left.measure(list, n, 0);
      return 0;
    }
    int const size = this->select(tile, lane, kept, [&](unsigned entry) {
      PlacedPair<Scalar> pair;
      return this->measure(list.blocks + tile.first_block, tile.first + lane, entry, pair);
    });
    this->left.flags[n] = size > short_row;
    if (size > short_row) spaces::raise(this->left.longest, size);
    if (size == 0) this->all.own[tile.first + lane] = Sum{};
    return size > short_row ? 0 : size;
  }

  /// The last row that starts at or before that bond, or `threads` beyond the last.
  KOKKOS_FUNCTION static int row_of(Scratch const& scratch, int bond) {
    if (bond >= scratch.starts[threads]) return threads;
    int row = 0;
    PLESIO_UNROLL
    for (int step = threads / 2; step > 0; step /= 2) {
      if (scratch.starts[row + step] <= bond) row += step;
    }
    return row;
  }

  /// A thread takes each bond from `first` to `end`. Spare ones repeat the last.
  KOKKOS_FUNCTION void take_bonds(Team const& team, Scratch& scratch, std::int64_t first_row,
                                  int first, int end) const {
    List<Scalar> const& list = this->list;
    int const thread = team.team_rank();
    bool const is_real = first + thread < end;
    int const number = min(first + thread, end - 1);
    int const row = row_of(scratch, number);
    int const k = number - scratch.starts[row];
    int const bonds = scratch.starts[row + 1] - scratch.starts[row];
    Tile const& tile = list.tiles[(first_row + row) / tile_size];

    PlacedPair<Scalar> pair;
    static_cast<void>(this->measure(list.blocks + tile.first_block, tile.first + row % tile_size,
                                    scratch.entries[row][k], pair));
    EntryNumbers const numbers = list.entry_numbers(first_row + row, 0);
    auto const gift = static_cast<std::uint32_t>(numbers.first + k * numbers.step);
    // The answer is on its way while the function runs.
    std::uint32_t const next =
        is_real ? Kokkos::atomic_exchange(this->all.chains + pair.other, gift + 1) : 0;
    auto* const slots = reinterpret_cast<typename Rows::Slot*>(scratch.bytes);
    new (slots + thread) Bond(this->describe(pair));

    Bonds<Bond> const view(slots + (number - first - k), sizeof *slots, bonds);
    Sum on_i{};
    Sum on_j{};
    this->function.passes().for_each([&](auto const& pass) {
      team.team_barrier();
      if (is_real) pass(view, k, on_i, on_j);
    });
    if (is_real) this->all.gifts[gift] = {on_j, {next, static_cast<std::uint32_t>(pair.i)}};

    auto* const sums = reinterpret_cast<Sum*>(scratch.bytes);
    team.team_barrier();
    new (sums + thread) Sum(on_i);
    team.team_barrier();
    if (is_real && k == 0) {
      for (int other = 1; other < bonds; ++other) on_i += sums[thread + other];
      this->all.own[pair.own] = on_i;
    }
    team.team_barrier();
  }
};

}  // namespace plesio::detail::compact
