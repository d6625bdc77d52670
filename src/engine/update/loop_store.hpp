#pragma once

#include "engine/loops/loop_source.hpp"
#include "engine/update/compact_store.hpp"
#include "engine/update/skin_check.hpp"

namespace plesio::detail::engine {

/// What the loops over an `UpdatingList` read: its own copies of the particles, and its entries. If
/// a search takes one grid, those are a compact list, and otherwise plain rows.
class LoopStore final : public LoopSource {
 public:
  struct Settings {
    bool mixed;
    /// See `PairOptions`.
    double headroom;
  };

  /// Its loops have the `plain` context, and all else the `tracked` one.
  LoopStore(Context const& plain, TrackedContext const& tracked, Engine& engine, SkinCheck& check,
            Settings const& settings);

  LoopRows const& start(char const* loop, Needs needs) override;
  void verify() override { check_.verify(); }

  /// Searches with the `listed` rules, which it may change, and has the particles remembered. Rows
  /// go to `list`. Waits.
  void rebuild(ListMemory& list, search::Input const& input, Rules& listed, Options const& asked,
               search::Following now);
  void rebuild_in_graph(ListMemory& list, search::Input const& listed,
                        search::Following const& now);

  /// Makes the kernels of `now` keep the copies of the positions.
  void add_copies(search::Following& now) const;
  /// Queues the copying of the kinds and radii.
  void copy_sizes(search::Input const& input);

  /// Between these two, loops throw.
  void withdraw() { is_offered_ = false; }
  void offer(ListMemory const& list, search::Input const& input);

  [[nodiscard]] bool is_offered() const { return is_offered_; }

  /// These are of the last rebuild outside a graph.
  [[nodiscard]] search::Copies const& copies() const { return copies_; }
  [[nodiscard]] double usual_cutoff() const { return usual_cutoff_; }
  [[nodiscard]] std::int64_t entries() const { return entries_; }
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

 private:
  Found search(ListMemory& list, search::Input const& input, Rules& listed, Options const& asked);
  void provide_copies(Found const& found, int size, double reach);

  TrackedContext const& tracked_;
  Engine& engine_;
  SkinCheck& check_;
  double headroom_;
  bool is_offered_ = false;

  CompactStore compact_;
  Buffer memory_{"plesio::skin::copies"};
  search::Copies copies_{};
  double largest_extent_ = HUGE_VAL;
  double usual_cutoff_ = 0;
  std::int64_t entries_ = 0;
  std::int64_t bytes_ = 0;
};

}  // namespace plesio::detail::engine
