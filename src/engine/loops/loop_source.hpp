#pragma once

#include <plesio/detail/loops/pair_source.hpp>

#include "engine/engine.hpp"

namespace plesio::detail::engine {

/// What the sources of pairs share.
class LoopSource : public PairSource {
 public:
  /// Its loops are in double unless they are `mixed`.
  LoopSource(Context context, bool mixed) : context_(std::move(context)), mixed_(mixed) {}

  LoopRows const& start(char const* loop, Needs needs) override;
  void verify() override {}
  void* scratch(std::size_t bytes) override {
    return sums_.reserve<char>(*context_.allocator, static_cast<std::int64_t>(bytes));
  }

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

 private:
  Context context_;
  bool mixed_;
  LoopRows rows_{};
  Buffer sums_{"plesio::sums"};
};

/// The source of a `ListPairs`. `memory` keeps the list and what `input` points to alive.
std::shared_ptr<PairSource> make_listed_source(Context const& context, bool mixed,
                                               ListSnapshot const& list, search::Input const& input,
                                               std::vector<Owner> memory);

}  // namespace plesio::detail::engine
