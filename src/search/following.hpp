#pragma once

// The arguments of the kernels that compare particles with those that a list was built from, and
// keep the copies that its loops read.

#include <cstdint>

#include <plesio/detail/list/list_state.hpp>

#include "geometry/strain.hpp"
#include "geometry/wrapping.hpp"
#include "search/compact_rows.hpp"

namespace plesio::detail::search {

/// What the kernels of one update tell those of the next.
struct UpdateState {
  /// The epoch, if a rebuild is due.
  int due;
  /// See `GraphGuard`.
  int epoch;
};

/// What they tell the host, in memory that both can reach.
struct UpdateNews {
  bool due;
  GraphFailure failure;
  /// With `GraphFailure::bad_input`.
  rules::FirstError error;
};

/// The box of the last rebuild, while it has not changed.
struct PlainFrame {
  geometry::Wrapping wrapping;
  /// How far a particle without a radius may move.
  double allowed;

  /// Where the box has taken a position of the last rebuild.
  PLESIO_FUNCTION static Vector carried(Vector const& x) { return x; }
  /// What the box has taken off `allowed` for pairs that reach so much further.
  PLESIO_FUNCTION static double lost(double /*reach*/) { return 0; }
  /// The shift that undoes a wrap, if the box is not very skewed.
  [[nodiscard]] PLESIO_FUNCTION Vector shift_for(Vector const& d) const {
    return wrapping.whole_periods(-d);
  }
};

/// One system's box at the last rebuild, and what has become of it.
struct Frame {
  geometry::Wrapping wrapping;
  double allowed;
  Box built;
  geometry::Strain strain;
  /// What all its particles have moved together, apart from the strain.
  Vector drift;

  [[nodiscard]] PLESIO_FUNCTION Vector carried(Vector const& x) const { return strain(x) + drift; }
  [[nodiscard]] PLESIO_FUNCTION double lost(double reach) const {
    return -strain.allowed_displacement(reach, 0);
  }
  [[nodiscard]] PLESIO_FUNCTION Vector shift_for(Vector const& d) const {
    return wrapping.nearest_shift(d);
  }
};

/// The particles of the last rebuild. Each array but the first two is optional.
struct Remembered {
  Frame* frames;
  /// Per point: its position, less the periods in its image flags. Without those, a wrap is a move.
  Vector* positions;
  Shift* image_flags;
  /// Per particle. A fingerprint is a hash of its other members.
  double* radii;
  std::uint64_t* fingerprints;
};

/// What loops read. See `compact::Arrays`. Without an order, each particle is its own point, and
/// only `given` may be set.
struct Copies {
  int* order;
  void* points;
  compact::Planes planes;
  Vector* given;
  geometry::ImageTable table;
  void* images;
  Shift* image_shifts;
  /// In mixed precision, one over `compact::Arrays::unit`, which is a power of two. Otherwise zero.
  double per_unit;
};

struct Following {
  /// It has only those members that are watched.
  Columns particles;
  Box box;
  Systems systems;
  Remembered saved;
  Copies copies;

  /// The longest apart from radii.
  double cutoff;
  double skin;
  /// Rounding errors of the copies are bounded only below this `Wrapping::extent`.
  double largest_extent;
  bool ignores_drift;

  /// What is to be done with the particles: with all, the owned ones, or the ghosts.
  Part part;
  bool moves;
  bool checks;
  bool forces;
  bool is_in_graph;
  /// Whether the frames and the periodic images are to be worked out first. If not, `plain` serves.
  /// As an argument, it spares each thread a round of loads.
  bool places_frames;
  PlainFrame plain;

  GraphGuard guard;
  UpdateState* state;
  /// Either may be null. The answer becomes 1 or 0.
  UpdateNews* news;
  int* answer;

  [[nodiscard]] PLESIO_FUNCTION double allowed(geometry::Strain const& strain) const {
    return strain.allowed_displacement(cutoff, skin) - 0x1p-45 * (cutoff + skin);
  }
};

struct Remembering : Following {
  /// Those of a compact list, if there are copies in its order.
  CompactRows compact;
  /// Its totals get the exponent of a power of two that, times this, no extent exceeds.
  double usual_extent;
  /// In a graph, that of a list that is not compact.
  Outcome const* outcome;
};

}  // namespace plesio::detail::search
