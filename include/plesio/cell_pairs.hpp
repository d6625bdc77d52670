#pragma once

#include <Kokkos_Core.hpp>

#include <plesio/detail/loops/pair_source.hpp>
#include <plesio/pair.hpp>
#include <plesio/particles.hpp>
#include <plesio/rules.hpp>

namespace plesio {

/// The pairs of a system whose list would not fit in memory, for the loops of pair_loops.hpp. It
/// stores none: each loop tests all the particles of nearby cells. It serves the particles as they
/// were when it was made.
///
/// Where cutoffs differ more than fourfold, cells could take quadratic time. It then keeps a list
/// after all, if that fits.
///
/// It works in double, and with float as the `Scalar` rounds what it hands over.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace, class Scalar = double>
class CellPairs {
 public:
  /// `particles` are as for a `Builder`. Waits for `exec`. Throws what `Builder::build` throws, and
  /// `InvalidInput` for `Particles::active`, for the nearest, and for rules about groups, molecules
  /// or special partners, which your function can apply itself.
  template <class Input>
  CellPairs(ExecutionSpace const& exec, Input const& particles, Box const& box, Rules const& rules,
            PairOptions const& options = {})
      : storage_{exec, nullptr} {
    sort(detail::erase_particles<ExecutionSpace>(particles), box, rules, options);
  }

 private:
  friend struct detail::Access;

  void sort(detail::Columns const& particles, Box const& box, Rules const& rules,
            PairOptions const& options);

  detail::PairHandle<ExecutionSpace, Scalar, detail::CellRows<Scalar>> storage_;
};

}  // namespace plesio
