#pragma once

#include <cstdint>

#include "engine/list/list_memory.hpp"
#include "search/edge_columns.hpp"

namespace plesio::detail::features {

/// `plesio::write_edges` without the types of its list and views, which must have room for so many
/// `pairs`. If the build `spares_shifts`, lengths are measured without them too.
void write_edges(Context const& context, engine::ListSnapshot list, EdgeSources const& sources,
                 EdgeColumns const& columns, std::int64_t pairs, bool spares_shifts = false);

}  // namespace plesio::detail::features
