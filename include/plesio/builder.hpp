#pragma once

#include <Kokkos_Core.hpp>
#include <memory>
#include <vector>

#include <plesio/batch.hpp>
#include <plesio/box.hpp>
#include <plesio/detail/dispatch.hpp>
#include <plesio/detail/list/keep_mask.hpp>
#include <plesio/neighbor_list.hpp>
#include <plesio/options.hpp>
#include <plesio/particles.hpp>
#include <plesio/phase.hpp>
#include <plesio/rules.hpp>
#include <plesio/statistics.hpp>

namespace plesio {

/// Builds neighbor lists on one execution-space instance, and keeps its workspace between builds.
/// Use a builder from one host thread at a time, and destroy it before `Kokkos::finalize`.
///
/// Wherever it takes `particles`, they are `Particles` or just an N by 3 or N by 2 view of float or
/// double in any layout. They are only read. `rules` may be just a cutoff. Except in `query`,
/// `box` is a `Box` or a `Batch`.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace>
class Builder {
  using Boxes = BoxOrBatch<ExecutionSpace>;

 public:
  using List = NeighborList<typename ExecutionSpace::memory_space>;

  /// Throws `InvalidInput` if `options` contradict each other, or ask for native kernels that
  /// `ExecutionSpace` lacks.
  explicit Builder(ExecutionSpace const& exec, Options const& options = {});
  /// It can be moved, but not copied.
  Builder(Builder&& other) noexcept = default;
  Builder& operator=(Builder&& other) noexcept = default;
  ~Builder() = default;

  /// Makes `list` hold every pair that `rules` allow. Allocates only if `list` or the workspace has
  /// to grow. Waits for the builder's instance, and for nothing else.
  ///
  /// Throws `InvalidInput` for a bad rule or particle, or if the box needs shifts that were not
  /// asked for, and `Error` if the list would not fit in memory. `list` is then unchanged or empty,
  /// and the builder stays usable.
  template <class Input>
  void build(List& list, Input const& particles, Boxes const& box, Rules const& rules) {
    run(list, nullptr, erase(particles), box, rules, nullptr);
  }

  /// Keeps only those pairs for which `keep(i, Neighbor)`, called once in a kernel, is true. The
  /// list without it is built first, and stays in the workspace. `Options::nearest` then
  /// chooses among those that are kept.
  template <class Input, class Predicate>
  void build(List& list, Input const& particles, Boxes const& box, Rules const& rules,
             Predicate const& keep) {
    auto const marks = start_filtered(list, erase(particles), box, rules);
    detail::spaces::for_each("plesio::mark", exec_, marks.rows,
                             detail::MarkByPredicate<List, Predicate>{marks, unfiltered_, keep});
    end_filtered(list);
  }

  /// Gives each of `queries` a row of the `particles` near it. The two are separate sets: a query
  /// at a particle's own position finds that particle. The list cannot be half.
  template <class Queries, class Input>
  void query(List& list, Queries const& queries, Input const& particles, Box const& box,
             Rules const& rules) {
    auto const erased = erase(queries);
    run(list, &erased, erase(particles), box, rules, nullptr);
  }

  /// Makes `list` hold the entries of `longer` that are now within the cutoffs of `rules`, in their
  /// order. `longer` is another list of the same particles, which may have been wrapped since. It
  /// passes on its exclusions, flags and options, but for the layout, `strict` and the capacity.
  /// Throws `InvalidInput` for rules that `ListPairs` would refuse.
  template <class Input>
  void prune(List& list, List const& longer, Input const& particles, Boxes const& box,
             Rules const& rules) {
    run_prune(list, longer, erase(particles), box, rules);
  }

  /// Like `build`, but waits after each step to time it, which makes the whole a little slower.
  template <class Input>
  std::vector<Phase> profile(List& list, Input const& particles, Boxes const& box,
                             Rules const& rules) {
    std::vector<Phase> phases;
    run(list, nullptr, erase(particles), box, rules, &phases);
    return phases;
  }

  /// With `Options::capacity`, the calls above only queue work, and can be captured in a CUDA
  /// graph. Only the first waits and allocates, as does one with more particles or other cutoffs.
  ///
  /// This waits, makes the totals of `list` exact and clears its `overflow` flag. If the flag was
  /// set it returns false, and the next call makes enough room: repeat it outside of any graph, and
  /// capture again. Throws `InvalidInput` if a bad particle set the flag.
  [[nodiscard]] bool finish(List& list);

  /// What the last `build`, `query` or `profile` did. With a fixed capacity it waits.
  [[nodiscard]] Statistics statistics() const;

 private:
  struct Binding;

  template <class Input>
  static detail::Columns erase(Input const& particles) {
    return detail::erase_particles<ExecutionSpace>(particles);
  }

  void run(List& list, detail::Columns const* queries, detail::Columns const& particles,
           Boxes const& boxes, Rules const& rules, std::vector<Phase>* phases);
  void run_prune(List& list, List const& longer, detail::Columns const& particles,
                 Boxes const& boxes, Rules const& rules);
  detail::KeepMask start_filtered(List& list, detail::Columns const& particles, Boxes const& boxes,
                                  Rules const& rules);
  void end_filtered(List& list);

  ExecutionSpace exec_;
  /// The list that a predicate or `Options::nearest` selects from.
  List unfiltered_;
  std::shared_ptr<Binding> binding_;
};

/// Builds one list with a temporary `Builder`. Keep a builder instead to rebuild every few steps.
/// `Options::capacity` is ignored.
template <class ExecutionSpace, class Input>
[[nodiscard]] NeighborList<typename ExecutionSpace::memory_space> build(
    ExecutionSpace const& exec, Input const& particles, BoxOrBatch<ExecutionSpace> const& box,
    Rules const& rules, Options options = {}) {
  options.capacity = 0;
  NeighborList<typename ExecutionSpace::memory_space> list;
  Builder<ExecutionSpace>(exec, options).build(list, particles, box, rules);
  return list;
}

}  // namespace plesio
