#pragma once

#include <Kokkos_Core.hpp>
#include <memory>

#include <plesio/batch.hpp>
#include <plesio/detail/loops/describe_cutoffs.hpp>
#include <plesio/detail/loops/listed_rows.hpp>
#include <plesio/detail/loops/pair_source.hpp>
#include <plesio/neighbor_list.hpp>
#include <plesio/particles.hpp>

namespace plesio {

/// The entries of a `NeighborList` that are within their cutoff, for the loops of pair_loops.hpp.
/// The list needs no shifts. Each loop reads the positions in place, so it sees where they are
/// then. Make a new one after a rebuild, or if the box, the types or the radii have changed.
///
/// It works in double, and with float as the `Scalar` rounds what it hands over.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace, class Scalar = double>
class ListPairs {
  using List = ListOf<ExecutionSpace>;

 public:
  /// `particles` and `box`, which may be a `Batch` that outlives this, are as in the build. Only
  /// the cutoffs of `rules` count: exclusions, flags and `strict` are the list's. If the cutoffs
  /// vary, it waits for `exec`. Throws `InvalidInput` if the arguments do not suit the list or the
  /// rules, or if those have a longer cutoff than the list.
  template <class Input>
  ListPairs(ExecutionSpace const& exec, List const& list, Input const& particles,
            BoxOrBatch<ExecutionSpace> const& box, Rules const& rules)
      : storage_{exec, {{exec, list, {}}, {}, detail::ImageFinder(box.box), box.systems, {}, 0}},
        inputs_{std::make_shared<Input>(particles), nullptr} {
    describe(nullptr, detail::erase_particles<ExecutionSpace>(particles), rules);
  }

  /// The same for the list of `Builder::query`, in which `i` is a query.
  template <class Queries, class Input>
  ListPairs(ExecutionSpace const& exec, List const& list, Queries const& queries,
            Input const& particles, Box const& box, Rules const& rules)
      : storage_{exec, {{exec, list, {}}, {}, detail::ImageFinder(box), {}, {}, 0}},
        inputs_{std::make_shared<Input>(particles), std::make_shared<Queries>(queries)} {
    auto const erased = detail::erase_particles<ExecutionSpace>(queries);
    describe(&erased, detail::erase_particles<ExecutionSpace>(particles), rules);
  }

 private:
  friend struct detail::Access;

  void describe(detail::Columns const* queries, detail::Columns const& particles,
                Rules const& rules) {
    auto& rows = storage_.rows;
    List const& list = rows.walk.list;
    rows.positions[0] = (queries != nullptr ? *queries : particles).positions;
    rows.positions[1] = particles.positions;
    detail::check_listed(detail::Access::storage(list).shape, queries, particles, rows.systems);
    auto described = detail::describe_cutoffs(storage_.exec, queries, particles,
                                              detail::distance_rules(rules), list.options().strict);
    detail::check_listed_cutoff(detail::Access::storage(list), rules);
    rows.cutoffs = described.cutoffs;
    rows.largest_cutoff = described.largest;
    cutoff_memory_ = std::move(described.memory);
    storage_.particles = list.size();
    storage_.half = list.options().half;
  }

  detail::PairSource<ExecutionSpace, detail::ListedRows<List, Scalar>> storage_;
  std::shared_ptr<void const> inputs_[2];
  std::shared_ptr<void> cutoff_memory_;
};

}  // namespace plesio
