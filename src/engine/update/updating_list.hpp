#pragma once

#include <memory>
#include <optional>

#include "engine/list/buffer_list.hpp"
#include "engine/update/loop_store.hpp"

namespace plesio::detail::engine {

/// A list with a skin that keeps itself valid: it checks, moves and rebuilds. `VerletList`,
/// `plesio_update` and Python's `skin` are all this class. It plans like any build, with the
/// options of its engine.
class UpdatingList {
 public:
  /// What a call leaves in the caller's list.
  enum class Result : std::uint8_t {
    /// All entries within the cutoffs and the skin, or the nearest if the options ask for those.
    entries,
    /// The entries within the cutoffs.
    pairs,
    /// Those within the skin too, for a caller that measures them as `ListedRows`.
    candidates,
    /// Whatever its `loops` need.
    loops,
  };

  UpdatingList(Context const& context, std::shared_ptr<Engine> engine, Result result,
               LoopStore::Settings const& loops = {});

  /// The rules of `input` are without the skin, and `list` is that of the last call. Returns
  /// whether it has rebuilt, or if it is only asked, whether it would. It calls `meanwhile` if it
  /// has to wait for a check.
  bool run(
      ListMemory& list, search::Input const& input, double skin, Step step,
      std::function<void()> const& meanwhile = [] {});

  /// See `VerletList::finish`.
  [[nodiscard]] bool finish(ListMemory& list);

  /// Later calls go to this stream, and allocate there.
  void use(Context const& context);

  [[nodiscard]] TrackedContext const& context() const { return context_; }
  [[nodiscard]] Engine& engine() const { return *engine_; }
  [[nodiscard]] LoopStore& loops() { return *loops_; }
  /// Whoever measures the candidates needs these two.
  [[nodiscard]] Shift const* wraps() const { return check_.saved().image_flags; }
  [[nodiscard]] Rules const& cutoffs() const { return cutoffs_; }

 private:
  [[nodiscard]] search::Following describe(search::Input const& input, double skin) const;
  [[nodiscard]] bool selects() const;
  bool follow(ListMemory& list, search::Input const& input, search::Following const& now,
              std::function<void()> const& meanwhile);
  void rebuild(ListMemory& list, search::Input const& input, double skin);
  void search_into(ListMemory& list, search::Input input, double skin);
  void record(ListMemory& list, search::Input const& input, search::Following now, bool is_alike);
  void end_epoch(ListMemory& list);

  TrackedContext context_;
  std::shared_ptr<Engine> engine_;
  Result result_;
  std::shared_ptr<search::UpdateNews> news_;
  SkinCheck check_;
  std::unique_ptr<LoopStore> loops_;
  BufferList longer_;

  /// Of the last call, if that has succeeded.
  std::optional<Rules> rules_;
  double skin_ = 0;
  Box box_;
  Box const* boxes_ = nullptr;
  /// Whether all calls since the last rebuild have had its box.
  bool has_built_box_ = false;
  /// Whether that has sought the nearest in a tree. No skin can bound those.
  bool seeks_nearest_ = false;
  /// Those that the last rebuild has searched with, and those that loops and selections apply.
  Rules listed_rules_;
  Rules cutoffs_;
};

}  // namespace plesio::detail::engine
