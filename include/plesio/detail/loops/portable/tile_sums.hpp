#pragma once

// The portable sums over the pairs of a compact list on a GPU. A team serves one tile, and stages
// its candidates in scratch memory, a segment at a time. Kokkos gives a team too little of that for
// a brick. Several threads share each row, so that enough of them are resident.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <new>

#include <plesio/detail/dispatch.hpp>
#include <plesio/detail/loops/staged/staged_pairs.hpp>

namespace plesio::detail::compact {

struct PlainMemory {
  /// Kokkos gives a team 32 KiB of scratch memory under SYCL, and nearly 40 or more elsewhere.
#ifdef KOKKOS_ENABLE_SYCL
  static constexpr int most_slot_bytes = 31;
#else
  static constexpr int most_slot_bytes = 39;
#endif

  template <class T>
  PLESIO_FUNCTION static void copy(T* staged, T const* listed) {
    *staged = *listed;
  }

  /// A pack that the loop reads only once.
  PLESIO_FUNCTION static Pack load_once(Pack const* pack) { return *pack; }

  /// Only the lowest 16 bits of `entry` count.
  PLESIO_FUNCTION static unsigned without_level(unsigned entry) {
    return entry & (0xFFFFU & ~level_mask);
  }
};

template <class ExecutionSpace, class Scalar, bool cutoffs_vary, class Sum, class Add, class Store>
struct TileSums {
  static constexpr int threads = spaces::device_team_size;
  /// The threads of a row.
  static constexpr int parts = threads / tile_size;
  static constexpr int slots = staged_segment_blocks * block_size;

  using Pairs = StagedPairs<PlainMemory, Scalar, cutoffs_vary, Sum, Add>;
  using Staged = typename Pairs::Staged;
  /// The rare paths would take the registers that the common one needs for more teams.
  using Policy = Kokkos::TeamPolicy<ExecutionSpace, Kokkos::LaunchBounds<threads, 6>>;

  struct Scratch {
    /// First the stage, and then the sums of the other parts.
    alignas(16) alignas(Sum) char bytes[max<std::size_t>(slots * Staged::slot_bytes,
                                                         (threads - tile_size) * sizeof(Sum))];
    typename Pairs::Squares squares;
  };

  Pairs pairs;
  Store store;

  /// Returns false, and does nothing, if scratch memory does not hold the stage or the sums.
  static bool run(ExecutionSpace const& exec, List<Scalar> const& list, Add const& add,
                  Store const& store) {
    if (!spaces::fits_scratch<Scratch, Policy>()) return false;
    spaces::for_teams("plesio::pairs::staged",
                      spaces::with_scratch<Scratch>(Policy(exec, list.tile_count, threads)),
                      TileSums{{list, add}, store});
    return true;
  }

  KOKKOS_FUNCTION void operator()(typename Policy::member_type const& team) const {
    auto& scratch = *spaces::take_scratch<Scratch>(team);
    List<Scalar> const& list = pairs.list;
    int const number = team.league_rank();
    int const lane = team.team_rank() % tile_size;
    int const part = team.team_rank() / tile_size;
    if (!list.guard.admits(number == 0 && team.team_rank() == 0) || !list.is_due(number)) return;
    Tile const tile = list.tiles[number];
    bool const has_row = (tile.rows >> lane & 1U) != 0;
    int const point = has_row ? tile.first + lane : 0;
    auto const own = pairs.own_of(point, scratch.squares, team.team_rank());
    Sum sum{};
    std::int64_t first_pack = tile.first_pack + lane;
    std::uint16_t const* counts = list.counts + tile.first_segment * tile_size + lane;
    for (int first = 0; first < tile.blocks; first += staged_segment_blocks, counts += tile_size) {
      Staged const stage(scratch.bytes, slots, list.blocks + tile.first_block + first, list.order);
      int const count = has_row ? *counts : 0;
      RowShare const share = pairs.share_of(first_pack, tile.size, count, part, parts);
      first_pack += std::int64_t{packs_for(count)} * tile.size;
      fill(stage, min(tile.blocks - first, +staged_segment_blocks), part, lane);
      team.team_barrier();
      pairs.add_share(
          stage, share, own, [&] { return point; }, sum);
      team.team_barrier();
    }
    auto* const sums = reinterpret_cast<Sum*>(scratch.bytes);
    if (part > 0) new (sums + (team.team_rank() - tile_size)) Sum(sum);
    team.team_barrier();
    if (part > 0 || !has_row) return;
    for (int other = 1; other < parts; ++other) sum += sums[(other - 1) * tile_size + lane];
    store(static_cast<int>(own.point.index), sum);
  }

  /// The parts take the `count` blocks in turn, each a few at a time so that their loads are in
  /// flight together. Spare slots repeat the last block.
  KOKKOS_FUNCTION void fill(Staged const& stage, int count, int part, int lane) const {
    constexpr int together = 4;
    static_assert(staged_segment_blocks % (parts * together) == 0);
    for (int first = part; first < count; first += parts * together) {
      auto const slot = [&](int k) { return (first + k * parts) * block_size + lane; };
      Block blocks[together];
      PLESIO_UNROLL
      for (int k = 0; k < together; ++k)
        blocks[k] = stage.blocks[min(first + k * parts, count - 1)];
      PLESIO_UNROLL
      for (int k = 0; k < together; ++k) pairs.fetch(stage, slot(k), blocks[k].first + lane);
      PLESIO_UNROLL
      for (int k = 0; k < together; ++k) {
        if (blocks[k].image != pairs.list.home_image)
          stage.points.move(slot(k), pairs.list.image_at(blocks[k].image));
      }
    }
  }
};

}  // namespace plesio::detail::compact
