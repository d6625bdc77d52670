#pragma once

#include <Kokkos_Core.hpp>
#include <memory>
#include <string>
#include <vector>

#include <plesio/box.hpp>
#include <plesio/detail/erase_positions.hpp>
#include <plesio/neighbor_list.hpp>
#include <plesio/options.hpp>

namespace plesio {

/// The time that one step of a build took.
struct Phase {
  std::string name;
  double seconds = 0;
};

/// Builds neighbor lists on one execution-space instance, and keeps its workspace between builds.
/// Use a builder from one host thread at a time, and destroy it before `Kokkos::finalize`.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace>
class Builder {
 public:
  using List = NeighborList<typename ExecutionSpace::memory_space>;

  /// Throws `InvalidInput` if `options` asks for native kernels that `ExecutionSpace` lacks.
  explicit Builder(ExecutionSpace const& exec, Options const& options = {});
  Builder(Builder&& other) noexcept;
  Builder& operator=(Builder&& other) noexcept;
  ~Builder();

  /// Makes `list` hold every pair within `cutoff`. `positions` is an N by 3 view of float or double
  /// in any layout, and is only read. Allocates only if `list` or the workspace has to grow.
  /// Waits for the builder's instance, and for nothing else.
  ///
  /// Throws `InvalidInput` for a bad cutoff or position, or if the box needs shifts that were not
  /// asked for, and `Error` if memory runs out. `list` is then unchanged or empty, and the builder
  /// stays usable.
  template <class Positions>
  void build(List& list, Positions const& positions, Box const& box, double cutoff) {
    run(list, detail::erase_positions<ExecutionSpace>(positions), box, cutoff, nullptr);
  }

  /// Like `build`, but waits after each step to time it, which makes the whole a little slower.
  template <class Positions>
  std::vector<Phase> profile(List& list, Positions const& positions, Box const& box,
                             double cutoff) {
    std::vector<Phase> phases;
    run(list, detail::erase_positions<ExecutionSpace>(positions), box, cutoff, &phases);
    return phases;
  }

 private:
  class State;

  void run(List& list, detail::Positions const& positions, Box const& box, double cutoff,
           std::vector<Phase>* phases);

  std::unique_ptr<State> state_;
};

/// Builds one list with a temporary `Builder`. Keep a builder instead to rebuild every few steps.
template <class ExecutionSpace, class Positions>
[[nodiscard]] NeighborList<typename ExecutionSpace::memory_space> build(
    ExecutionSpace const& exec, Positions const& positions, Box const& box, double cutoff,
    Options const& options = {}) {
  NeighborList<typename ExecutionSpace::memory_space> list;
  Builder<ExecutionSpace>(exec, options).build(list, positions, box, cutoff);
  return list;
}

}  // namespace plesio
