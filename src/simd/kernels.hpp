#pragma once

// The SIMD kernels, each for a range of tiles or rows. They run with the widest vectors that this
// CPU has.

#include "search/backend.hpp"

namespace plesio::detail::simd {

void search_tiles(search::SearchArgs const& args, search::Pass pass,
                  search::SearchOutput const& output, int first, int last);

void expand_tiles(search::SearchArgs const& args, search::SearchOutput const& output, int first,
                  int last);

void search_tree(search::TreeSearch const& args, int worker);

void sort_rows(Rows const& rows, int first, int last);

}  // namespace plesio::detail::simd
