#pragma once

#include <Kokkos_Core.hpp>
#include <memory>

#include <plesio/detail/input/erase.hpp>
#include <plesio/detail/list/list_storage.hpp>

namespace plesio {

/// The members of `Particles`. Each takes a view of its `rank`.
template <class MemorySpace, int rank = 1>
using IntegerField = detail::Field<MemorySpace, detail::Integers, rank>;
template <class MemorySpace, int rank = 1>
using RealField = detail::Field<MemorySpace, detail::Reals, rank>;

/// Positions, and whatever else the `Rules` of a build ask about. Assign views to the members that
/// you need: of 32- or 64-bit integers in any layout, with an entry per particle unless stated.
/// They may have spare rows. They are read in place, and kept alive.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class Particles {
 public:
  using memory_space = MemorySpace;

  /// `positions` is an N by 3 view of float or double, or N by 2 in a plane. All N are owned until
  /// `owned` says otherwise.
  template <class Positions, class = std::enable_if_t<detail::PositionSource<Positions>::value>>
  explicit Particles(Positions const& positions)
      : owned(detail::PositionSource<Positions>::describe(positions).size),
        storage_(detail::erase_positions<typename MemorySpace::execution_space>(positions)),
        owner_(std::make_shared<Positions>(positions)) {}

  /// Only the first `size` rows of `positions` are particles. Throws `InvalidInput` if it has
  /// fewer.
  template <class Positions>
  Particles(Positions const& positions, int size) : Particles(positions) {
    storage_ = detail::first_positions(storage_, size);
    owned = size;
  }

  /// How many come first and are owned. The rest are ghosts, and may lie anywhere.
  int owned;

  /// Any number of indices. If given, all other rows stay empty, but their particles are still
  /// neighbors.
  IntegerField<MemorySpace> active;

  /// From 0 up to `Rules::types`.
  IntegerField<MemorySpace> types;

  /// A bit for each of up to 32 groups. Without this, every particle is in every group.
  IntegerField<MemorySpace> groups;

  /// Shared by a particle and its ghosts. Without this, a particle's id is its index.
  IntegerField<MemorySpace> ids;

  IntegerField<MemorySpace> molecules;

  /// Float or double, and not negative. A build ignores them unless `Rules::add_radii` is set.
  RealField<MemorySpace> radii;

  /// LAMMPS's `nspecial` and `special`, with a row for at least the owned particles: three
  /// cumulative counts, and the ids of the 1-2, 1-3 and 1-4 partners. See `find_special_bonds`.
  /// Those of ghosts are read only with `Options::ghost_rows`.
  IntegerField<MemorySpace, 2> special_counts;
  IntegerField<MemorySpace, 2> special_partners;

 private:
  friend struct detail::Access;

  detail::Positions storage_;
  std::shared_ptr<void const> owner_;
};

template <class Positions, class = std::enable_if_t<detail::PositionSource<Positions>::value>>
Particles(Positions const&) -> Particles<typename Positions::memory_space>;
template <class Positions>
Particles(Positions const&, int) -> Particles<typename Positions::memory_space>;

namespace detail {

template <class ExecutionSpace, class Positions>
Columns erase_particles(Positions const& positions) {
  Columns columns;
  columns.positions = erase_positions<ExecutionSpace>(positions);
  columns.owned = columns.positions.size;
  return columns;
}

template <class ExecutionSpace, class MemorySpace>
Columns erase_particles(Particles<MemorySpace> const& particles) {
  static_assert(Kokkos::SpaceAccessibility<ExecutionSpace, MemorySpace>::accessible,
                "particles must be in memory that the execution space can read");
  return {Access::storage(particles),        particles.owned,
          particles.active.column(),         particles.types.column(),
          particles.groups.column(),         particles.ids.column(),
          particles.molecules.column(),      particles.radii.column(),
          particles.special_counts.column(), particles.special_partners.column()};
}

}  // namespace detail
}  // namespace plesio
