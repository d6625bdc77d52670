#pragma once

#include <plesio/options.hpp>

#include "engine/engine.hpp"

namespace plesio::detail::features {

/// The `kernels` for streams that `spaces::context_of` makes of `exec`. Throws `InvalidInput` if
/// native ones are asked for and there are none.
template <class ExecutionSpace>
engine::KernelSet kernels_for(ExecutionSpace const& exec, Kernels kernels);

}  // namespace plesio::detail::features
