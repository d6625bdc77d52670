#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <exception>

#include <plesio/detail/kokkos_bridge.hpp>
#include <plesio/error.hpp>

#include "core/message.hpp"

namespace plesio::detail {

/// Room for `needed` and a little more, so that sizes that drift between rebuilds soon fit.
constexpr std::int64_t with_headroom(std::int64_t needed) { return needed + needed / 16; }

/// Replaces `view` by an uninitialized one. The old memory is released first, to keep the peak low.
template <class ExecutionSpace, class View, class... Extents>
void reallocate(ExecutionSpace const& exec, View& view, char const* label, Extents... extents) {
  view = View();
  try {
    view = allocate<View>(exec, label, static_cast<std::size_t>(extents)...);
  } catch (std::exception const&) {
    double const per_entry = rank_of<View> > static_cast<int>(sizeof...(Extents)) ? 3 : 1;
    double const bytes =
        (static_cast<double>(extents) * ... * (per_entry * sizeof(typename View::value_type)));
    throw Error(message("out of memory: ", label, " needs ", bytes, " bytes in ",
                        View::memory_space::name(), "; check the cutoff and its unit"));
  }
}

/// Makes `view` at least `needed` long, without keeping its contents.
template <class ExecutionSpace, class View>
auto* reserve(ExecutionSpace const& exec, View& view, char const* label, std::int64_t needed) {
  if (static_cast<std::int64_t>(view.extent(0)) < needed) {
    reallocate(exec, view, label, with_headroom(needed));
  }
  return view.data();
}

}  // namespace plesio::detail
