#include "core/lattice.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <plesio/error.hpp>

#include "core/arithmetic.hpp"

namespace plesio::detail {
namespace {

/// The most times one box vector may go into a reduced one, which leaves int shifts room to grow.
constexpr double largest_multiple = 1 << 20;

Vector scaled(Vector const& v, double factor) {
  return {v[0] * factor, v[1] * factor, v[2] * factor};
}

Vector plus_multiple(Vector const& v, double factor, Vector const& w) {
  return {v[0] + factor * w[0], v[1] + factor * w[1], v[2] + factor * w[2]};
}

Vector cross(Vector const& a, Vector const& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

Triple<Vector> periodic_vectors(Box const& box) {
  Triple<Vector> vectors{};
  for (int a = 0; a < 3; ++a) {
    if (box.is_periodic(a)) vectors[a] = box.vector(a);
  }
  return vectors;
}

/// An orthonormal set that grows by Gram-Schmidt.
class Span {
 public:
  /// The part of `v` that is perpendicular to the set.
  [[nodiscard]] Vector reject(Vector v) const {
    // The second pass removes what rounding left behind in the first.
    for (int pass = 0; pass < 2; ++pass) {
      for (int n = 0; n < size_; ++n) v = plus_multiple(v, -dot(v, units_[n]), units_[n]);
    }
    return v;
  }

  /// Adds the direction of `v`, and returns it.
  Vector extend(Vector const& v) {
    Vector const rest = reject(v);
    double const norm = length(rest);
    return units_[size_++] = {rest[0] / norm, rest[1] / norm, rest[2] / norm};
  }

 private:
  Triple<Vector> units_{};
  int size_ = 0;
};

/// Gives each open axis a unit vector: its own Cartesian axis, unless that lies near the span.
void complete_open_axes(Lattice& lattice) {
  Span span;
  for (int a = 0; a < 3; ++a) {
    if (lattice.periodic[a]) span.extend(lattice.vectors[a]);
  }
  for (int a = 0; a < 3; ++a) {
    for (int n = 0; n < 3 && !lattice.periodic[a]; ++n) {
      Vector axis{};
      axis[(a + n) % 3] = 1;
      if (length(span.reject(axis)) < 0.5) continue;
      lattice.vectors[a] = span.extend(axis);
      break;
    }
  }
}

Lattice make_lattice(Box const& box, Triple<Shift> const& shifts) {
  auto const given = periodic_vectors(box);
  Lattice lattice;
  lattice.shifts = shifts;
  for (int a = 0; a < 3; ++a) {
    lattice.periodic[a] = box.is_periodic(a);
    if (!box.is_periodic(a)) continue;
    lattice.vectors[a] = combine(shifts[a], given);
    double terms = 0;
    for (int b = 0; b < 3; ++b) terms += std::abs(shifts[a][b]) * length(given[b]);
    lattice.skew = std::max(lattice.skew, terms / length(lattice.vectors[a]));
  }
  complete_open_axes(lattice);
  for (int a = 0; a < 3; ++a) {
    Vector const normal = cross(lattice.vectors[(a + 1) % 3], lattice.vectors[(a + 2) % 3]);
    lattice.duals[a] = scaled(normal, 1 / dot(normal, lattice.vectors[a]));
  }
  return lattice;
}

constexpr Triple<Shift> identity{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

/// Greedy reduction: a vector is replaced whenever adding multiples of the others shortens it.
class Reduction {
 public:
  explicit Reduction(Box const& box) : given_(periodic_vectors(box)) {
    while (shorten(0) || shorten(1) || shorten(2)) {
    }
  }

  [[nodiscard]] Triple<Shift> const& shifts() const { return shifts_; }

 private:
  [[nodiscard]] Vector vector(int a) const { return combine(shifts_[a], given_); }

  /// The multiple of vector `b` that brings vector `a` closest to the origin; 0 if `b` is open.
  [[nodiscard]] double best_multiple(int a, int b) const {
    double const squared = dot(vector(b), vector(b));
    return squared > 0 ? -std::round(dot(vector(a), vector(b)) / squared) : 0;
  }

  bool shorten(int a) {
    int const b = (a + 1) % 3;
    int const c = (a + 2) % 3;
    if (try_adding(a, best_multiple(a, b), 0) || try_adding(a, 0, best_multiple(a, c))) return true;
    if (length(given_[b]) == 0 || length(given_[c]) == 0) return false;
    return try_adding(a, 1, 1) || try_adding(a, 1, -1) || try_adding(a, -1, 1) ||
           try_adding(a, -1, -1);
  }

  /// Adds multiples of the next two vectors to vector `a`, if that makes it clearly shorter.
  bool try_adding(int a, double first, double second) {
    Vector weights{};
    for (int k = 0; k < 3; ++k) {
      weights[k] =
          shifts_[a][k] + first * shifts_[(a + 1) % 3][k] + second * shifts_[(a + 2) % 3][k];
    }
    if (!(length(combine(weights, given_)) < length(vector(a)) * (1 - 1e-9))) return false;
    for (int k = 0; k < 3; ++k) {
      if (std::abs(weights[k]) > largest_multiple) {
        throw InvalidInput(
            "the periodic box is so skewed that it is nearly singular: pass its reduced vectors");
      }
      shifts_[a][k] = static_cast<int>(weights[k]);
    }
    return true;
  }

  Triple<Vector> given_;
  Triple<Shift> shifts_ = identity;
};

}  // namespace

double length(Vector const& v) { return std::hypot(v[0], v[1], v[2]); }

Lattice given_lattice(Box const& box) { return make_lattice(box, identity); }

Lattice reduced_lattice(Box const& box) { return make_lattice(box, Reduction(box).shifts()); }

double shortest_period(Box const& box) {
  auto const lattice = reduced_lattice(box);
  double shortest = std::numeric_limits<double>::infinity();
  for (int a = 0; a < 3; ++a) {
    if (lattice.periodic[a]) shortest = std::min(shortest, length(lattice.vectors[a]));
  }
  return shortest;
}

double orthogonality(Box const& box) {
  Span span;
  double product = 1;
  for (int a = 0; a < 3; ++a) {
    if (!box.is_periodic(a)) continue;
    double const height = length(span.reject(box.vector(a)));
    if (height == 0) return 0;
    product *= height / length(box.vector(a));
    span.extend(box.vector(a));
  }
  return product;
}

}  // namespace plesio::detail
