#pragma once

#include "cuda/launch/launcher.hpp"
#include "search/tree.hpp"

namespace plesio::detail::cuda {

/// See `CommonKernels::build_tree`.
void build_tree(Launcher& launcher, search::Queue const& queue, search::TreeBuild const& args,
                bool may_wait);

}  // namespace plesio::detail::cuda
