#pragma once

// A linear spring with a dashpot along the normal, and a spring up to Coulomb's limit along the
// surface, as in Silbert et al., Phys. Rev. E 64, 051302 (2001).

#include <Kokkos_Core.hpp>

#include <plesio/triple.hpp>

inline constexpr double normal_stiffness = 2000;
inline constexpr double tangential_stiffness = 500;
inline constexpr double damping = 20;
inline constexpr double friction = 0.5;

struct Grain {
  plesio::Vector velocity;
  plesio::Vector spin;
  double radius;

  /// At a density of 1.
  [[nodiscard]] KOKKOS_FUNCTION double mass() const {
    return 4.1887902047863905 * radius * radius * radius;
  }
};

/// What contacts do to one grain.
struct Load {
  plesio::Vector force;
  plesio::Vector torque;
  double contacts;
  /// The xy element of the virial.
  double shear;

  KOKKOS_FUNCTION Load& operator+=(Load const& more) {
    return *this = {force + more.force, torque + more.torque, contacts + more.contacts,
                    shear + more.shear};
  }
};

/// What `other`, which lies at `d`, does to `own`. `slip` is how far the tangential spring is
/// stretched, and it follows the surfaces over a `time`.
KOKKOS_INLINE_FUNCTION Load touch(Grain const& own, Grain const& other, plesio::Vector const& d,
                                  plesio::Vector& slip, double time) {
  using plesio::cross;
  using plesio::dot;
  double const overlap = own.radius + other.radius - plesio::norm(d);
  if (overlap <= 0) {
    slip = {};
    return {};
  }
  plesio::Vector const normal = d / plesio::norm(d);
  plesio::Vector const velocity = own.velocity - other.velocity +
                                  cross(own.radius * own.spin + other.radius * other.spin, normal);
  double const reduced_mass = 1 / (1 / own.mass() + 1 / other.mass());
  double const push = normal_stiffness * overlap + damping * reduced_mass * dot(velocity, normal);

  slip += time * velocity;
  slip -= dot(slip, normal) * normal;
  double const longest = friction * std::fabs(push) / tangential_stiffness;
  if (plesio::norm(slip) > longest) slip *= longest / plesio::norm(slip);

  plesio::Vector const force = -push * normal - tangential_stiffness * slip;
  return {force, cross(own.radius * normal, force), 0.5, -d[0] * force[1] / 2};
}
