#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace plesio::detail::io {

/// Checks that `path` is a readable file with something in it, and calls `reader`. Puts the path in
/// front of any `InvalidInput`.
void read_named(std::string const& path, std::function<void()> const& reader);

/// Writes `bytes` under a temporary name beside `path`, and renames that file to `path` once it is
/// on disk. On any failure it removes the file and throws `Error` with the cause.
void write_whole(std::string const& path, std::string_view bytes);

}  // namespace plesio::detail::io
