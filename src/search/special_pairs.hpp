#pragma once

// Special partners stay out of the search, which takes them for ordinary neighbors. A row has few,
// so they are looked up by id afterwards: dropped ones are cleared from the masks before the rows
// are laid out, and flagged ones get their level once the rows are filled.

#include "geometry/images.hpp"
#include "search/search_args.hpp"

namespace plesio::detail::search {

/// Drops or flags the special pairs of one row in one search, a partner at a time.
class SpecialPairs {
 public:
  /// Row `i` has that `place` in the directory.
  PLESIO_FUNCTION SpecialPairs(SearchArgs const& args, SearchOutput const& output, int i, int place)
      : args_(args), output_(output), partners_(args.test.i_set, i), i_(i), place_(place) {}

  [[nodiscard]] PLESIO_FUNCTION rules::Partners const& partners() const { return partners_; }

  /// Drops the row's partner `n`. `Atomics` has the static functions `add` and `clear_bits`.
  template <class Atomics>
  PLESIO_FUNCTION void drop(int n) const {
    RowMasks const row = masks();
    for_each_pair(n, [&](Pair const& pair) {
      Atomics::add(output_.rows.counts + i_, -1);
      Hit const hit = find(row, pair);
      if (hit.bit != 0) Atomics::clear_bits(&row.mask(hit.block), hit.bit);
    });
  }

  PLESIO_FUNCTION void flag(int n) const {
    RowMasks const row = masks();
    std::int64_t const start = output_.rows.at(i_, output_.part.begin(i_));
    for_each_hit(row, n, [&](int j, int block, Mask bit) {
      int const column = row.hits_before(block) + count_bits(row.mask(block) & (bit - 1));
      output_.rows.indices[start + column * output_.rows.column_stride] =
          rules::entry_of(j, partners_.level(n));
    });
  }

  /// Calls `visit(j, block, bit)` for each special pair with partner `n` that the row's masks have.
  template <class Visit>
  PLESIO_FUNCTION void for_each_hit(RowMasks const& row, int n, Visit const& visit) const {
    for_each_pair(n, [&](Pair const& pair) {
      Hit const hit = find(row, pair);
      // The partner may not be among the nearest that the search has kept.
      if (hit.bit != 0) visit(pair.j, hit.block, hit.bit);
    });
  }

  [[nodiscard]] PLESIO_FUNCTION RowMasks masks() const {
    return output_.masks.open(output_.masks.directory[place_]);
  }

 private:
  struct Pair {
    int j;
    int point;
    Shift shift;
  };

  struct Hit {
    int block;
    Mask bit;
  };

  /// Calls `visit(pair)` for each pair of the row with its partner `n`. There is mostly one.
  /// That is visited after the loops, where the threads of a GPU have come together again.
  template <class Visit>
  PLESIO_FUNCTION void for_each_pair(int n, Visit const& visit) const {
    rules::PairTest const& test = args_.test;
    std::int64_t const id = partners_.id(n);
    Vector const xi = args_.i_grid.positions(i_);
    int j = *args_.ids.head(id);
    // A partner that is named twice has the first of its levels.
    if (partners_.find(id, n) < n) return;
    Pair last{IdTable::end, 0, {}};
    for (int next = 0; j != IdTable::end; j = next) {
      next = args_.ids.next[j];
      if (test.rules.halves_by_index() && j < i_) continue;
      Vector const xj = args_.j_grid.positions(j);
      int const point = args_.j_grid.point_of[j];
      if (test.j_set.attributes[j].id != id || point < 0 || !is_in_system(j)) continue;
      for_each_image(xi, j, xj, [&](Shift const& shift) {
        if (last.j != IdTable::end) visit(last);
        last = {j, point, shift};
      });
    }
    if (last.j != IdTable::end) visit(last);
  }

  [[nodiscard]] PLESIO_FUNCTION bool is_in_system(int j) const {
    geometry::Geometries const& geometries = args_.i_grid.geometries;
    return geometries.system_of(j) == geometries.system_of(i_);
  }

  template <class Visit>
  PLESIO_FUNCTION void for_each_image(Vector const& xi, int j, Vector const& xj,
                                      Visit const& visit) const {
    Geometry const& geometry = args_.i_grid.geometries.of(i_);
    geometry::for_each_near_image(geometry.grid, xi, xj, [&](Shift const& shift) {
      Vector const d = geometry::displacement(geometry.vectors, xi, xj, shift);
      if (args_.test.is_pair(i_, j, shift, d) && !geometry.far.is_far(d)) visit(shift);
    });
  }

  /// Without shifts, a row holds at most one image of `j`.
  [[nodiscard]] PLESIO_FUNCTION Hit find(RowMasks const& row, Pair const& pair) const {
    return output_.masks.has_images ? find_in<true>(row, pair) : find_in<false>(row, pair);
  }

  template <bool has_images>
  [[nodiscard]] PLESIO_FUNCTION Hit find_in(RowMasks const& row, Pair const& pair) const {
    int const point = pair.point;
    for (int base = 0; base < row.blocks; base += quads_together * quad_size) {
      Mask quads = 0;
      for (int n = 0; n < quads_together; ++n) {
        int const block = base + n * quad_size;
        unsigned nearest = block_size;
        for (Mask const first :
             row.first_quad<has_images>(min(block, row.blocks - quad_size)).words) {
          nearest = min(nearest, point - first);
        }
        quads |= static_cast<Mask>(nearest < block_size && block < row.blocks) << n;
      }
      for (; quads != 0; quads &= quads - 1) {
        int const first = base + lowest_bit(quads) * quad_size;
        for (int block = first; block < first + quad_size; ++block) {
          auto const bit = static_cast<unsigned>(point - row.first(block));
          if (bit >= block_size || (row.mask(block) >> bit & 1U) == 0) continue;
          if (!has_images || args_.pair_shift(i_, pair.j, row.image(block)) == pair.shift) {
            return {block, 1U << bit};
          }
        }
      }
    }
    return {};
  }

  SearchArgs const& args_;
  SearchOutput const& output_;
  rules::Partners partners_;
  int i_;
  int place_;
};

}  // namespace plesio::detail::search
