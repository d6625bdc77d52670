#include "cuda/search/scalar_filter.cuh"
#include "cuda/search/search.cuh"

namespace plesio::detail::cuda {

Kernel<SearchParameters> const kernels::search_scalar[3] = {
    search_kernel<ScalarFilter, Cutoffs::same>("plesio::search_scalar"),
    search_kernel<ScalarFilter, Cutoffs::by_radius>("plesio::search_scalar_by_radius"),
    search_kernel<ScalarFilter, Cutoffs::by_kind>("plesio::search_scalar_by_kind")};

}  // namespace plesio::detail::cuda
