#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <memory>
#include <type_traits>

#include <plesio/batch.hpp>
#include <plesio/detail/loops/pair_source.hpp>
#include <plesio/pair.hpp>
#include <plesio/particles.hpp>
#include <plesio/rules.hpp>
#include <plesio/statistics.hpp>

namespace plesio {

namespace mpi {
template <class ExecutionSpace, class Scalar>
class VerletList;
}  // namespace mpi

/// A neighbor list with a skin that keeps itself valid, for the loops of pair_loops.hpp. It takes
/// all rules and any spread of sizes. It has its own copy of the positions, so yours may be in any
/// order and may change during a loop. With float as the `Scalar`, pairs come in mixed precision.
///
/// Use it from one host thread at a time, and destroy it before `Kokkos::finalize`.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace, class Scalar = double>
class VerletList {
  static_assert(std::is_same_v<Scalar, double> || std::is_same_v<Scalar, float>,
                "pairs come in double or float");

  using Boxes = BoxOrBatch<ExecutionSpace>;

 public:
  /// Where its arrays lie.
  using memory_space = typename ExecutionSpace::memory_space;

  /// The cutoffs of `rules` are those of the loops, without the skin. Throws `InvalidInput` for a
  /// bad rule, or a skin or headroom that is negative or not finite.
  VerletList(ExecutionSpace const& exec, Rules const& rules, double skin,
             PairOptions const& options = {});
  /// A list can be moved, but not copied.
  VerletList(VerletList&& other) noexcept = default;
  VerletList& operator=(VerletList&& other) noexcept = default;
  ~VerletList() = default;

  /// Takes the present particles and their `Box` or `Batch`, and rebuilds the list if it might lack
  /// a pair. Returns whether it has. `particles` are as for a `Builder`, and any of their members
  /// may change. They may be wrapped into the box at any time, and the box may be strained. Waits
  /// for the instance.
  ///
  /// Throws what `Builder::build` throws. Loops then throw too, until an update succeeds.
  ///
  /// While the instance's CUDA stream is being captured, it records the check and the rebuild for
  /// the device to decide on, and returns false. That needs native kernels, and the box and the
  /// number of particles of the last rebuild. The graph serves until a call outside of it rebuilds
  /// or gets another box.
  template <class Input>
  bool update(Input const& particles, Boxes const& box) {
    return run(detail::erase_particles<ExecutionSpace>(particles), box, detail::Step::update);
  }

  /// Updates, and rebuilds in any case.
  template <class Input>
  void rebuild(Input const& particles, Boxes const& box) {
    run(detail::erase_particles<ExecutionSpace>(particles), box, detail::Step::rebuild);
  }

  /// Whether `update` would rebuild. It waits, and loops go on seeing the positions that they had.
  /// This and `move` are for a host that decides by itself, as one on several ranks does.
  template <class Input>
  [[nodiscard]] bool due(Input const& particles, Boxes const& box) {
    return run(detail::erase_particles<ExecutionSpace>(particles), box, detail::Step::ask);
  }

  /// Takes the present positions and box without a check, so loops lack the pairs that the list
  /// does. It does not wait, unless the list is of the nearest. Throws `InvalidInput` unless the
  /// numbers of particles and the periodic axes are those of the last rebuild.
  template <class Input>
  void move(Input const& particles, Boxes const& box) {
    run(detail::erase_particles<ExecutionSpace>(particles), box, detail::Step::move);
  }

  /// Waits, and returns whether all rebuilds in graphs since the last call have had enough memory.
  /// From one that has not, loops have done nothing, and the list needs an update and a new graph.
  /// It throws `InvalidInput` if they have stopped for a bad particle, or if a graph was replayed
  /// that no longer serves. Until this has been called, such a failure makes other calls throw.
  [[nodiscard]] bool finish();

  /// The particles in spatial order, until the next rebuild. Ghosts and the particles of a batch
  /// keep their places. Loops that read arrays of yours are faster if you put those into this order
  /// now and then.
  [[nodiscard]] Kokkos::View<int const*, memory_space> order() const;

  /// The number of rows, which is that of the owned particles.
  [[nodiscard]] int size() const { return storage_.source->row_count(); }

  /// The entries of all rows, those within the skin included. Like the next two, they are of the
  /// last rebuild outside a graph.
  [[nodiscard]] std::int64_t entries() const;
  /// The bytes that those take.
  [[nodiscard]] std::int64_t bytes() const;

  /// What the last rebuild did. Its workspace includes the list and the copies of the positions.
  [[nodiscard]] Statistics statistics() const;

 private:
  friend struct detail::Access;
  friend class mpi::VerletList<ExecutionSpace, Scalar>;
  class State;

  bool run(detail::Columns const& particles, Boxes const& boxes, detail::Step step);

  std::shared_ptr<State> state_;
  detail::PairHandle<ExecutionSpace, Scalar, detail::compact::List<Scalar>> storage_;
};

}  // namespace plesio
