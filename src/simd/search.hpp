// The binned search on a CPU: one tile at a time, and a chunk of its blocks at a time.

#include <algorithm>

#include "geometry/image_table.hpp"
#include "simd/filter.hpp"
#include "simd/kernels.hpp"
#include "simd/leads.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {

template <Cutoffs cutoffs, bool by_index>
class TileSearch {
 public:
  TileSearch(search::SearchArgs const& args, search::Pass pass, search::SearchOutput const& output)
      : args_(args), output_(output), pass_(pass) {}

  void run(search::Tile const& tile) {
    int const* const particles = args_.i_grid.indices + tile.first;
    Mask const rows = search::points_with_rows(args_, particles, tile.size);
    if (rows == 0) return;
    auto const frame =
        search::TileFrame::of(args_, args_.i_grid.points + tile.first, particles, rows);
    rows_.load(args_.i_grid, tile, rows, frame.center());
    tile_first_ = tile.first;
    if (args_.takes_leaders) images_ = geometry::ImageTable(frame.geometry->grid);
    int blocks = 0;
    for_blocks(frame.stencil, true,
               [&](search::Run const& /*run*/, int /*first*/, Mask /*wanted*/) { ++blocks; });
    if (!open_record(blocks)) return;

    float const radius_unit =
        cutoffs == Cutoffs::by_radius ? frame.geometry->floats.largest_cutoff : 0;
    done_ = 0;
    for_blocks(frame.stencil, false, [&](search::Run const& run, int first, Mask wanted) {
      chunk_.add(args_.j_grid, run, first, radius_unit);
      chunk_.present[chunk_.count - 1] = wanted;
      if (chunk_.count == chunk_blocks) test_chunk(frame);
    });
    if (chunk_.count > 0) test_chunk(frame);
    if (pass_ != search::Pass::write) close_record();
  }

 private:
  static constexpr int cached_runs = 32;

  [[nodiscard]] Leads leads_in(search::Block const& block) const {
    return {args_, tile_first_, block.first,
            images_.number_of(block.image) - images_.number_of({})};
  }

  /// Calls `visit(run, first, wanted)` for each block of which some row may want some candidates.
  template <class Visit>
  void for_blocks(search::Stencil const& stencil, bool is_first_walk, Visit const& visit) {
    for_runs(stencil, is_first_walk, [&](search::Run const& run) {
      for (int first = run.points.begin; first < run.points.end; first += block_size) {
        Mask wanted = search::first_bits(min(run.points.end - first, +block_size));
        if (args_.takes_leaders) wanted &= leads_in({first, run.image}).of(0);
        if (wanted != 0) visit(run, first, wanted);
      }
    });
  }

  /// The second walk takes the first runs from the first walk.
  template <class Visit>
  void for_runs(search::Stencil const& stencil, bool is_first_walk, Visit const& visit) {
    Triple<int> const& extents = stencil.extents();
    int n = 0;
    for (int z = 0; z < extents[2]; ++z) {
      for (int y = 0; y < extents[1]; ++y) {
        for (int x = 0; x < extents[0]; ++x, ++n) {
          search::Run& run = runs_[min(n, +cached_runs)];
          if (is_first_walk || n >= cached_runs) run = stencil.run(args_.j_grid, {x, y, z});
          visit(run);
        }
      }
    }
  }

  /// Takes memory for the tile's masks, and returns whether the search goes on.
  bool open_record(int blocks) {
    bool const writes = pass_ == search::Pass::write;
    for (int n = 0; n < tile_size; ++n) {
      found_[n] = writes && n < rows_.count ? output_.part.begin(rows_.indices[n]) : 0;
    }
    record_ = {};
    if (writes) return true;
    std::uint64_t const start =
        __atomic_fetch_add(&output_.report->mask_quads,
                           output_.masks.record_quads(blocks, rows_.count), __ATOMIC_RELAXED);
    search::RowAddress address = output_.masks.address(start, blocks, rows_.count, 0);
    record_ = output_.masks.open(address);
    for (int n = 0; n < rows_.count; ++n, ++address.packed) {
      output_.masks.directory[rows_.indices[n]] = address;
    }
    return record_.blocks > 0 || pass_ == search::Pass::count;
  }

  HWY_NOINLINE PLESIO_FLATTEN void test_chunk(search::TileFrame const& frame) {
    for (int first = 0; first < rows_.count; first += lanes) {
      RowFilter<cutoffs, by_index>(args_, frame, rows_, first, chunk_).run(trial_);
    }
    if (args_.takes_leaders) keep_leaders();
    pass_ == search::Pass::write ? write_chunk() : save_chunk();
    done_ += chunk_.count;
    chunk_.count = 0;
  }

  /// Only a block that shares points with the tile has other pairs.
  void keep_leaders() {
    for (int block = 0; block < chunk_.count; ++block) {
      if (std::abs(chunk_.blocks[block].first - tile_first_) >= block_size) continue;
      Leads const leads = leads_in(chunk_.blocks[block]);
      for (int n = 0; n < rows_.count; ++n)
        chunk_.masks[block][n] &= leads.of(rows_.points[n] - tile_first_);
    }
  }

  void write_chunk() {
    for (int n = 0; n < rows_.count; ++n) {
      for (int block = 0; block < chunk_.count; ++block) {
        if (chunk_.masks[block][n] == 0) continue;
        found_[n] = simd::write_hits(args_, output_.rows, rows_.indices[n], found_[n],
                                     chunk_.blocks[block], chunk_.masks[block][n]);
      }
    }
  }

  void save_chunk() {
    for (int first = 0; first < rows_.count; first += lanes) {
      IntVector found = load(found_ + first);
      for (int block = 0; block < chunk_.count; ++block) {
        WordVector const hits = load(chunk_.masks[block] + first);
        found = hn::Add(found, hn::BitCast(Ints(), hn::PopulationCount(hits)));
      }
      store(found, found_ + first);
    }
    for (int block = 0; block < chunk_.count && record_.blocks > 0; ++block) {
      record_.describe(done_ + block, chunk_.blocks[block]);
      std::copy_n(chunk_.masks[block], rows_.count, &record_.mask(done_ + block));
    }
  }

  void close_record() const {
    for (int block = done_; block < record_.blocks; ++block) {
      record_.describe(block, {});
      std::fill_n(&record_.mask(block), rows_.count, 0);
    }
    for (int n = 0; n < rows_.count; ++n) output_.rows.counts[rows_.indices[n]] += found_[n];
    if (args_.test.rules.dropped_levels == 0) return;
    edit_special_pairs<false>(args_, output_, record_, rows_.indices, rows_.count);
  }

  Chunk chunk_;
  TileRows rows_;
  /// Per row: its hits so far, or its next column if rows are written.
  alignas(64) int found_[tile_size];
  search::Run runs_[cached_runs + 1];
  search::SearchArgs const& args_;
  search::SearchOutput const& output_;
  /// Of the first row. It has no blocks if it is not saved.
  search::RowMasks record_{};
  int done_ = 0;
  int tile_first_ = 0;
  geometry::ImageTable images_;
  float trial_ = HUGE_VALF;
  search::Pass pass_;
};

}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
