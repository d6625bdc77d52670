#pragma once

#include <memory>

#include <plesio/options.hpp>

#include "core/steps.hpp"

namespace plesio::detail {

/// The steps that `kernels` asks for on `exec`. Turns `automatic` into what it chose.
template <class ExecutionSpace>
std::unique_ptr<Steps> make_steps(ExecutionSpace const& exec, Kernels& kernels);

/// Throws `InvalidInput`, with the particle and its position, if the survey met an invalid one.
template <class ExecutionSpace>
void check_survey(ExecutionSpace const& exec, Job const& job, Survey const& survey);

}  // namespace plesio::detail
