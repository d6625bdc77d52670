#pragma once

// Shares the tiles of a loop out among the threads of a CPU. A *kernel* works on one tile at a
// time: `kernel(tile, sums)` adds to the sums of its rows.
//
// A loop that adds to neighbors too gives each thread a fixed range of tiles, and sums of its own
// for the places that it touches. Those are added in the order of the threads, so that runs repeat
// bit for bit.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <thread>
#include <vector>

#include <plesio/detail/dispatch.hpp>
#include <plesio/detail/loops/pair_source.hpp>
#include <plesio/detail/loops/simd/worker.hpp>

namespace plesio::detail {

/// A sum, padded to whole quads of `bytes` if those are given.
template <class Sum, std::size_t bytes = 0>
struct alignas(bytes > alignof(Sum) ? bytes : alignof(Sum)) SumCell {
  Sum sum;
};

/// One thread's sums. It has a *page* of them for each 32 places of which it has touched one.
template <class Cell>
class PagedSums {
 public:
  static constexpr unsigned page = 32;

  explicit PagedSums(Worker& worker) : worker_(worker) {}

  void clear(int places) const {
    worker_.page_table.assign(places / page + 2, -1);
    worker_.used_pages = 0;
  }

  /// The places up to the end of its page follow it. It may move the others.
  Cell& operator[](unsigned place) const {
    std::ptrdiff_t const cell = cell_of(place);
    return cells()[cell];
  }

  /// The same in two steps. A place keeps its number among the cells.
  [[nodiscard]] std::ptrdiff_t cell_of(unsigned place) const {
    int start = worker_.page_table[place / page];
    if (__builtin_expect(start < 0, 0)) start = add_page(place / page);
    return start + place % page;
  }
  [[nodiscard]] Cell* cells() const { return worker_.pages.as<Cell>(); }

  /// Adds those of `count` places from `first` on to `sums`.
  template <class Sum>
  void add_to(Sum* sums, unsigned first, unsigned count) const {
    for (unsigned k = 0; k < count;) {
      unsigned const place = first + k;
      unsigned const some = std::min(count - k, page - place % page);
      if (int const start = worker_.page_table[place / page]; start >= 0) {
        Cell const* const own = cells() + start + place % page;
        for (unsigned n = 0; n < some; ++n) sums[k + n] += own[n].sum;
      }
      k += some;
    }
  }

 private:
  [[nodiscard]] [[gnu::noinline]] int add_page(unsigned number) const {
    int const start = worker_.used_pages++ * static_cast<int>(page);
    Cell* const fresh = worker_.pages.reserve<Cell>(start + page) + start;
    std::memset(static_cast<void*>(fresh), 0, page * sizeof(Cell));
    for (unsigned n = 0; n < page; ++n) fresh[n].sum = {};
    return worker_.page_table[number] = start;
  }

  Worker& worker_;
};

/// The rows of a loop, 32 at a time.
struct RowTiles {
  static constexpr int size = compact::tile_size;

  LoopRows const& rows;

  [[nodiscard]] bool is_listed() const { return rows.store == LoopRows::Store::listed; }
  [[nodiscard]] int count() const {
    return is_listed() ? divide_up(rows.walk.count, size) : rows.compact.tile_count;
  }
  [[nodiscard]] bool is_due(int tile) const { return is_listed() || rows.compact.is_due(tile); }

  /// Calls `visit(lane, i, place)` for each row of `tile`.
  template <class Visit>
  void for_rows(std::int64_t tile, Visit const& visit) const {
    if (is_listed()) {
      for (int lane = 0; lane < min<std::int64_t>(size, rows.walk.count - tile * size); ++lane) {
        if (int const i = rows.walk.row(tile * size + lane); i >= 0) visit(lane, i, i);
      }
      return;
    }
    compact::Tile const own = rows.compact.tiles[tile];
    int const* const order = rows.compact.order + own.first;
    for (std::uint32_t rest = own.rows; rest != 0; rest &= rest - 1) {
      int const lane = lowest_bit(rest);
      visit(lane, order[lane], own.first + lane);
    }
  }

  /// About how long `tile` takes.
  [[nodiscard]] std::int64_t work(std::int64_t tile) const {
    if (is_listed()) return 4 + rows.listed.rows.counts[max(rows.walk.row(tile * size), 0)];
    compact::Tile const& own = rows.compact.tiles[tile];
    return std::int64_t{4 + count_bits(own.rows)} * (4 + own.blocks);
  }
};

template <class ExecutionSpace, class Sum>
class TileLoop {
 public:
  TileLoop(ExecutionSpace const& exec, PairSource& source, LoopRows const& rows)
      : exec_(exec),
        tiles_{rows},
        threads_(concurrency(exec)),
        workers_(source.workers(threads_)),
        halo_(rows.compact.part == Part::inner ? source.halo : nullptr) {}

