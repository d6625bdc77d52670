#pragma once

#include <Kokkos_Core.hpp>
#include <memory>
#include <vector>

#include <plesio/box.hpp>
#include <plesio/error.hpp>
#include <plesio/mpi/communicator.hpp>
#include <plesio/mpi/detail/erase_field.hpp>
#include <plesio/mpi/options.hpp>
#include <plesio/particles.hpp>

namespace plesio::mpi {

template <class ExecutionSpace, class Scalar>
class VerletList;

/// One rank's part of a box that is cut into a Cartesian grid along its vectors.
///
/// The caller keeps the particles, in *fields*: views of rank 1 to 3 with a row per particle, of
/// any trivially copyable type. The owned rows come first, then the ghosts, then spare room. `x` is
/// the field of positions, N by 3 or N by 2 of float or double.
///
/// Calls that take fields, and the two `end_` calls, are collective: see `Communicator`. All ranks
/// must pass fields of the same types in the same order. After an error the owned rows hold what
/// they held. Kernels run on the domain's instance, and calls wait for it alone. Nothing is
/// allocated in its memory unless a field or a buffer has to grow. Destroy it before
/// `Kokkos::finalize` and `MPI_Finalize`.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace>
class Domain {
 public:
  /// Collective. Throws `InvalidInput` if the grid does not fit the number of ranks.
  Domain(ExecutionSpace const& exec, Communicator const& ranks, Box const& box,
         DomainOptions const& options = {});

  /// Changes the box, as a barostat does, from the next call on. Give all ranks the same.
  void set_box(Box const& box, Vector const& origin) {
    state_->box = box;
    state_->options.origin = origin;
  }

  /// Sends each of the first `owned` particles to the rank whose sub-domain holds it, however far
  /// that is. Those that stay come first, in their order. It drops the ghosts, and replaces a view
  /// that is too short by a longer one. Throws `InvalidInput` if a position is not finite.
  template <class Positions, class... Fields>
  void migrate(int owned, Positions& x, Fields&... fields) {
    state_->migrate(owned, growing(x, fields...));
  }

  /// Collective. Moves the cuts, so that the next `migrate` shares the first `owned` particles of
  /// all ranks out evenly: by their `weights`, or else by their number. The cuts then stay until
  /// the next call. It sorts the particles on the host, so call it only now and then. Throws
  /// `InvalidInput` if a weight is negative, or a weight or position is not finite.
  template <class Positions>
  void balance(int owned, Positions const& x,
               RealField<typename ExecutionSpace::memory_space> const& weights = {}) {
    detail::check_position_type<Positions>();
    state_->balance(owned, erase(x), weights.column());
  }

  /// Appends, as ghosts, all particles within `reach` of one that this rank owns, and some that are
  /// a little farther. `reach` may exceed a sub-domain or the box. Since `migrate`, the owned
  /// particles may have moved or been reordered. Views grow as in `migrate`.
  template <class Positions, class... Fields>
  void find_ghosts(double reach, Positions& x, Fields&... fields) {
    state_->find_ghosts({}, reach, growing(x, fields...));
  }

  /// The same for all particles j within `radii(i) + radii(j) + reach` of an owned i, so that a few
  /// large ones do not widen the halos of all ranks. Only the owned rows of `radii` are read. A
  /// radius may be infinite, unless ghosts are images in a periodic box.
  template <class Positions, class... Fields>
  void find_ghosts(RealField<typename ExecutionSpace::memory_space> const& radii, double reach,
                   Positions& x, Fields&... fields) {
    state_->find_ghosts(radii.column(), reach, growing(x, fields...));
  }

  /// Starts to copy the owners' rows to their ghosts. Until `end_forward`, the ghosts keep their
  /// old values. A domain has one exchange under way at a time.
  template <class Positions, class... Fields>
  void begin_forward(Positions const& x, Fields const&... fields) {
    detail::check_position_type<Positions>();
    state_->begin(Direction::forward, true, {erase(x), erase(fields)...});
  }

  /// The same without the positions.
  template <class... Fields>
  void begin_forward_fields(Fields const&... fields) {
    state_->begin(Direction::forward, false, {erase(fields)...});
  }

  /// Waits for the messages, and queues the kernels that store them. This is where the ranks learn
  /// of an error in another's `begin_` call.
  void end_forward() { state_->end(Direction::forward); }

  /// Starts to send the ghosts' rows, of float, double or 32- or 64-bit integers, to their owners.
  /// Until `end_reverse` the owned rows are yours to add to.
  template <class... Fields>
  void begin_reverse(Fields const&... fields) {
    static_assert(
        ((detail::number_of<typename Fields::value_type>() != detail::Number::none) && ...),
        "a reverse sum takes float, double, or integers of 32 or 64 bits");
    state_->begin(Direction::reverse, false, {erase(fields)...});
  }

  /// Like `end_forward`, but adds to the owned rows, in an order that is the same in every run.
  void end_reverse() { state_->end(Direction::reverse); }

  [[nodiscard]] int owned() const { return state_->owned; }
  [[nodiscard]] int ghosts() const { return state_->ghosts; }

  /// The ranks along each box vector; the first counts fastest. Zeros that `DomainOptions::grid`
  /// has stay until a `migrate` or `balance` has seen a particle.
  [[nodiscard]] Triple<int> grid() const { return state_->options.grid; }

  /// `Transport::direct` or `host`.
  [[nodiscard]] Transport transport() const { return state_->options.transport; }

  /// The box to build a list in: open for `Ghosts::images`, and the whole box for `copies`.
  [[nodiscard]] Box local_box() const {
    return state_->options.ghosts == Ghosts::copies ? state_->box : Box::open();
  }

  /// The owned rows of `field`, and those with the ghosts' rows. These throw `InvalidInput`, on
  /// this rank alone, if it is too short.
  template <class View>
  [[nodiscard]] auto owned_rows(View const& field) const {
    return front(field, owned());
  }
  template <class View>
  [[nodiscard]] auto all_rows(View const& field) const {
    return front(field, owned() + ghosts());
  }

  /// For a `Builder`. Give its other members the `all_rows` of their fields.
  template <class Positions>
  [[nodiscard]] auto particles(Positions const& x) const {
    Particles<typename ExecutionSpace::memory_space> result(all_rows(x));
    result.owned = owned();
    return result;
  }

 private:
  template <class, class>
  friend class VerletList;

  using Direction = detail::DomainState::Direction;

  template <class View>
  static detail::FieldRef erase(View const& field) {
    return detail::erase_field<ExecutionSpace>(field);
  }

  template <class Positions, class... Fields>
  std::vector<detail::FieldRef> growing(Positions& x, Fields&... fields) const {
    detail::check_position_type<Positions>();
    return {detail::erase_growing_field(exec_, x), detail::erase_growing_field(exec_, fields)...};
  }

  template <class View>
  static auto front(View const& field, int length) {
    check_rows(field.extent(0), length);
    Kokkos::pair<int, int> const rows(0, length);
    if constexpr (detail::rank_of<View> == 1) {
      return Kokkos::subview(field, rows);
    } else if constexpr (detail::rank_of<View> == 2) {
      return Kokkos::subview(field, rows, Kokkos::ALL);
    } else {
      return Kokkos::subview(field, rows, Kokkos::ALL, Kokkos::ALL);
    }
  }

  static void check_rows(std::size_t rows, int needed);

  ExecutionSpace exec_;
  Communicator ranks_;
  std::unique_ptr<detail::DomainState> state_;
};

}  // namespace plesio::mpi
