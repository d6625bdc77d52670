#pragma once

// Views that grow, and are refused with a clear error if they do not fit, and views that are
// pinned.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/kokkos_bridge.hpp>

#include "base/memory.hpp"
#include "spaces/stream.hpp"

namespace plesio::detail::spaces {

/// Replaces `view` by an uninitialized one. The old memory is released first, to keep the peak low.
template <class ExecutionSpace, class View, class... Extents>
void reallocate(ExecutionSpace const& exec, View& view, char const* label, Extents... extents) {
  view = View();
  double const per_entry = rank_of<View> > static_cast<int>(sizeof...(Extents)) ? 3 : 1;
  double const bytes =
      (static_cast<double>(extents) * ... * (per_entry * sizeof(typename View::value_type)));
  allocate_checked(SpaceAllocator<ExecutionSpace>(exec), label, bytes, [&] {
    view = allocate<View>(exec, label, static_cast<std::size_t>(extents)...);
  });
}

/// Makes `view` at least `needed` long, without keeping its contents.
template <class ExecutionSpace, class View>
auto* reserve(ExecutionSpace const& exec, View& view, char const* label, std::int64_t needed) {
  if (static_cast<std::int64_t>(view.extent(0)) < needed) {
    reallocate(exec, view, label, with_headroom(needed));
  }
  return view.data();
}

}  // namespace plesio::detail::spaces
