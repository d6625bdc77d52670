#pragma once

#include <array>

#include "engine/graph_lifetime.hpp"
#include "search/common_kernels.hpp"

namespace plesio::detail::engine {

/// Remembers the particles that a list was built from, and tells whether the list may lack a pair.
class SkinCheck {
 public:
  struct Settings {
    /// Whether wrapping a particle counts as moving it, as it does if the caller reads shifts.
    bool counts_wraps;
    /// Whether other sub-domains must come to the same answer without seeing these particles.
    bool ignores_drift;
    /// Either may be null. See `search::Following`.
    search::UpdateNews* news;
    int* answer;
  };

  SkinCheck(TrackedContext const& context, search::CommonKernels const& common, Settings settings);

  /// The arguments for these particles, of which it watches all members. The caller may add more,
  /// and passes them on to one of the next two.
  [[nodiscard]] search::Following describe(Columns const& particles, Box const& box,
                                           Systems const& systems, double cutoff,
                                           double skin) const;

  /// Whether they are as many as those that it remembers, and have the same members.
  [[nodiscard]] bool suits(search::Following const& now) const {
    return extents_of(now) == extents_;
  }

  /// These two only queue kernels. A rebuild in a graph remembers too, in the memory of the last.
  void remember(search::Remembering args);
  void follow(search::Following args);

  /// Waits for what the last `follow` has found.
  [[nodiscard]] bool is_due();

  /// Makes all graphs that have been captured so far do nothing.
  void end_epoch();

  /// Throws `Error` if a graph has reported a failure.
  void verify() const;

  [[nodiscard]] GraphGuard guard() const;
  [[nodiscard]] search::Gate gate() const { return {&state_->due, context_.lifetime->epoch()}; }
  [[nodiscard]] search::Remembered const& saved() const { return saved_; }

 private:
  using Extents = std::array<std::int64_t, 10>;

  static Extents extents_of(search::Following const& args);
  void complete(search::Following& args) const;

  TrackedContext const& context_;
  search::CommonKernels const& common_;
  Settings settings_;
  Buffer state_memory_{"plesio::skin::state"};
  search::UpdateState* state_;

  Extents extents_{-1};
  Buffer memory_{"plesio::skin::particles"};
  search::Remembered saved_{};
  Box built_box_;
  /// Whether the frames are those of the built box, and no rebuild is on record as due.
  bool is_clean_ = false;
};

bool are_same(Box const& a, Box const& b);

}  // namespace plesio::detail::engine
