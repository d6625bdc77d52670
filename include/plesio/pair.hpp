#pragma once

#include <plesio/options.hpp>
#include <plesio/triple.hpp>

namespace plesio {

/// Two particles that are within their cutoff. `Scalar` is double, or float for mixed precision.
template <class Scalar = double>
struct Pair {
  int i;
  int j;
  /// From `i` to the image of `j` that makes this pair.
  Triple<Scalar> vector;
  Scalar squared_distance;
  /// 1, 2 or 3 for a flagged 1-2, 1-3 or 1-4 partner, and otherwise 0.
  int special;
};

/// How a `VerletList` or `CellPairs` finds its pairs.
struct PairOptions {
  /// Leave out pairs at exactly the cutoff.
  bool strict = false;
  /// Which implementation runs.
  Kernels kernels = Kernels::automatic;
  /// The fraction by which the rebuilds in a CUDA graph may make a `VerletList` larger.
  double headroom = 0.1;
  /// If positive, each row of a `VerletList` has only so many pairs, as with `Options::nearest`.
  int nearest = 0;
  /// Lets a `VerletList` keep each pair in only one of its rows, where that is faster. It then
  /// serves only `sum_interactions`, whose function must write only to its sums, and give the same
  /// from both sides of a pair. Special partners must name each other.
  bool half = false;
  /// Lets a `half` list give a pair of an owned particle and a ghost to only one of the two
  /// sub-domains that see it, so that ghosts get sums too. Needs `Particles::ids`.
  bool newton = false;
};

}  // namespace plesio
