#pragma once

#include <mpi.h>

#include <functional>
#include <memory>

namespace plesio {
namespace detail {
struct Access;
namespace mpi {
class Ranks;
}  // namespace mpi
}  // namespace detail

namespace mpi {

/// Ranks that fail together. It is a cheap handle to a duplicate of an MPI communicator, so its
/// messages never meet yours. Use it from one thread at a time.
///
/// Its *collective* calls, and those of each `Domain` on it, must be made by all ranks in the same
/// order. If one throws on any rank, it throws on all, with one message that names that rank:
/// `InvalidInput` if it was that, and otherwise `Error`. Ranks that make different calls get an
/// `InvalidInput`. Either way the communicator stays usable.
class Communicator {
 public:
  /// Collective in `comm`. Throws `InvalidInput` if MPI is not running, or `comm` is null.
  explicit Communicator(MPI_Comm comm);

  [[nodiscard]] int rank() const;
  [[nodiscard]] int size() const;

  /// Collective. Runs `work`, and throws on all ranks if it throws on one. `work` may make
  /// collective calls itself, and may be the whole program: the other ranks then throw from their
  /// next one. It first waits for an exchange that is under way.
  void together(std::function<void()> const& work) const;

  /// Collective. Whether `flag` is true on any rank. Inside `together`, call it before MPI calls of
  /// your own, which would wait for ever for a rank that has thrown.
  bool any(bool flag = false) const;  // NOLINT(modernize-use-nodiscard): see above.

 private:
  friend struct detail::Access;

  std::shared_ptr<detail::mpi::Ranks> storage_;
};

}  // namespace mpi
}  // namespace plesio
