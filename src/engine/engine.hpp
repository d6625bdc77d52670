#pragma once

// The engine builds lists without knowing Kokkos. Each call brings its own stream and allocator, so
// that `Builder` and interfaces to other languages can share it.

#include <memory>
#include <optional>
#include <vector>

#include <plesio/phase.hpp>
#include <plesio/statistics.hpp>

#include "engine/build/selector.hpp"
#include "engine/ledger.hpp"
#include "engine/list/capacity.hpp"

namespace plesio::detail::engine {

/// The kernels for one kind of stream.
struct KernelSet {
  std::unique_ptr<search::Backend> backend;
  std::unique_ptr<search::CommonKernels> common;
};

/// The result of one search, which lasts until its engine's next call.
struct FoundMasks {
  /// Unless there was anything to search, only `args.test` and `output.report` are set.
  bool searched;
  search::SearchArgs args;
  /// Its rows have counts and no entries, and its directory is by particle.
  search::SearchOutput output;
  /// Without its origin.
  geometry::Grid grid;
  std::int64_t pairs;
};

/// The calls are those of `Builder`. One that throws leaves its list unchanged or never built.
class Engine {
 public:
  /// Throws `InvalidInput` if `options` contradict each other.
  Engine(KernelSet kernels, Options const& options);

  /// With `Options::nearest` and a cutoff, the entries to choose from go to `unfiltered` first.
  void build(Context const& context, ListMemory& list, ListMemory& unfiltered,
             search::Input const& input, std::vector<Phase>* phases);

  /// A build with a predicate. The first call fills `unfiltered`, and returns where the caller's
  /// kernel is to mark the entries that the second one keeps.
  KeepMask start_filtered_build(Context const& context, ListMemory& list, ListMemory& unfiltered,
                                search::Input const& input);
  void end_filtered_build(Context const& context, ListMemory& list, ListSource const& unfiltered);

  /// A batch needs a list with shifts.
  void prune(Context const& context, ListMemory& list, ListSource const& longer,
             search::Input const& input);

  /// Searches one grid for all sizes, and stops at the masks. The options must ask for a binned
  /// search with shifts. The masks get so much `headroom`, as a fraction.
  FoundMasks find_masks(Context const& context, search::Input const& input, double headroom);

  /// Queues the last such search again, for new positions and if `gate` is open. It neither waits
  /// nor allocates, and leaves the pairs uncounted. Only for CUDA's native kernels.
  FoundMasks queue_masks(Context const& context, search::Input const& input,
                         search::Gate const& gate);

  bool finish(Context const& context, ListMemory& list);

  /// Waits if the last build has not.
  Statistics statistics(Context const& context);

 private:
  /// In the memory of the kernels. A prune has its own report, so that the last build's lasts.
  struct Control {
    search::Report build;
    search::Report prune;
    search::KernelScratch scratch;
  };

  /// The size of a build: its particles plus its rows, and its longest cutoff.
  struct Measured {
    std::int64_t particles = 0;
    double cutoff = 0;
  };

  Call begin_call(Context const& context, PhaseClock& clock, bool prunes = false);
  void end_call(Call const& call, ListSource const& list, ListSource const* other);

  template <class Write>
  void overwrite(ListMemory& list, Write const& write);

  Request plan(Call const& call, RuleTables& tables, search::Input const& input,
               Options const& asked, bool has_predicate, bool one_grid = false) const;
  search::Rows mask_rows(Call const& call, Request const& request);
  void start_statistics(Request const& request);
  void find(Call const& call, Request& request, ListMemory& list);
  bool try_to_find(Call const& call, Request const& request, ListMemory& list);
  bool should_measure(Call const& call, Request const& request);
  void find_unfiltered(Call const& call, search::Input const& input, bool has_predicate,
                       ListMemory& list, ListMemory& unfiltered);
  void keep_marked(Call const& call, ListMemory& list, ListSnapshot const& source, bool marked);
  void learn_from_report(Call const& call);

  KernelSet kernels_;
  Options options_;
  Capacity capacity_;

  Ledger ledger_;
  /// The last call's, which may still have work in it.
  std::shared_ptr<Stream const> stream_;
  Buffer control_{"plesio::control"};
  Buffer workspace_{"plesio::workspace"};
  /// The row lengths of `find_masks`.
  Buffer counts_{"plesio::counts"};
  /// Builds and prunes take turns, and must not upload their tables each time.
  RuleTables build_tables_;
  RuleTables prune_tables_;
  Selector selector_;
  /// The largest of fixed capacity for which the masks were measured, and the last if it had a
  /// tree.
  Measured measured_;
  Measured searched_;

  /// Between the two halves of a build that selects.
  search::NearestChoice nearest_{};

  Statistics statistics_;
  /// The last build's report, unless it is still on the device.
  std::optional<search::Report> report_ = search::Report{};
};

}  // namespace plesio::detail::engine
