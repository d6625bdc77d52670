#pragma once

// The arrays of one call, in the memory of its kernels.

#include <cstdint>

#include <plesio/detail/input/erased.hpp>

#include "features/write_edges.hpp"

namespace plesio::detail::python {

/// Each system's cell and periodicity. A stride of 0 gives all systems the same.
struct Cells {
  /// The rows and columns of the first system's. Without it, all vectors are zero.
  Reals vectors;
  std::int64_t stride = 0;

  /// A byte for each axis of each system. If it is null, `periodic` holds for all.
  std::uint8_t const* flags = nullptr;
  std::int64_t flag_strides[2] = {};
  Triple<bool> periodic{};

  [[nodiscard]] PLESIO_FUNCTION Triple<Vector> vectors_of(int system) const {
    Triple<Vector> cell{};
    Reals own = vectors;
    own.data = static_cast<char const*>(own.data) + system * stride * (own.is_wide ? 8 : 4);
    for (int n = 0; n < 9 && own.given(); ++n) cell[n / 3][n % 3] = own(n / 3, n % 3);
    return cell;
  }

  [[nodiscard]] PLESIO_FUNCTION Triple<bool> periodicity_of(int system) const {
    Triple<bool> own = periodic;
    for (int a = 0; a < 3 && flags != nullptr; ++a) {
      own[a] = flags[system * flag_strides[0] + a * flag_strides[1]] != 0;
    }
    return own;
  }
};

struct Structures {
  /// Positions, and perhaps types or radii.
  Columns particles;
  int systems = 1;
  /// Per particle. Without it, all are in system 0.
  Integers system;
  Cells cells;
};

struct Outputs {
  EdgeColumns edges;
  /// With a fixed number of edges: where to write how many of them are real. It is optional.
  Integers count;
};

}  // namespace plesio::detail::python
