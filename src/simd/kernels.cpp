// Highway compiles this file once for each instruction set, and picks one at run time.

#include "simd/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/kernels.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): that is how Highway repeats.

#include "simd/vectors.hpp"
// The search and the fill both use these.
#include "simd/special_pairs.hpp"

#include "simd/expand.hpp"
#include "simd/search.hpp"
#include "simd/sort.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {
namespace {

template <Cutoffs cutoffs, bool by_index>
PLESIO_FLATTEN void search_with(search::SearchArgs const& args, search::Pass pass,
                                search::SearchOutput const& output, int first, int last) {
  TileSearch<cutoffs, by_index> search(args, pass, output);
  for (int n = first; n < last; ++n) search.run(args.i_grid.tiles[n]);
}

template <Cutoffs cutoffs>
auto search_for(rules::PairRules const& rules) {
  return rules.halves_by_index() ? search_with<cutoffs, true> : search_with<cutoffs, false>;
}

void search_range(search::SearchArgs const& args, search::Pass pass,
                  search::SearchOutput const& output, int first, int last) {
  rules::PairRules const& rules = args.test.rules;
  auto run = search_for<Cutoffs::same>(rules);
  if (search::cutoffs_of(rules) == Cutoffs::by_radius) run = search_for<Cutoffs::by_radius>(rules);
  if (search::cutoffs_of(rules) == Cutoffs::by_kind) run = search_for<Cutoffs::by_kind>(rules);
  run(args, pass, output, first, last);
}

PLESIO_FLATTEN void expand_range(search::SearchArgs const& args, search::SearchOutput const& output,
                                 int first, int last) {
  for (int n = first; n < last; ++n) expand_tile(args, output, args.i_grid.tiles[n]);
}

void sort_range(Rows const& rows, int first, int last) {
  RowSorter sorter(rows);
  for (int i = first; i < last; ++i) sorter.sort(i);
}

}  // namespace
}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plesio::detail::simd {

HWY_EXPORT(search_range);
HWY_EXPORT(expand_range);
HWY_EXPORT(sort_range);

void search_tiles(search::SearchArgs const& args, search::Pass pass,
                  search::SearchOutput const& output, int first, int last) {
  HWY_DYNAMIC_DISPATCH(search_range)(args, pass, output, first, last);
}

void expand_tiles(search::SearchArgs const& args, search::SearchOutput const& output, int first,
                  int last) {
  HWY_DYNAMIC_DISPATCH(expand_range)(args, output, first, last);
}

void sort_rows(Rows const& rows, int first, int last) {
  HWY_DYNAMIC_DISPATCH(sort_range)(rows, first, last);
}

}  // namespace plesio::detail::simd
#endif
