// Drops special pairs from the hit masks, and flags them in the rows.

#include <plesio/cuda/launch_shape.hpp>

#include "cuda/atomics.cuh"
#include "cuda/compiled.cuh"
#include "cuda/kernels.hpp"
#include "search/special_pairs.hpp"

namespace plesio::detail::cuda {
namespace {

template <bool flags>
__global__ void __launch_bounds__(compiled::pair_block_size)
    edit_special_pairs(__grid_constant__ SearchParameters const parameters) {
  search::SearchArgs const& args = parameters.args;
  search::SearchOutput const& output = parameters.output;
  auto const point = toolkit::thread_index() / kernels::special_workers;
  if (point >= args.i_grid.stats->points || output.report->deferred) return;
  int const i = args.i_grid.indices[point];
  if (!args.test.has_row(i)) return;
  search::SpecialPairs const pairs(args, output, i, threadIdx.x % kernels::special_workers,
                                   kernels::special_workers);
  if constexpr (flags) {
    if (output.fills(Fill::masks)) pairs.flag();
  } else {
    pairs.drop<Atomics>();
  }
}

constexpr auto block_size = &toolkit::Tuning::pair_block_size;

}  // namespace

Kernel<SearchParameters> const kernels::drop_special{edit_special_pairs<false>,
                                                     {"plesio::drop_special", block_size}};
Kernel<SearchParameters> const kernels::flag_special{edit_special_pairs<true>,
                                                     {"plesio::flag_special", block_size}};

}  // namespace plesio::detail::cuda
