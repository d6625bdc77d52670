#pragma once

// Tells when a batch's list with a skin may lack a pair. Each system has its own strain, and a move
// that this strain explains does not count.

#include <Kokkos_Core.hpp>

#include <plesio/detail/dispatch.hpp>

#include "kernels.hpp"

namespace plesio::detail::python {

struct SkinKernel {
  Columns particles;
  int systems;
  BatchArrays batch;
  SkinArrays memory;
  SkinWidths widths;

  /// A type that no rule can name becomes -1.
  [[nodiscard]] KOKKOS_FUNCTION Remembered present(int i) const {
    std::int64_t const type = particles.types.given() ? particles.types(i) : 0;
    return {particles.positions(i), particles.radii.given() ? particles.radii(i) : 0,
            type >= 0 && type <= INT_MAX ? static_cast<int>(type) : -1, batch.system_of[i]};
  }
};

struct Remember : SkinKernel {
  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    if (n < particles.positions.size) memory.particles[n] = present(static_cast<int>(n));
    if (n < systems) memory.boxes[n] = batch.boxes[n];
  }
};

struct MeasureStrain : SkinKernel {
  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    Box const& before = memory.boxes[n];
    Box const& after = batch.boxes[n];
    bool is_alike = true;
    for (int a = 0; a < 3; ++a)
      is_alike = is_alike && before.is_periodic(a) == after.is_periodic(a);
    memory.strains[n] = is_alike ? geometry::Strain::between(before, after) : geometry::Strain{};
    if (!is_alike) spaces::raise(&batch.findings->is_due, 1);
  }
};

struct CheckDisplacement : SkinKernel {
  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    Remembered const& old = memory.particles[i];
    Remembered const now = present(static_cast<int>(i));
    geometry::Strain const& strain = memory.strains[now.system];
    double const cutoff = widths.cutoff + 2 * old.radius;
    double const moved = norm(now.position - strain(old.position));
    double const rounding = 1e-12 * (norm(now.position) + cutoff + widths.skin);
    double const growth = now.radius <= old.radius ? 0 : now.radius - old.radius;
    // A NaN fails this.
    bool const holds = moved + growth + rounding < strain.allowed_displacement(cutoff, widths.skin);
    if (!holds || now.type != old.type || now.system != old.system) {
      spaces::raise(&batch.findings->is_due, 1);
    }
  }
};

}  // namespace plesio::detail::python
