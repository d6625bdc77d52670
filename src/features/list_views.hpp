#pragma once

// The views behind a `NeighborList`, as the engine's `ListMemory`.

#include <Kokkos_Core.hpp>
#include <memory>
#include <type_traits>

#include <plesio/detail/list/csr_copy.hpp>
#include <plesio/detail/list/list_storage.hpp>

#include "engine/list/list_memory.hpp"
#include "spaces/views.hpp"

namespace plesio::detail::features {

using engine::ListArray;

/// Calls `visit(array, view, label)` for each view of `list`.
template <class Storage, class Visit>
void for_each_view(Storage& list, Visit const& visit) {
  visit(ListArray::counts, list.counts, "plesio::counts");
  visit(ListArray::offsets, list.offsets, "plesio::offsets");
  visit(ListArray::indices, list.indices, "plesio::indices");
  visit(ListArray::shifts, list.shifts, "plesio::shifts");
  visit(ListArray::table, list.table, "plesio::table");
  visit(ListArray::shift_table, list.shift_table, "plesio::shift_table");
  visit(ListArray::inner_counts, list.inner_counts, "plesio::inner_counts");
  visit(ListArray::border_rows, list.border_rows, "plesio::border_rows");
  visit(ListArray::active_rows, list.active_rows, "plesio::active_rows");
  visit(ListArray::kth_distances, list.kth_distances, "plesio::kth_distances");
  visit(ListArray::anchors, list.anchors, "plesio::anchors");
  visit(ListArray::outcome, list.outcome, "plesio::outcome");
  visit(ListArray::overflow, list.overflow, "plesio::overflow");
}

template <class MemorySpace>
engine::ListSnapshot snapshot_of(ListStorage<MemorySpace> const& list) {
  engine::ListSnapshot snapshot{
      list, {}, std::is_same_v<typename ListStorage<MemorySpace>::TableLayout, Kokkos::LayoutLeft>};
  for_each_view(list, [&](ListArray array, auto const& view, char const* /*label*/) {
    snapshot.arrays.at(static_cast<std::size_t>(array)) = {
        view.data(), static_cast<std::int64_t>(view.extent(0)),
        static_cast<std::int64_t>(view.extent(1))};
  });
  return snapshot;
}

template <class ExecutionSpace>
class ListViews final : public engine::ListMemory {
  using MemorySpace = typename ExecutionSpace::memory_space;

 public:
  ListViews(ExecutionSpace const& exec, ListStorage<MemorySpace>& list)
      : exec_(exec), list_(list) {}
  ListViews(ExecutionSpace const& exec, NeighborList<MemorySpace>& list)
      : ListViews(exec, Access::storage(list)) {}

  [[nodiscard]] engine::ListSnapshot snapshot() const override { return snapshot_of(list_); }
  [[nodiscard]] Owner share() const override {
    return std::make_shared<ListStorage<MemorySpace>>(list_);
  }
  [[nodiscard]] ListState& state() override { return list_; }

  void allocate(ListArray wanted, std::int64_t rows, std::int64_t columns) override {
    for_each_view(list_, [&](ListArray array, auto& view, char const* label) {
      if (array == wanted) reallocate(view, label, rows, columns);
    });
  }

  void release(ListArray wanted) override {
    for_each_view(list_, [&](ListArray array, auto& view, char const* /*label*/) {
      if (array == wanted) view = {};
    });
  }

  void clear() override { list_ = {}; }

 private:
  template <class View>
  void reallocate(View& view, char const* label, [[maybe_unused]] std::int64_t rows,
                  [[maybe_unused]] std::int64_t columns) {
    using Storage = ListStorage<MemorySpace>;
    if constexpr (rank_of<View> == 0) {
      spaces::reallocate(exec_, view, label);
    } else if constexpr (std::is_same_v<View, decltype(Storage::table)> || rank_of<View> == 3) {
      spaces::reallocate(exec_, view, label, rows, columns);
      list_.written_rows = rows;
    } else {
      spaces::reallocate(exec_, view, label, rows);
    }
  }

  ExecutionSpace const& exec_;
  ListStorage<MemorySpace>& list_;
};

/// Makes `copy`, which is new, what `csr_copy` gives. The result has the anchors of `source` too.
engine::ListSnapshot copy_as_csr(Context const& context, engine::ListSnapshot const& source,
                                 engine::ListMemory& copy, Entries entries = Entries::whole);

}  // namespace plesio::detail::features
