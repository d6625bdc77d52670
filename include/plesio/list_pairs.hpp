#pragma once

#include <Kokkos_Core.hpp>
#include <memory>
#include <tuple>

#include <plesio/batch.hpp>
#include <plesio/detail/loops/pair_source.hpp>
#include <plesio/neighbor_list.hpp>
#include <plesio/particles.hpp>
#include <plesio/rules.hpp>

namespace plesio {

/// The entries of a `NeighborList` that are within their cutoff, for the loops of pair_loops.hpp.
/// The list needs no shifts. Each loop reads the positions, types and radii in place, so it sees
/// them as they are then, wrapped or not. Make a new one for another box, and after a rebuild.
///
/// Its loops throw `InvalidInput` once the list has been rebuilt, unless that has a fixed capacity
/// and the same rows and rules. They also throw for a bad type or radius and for a list that has
/// overflowed, but on a GPU only those that wait can tell.
///
/// It works in double, and with float as the `Scalar` rounds what it hands over.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace, class Scalar = double>
class ListPairs {
  using List = ListOf<ExecutionSpace>;

 public:
  /// `particles` and `box`, which may be a `Batch`, are as in the build. The list passes on its
  /// exclusions, flags and `strict`, and `rules` may exclude further types. If the cutoffs vary, it
  /// waits for `exec`. Throws `InvalidInput` if the arguments do not suit the list, or if `rules`
  /// ask for a longer cutoff than its own or for another exclusion.
  template <class Input>
  ListPairs(ExecutionSpace const& exec, List const& list, Input const& particles,
            BoxOrBatch<ExecutionSpace> const& box, Rules const& rules)
      : storage_{exec, nullptr} {
    describe(list, nullptr, detail::erase_particles<ExecutionSpace>(particles), box, rules,
             std::make_shared<std::tuple<Input, BoxOrBatch<ExecutionSpace>>>(particles, box));
  }

  /// The same for the list of `Builder::query`, in which `i` is a query.
  template <class Queries, class Input>
  ListPairs(ExecutionSpace const& exec, List const& list, Queries const& queries,
            Input const& particles, Box const& box, Rules const& rules)
      : storage_{exec, nullptr} {
    auto const erased = detail::erase_particles<ExecutionSpace>(queries);
    describe(list, &erased, detail::erase_particles<ExecutionSpace>(particles), box, rules,
             std::make_shared<std::tuple<Input, Queries>>(particles, queries));
  }

  /// The number of rows.
  [[nodiscard]] int size() const { return storage_.source->row_count(); }

 private:
  friend struct detail::Access;

  /// `inputs` keeps the others alive.
  void describe(List const& list, detail::Columns const* queries, detail::Columns const& particles,
                BoxOrBatch<ExecutionSpace> const& box, Rules const& rules,
                std::shared_ptr<void> inputs);

  detail::PairHandle<ExecutionSpace, Scalar> storage_;
};

}  // namespace plesio
