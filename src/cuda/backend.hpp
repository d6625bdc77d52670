#pragma once

#include <memory>

#include "search/backend.hpp"

namespace plesio::detail::cuda {

/// The native kernels on a device. Throws `Error` if the library has no code for it.
std::unique_ptr<search::Backend> make_backend(int device);

}  // namespace plesio::detail::cuda
