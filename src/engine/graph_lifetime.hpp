#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "base/context.hpp"

namespace plesio::detail::engine {

/// The one rule for CUDA graphs: the memory that a graph was captured with lasts as long as that
/// graph, and an object ends an epoch before it changes what a graph relies on. See `GraphGuard`.
///
/// It passes the object's allocations on to another allocator, and so knows all its memory.
class GraphLifetime final : public Allocator {
 public:
  /// Hands the graphs that still exist over to the process, which lets go of the destroyed ones
  /// whenever another object ends that has been captured.
  ~GraphLifetime() override {
    if (!was_ever_captured()) return;
    // They are never destroyed, since Kokkos may have ended by then.
    static auto& orphans = *new std::list<Graph>;  // NOLINT(bugprone-unhandled-exception-at-new)
    static std::mutex mutex;
    std::scoped_lock const lock(mutex);
    graphs_.splice(graphs_.end(), orphans);
    for (auto graph = graphs_.begin(); graph != graphs_.end();) {
      auto const own = graph++;
      if (!own->token.expired()) orphans.splice(orphans.end(), graphs_, own);
    }
  }

  void draw_on(std::shared_ptr<Allocator const> source) { source_ = std::move(source); }

  [[nodiscard]] Owner allocate(char const* label, std::size_t bytes) const override {
    allocations_.remove_if([](Allocation const& known) { return known.memory.expired(); });
    Owner memory = source_->allocate(label, bytes);
    allocations_.push_back({memory, bytes});
    return memory;
  }

  [[nodiscard]] double free_bytes() const override { return source_->free_bytes(); }
  [[nodiscard]] char const* name() const override { return source_->name(); }

  [[nodiscard]] std::int64_t held_bytes() const {
    std::size_t bytes = 0;
    for (auto const& known : allocations_) bytes += known.memory.expired() ? 0 : known.bytes;
    return static_cast<std::int64_t>(bytes);
  }

  /// Returns whether `stream` is capturing a graph, and then keeps the present memory alive for
  /// that. Otherwise it lets go of what only destroyed graphs have used.
  bool serve_graphs(Stream const& stream) {
    if (!stream.is_capturing()) {
      graphs_.remove_if([](Graph const& graph) { return graph.token.expired(); });
      return false;
    }
    captured_epoch_ = epoch_;
    Owner const token = std::make_shared<char>();
    graphs_.push_back({token, {}});
    for (auto const& known : allocations_) add_to_graph(known.memory.lock());
    stream.attach_to_graph(token);
    return true;
  }

  /// Graphs need this memory too, which is not from the allocator.
  void adopt(Owner const& memory) { allocations_.push_back({memory, 0}); }

  /// The graph that is being captured needs this too.
  void add_to_graph(Owner memory) { graphs_.back().memory.push_back(std::move(memory)); }

  [[nodiscard]] int epoch() const { return epoch_; }
  /// Whether a graph has been captured in this epoch, and in any.
  [[nodiscard]] bool is_captured() const { return captured_epoch_ == epoch_; }
  [[nodiscard]] bool was_ever_captured() const { return captured_epoch_ != 0; }
  void end_epoch() { epoch_ = epoch_ % INT32_MAX + 1; }

 private:
  struct Allocation {
    std::weak_ptr<void> memory;
    std::size_t bytes;
  };

  /// CUDA drops the token on a thread that must not free device memory.
  struct Graph {
    std::weak_ptr<void> token;
    std::vector<Owner> memory;
  };

  std::shared_ptr<Allocator const> source_;
  mutable std::list<Allocation> allocations_;
  std::list<Graph> graphs_;
  int epoch_ = 1;
  int captured_epoch_ = 0;
};

/// A context whose allocations a `GraphLifetime` knows.
struct TrackedContext : Context {
  explicit TrackedContext(Context const& source) : Context{source.stream, nullptr} {
    lifetime->draw_on(source.allocator);
    allocator = lifetime;
  }

  std::shared_ptr<GraphLifetime> lifetime = std::make_shared<GraphLifetime>();
};

}  // namespace plesio::detail::engine
