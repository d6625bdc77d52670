#pragma once

// Measures the entries of a `NeighborList` at the present positions, by the definition. Loops,
// prunes, edges, the choice of the nearest and `PairData` all do that here.

#include <cstdint>
#include <type_traits>

#include <plesio/detail/input/edge_sources.hpp>
#include <plesio/detail/list/image_finder.hpp>
#include <plesio/detail/list/pair_cutoffs.hpp>
#include <plesio/detail/list/rows.hpp>
#include <plesio/neighbor.hpp>

namespace plesio::detail {

/// A list's shifts are for the positions of its build. So it keeps those too, as fractions of the
/// periods, and they tell by how many periods the caller has wrapped a particle since.
struct Anchors {
  /// Of the rows, and of their neighbors. Null if the list has none.
  Vector* of[2];
  /// Zero while no particle is known to be far from its anchor. Null if nobody has looked.
  int* any_far;

  [[nodiscard]] PLESIO_FUNCTION bool matter() const {
    return of[0] != nullptr && (any_far == nullptr || *any_far != 0);
  }
};

struct ListedRows {
  Rows rows;
  /// Those of the rows, and those of their neighbors.
  Positions positions[2];
  /// Unless there is a batch.
  ImageFinder box;
  Systems systems;
  Anchors anchors;
  /// If not, an entry stands for the nearest image.
  bool uses_shifts;
  PairCutoffs cutoffs;

  /// Whether a `ListedRow` may be told the type of the positions.
  [[nodiscard]] bool is_plain() const {
    return !uses_shifts && !systems.given() && !cutoffs.vary() && positions[1].is_plain() &&
           cutoffs.cutoff > 0 && cutoffs.cutoff * cutoffs.cutoff < box.unique_below;
  }

  [[nodiscard]] PLESIO_FUNCTION ImageFinder box_of(int i, bool needs_duals = true) const {
    if (!systems.given()) return box;
    Box const& own = systems.boxes[systems.system_of[i]];
    if (needs_duals) return ImageFinder(own);
    ImageFinder periods;
    periods.periods = periodic_vectors(own);
    return periods;
  }

  /// How far particle `i` of a `set` is from its anchor.
  [[nodiscard]] PLESIO_FUNCTION Vector moved(ImageFinder const& images, int set, int i) const {
    return images.translation(images.fractions(positions[set](i)) - anchors.of[set][i]);
  }
};

/// One row of those. With float or double as `Plain`, it has only the code that plain rows need.
template <class Plain = void>
class ListedRow {
  static constexpr bool is_plain = !std::is_void_v<Plain>;

 public:
  PLESIO_FUNCTION ListedRow(ListedRows const& all, int i)
      : all_(all),
        i_(i),
        may_be_wrapped_(!is_plain && all.uses_shifts && all.anchors.matter()),
        box_(is_plain ? all.box : all.box_of(i, !all.uses_shifts || may_be_wrapped_)),
        own_(all.positions[0](i)),
        others_(all.positions[1]),
        cutoff_(all.cutoffs.cutoff),
        strict_(all.cutoffs.strict) {}

  /// The shift of the entry at `place`, whose particle is `j`, for the present positions.
  [[nodiscard]] PLESIO_FUNCTION Shift shift(std::int64_t place, int j) const {
    if (!may_be_wrapped_) return all_.rows.shift(place);
    Vector const wraps = box_.nearest_shift(all_.moved(box_, 1, j) - all_.moved(box_, 0, i_));
    bool const is_countable = plesio::dot(wraps, wraps) < 0x1p58;
    return all_.rows.shift(place) + (is_countable ? triple_cast<int>(wraps) : Shift{});
  }

  [[nodiscard]] PLESIO_FUNCTION Vector position(int entry) const {
    if constexpr (is_plain) {
      return others_.read_plain<Plain>(index_of(entry));
    } else {
      return others_(index_of(entry));
    }
  }

  /// The pair of the `entry` at `place`, which has the `other` position. Unless its shift is zero,
  /// it is written to `image`.
  PLESIO_FUNCTION Pair<> pair(std::int64_t place, int entry, Vector const& other,
                              Vector& image) const {
    int const j = index_of(entry);
    Vector d{add(other[0], -own_[0]), add(other[1], -own_[1]), add(other[2], -own_[2])};
    double squared = dot(d, d);
    bool const uses_shifts = !is_plain && all_.uses_shifts;
    Shift const stored = uses_shifts ? shift(place, j) : Shift{};
    if (uses_shifts ? stored != Shift{} : squared >= box_.unique_below) {
      image = uses_shifts ? triple_cast<double>(stored)
              : is_plain  ? box_.whole_periods(-d)
                          : box_.nearest_shift(d);
      d = displacement(box_.periods, own_, other, image);
      squared = dot(d, d);
    }
    return {i_, j, d, squared, special_of(entry)};
  }

  [[nodiscard]] PLESIO_FUNCTION Pair<> pair(std::int64_t place, int entry) const {
    Vector unused{};
    return pair(place, entry, position(entry), unused);
  }

  [[nodiscard]] PLESIO_FUNCTION bool holds(Pair<> const& pair) const {
    return is_within(pair.squared_distance, is_plain ? cutoff_ : all_.cutoffs.between(i_, pair.j),
                     strict_);
  }

 private:
  ListedRows const& all_;
  int i_;
  bool may_be_wrapped_;
  ImageFinder box_;
  Vector own_;
  // No store of the caller's can change these copies.
  Positions others_;
  double cutoff_;
  bool strict_;
};

}  // namespace plesio::detail
