#pragma once

// The way into the portable kernels, which are compiled once for each execution space.

#include <memory>

#include "search/backend.hpp"
#include "search/common_kernels.hpp"

namespace plesio::detail::portable {

template <class ExecutionSpace>
std::unique_ptr<search::Backend> make_backend();

template <class ExecutionSpace>
std::unique_ptr<search::CommonKernels> make_common_kernels();

}  // namespace plesio::detail::portable
