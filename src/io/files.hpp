#pragma once

#include <functional>
#include <string>

#include "io/temporary_file.hpp"

namespace plesio::detail::io {

/// Checks that `path` is a readable file with something in it, and calls `reader`. Puts the path in
/// front of any `InvalidInput`.
void read_named(std::string const& path, std::function<void()> const& reader);

/// Calls `writer` with a temporary file for `path`. Puts the path in front of any `Error`.
void write_named(std::string const& path, std::function<void(TemporaryFile&)> const& writer);

}  // namespace plesio::detail::io
