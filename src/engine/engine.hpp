#pragma once

// The engine builds lists without knowing Kokkos. Each call brings its own stream and allocator, so
// that `Builder` and interfaces to other languages can share it.

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <plesio/statistics.hpp>

#include "engine/build/selector.hpp"
#include "engine/graph_lifetime.hpp"
#include "engine/list/list_memory.hpp"
#include "engine/loops/loop_cutoffs.hpp"

namespace plesio::detail::engine {

/// What a list that keeps itself valid has searched for. It lasts until the engine's next build.
struct Found {
  rules::Division division;
  /// Whether the search has stopped at the masks. The rest is set only then.
  bool has_masks;
  search::SearchArgs args;
  /// Its rows have counts and no entries, and its directory is by particle.
  search::SearchOutput output;
  /// Without its origin.
  geometry::Grid grid;
  std::int64_t pairs;
};

/// The calls are those of `Builder`. One that throws leaves its list unchanged or never built.
/// Those that are `asked` for options take them in place of the engine's own, but for the kernels.
class Engine {
 public:
  /// For streams like this one. Throws `InvalidInput` if `options` contradict each other or that.
  Engine(Stream const& stream, Options const& options);

  [[nodiscard]] Options const& options() const { return options_; }
  [[nodiscard]] search::Backend& backend() const { return *backend_; }
  [[nodiscard]] bool is_cuda() const { return backend_->traits().family == search::Family::cuda; }
  [[nodiscard]] LoopCutoffs& loop_cutoffs() { return loop_cutoffs_; }

  /// Keeps other threads out for as long as the result lives. Throws `InvalidInput` if one is
  /// inside.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> claim();

  /// The other calls start with this. One that does not `search` has its own report.
  Call begin_call(Context const& context, bool searches, std::vector<Phase>* phases = nullptr);

  /// With `Options::nearest` and a short cutoff, the entries to choose from go to `unfiltered`
  /// first.
  void build(Context const& context, ListMemory& list, ListMemory& unfiltered,
             search::Input const& input, Options const& asked,
             std::vector<Phase>* phases = nullptr);

  /// A build with a predicate. The first call fills `unfiltered`, and returns where the caller's
  /// kernel is to mark the entries that the second one keeps.
  KeepMask start_filtered_build(Context const& context, ListMemory& list, ListMemory& unfiltered,
                                search::Input const& input);
  void end_filtered_build(Context const& context, ListMemory& list, ListMemory const& unfiltered);

  void prune(Context const& context, ListMemory& list, ListMemory const& longer,
             search::Input const& input);

  /// A prune of particles that are known to suit `longer`, which also chooses the nearest that are
  /// `asked` for.
  void select(Context const& context, ListMemory& list, ListMemory const& longer,
              search::Input const& input, Options const& asked);

  /// A build for Plesio's own use, which stores shifts only if the box needs them. If the plan is
  /// one grid and it is given `headroom` for the masks, as a fraction, it stops at those instead.
  Found search(Context const& context, ListMemory& list, search::Input const& input,
               Options const& asked, std::optional<double> headroom);

  /// Queues the last such search again while a graph is captured, and neither waits nor allocates.
  /// It stops at the masks, if the last one has, and then runs only if `gate` is open.
  Found search_again(Context const& context, ListMemory& list, search::Input const& input,
                     search::Gate const& gate);

  /// How a build would divide the sizes.
  rules::Division divide(Context const& context, search::Input const& input);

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

  void end_call(Call const& call, ListMemory const& list, ListMemory const& other);

  template <class Write>
  void overwrite(ListMemory& list, Write const& write);

  Request plan(Call const& call, search::Input const& input, Options const& asked,
               bool has_predicate);
  void distrust_mixing(Request& request);
  [[nodiscard]] ListRecord record_of(Request const& request) const;
  Rows mask_rows(Call const& call, Request const& request);
  void start_statistics(Request const& request);
  void find(Call const& call, Request& request, ListMemory& list);
  bool try_to_find(Call const& call, Request const& request, ListMemory& list);
  bool should_measure(Call const& call, Request const& request);
  void find_unfiltered(Call const& call, search::Input const& input, Options const& asked,
                       bool has_predicate, ListMemory& list, ListMemory& unfiltered);
  void keep_marked(Call const& call, ListMemory& list, ListSnapshot const& source);
  void keep_near(Call const& call, ListMemory& list, ListSnapshot const& source,
                 search::Input const& input, Options const& asked, bool is_checked);
  void learn_from_report(Call const& call, ListMemory& list);

  std::recursive_mutex user_;
  std::unique_ptr<search::Backend> backend_;
  Options options_;
  Capacity capacity_;

  GraphLifetime lifetime_;
  /// The last call's, which may still have work in it.
  std::shared_ptr<Stream const> stream_;
  Buffer control_{"plesio::control"};
  Buffer workspace_{"plesio::workspace"};
  /// The row lengths of a search that stops at the masks.
  Buffer counts_{"plesio::counts"};
  /// Builds and prunes take turns, and must not upload their tables each time.
  RuleTables tables_;
  LoopCutoffs loop_cutoffs_;
  Selector selector_;
  /// The largest of fixed capacity for which the masks were measured, and the last if it had a
  /// tree.
  Measured measured_;
  Measured searched_;

  /// Those of the last `search`, and whether that has stopped at the masks.
  Options searched_options_;
  bool has_masks_ = false;

  /// Between the two halves of a build that selects.
  search::NearestChoice nearest_{};
  /// Whether a build of the nearest has met a `LongCutoff`.
  bool has_long_cutoff_ = false;

  Statistics statistics_;
  /// The last build's report, unless it is still on the device.
  std::optional<search::Report> report_ = search::Report{};
};

}  // namespace plesio::detail::engine
