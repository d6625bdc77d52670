#pragma once

// Special partners stay out of the search, which takes them for ordinary neighbors. A row has few,
// so they are looked up by id afterwards: dropped ones are cleared from the masks before the rows
// are laid out, and flagged ones get their level once the rows are filled.

#include "geometry/grid.hpp"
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
    if (row.blocks == 0) {
      // The masks were not saved, but the count must be right.
      int const pairs = count_unsaved(args_, output_, i_, place_, n);
      if (pairs > 0) Atomics::add(output_.rows.counts + i_, -pairs);
      return;
    }
    for_each_hit(row, n, [&](int /*j*/, int block, Mask bit) {
      Atomics::add(output_.rows.counts + i_, -1);
      Atomics::clear_bits(&row.mask(block), bit);
    });
  }

  PLESIO_FUNCTION void flag(int n) const {
    RowMasks const row = masks();
    std::int64_t const start = output_.rows.at(i_, output_.part.begin(i_));
    for_each_hit(row, n, [&](int j, int block, Mask bit) {
      output_.rows.indices[start + row.column_of(block, bit) * output_.rows.column_stride] =
          rules::entry_of(j, partners_.level(n));
    });
  }

  /// Calls `visit(j, block, bit)` for each special pair with partner `n` that the row's masks have.
  template <class Visit>
  PLESIO_FUNCTION void for_each_hit(RowMasks const& row, int n, Visit const& visit) const {
    if (row.blocks == 0) return;
    Geometry const& geometry = args_.i_grid.geometries.of(i_);
    bool const may_be_far = geometry.far.any;
    bool const may_repeat = geometry.needs_shifts;
    for (int j = first_holder(n); j != IdTable::end; j = holder_from(args_.ids.next[j], n)) {
      int const point = args_.j_grid.point_of[j];
      for (int block = find(row, point, 0); block < row.blocks;
           block = may_repeat ? find(row, point, block + 1) : row.blocks) {
        if (may_be_far && is_far(args_, output_, i_, place_, j, row.image(block))) continue;
        visit(j, block, 1U << (point - row.first(block)));
      }
    }
  }

  [[nodiscard]] PLESIO_FUNCTION RowMasks masks() const {
    return output_.masks.open(output_.masks.directory[place_]);
  }

 private:
  /// The first particle that has the id of partner `n` and that the row may hold, or the end.
  [[nodiscard]] PLESIO_FUNCTION int first_holder(int n) const {
    std::int64_t const id = partners_.id(n);
    int const head = *args_.ids.head(id);
    // A partner that is named twice has the first of its levels.
    return partners_.find(id, n) < n ? IdTable::end : holder_from(head, n);
  }

  /// The same, from `j` on along its chain.
  [[nodiscard]] PLESIO_FUNCTION int holder_from(int j, int n) const {
    geometry::Geometries const& geometries = args_.i_grid.geometries;
    for (; j != IdTable::end; j = args_.ids.next[j]) {
      if (args_.test.rules.halves_by_index() && j < i_) continue;
      bool const is_here = args_.j_grid.point_of[j] >= 0;
      bool const is_partner = args_.test.j_set.id(j) == partners_.id(n);
      if (is_here && is_partner && geometries.system_of(j) == geometries.system_of(i_)) break;
    }
    return j;
  }

  /// Calls `visit(is far)` for each image of `j` that makes a pair with the row.
  template <class Visit>
  PLESIO_FUNCTION void for_each_image(int j, Visit const& visit) const {
    Geometry const& geometry = args_.i_grid.geometries.of(i_);
    Vector const xi = args_.i_grid.positions(i_);
    Vector const xj = args_.j_grid.positions(j);
    geometry::for_each_near_image(geometry.grid, xi, xj, [&](Shift const& shift) {
      Vector const d = base::displacement(geometry.vectors, xi, xj, shift);
      if (args_.test.is_pair(i_, j, shift, d)) visit(geometry.far.is_far(d));
    });
  }

  // The next two are seldom needed. As calls they leave a GPU's registers to the rest.

  /// Of the pair with `j` in a block of that `image`.
  PLESIO_COLD PLESIO_FUNCTION static bool is_far(SearchArgs const& args, SearchOutput const& output,
                                                 int i, int place, int j, Shift image) {
    Geometry const& geometry = args.i_grid.geometries.of(i);
    if (output.masks.has_images) {
      return geometry.far.is_far(
          args.test.displacement(geometry, i, j, args.pair_shift(i, j, image)));
    }
    // Without shifts, a row holds at most one image of `j`.
    bool far = false;
    SpecialPairs(args, output, i, place).for_each_image(j, [&](bool is) { far = is; });
    return far;
  }

  PLESIO_COLD PLESIO_FUNCTION static int count_unsaved(SearchArgs const& args,
                                                       SearchOutput const& output, int i, int place,
                                                       int n) {
    SpecialPairs const pairs(args, output, i, place);
    int count = 0;
    for (int j = pairs.first_holder(n); j != IdTable::end;
         j = pairs.holder_from(args.ids.next[j], n)) {
      pairs.for_each_image(j, [&](bool far) { count += static_cast<int>(!far); });
    }
    return count;
  }

  /// The first block from `start` on in which the row has hit `point`, or the end of the blocks.
  [[nodiscard]] PLESIO_FUNCTION int find(RowMasks const& row, int point, int start) const {
    return output_.masks.has_images ? find_in<true>(row, point, start)
                                    : find_in<false>(row, point, start);
  }

  template <bool has_images>
  [[nodiscard]] PLESIO_FUNCTION static int find_in(RowMasks const& row, int point, int start) {
    for (int base = start & -quad_size; base < row.blocks; base += quads_together * quad_size) {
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
        for (int block = max(first, start); block < first + quad_size; ++block) {
          auto const bit = static_cast<unsigned>(point - row.first(block));
          if (bit < block_size && (row.mask(block) >> bit & 1U) != 0) return block;
        }
      }
    }
    return row.blocks;
  }

  SearchArgs const& args_;
  SearchOutput const& output_;
  rules::Partners partners_;
  int i_;
  int place_;
};

}  // namespace plesio::detail::search
