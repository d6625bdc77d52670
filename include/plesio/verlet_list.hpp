#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <memory>
#include <type_traits>

#include <plesio/box.hpp>
#include <plesio/detail/loops/pair_source.hpp>
#include <plesio/detail/loops/simd/simd_pairs.hpp>
#include <plesio/pair.hpp>
#include <plesio/particles.hpp>
#include <plesio/rules.hpp>
#include <plesio/statistics.hpp>

namespace plesio {

/// A neighbor list with a skin that keeps itself valid, for the loops of pair_loops.hpp. It has its
/// own copy of the positions, in spatial order, so yours may be in any order and may change during
/// a loop. With float as the `Scalar`, pairs come in mixed precision.
///
/// Use it from one host thread at a time, and destroy it before `Kokkos::finalize`.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace, class Scalar = double>
class VerletList {
  static_assert(std::is_same_v<Scalar, double> || std::is_same_v<Scalar, float>,
                "pairs come in double or float");

 public:
  using memory_space = typename ExecutionSpace::memory_space;

  /// The cutoffs of `rules` are those of the loops, without the skin. Throws `InvalidInput` for a
  /// bad rule, or a skin or headroom that is negative or not finite.
  VerletList(ExecutionSpace const& exec, Rules const& rules, double skin,
             PairOptions const& options = {});
  VerletList(VerletList&& other) noexcept;
  VerletList& operator=(VerletList&& other) noexcept;
  ~VerletList();

  /// Takes the present positions and box, and rebuilds the list if it might lack a pair. Returns
  /// whether it has. `particles` are as for a `Builder`. They may be wrapped into the box at any
  /// time, and the box may be strained. Waits for the instance.
  ///
  /// Throws what `Builder::build` throws. Loops then throw too, until an update succeeds.
  ///
  /// While the instance's CUDA stream is being captured, it records the check and the rebuild for
  /// the device to decide on, and returns false. That needs native kernels, and the box and the
  /// number of particles of the last rebuild. The graph serves until an update outside of it
  /// rebuilds or gets another box.
  template <class Input>
  bool update(Input const& particles, Box const& box) {
    return run_update(detail::erase_particles<ExecutionSpace>(particles), box, false);
  }

  /// Updates, and rebuilds in any case. `update` watches only the box, the positions, the radii and
  /// how many particles there are and are owned. Call this if any other member of `Particles` has
  /// changed.
  template <class Input>
  void rebuild(Input const& particles, Box const& box) {
    run_update(detail::erase_particles<ExecutionSpace>(particles), box, true);
  }

  /// Waits, and returns whether all rebuilds in graphs since the last call have had enough memory.
  /// From one that has not, loops have done nothing, and the list needs an update and a new graph.
  /// It throws `InvalidInput` if they have stopped for a bad position, or if a graph was replayed
  /// that no longer serves. Until this has been called, such a failure makes other calls throw.
  [[nodiscard]] bool finish();

  /// The particles in the list's spatial order, until the next rebuild. Loops that read arrays of
  /// yours are faster if you put those into this order now and then.
  [[nodiscard]] Kokkos::View<int const*, memory_space> order() const;

  /// The entries of all rows, those within the skin included, and the bytes that they take. Like
  /// the next, they are of the last rebuild outside a graph.
  [[nodiscard]] std::int64_t entries() const;
  [[nodiscard]] std::int64_t bytes() const;

  /// What the last rebuild did. Its workspace includes the list and the copies of the positions.
  [[nodiscard]] Statistics statistics() const;

 private:
  friend struct detail::Access;
  class State;

  bool run_update(detail::Columns const& particles, Box const& box, bool forced);

  detail::PairSource<ExecutionSpace, detail::compact::NativeList<Scalar>> storage_;
  std::unique_ptr<State> state_;
};

}  // namespace plesio
