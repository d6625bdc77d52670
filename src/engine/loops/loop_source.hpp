#pragma once

#include <vector>

#include <plesio/detail/loops/pair_source.hpp>
#include <plesio/detail/loops/simd/worker.hpp>

#include "engine/engine.hpp"

namespace plesio::detail::engine {

/// What the sources of pairs share.
class LoopSource : public PairSource {
 public:
  /// Its loops are in double unless they are `mixed`.
  LoopSource(Context context, bool mixed) : context_(std::move(context)), mixed_(mixed) {}

  LoopRows const& start(LoopRequest const& loop) override;
  [[nodiscard]] int row_count() const override { return rows_.rows; }
  void verify() override {}
  void* scratch(Scratch use, std::size_t bytes) override;
  Worker* workers(int count) override {
    if (static_cast<int>(workers_.size()) < count) workers_.resize(count);
    return workers_.data();
  }
  [[nodiscard]] std::int64_t entry_numbers() const override;

  [[nodiscard]] LoopRows& rows() { return rows_; }

 protected:
  /// Makes the loops go over `list`, which is of `input`. It leaves their cutoffs as they are.
  void take_list(search::Backend& backend, ListSnapshot const& list, search::Input const& input);

  void look_for_wraps() const {
    search::run({*context_.stream, nullptr},
                search::Anchoring{search::Anchoring::look, rows_.listed});
  }

  [[nodiscard]] Context const& context() const { return context_; }
  [[nodiscard]] bool is_mixed() const { return mixed_; }
  /// For the scratch memory that a graph may use.
  [[nodiscard]] virtual Allocator const& lasting_allocator() const { return *context_.allocator; }

 private:
  Context context_;
  bool mixed_;
  LoopRows rows_{};
  std::vector<Buffer> scratch_{static_cast<std::size_t>(Scratch::count), Buffer("plesio::sums")};
  /// What of that a graph has been captured with.
  std::vector<Owner> captured_;
  std::vector<Worker> workers_;
};

/// The source of a `ListPairs`. `memory` keeps the list and what `input` points to alive.
std::shared_ptr<PairSource> make_listed_source(Context const& context, bool mixed,
                                               ListSnapshot const& list, search::Input const& input,
                                               std::vector<Owner> memory);

}  // namespace plesio::detail::engine
