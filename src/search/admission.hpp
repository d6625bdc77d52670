#pragma once

#include <cmath>
#include <cstdint>

#include "geometry/geometry.hpp"
#include "search/report.hpp"

namespace plesio::detail::search {

/// Squares of other lengths would overflow or lose digits.
PLESIO_FUNCTION bool is_radius(double radius) {
  return radius == 0 || radius == HUGE_VAL ||
         (radius >= 1 / rules::widest_distance && radius <= rules::widest_distance);
}

/// Checks the points or the queries of an index. It does those parts that are given.
struct Admission {
  Positions positions;
  Reals radii;
  Integers given_systems;
  int systems;
  bool is_query;
  geometry::Geometry* geometries;
  /// So many geometries become copies of the first.
  int copied_geometries;
  Report* report;

  /// Per particle.
  Vector* copies;
  int* system_of;
  int* checks;

  [[nodiscard]] int items() const { return max(positions.size, copied_geometries); }

  template <class Atomics>
  PLESIO_FUNCTION void admit(int i) const {
    if (i > 0 && i < copied_geometries) geometries[i] = geometries[0];
    if (i >= positions.size) return;
    Vector const x = positions(i);
    if (copies != nullptr) copies[i] = x;
    std::int64_t const system = given_systems.given() ? given_systems(i) : 0;
    bool const has_system = system >= 0 && system < systems;
    if (system_of != nullptr) system_of[i] = has_system ? static_cast<int>(system) : 0;
    Vector offset = x - geometries->origin;
    using rules::InputError;
    InputError error = InputError::none;
    if (radii.given() && !is_radius(radii(i))) error = InputError::radius;
    if (!has_system) error = InputError::type;
    if (!geometry::clamp(geometries->grid, x, offset)) error = InputError::position;
    if (checks != nullptr) checks[i] = error == InputError::none ? 0 : -1;
    if (error != InputError::none) report->errors.record<Atomics>({error, is_query, i});
  }
};

}  // namespace plesio::detail::search