  /// `make(worker)` gives a kernel.
  template <class Make, class Store>
  void sum(char const* label, Make const& make, Store const& store) const {
    // Rows differ in length from place to place, so each thread takes several shares.
    int const share = max(tiles_.count() / (16 * threads_), 4);
    std::atomic<int> next{0};
    in_threads(label, [&](int thread) {
      auto kernel = make(workers_[thread]);
      for (int first = 0; (first = next.fetch_add(share)) < tiles_.count();) {
        for (int tile = first; tile < min(first + share, tiles_.count()); ++tile) {
          if (!starts(tile)) continue;
          Sum sums[RowTiles::size]{};
          kernel(tile, sums);
          tiles_.for_rows(tile, [&](int lane, int i, int /*place*/) { store(i, sums[lane]); });
        }
      }
    });
  }

  /// For kernels that add to the `PagedSums` of their worker. It goes on with those unless it
  /// `is_first`. Returns false, and is of no use, if a kernel has.
  template <class Cell, class Make>
  [[nodiscard]] bool scatter(char const* label, Make const& make, bool is_first) const {
    std::vector<int> const ranges = cut_evenly();
    std::atomic<bool> is_sound{true};
    in_threads(label, [&](int thread) {
      PagedSums<Cell> const pages(workers_[thread]);
      if (is_first) pages.clear(tiles_.rows.particles);
      auto kernel = make(workers_[thread]);
      for (int tile = ranges[thread]; tile < ranges[thread + 1] && is_sound; ++tile) {
        if (!starts(tile)) continue;
        Sum sums[RowTiles::size]{};
        if (!kernel(tile, sums)) is_sound = false;
        tiles_.for_rows(tile,
                        [&](int lane, int /*i*/, int place) { pages[place].sum += sums[lane]; });
      }
    });
    return is_sound;
  }

  /// Adds the threads' sums up, and stores those of the rows, or of `all` particles.
  template <class Cell, class Store>
  void collect(Store const& store, bool all) const {
    LoopRows const& rows = tiles_.rows;
    bool const by_tile = !all && !tiles_.is_listed();
    int const places = all ? rows.particles : rows.rows;

    std::vector<int> const ranges = by_tile ? cut_evenly() : std::vector<int>();
    std::int64_t const pages = divide_up(places, RowTiles::size);
    in_threads("plesio::pairs::collect", [&](int thread) {
      auto const edge = [&](int n) {
        return by_tile ? ranges[n] : static_cast<int>(pages * n / threads_);
      };
      for (int n = edge(thread); n < edge(thread + 1); ++n) {
        if (by_tile) {
          compact::Tile const& tile = rows.compact.tiles[n];
          store_sums<Cell>(store, tile.first, tile.size, tile.rows);
        } else {
          store_sums<Cell>(store, n * RowTiles::size,
                           min(places - n * RowTiles::size, RowTiles::size), ~0U);
        }
      }
    });
  }

 private:
  /// Whether `tile` is due. Now and then the caller's own thread looks after the halo.
  [[nodiscard]] bool starts(int tile) const {
    constexpr int interval = 16;
    if (halo_ != nullptr && tile % interval == 0 && std::this_thread::get_id() == caller_)
      halo_->poll();
    return tiles_.is_due(tile);
  }

  /// For those of `size` places from `first` on that are `wanted`.
  template <class Cell, class Store>
  void store_sums(Store const& store, int first, int size, std::uint32_t wanted) const {
    int const* const order = tiles_.is_listed() ? nullptr : tiles_.rows.compact.order;
    Sum sums[RowTiles::size]{};
    for (int thread = 0; thread < threads_; ++thread)
      PagedSums<Cell>(workers_[thread]).add_to(sums, first, size);
    for (int k = 0; k < size; ++k) {
      if ((wanted >> k & 1U) != 0) store(order != nullptr ? order[first + k] : first + k, sums[k]);
    }
  }

  template <class Work>
  void in_threads(char const* label, Work const& work) const {
    Kokkos::parallel_for(
        label, Kokkos::RangePolicy<ExecutionSpace>(exec_, 0, threads_).set_chunk_size(1), work);
    wait_for(exec_);
  }

  /// Where the tiles of each thread start, and where the last end.
  [[nodiscard]] std::vector<int> cut_evenly() const {
    int const count = tiles_.count();
    std::vector<int> ranges(threads_ + 1, count);
    ranges[0] = 0;
    if (threads_ == 1) return ranges;
    // A sample of the tiles is enough.
    int const step = count / (256 * threads_) | 1;
    std::int64_t total = 0;
    for (int tile = 0; tile < count; tile += step) total += tiles_.work(tile);
    std::int64_t before = 0;
    for (int tile = 0, thread = 1; tile < count; tile += step) {
      while (thread < threads_ && before * threads_ >= total * thread) ranges[thread++] = tile;
      before += tiles_.work(tile);
    }
    return ranges;
  }

  ExecutionSpace const& exec_;
  RowTiles tiles_;
  int threads_;
  Worker* workers_;
  /// Null unless something is on its way to the ghosts.
  Halo* halo_;
  std::thread::id caller_ = std::this_thread::get_id();
};

}  // namespace plesio::detail
