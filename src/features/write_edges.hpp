#pragma once

#include <cstdint>

#include <plesio/neighbor_list.hpp>

#include "engine/list/list_memory.hpp"
#include "features/edge_columns.hpp"

namespace plesio::detail::features {

/// `plesio::write_edges` without the types of its views, which must have room for so many `pairs`.
template <class ExecutionSpace>
void write_edges(ExecutionSpace const& exec, ListOf<ExecutionSpace> const& list,
                 EdgeSources const& sources, EdgeColumns const& columns, std::int64_t pairs);

/// The same for a CSR list in any memory, without the checks of `check_edges`.
template <class ExecutionSpace>
void write_csr_edges(ExecutionSpace const& exec, engine::ListSnapshot const& list,
                     EdgeSources const& sources, EdgeColumns const& columns);

}  // namespace plesio::detail::features
