#pragma once

// Special partners stay out of the search, which takes them for ordinary neighbors. A row has few,
// so they are looked up by id afterwards: dropped ones are cleared from the masks before the rows
// are laid out, and flagged ones get their level once the rows are filled.

#include "geometry/images.hpp"
#include "search/search_args.hpp"

namespace plesio::detail::search {

/// The special pairs of one row in one search. Some `workers` may share the row's partners.
class SpecialPairs {
 public:
  PLESIO_FUNCTION SpecialPairs(SearchArgs const& args, SearchOutput const& output, int i,
                               int worker, int workers)
      : args_(args), output_(output), i_(i), worker_(worker), workers_(workers) {}

  /// `Atomics` has the static functions `add` and `clear_bits`.
  template <class Atomics>
  PLESIO_FUNCTION void drop() const {
    for_each(args_.test.rules.dropped_levels, [&](int j, Shift const& shift, unsigned /*level*/) {
      Atomics::add(output_.rows.counts + i_, -1);
      RowMasks const row = masks();
      Hit const hit = find(row, j, shift);
      if (hit.bit != 0) Atomics::clear_bits(&row.mask(hit.block), hit.bit);
    });
  }

  PLESIO_FUNCTION void flag() const {
    for_each(args_.test.rules.flagged_levels, [&](int j, Shift const& shift, unsigned level) {
      RowMasks const row = masks();
      Hit const hit = find(row, j, shift);
      // The partner is not among the nearest that the search has kept.
      if (hit.bit == 0) return;
      int column = output_.part.begin(i_) + count_bits(row.mask(hit.block) & (hit.bit - 1));
      for (int block = 0; block < hit.block; ++block) column += count_bits(row.mask(block));
      output_.rows.indices[output_.rows.at(i_, column)] = rules::entry_of(j, level);
    });
  }

 private:
  struct Hit {
    int block;
    Mask bit;
  };

  [[nodiscard]] PLESIO_FUNCTION RowMasks masks() const {
    return output_.masks.open(output_.masks.directory[i_]);
  }

  /// Calls `visit(j, shift, level)` for each pair of the row with a partner at one of `levels`.
  template <class Visit>
  PLESIO_FUNCTION void for_each(unsigned levels, Visit const& visit) const {
    rules::PairTest const& test = args_.test;
    rules::Partners const partners(test.i_set, i_);
    for (int n = worker_; n < partners.size(); n += workers_) {
      unsigned const level = partners.level(n);
      if ((levels >> level & 1U) == 0) continue;
      std::int64_t const id = partners.id(n);
      for (int j = *args_.ids.head(id); j != IdTable::end; j = args_.ids.next[j]) {
        if ((test.rules.halves_by_index() && j < i_) || test.j_set.attributes[j].id != id) continue;
        // A partner that is named twice has the first of its levels.
        if (!is_candidate(j) || partners.find(id, n) < n) continue;
        for_each_image(j, [&](Shift const& shift) { visit(j, shift, level); });
      }
    }
  }

  [[nodiscard]] PLESIO_FUNCTION bool is_candidate(int j) const {
    geometry::Geometries const& geometries = args_.i_grid.geometries;
    return args_.j_grid.point_of[j] >= 0 && geometries.system_of(j) == geometries.system_of(i_);
  }

  template <class Visit>
  PLESIO_FUNCTION void for_each_image(int j, Visit const& visit) const {
    Geometry const& geometry = args_.i_grid.geometries.of(i_);
    Vector const xi = args_.i_grid.positions(i_);
    Vector const xj = args_.j_grid.positions(j);
    geometry::for_each_near_image(geometry.grid, xi, xj, [&](Shift const& shift) {
      Vector const d = geometry::displacement(geometry.vectors, xi, xj, shift);
      if (args_.test.is_pair(i_, j, shift, d) && !geometry.far.is_far(d)) visit(shift);
    });
  }

  /// Without shifts, a row holds at most one image of `j`.
  [[nodiscard]] PLESIO_FUNCTION Hit find(RowMasks const& row, int j, Shift const& shift) const {
    int const point = args_.j_grid.point_of[j];
    auto const bit_in = [&](int block) { return static_cast<unsigned>(point - row.first(block)); };
    for (int quad = 0; quad < row.blocks; quad += quad_size) {
      unsigned nearest = bit_in(quad);
      for (int n = 1; n < quad_size; ++n) nearest = min(nearest, bit_in(quad + n));
      for (int block = quad; nearest < block_size && block < quad + quad_size; ++block) {
        if (bit_in(block) >= block_size || (row.mask(block) >> bit_in(block) & 1U) == 0) continue;
        if (!output_.masks.has_images || args_.pair_shift(i_, j, row.image(block)) == shift) {
          return {block, 1U << bit_in(block)};
        }
      }
    }
    return {};
  }

  SearchArgs const& args_;
  SearchOutput const& output_;
  int i_;
  int worker_;
  int workers_;
};

}  // namespace plesio::detail::search
