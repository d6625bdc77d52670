#pragma once

// The kernels that the Python package needs besides the engine's. They keep a batch on its device.

#include <memory>

#include "base/context.hpp"
#include "structures.hpp"

namespace plesio::detail::python {

/// The number that stands for the host among those of the GPUs.
inline constexpr int host = -1;

/// A stream of `device`, which must be the current one, or of the host, with Kokkos's allocator. It
/// lasts as long as the process. Throws `Error` where Kokkos would end the process.
Context const& context_on(int device, void* stream);

/// What the kernels have found out about `Structures`.
struct Findings {
  /// `INT_MAX` less the first system with a bad cell, and less the first particle whose system is
  /// out of order or of range. Each is 0 if there is none.
  int bad_cell;
  int bad_system;
  Box first_box;

  [[nodiscard]] PLESIO_FUNCTION bool any_bad() const { return bad_cell != 0 || bad_system != 0; }
};

/// The arrays behind `Systems`. Whatever the input, they describe a batch that can be searched.
/// A system that is searched alone in its box needs no `starts` and no `system_of`.
struct BatchArrays {
  Findings* findings;
  int* starts;
  Box* boxes;
  int* system_of;
};

/// Turns what lies past the edges into padding, or all of the outputs if the call has failed.
struct Padding {
  Outputs outputs;
  std::int64_t max_edges;
  int rows;
  Findings const* findings;
  Outcome const* outcome;
};

/// These two only queue kernels.
void make_batch(Stream const& stream, Structures const& given, BatchArrays const& batch);
void pad(Stream const& stream, Padding const& padding);

}  // namespace plesio::detail::python
