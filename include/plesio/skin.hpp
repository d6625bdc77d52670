#pragma once

#include <Kokkos_Core.hpp>
#include <memory>

#include <plesio/batch.hpp>
#include <plesio/particles.hpp>

namespace plesio {

/// Tells when a `NeighborList` that was built with `cutoff + skin` may lack a pair within `cutoff`.
/// It goes by the rule of a `VerletList`, except that wrapping a particle counts as moving it. Its
/// calls take a view of positions or `Particles`, and a `Box` or a `Batch`.
///
/// With ghosts, pass the owned positions and the global box, and rebuild if any sub-domain is due.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace>
class Skin {
  using Boxes = BoxOrBatch<ExecutionSpace>;

 public:
  /// Where the answer of `check` lies.
  using memory_space = typename ExecutionSpace::memory_space;

  /// `cutoff` is the largest without the skin. Throws `InvalidInput` if either is negative or not
  /// finite.
  Skin(ExecutionSpace const& exec, double cutoff, double skin);

  /// Copies what a list has just been built from. Does not wait.
  template <class Positions>
  void remember(Positions const& positions, Boxes const& box) {
    save(detail::erase_particles<ExecutionSpace>(positions), box);
  }

  /// Queues the check, and returns the int on the device that it sets to 1 or 0. Neither waits nor
  /// allocates. A rebuild is also due before the first `remember`, and if a position or radius is
  /// NaN. A check in a graph always finds one due once other numbers of particles are remembered.
  template <class Positions>
  Kokkos::View<int const, memory_space> check(Positions const& positions, Boxes const& box) {
    compare(detail::erase_particles<ExecutionSpace>(positions), box);
    return due_;
  }

  /// Checks, and waits for the answer.
  template <class Positions>
  [[nodiscard]] bool needs_rebuild(Positions const& positions, Boxes const& box) {
    check(positions, box);
    return read_answer();
  }

 private:
  struct State;

  void save(detail::Columns const& particles, Boxes const& boxes);
  void compare(detail::Columns const& particles, Boxes const& boxes);
  [[nodiscard]] bool read_answer() const;

  Kokkos::View<int, memory_space> due_;
  std::shared_ptr<State> state_;
};

}  // namespace plesio
