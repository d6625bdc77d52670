#pragma once

namespace plesio::detail {

/// The base of an interface, or of what acts when it is destroyed.
struct NoCopy {
  NoCopy() = default;
  NoCopy(NoCopy const&) = delete;
  NoCopy& operator=(NoCopy const&) = delete;
};

}  // namespace plesio::detail
