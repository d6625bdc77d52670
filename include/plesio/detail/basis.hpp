#pragma once

// What `Box` needs to know about three vectors, in the caller's kernels.

#include <cmath>

#include <plesio/triple.hpp>

namespace plesio::detail {

using Basis = Triple<Vector>;

PLESIO_FUNCTION double determinant(Basis const& basis) {
  return plesio::dot(basis[0], plesio::cross(basis[1], basis[2]));
}

/// Row a, dotted with a position, is the position's coordinate along `basis[a]`.
PLESIO_FUNCTION Basis duals_of(Basis const& basis) {
  double const inverse = 1 / determinant(basis);
  return {inverse * plesio::cross(basis[1], basis[2]), inverse * plesio::cross(basis[2], basis[0]),
          inverse * plesio::cross(basis[0], basis[1])};
}

/// Replaces each zero vector by a unit vector that is perpendicular to the others.
PLESIO_FUNCTION Basis completed(Basis basis) {
  for (int a = 0; a < 3; ++a) {
    if (basis[a] != Vector{}) continue;
    Vector const& b = basis[(a + 1) % 3];
    Vector const& c = basis[(a + 2) % 3];
    Vector normal = plesio::cross(b, c);
    if (b == Vector{} || c == Vector{}) {
      Vector const other = b == c ? Vector{} : (b + c) / norm(b + c);
      int const axis = std::fabs(other[a]) < 0.9 ? a : (a + 1) % 3;
      normal = -other[axis] * other;
      normal[axis] += 1;
    }
    basis[a] = normal / norm(normal);
  }
  return basis;
}

/// Subtracts from `v` the whole multiple of `period` that leaves it shortest. Returns whether that
/// has made it clearly shorter.
PLESIO_FUNCTION bool shorten(Vector& v, Vector const& period) {
  double const along = plesio::dot(v, period);
  double const squared = plesio::dot(period, period);
  if (!(std::fabs(along) > (0.5 + 0x1p-40) * squared)) return false;
  Vector const shorter = v - std::rint(along / squared) * period;
  if (!(plesio::dot(shorter, shorter) < plesio::dot(v, v))) return false;
  v = shorter;
  return true;
}

/// The shortest vector that differs from `d` by whole `periods`, of which some may be zero. It
/// shortens each period by the 13 sums and differences, and then `d`. As one loop, this takes few
/// of a kernel's registers.
PLESIO_FUNCTION Vector shortest_image(Vector const& d, Basis const& periods) {
  constexpr int sums = 13;
  Vector all[]{periods[0], periods[1], periods[2], d};
  for (int turn = 0; turn < 4 * sums;) {
    int const own = turn / sums;
    int const digits = turn % sums + sums + 1;
    int const signs[]{digits % 3 - 1, digits / 3 % 3 - 1, digits / 9 - 1, 0};
    bool const is_shorter =
        signs[own] == 0 &&
        shorten(all[own], signs[0] * all[0] + signs[1] * all[1] + signs[2] * all[2]);
    turn = is_shorter ? own / 3 * 3 * sums : turn + 1;
  }
  return all[3];
}

}  // namespace plesio::detail
