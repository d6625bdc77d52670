#pragma once

#include <cmath>

#include <plesio/detail/host_device.hpp>

namespace plesio {

/// One value per axis, usable on the host and in kernels. Triples of numbers add and subtract, and
/// multiply and divide by a number.
template <class T>
struct Triple {
  using value_type = T;

  T values[3];

  PLESIO_FUNCTION T& operator[](int axis) { return values[axis]; }
  PLESIO_FUNCTION T const& operator[](int axis) const { return values[axis]; }

  friend PLESIO_FUNCTION bool operator==(Triple const& a, Triple const& b) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
  }
  friend PLESIO_FUNCTION bool operator!=(Triple const& a, Triple const& b) { return !(a == b); }
};

/// A position or a displacement.
using Vector = Triple<double>;

/// How many times each box vector is added to a particle to reach one of its periodic images.
using Shift = Triple<int>;

// These are templates, so a program's own functions for `Vector` take precedence.

template <class T>
PLESIO_FUNCTION Triple<T> operator+(Triple<T> const& a, Triple<T> const& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}

template <class T>
PLESIO_FUNCTION Triple<T> operator-(Triple<T> const& a, Triple<T> const& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

template <class T>
PLESIO_FUNCTION Triple<T> operator-(Triple<T> const& a) {
  return {-a[0], -a[1], -a[2]};
}

template <class T>
PLESIO_FUNCTION Triple<T> operator*(typename Triple<T>::value_type factor, Triple<T> const& a) {
  return {factor * a[0], factor * a[1], factor * a[2]};
}

template <class T>
PLESIO_FUNCTION Triple<T> operator*(Triple<T> const& a, typename Triple<T>::value_type factor) {
  return factor * a;
}

template <class T>
PLESIO_FUNCTION Triple<T> operator/(Triple<T> const& a, typename Triple<T>::value_type divisor) {
  return {a[0] / divisor, a[1] / divisor, a[2] / divisor};
}

template <class T>
PLESIO_FUNCTION Triple<T>& operator+=(Triple<T>& a, Triple<T> const& b) {
  return a = a + b;
}

template <class T>
PLESIO_FUNCTION Triple<T>& operator-=(Triple<T>& a, Triple<T> const& b) {
  return a = a - b;
}

template <class T>
PLESIO_FUNCTION Triple<T>& operator*=(Triple<T>& a, typename Triple<T>::value_type factor) {
  return a = factor * a;
}

template <class T>
PLESIO_FUNCTION Triple<T>& operator/=(Triple<T>& a, typename Triple<T>::value_type divisor) {
  return a = a / divisor;
}

template <class T>
[[nodiscard]] PLESIO_FUNCTION T dot(Triple<T> const& a, Triple<T> const& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

template <class T>
[[nodiscard]] PLESIO_FUNCTION Triple<T> cross(Triple<T> const& a, Triple<T> const& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// The length.
template <class T>
[[nodiscard]] PLESIO_FUNCTION auto norm(Triple<T> const& a) {
  return std::sqrt(dot(a, a));
}

/// The same values as another type, such as a `Vector` from floats.
template <class To, class From>
[[nodiscard]] PLESIO_FUNCTION Triple<To> triple_cast(Triple<From> const& a) {
  return {static_cast<To>(a[0]), static_cast<To>(a[1]), static_cast<To>(a[2])};
}

}  // namespace plesio
