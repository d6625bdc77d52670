#pragma once

// Measures the entries of a `NeighborList` at the present positions, by the definition. Loops,
// prunes, edges, the choice of the nearest and `PairData` all do that here.

#include <cstdint>
#include <type_traits>

#include <plesio/detail/input/erased.hpp>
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

/// Stands for a list that uses shifts, and whose anchors do not matter.
struct FreshShifts;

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
  /// The longest cutoff that the list was built with.
  double reach;
  PairCutoffs cutoffs;
  /// In place of anchors: the periods by which each particle has been wrapped since. Optional.
  Shift const* wraps;

  /// Whether a `ListedRow` may be told the type of the positions.
  [[nodiscard]] bool is_plain() const {
    double const longest = cutoffs.vary() || cutoffs.cutoff == 0 ? reach : cutoffs.cutoff;
    return !uses_shifts && !systems.given() && positions[0].is_plain() && positions[1].is_plain() &&
           positions[0].is_double == positions[1].is_double &&
           longest * longest < box.rounded_below;
  }

  /// Calls `run` with a null pointer to the `Plain` that serves.
  template <class Run>
  void dispatch(Run const& run) const {
    if (uses_shifts && anchors.of[0] == nullptr) return run(static_cast<FreshShifts*>(nullptr));
    if (!is_plain()) return run(static_cast<void*>(nullptr));
    if (positions[1].is_double) return run(static_cast<double*>(nullptr));
    run(static_cast<float*>(nullptr));
  }

  [[nodiscard]] PLESIO_FUNCTION ImageFinder box_of(int i) const {
    return systems.given() ? ImageFinder(systems.boxes[systems.system_of[i]]) : box;
  }

  /// How far particle `i` of a `set` is from its anchor.
  [[nodiscard]] PLESIO_FUNCTION Vector moved(ImageFinder const& images, int set, int i) const {
    return images.translation(images.fractions(positions[set](i)) - anchors.of[set][i]);
  }
};

/// One row of those. With float, double or `FreshShifts` as `Plain`, it has only the code that such
/// rows need.
template <class Plain = void>
class ListedRow {
  static constexpr bool is_plain = std::is_floating_point_v<Plain>;
  static constexpr bool is_fresh = std::is_same_v<Plain, FreshShifts>;

 public:
  PLESIO_FUNCTION ListedRow(ListedRows const& all, int i)
      : all_(all),
        i_(i),
        own_(read(all.positions[0], i)),
        others_(all.positions[1]),
        unique_below_(all.box.unique_below),
        cutoff_(all.cutoffs.cutoff),
        strict_(all.cutoffs.strict),
        varies_(all.cutoffs.vary()) {
    if constexpr (!is_plain) {
      may_be_wrapped_ = !is_fresh && all.uses_shifts && all.anchors.matter();
      if (all.systems.given()) system_ = all.systems.boxes + all.systems.system_of[i];
      if (system_ != nullptr && !uses_shifts()) unique_below_ = all.box_of(i).unique_below;
    }
  }

  /// The shift of the entry at `place`, whose particle is `j`, for the present positions.
  [[nodiscard]] PLESIO_FUNCTION Shift shift(std::int64_t place, int j) const {
    if (all_.wraps != nullptr) return all_.rows.shift(place) - all_.wraps[j] + all_.wraps[i_];
    if (is_fresh || !may_be_wrapped_) return all_.rows.shift(place);
    ImageFinder const box = all_.box_of(i_);
    Vector const wraps = box.nearest_shift(all_.moved(box, 1, j) - all_.moved(box, 0, i_));
    bool const is_countable = plesio::dot(wraps, wraps) < 0x1p58;
    return all_.rows.shift(place) + (is_countable ? triple_cast<int>(wraps) : Shift{});
  }

  [[nodiscard]] PLESIO_FUNCTION Vector position(int entry) const {
    return read(others_, index_of(entry));
  }

  /// The pair of the `entry` at `place`, which has the `other` position. Unless its shift is zero,
  /// it is written to `image`.
  PLESIO_FUNCTION Pair<> pair(std::int64_t place, int entry, Vector const& other,
                              Vector& image) const {
    int const j = index_of(entry);
    Vector d{add(other[0], -own_[0]), add(other[1], -own_[1]), add(other[2], -own_[2])};
    double squared = dot(d, d);
    Shift const stored = uses_shifts() ? shift(place, j) : Shift{};
    if (uses_shifts() ? stored != Shift{} : squared >= unique_below_) {
      // Few pairs need the box, so it takes no registers from the others.
      if constexpr (is_plain) image = all_.box.whole_periods(-d);
      if constexpr (!is_plain)
        image = uses_shifts() ? triple_cast<double>(stored) : all_.box_of(i_).nearest_shift(d);
      d = displacement(!is_plain && system_ != nullptr
                           ? Basis{system_->vector(0), system_->vector(1), system_->vector(2)}
                           : all_.box.periods,
                       own_, other, image);
      squared = dot(d, d);
    }
    return {i_, j, d, squared, special_of(entry)};
  }

  [[nodiscard]] PLESIO_FUNCTION Pair<> pair(std::int64_t place, int entry) const {
    Vector unused{};
    return pair(place, entry, position(entry), unused);
  }

  [[nodiscard]] PLESIO_FUNCTION bool holds(Pair<> const& pair) const {
    return is_within(pair.squared_distance, varies_ ? all_.cutoffs.between(i_, pair.j) : cutoff_,
                     strict_);
  }

 private:
  [[nodiscard]] PLESIO_FUNCTION bool uses_shifts() const {
    return is_fresh || (!is_plain && all_.uses_shifts);
  }

  PLESIO_FUNCTION static Vector read(Positions const& positions, int i) {
    if constexpr (is_plain) {
      return positions.read_plain<Plain>(i);
    } else {
      return positions(i);
    }
  }

  ListedRows const& all_;
  int i_;
  bool may_be_wrapped_ = false;
  Box const* system_ = nullptr;
  Vector own_;
  // No store of the caller's can change these copies.
  Positions others_;
  double unique_below_;
  double cutoff_;
  bool strict_;
  bool varies_;
};

}  // namespace plesio::detail
