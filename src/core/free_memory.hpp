#pragma once

#include <string>

namespace plesio::detail {

/// The bytes that this process can still fill before Linux, its control group or its limit on
/// address space stops it. Infinite where the system does not say. `root` is where /proc and /sys
/// are.
double free_host_bytes(std::string const& root = "");

}  // namespace plesio::detail
