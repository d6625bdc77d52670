#pragma once

#include <Kokkos_Core.hpp>

#include <plesio/box.hpp>
#include <plesio/particles.hpp>

namespace plesio {
namespace detail {

/// What a check finds out about all particles. Each field merges by maximum.
struct Drift {
  /// The squared sum of displacement and growth, the three box coordinates, and those negated.
  double largest[7];
};

}  // namespace detail

/// Tells when a list that was built with `cutoff + skin` may lack a pair within `cutoff`: once a
/// particle has moved more than half of the skin, less what the box's corners have moved apart.
/// Its calls take a view of positions, or `Particles`. If those have radii, what a radius has grown
/// counts as a move of its particle.
///
/// With ghosts, pass the owned positions and the global box, and rebuild if any sub-domain is due.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace>
class Skin {
 public:
  using memory_space = typename ExecutionSpace::memory_space;

  /// `cutoff` is the largest without the skin. Throws `InvalidInput` if either is negative or not
  /// finite.
  Skin(ExecutionSpace const& exec, double cutoff, double skin);

  /// Copies the positions that a list has just been built from. Does not wait.
  template <class Positions>
  void remember(Positions const& positions, Box const& box) {
    save(detail::erase_particles<ExecutionSpace>(positions), box);
  }

  /// Queues the check, and returns the int on the device that it sets to 1 or 0. Neither waits nor
  /// allocates. A rebuild is also due before the first `remember`, if the number of particles or
  /// the periodicity has changed, if radii have come or gone, and if a position or radius is NaN.
  template <class Positions>
  Kokkos::View<int const, memory_space> check(Positions const& positions, Box const& box) {
    compare(detail::erase_particles<ExecutionSpace>(positions), box);
    return due_;
  }

  /// Checks, and waits for the answer.
  template <class Positions>
  [[nodiscard]] bool needs_rebuild(Positions const& positions, Box const& box) {
    check(positions, box);
    return read_answer();
  }

 private:
  void save(detail::Columns const& particles, Box const& box);
  void compare(detail::Columns const& particles, Box const& box);
  [[nodiscard]] bool read_answer() const;

  ExecutionSpace exec_;
  double cutoff_;
  double skin_;
  Box box_;
  int size_ = -1;
  bool has_radii_ = false;
  Kokkos::View<Vector*, memory_space> saved_;
  Kokkos::View<double*, memory_space> saved_radii_;
  Kokkos::View<detail::Drift, memory_space> drift_;
  Kokkos::View<int, memory_space> due_;
};

}  // namespace plesio
