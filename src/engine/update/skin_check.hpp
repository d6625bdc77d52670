#pragma once

#include <array>

#include "base/memory.hpp"
#include "engine/graph_lifetime.hpp"
#include "search/steps.hpp"

namespace plesio::detail::engine {

inline bool are_same(Box const& a, Box const& b) {
  return periodic_vectors(a) == periodic_vectors(b);
}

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

  SkinCheck(TrackedContext const& context, Settings settings)
      : context_(context),
        settings_(settings),
        state_(state_memory_.reserve<search::UpdateState>(*context.allocator, 1)) {}

  /// The arguments for these particles, of which it watches all members. The caller may add more,
  /// and passes them on to one of the next two.
  [[nodiscard]] search::Following describe(Columns const& particles, Box const& box,
                                           Systems const& systems, double cutoff,
                                           double skin) const {
    search::Following args{};
    Columns& own = args.particles = particles;
    // A build refuses these.
    for (Integers* column : {&own.types, &own.groups, &own.ids, &own.molecules}) {
      if (column->rows < own.positions.size) *column = {};
    }
    if (own.radii.rows < own.positions.size) own.radii = {};
    if (own.special_counts.columns != 3 || own.special_partners.rows < own.special_counts.rows)
      own.special_counts = {};
    args.box = box;
    args.systems = systems;
    args.cutoff = cutoff;
    args.skin = skin;
    args.largest_extent = HUGE_VAL;
    args.ignores_drift = settings_.ignores_drift || own.owned < own.positions.size;
    return args;
  }

  /// Whether they are as many as those that it remembers, and have the same members.
  [[nodiscard]] bool suits(search::Following const& now) const {
    return extents_of(now) == extents_;
  }

  /// These two only queue kernels. A rebuild in a graph remembers too, in the memory of the last.
  void remember(search::Remembering args) {
    Columns const& own = args.particles;
    if (!suits(args)) {
      extents_ = {-1};
      saved_ = {};
      context_.lifetime->end_epoch();
      bool const has_members = own.types.given() || own.groups.given() || own.ids.given() ||
                               own.molecules.given() || own.active.given() ||
                               own.special_counts.given() || args.systems.given();
      int const size = own.positions.size;
      saved_ = memory_.reserve_arrays(*context_.allocator, [&](ArrayLayout& layout) {
        return search::Remembered{layout.take<search::Frame>(max(args.systems.count, 1)),
                                  layout.take<Vector>(size),
                                  layout.take<Shift>(settings_.counts_wraps ? 0 : size),
                                  layout.take<double>(own.radii.given() ? size : 0),
                                  layout.take<std::uint64_t>(has_members ? size : 0)};
      });
      extents_ = extents_of(args);
    }
    plain_ = {geometry::Wrapping(args.box), args.allowed({})};
    complete(args);
    search::run({*context_.stream, nullptr}, args);
    built_box_ = args.box;
    is_clean_ = is_clean_ || !args.is_in_graph;
  }

  void follow(search::Following args) {
    bool const is_alike = suits(args);
    complete(args);
    args.forces = args.forces || !is_alike;
    if (!is_alike) args.saved = {};
    bool const is_unchanged = !args.systems.given() && are_same(args.box, built_box_);
    bool const is_skewed = plain_.allowed * plain_.allowed >= plain_.wrapping.rounded_below;
    args.places_frames = !is_clean_ || !is_unchanged || is_skewed || args.answer != nullptr;
    // What is captured has not run, and what only checks leaves the periodic images as they are.
    is_clean_ = is_unchanged && (is_clean_ || (!args.is_in_graph && args.moves));
    if (args.news != nullptr && args.checks && !args.is_in_graph) args.news->due = false;
    search::run({*context_.stream, nullptr}, args);
  }

  /// Waits for what the last `follow` has found.
  [[nodiscard]] bool is_due() {
    if (settings_.news != nullptr) context_.stream->wait();
    bool const due =
        settings_.news != nullptr ? settings_.news->due : context_.stream->read(&state_->due) != 0;
    is_clean_ = is_clean_ && !due;
    return due;
  }

  /// Makes all graphs that have been captured so far do nothing.
  void end_epoch() {
    context_.lifetime->end_epoch();
    search::UpdateState const none{};
    context_.stream->copy_to_device(state_, &none, sizeof none);
  }

  /// Throws `Error` if a graph has reported a failure.
  void verify() const {
    if (settings_.news == nullptr || settings_.news->failure == GraphFailure::none) return;
    throw Error("the replay of a graph with this VerletList has failed: its `finish` tells why");
  }

  [[nodiscard]] GraphGuard guard() const {
    GraphLifetime const& lifetime = *context_.lifetime;
    return {lifetime.was_ever_captured() ? &state_->epoch : nullptr, lifetime.epoch(),
            settings_.news != nullptr ? &settings_.news->failure : nullptr};
  }

  [[nodiscard]] search::Gate gate() const { return {&state_->due, context_.lifetime->epoch()}; }
  [[nodiscard]] search::Remembered const& saved() const { return saved_; }

 private:
  using Extents = std::array<std::int64_t, 10>;

  static Extents extents_of(search::Following const& args) {
    Columns const& own = args.particles;
    return {own.positions.size, own.owned,
            args.systems.count, own.radii.given(),
            own.types.given(),  own.groups.given(),
            own.ids.given(),    own.molecules.given(),
            own.active.rows,    min<std::int64_t>(own.special_counts.rows, own.positions.size)};
  }

  void complete(search::Following& args) const {
    args.is_in_graph =
        context_.lifetime->serve_graphs(*context_.stream) && settings_.news != nullptr;
    args.saved = saved_;
    args.plain = plain_;
    args.guard = guard();
    args.state = state_;
    args.news = settings_.news;
    args.answer = settings_.answer;
  }

  TrackedContext const& context_;
  Settings settings_;
  Buffer state_memory_{"plesio::skin::state"};
  search::UpdateState* state_;

  Extents extents_{-1};
  Buffer memory_{"plesio::skin::particles"};
  search::Remembered saved_{};
  Box built_box_;
  search::PlainFrame plain_{};
  /// Whether the periodic images are those of the built box, and no rebuild is on record as due.
  bool is_clean_ = false;
};

}  // namespace plesio::detail::engine
