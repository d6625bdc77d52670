#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <plesio/mpi/communicator.hpp>

#include "../arguments.hpp"

namespace plesio::runner {

/// MPI, for as long as this lasts, if a launcher has started the program. Without one, starting MPI
/// would take longer than most builds.
class World {
 public:
  World();
  World(World const&) = delete;
  World& operator=(World const&) = delete;
  ~World();

  /// Whether there are several ranks. The rest needs that.
  [[nodiscard]] bool is_shared() const { return ranks_ && ranks_->size() > 1; }
  [[nodiscard]] bool leads() const { return ranks().rank() == 0; }

  /// Runs `work`, and throws on all ranks what it throws on one. Throws `InvalidInput` instead if
  /// the ranks have different `arguments`.
  void run(std::vector<std::string> const& arguments, std::function<void()> const& work) const;

  /// `plesio build`, with a sub-domain on each rank.
  void build(BuildRequest const& request) const;

 private:
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): see `is_shared`.
  [[nodiscard]] mpi::Communicator const& ranks() const { return *ranks_; }

  std::optional<mpi::Communicator> ranks_;
};

}  // namespace plesio::runner
