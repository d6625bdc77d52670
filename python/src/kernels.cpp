#include "kernels.hpp"

#include "geometry/lattice.hpp"
#include "spaces/stream.hpp"

namespace plesio::detail::python {
namespace {

struct ClearFindings {
  Findings* findings;

  KOKKOS_FUNCTION void operator()(std::int64_t /*unused*/) const { *findings = {}; }
};

/// Thread n makes the box of system n, and checks the system of particle n.
struct CheckSystems {
  Structures given;
  BatchArrays batch;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    auto const n = static_cast<int>(thread);
    Findings& findings = *batch.findings;
    if (n < given.systems) {
      Cells const& cells = given.cells;
      if (!geometry::BoxMaker::make(cells.vectors_of(n), cells.periodicity_of(n), batch.boxes[n])) {
        spaces::raise(&findings.bad_cell, INT_MAX - n);
      }
      if (n == 0) findings.first_box = batch.boxes[0];
    }
    if (n >= given.system.rows) return;
    std::int64_t const system = given.system(n);
    if (system < (n > 0 ? given.system(n - 1) : 0) || system >= given.systems) {
      spaces::raise(&findings.bad_system, INT_MAX - n);
    }
  }
};

/// Thread n finds the system of particle n, and the start of system n.
struct IndexSystems {
  Structures given;
  BatchArrays batch;

  [[nodiscard]] KOKKOS_FUNCTION int system_of(int i) const {
    bool const is_usable = given.system.given() && batch.findings->bad_system == 0;
    return is_usable ? static_cast<int>(given.system(i)) : 0;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    auto const n = static_cast<int>(thread);
    int const particles = given.particles.positions.size;
    if (n < particles) batch.system_of[n] = system_of(n);
    if (n > given.systems) return;
    batch.starts[n] = partition_point(0, particles, [&](int i) { return system_of(i) < n; });
  }
};

struct PadEdge : Padding {
  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    std::int64_t const pairs = outcome->totals.pairs;
    bool const failed = findings->any_bad() || outcome->emptied || pairs > max_edges;
    if (n == 0 && outputs.count.given()) {
      std::int64_t const needed = outcome->emptied ? std::int64_t{outcome->needed} * rows : pairs;
      std::int64_t const count = failed ? max(needed, max_edges + 1) : pairs;
      outputs.count.store(0, 0, outputs.count.is_wide ? count : min<std::int64_t>(count, INT_MAX));
    }
    if (n < pairs && !failed) return;
    auto const& [i, j, shifts, vectors, distances] = outputs.edges;
    // Whatever is worked out from the vectors of a failed call shows it.
    double const length = failed ? NAN : 0;
    // So they must not look like padding, which callers mask.
    int const index = failed && rows > 0 ? 0 : -1;
    if (i.given()) i.store(n, 0, index);
    if (j.given()) j.store(n, 0, index);
    for (int k = 0; k < 3 && shifts.given(); ++k) shifts.store(n, k, 0);
    for (int k = 0; k < 3 && vectors.given(); ++k) vectors.store(n, k, length);
    if (distances.given()) distances.store(n, 0, length);
  }
};

}  // namespace

void make_batch(Stream const& stream, Structures const& given, BatchArrays const& batch) {
  spaces::for_each("plesio::python::clear", stream, 1, ClearFindings{batch.findings});
  spaces::for_each("plesio::python::check", stream,
                   max<std::int64_t>(given.system.rows, given.systems), CheckSystems{given, batch});
  if (batch.starts == nullptr) return;
  spaces::for_each("plesio::python::index", stream,
                   max(given.particles.positions.size, given.systems + 1),
                   IndexSystems{given, batch});
}

void pad(Stream const& stream, Padding const& padding) {
  spaces::for_each("plesio::python::pad", stream, padding.max_edges, PadEdge{padding});
}

}  // namespace plesio::detail::python
