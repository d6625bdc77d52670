#pragma once

#include <memory>

#include <plesio/options.hpp>

#include "search/backend.hpp"

namespace plesio::detail {

/// The steps that `kernels` asks for on `exec`. Turns `automatic` into what it chose.
template <class ExecutionSpace>
std::unique_ptr<Steps> make_steps(ExecutionSpace const& exec, Kernels& kernels);

/// Throws `InvalidInput` about `finding`. A bad position is read from `job`, and shown.
template <class ExecutionSpace>
[[noreturn]] void refuse(ExecutionSpace const& exec, Job const& job, Finding const& finding);

}  // namespace plesio::detail
