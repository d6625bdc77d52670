#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/context.hpp"

namespace plesio::detail::engine {

/// Passes an engine's allocations on to the allocator of the present call, and so knows all the
/// memory that the engine holds.
class Ledger final : public Allocator {
 public:
  void draw_on(std::shared_ptr<Allocator const> source) { source_ = std::move(source); }

  [[nodiscard]] Owner allocate(char const* label, std::size_t bytes) const override;
  [[nodiscard]] double free_bytes() const override { return source_->free_bytes(); }
  [[nodiscard]] char const* name() const override { return source_->name(); }

  [[nodiscard]] std::int64_t held_bytes() const;

  /// If `stream` is capturing a graph, keeps the engine's present memory and `others` alive for as
  /// long as that graph lives. Otherwise it lets go of what only destroyed graphs have used.
  void serve_graphs(Stream const& stream, std::vector<Owner> others);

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
  mutable std::vector<Allocation> allocations_;
  std::vector<Graph> graphs_;
};

}  // namespace plesio::detail::engine
