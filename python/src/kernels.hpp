#pragma once

// The kernels that the Python package needs besides the engine's. They keep a batch on its device.

#include <climits>
#include <memory>

#include <plesio/detail/input/edge_sources.hpp>

#include "engine/engine.hpp"
#include "structures.hpp"

namespace plesio::detail::python {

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

/// One stream of the host or of a GPU. Its calls only queue kernels.
class Kernels {
 public:
  Kernels() = default;
  Kernels(Kernels const&) = delete;
  Kernels& operator=(Kernels const&) = delete;
  virtual ~Kernels() = default;

  [[nodiscard]] virtual std::shared_ptr<Stream const> stream() const = 0;
  [[nodiscard]] virtual engine::KernelSet for_engine() const = 0;

  virtual void make_batch(Structures const& given, BatchArrays const& batch) const = 0;
  virtual void write_edges(engine::ListSnapshot const& list, EdgeSources const& sources,
                           features::EdgeColumns const& columns) const = 0;
  virtual void pad(Padding const& padding) const = 0;
};

/// These two start what they need of Kokkos. Their results last as long as the process, and the
/// caller must keep other threads out. `device` must be the current one.
Kernels const& host_kernels();
Kernels const& cuda_kernels(int device, void* stream);

}  // namespace plesio::detail::python
