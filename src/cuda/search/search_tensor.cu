#include "cuda/search/search.cuh"
#include "cuda/search/tensor_filter.cuh"

namespace plesio::detail::cuda {

Kernel<SearchParameters> const kernels::search_tensor[3] = {
    search_kernel<TensorFilter, Cutoffs::same>("plesio::search_tensor"),
    search_kernel<TensorFilter, Cutoffs::by_radius>("plesio::search_tensor_by_radius"),
    search_kernel<TensorFilter, Cutoffs::by_kind>("plesio::search_tensor_by_kind")};

}  // namespace plesio::detail::cuda
