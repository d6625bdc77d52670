#pragma once

#include <string>

namespace plesio::detail {
inline namespace base {

/// The bytes that this process can still fill before Linux, its control group or its limit on
/// address space stops it. `root` is where /proc and /sys are. Without those, it is all the memory
/// that is installed.
double free_host_bytes(std::string const& root = "");

}  // namespace base
}  // namespace plesio::detail
