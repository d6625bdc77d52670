#pragma once

/// \file
/// The potential of Stillinger and Weber, Phys. Rev. B 31, 5262 (1985): LAMMPS's `sw`.

#include <cmath>
#include <type_traits>
#include <vector>

#include <plesio/potentials/three_body.hpp>

namespace plesio::potentials {
namespace detail {

struct StillingerWeberForm {
  using File = StillingerWeberFile;
  using Numbers = std::vector<double>;
  enum Column : std::uint8_t {
    epsilon,
    sigma,
    a,
    lambda,
    gamma,
    cosine,
    big_a,
    big_b,
    p,
    q,
    tolerance
  };

  /// `entries_of`, checked. Both orders of a triplet's two neighbors get the mean of their numbers.
  static std::vector<Numbers> numbers(File const& file, UsedElements const& used);
  /// A tolerance makes it shorter than a σ.
  static double cutoff(Numbers const& n, bool is_pair);

  template <class Real>
  struct PairEntry {
    Real sigma, sigma_gamma, range, cutoff;
    /// The pair energy is (repulsion (σ/r)^p - attraction (σ/r)^q) exp(σ / (r - range)).
    Real repulsion, attraction, p, q;
  };
  template <class Real>
  struct TripletEntry {
    Real strength, cosine;
  };

  template <class Real>
  static PairEntry<Real> pair_entry(Numbers const& n) {
    double const scale = n[big_a] * n[epsilon];
    return entry_of<PairEntry<Real>, Real>(n[sigma], n[sigma] * n[gamma], n[sigma] * n[a],
                                           cutoff(n, true), scale * n[big_b], scale, n[p], n[q]);
  }
  template <class Real>
  static TripletEntry<Real> triplet_entry(Numbers const& n) {
    return entry_of<TripletEntry<Real>, Real>(n[lambda] * n[epsilon], n[cosine]);
  }

  template <class Scalar, bool is_mixture>
  struct Function {
    Entries<PairEntry, Scalar, is_mixture> pairs;
    Entries<TripletEntry, Scalar, is_mixture> triplets;
    int elements;

    template <class Real>
    struct Bond : BondElements<Real, is_mixture> {
      Triple<Real> unit;
      /// The bond's factor in its triplets.
      Real decay;
      Real r;
    };

    template <class Real>
    PLESIO_FUNCTION Bond<Real> operator()(Pair<Real> const& pair, Int<Real> const& of_i,
                                          Int<Real> const& of_j) const {
      Bond<Real> bond;
      bond.name(of_i, of_j, elements);
      auto const& entry = pairs.template at<Real>(bond.pair());
      Real const inverse = math::rsqrt(pair.squared_distance);
      bond.unit = inverse * pair.vector;
      bond.r = pair.squared_distance * inverse;
      bond.decay = fade(bond.r, entry, entry.sigma_gamma * pole(bond.r, entry));
      return bond;
    }

    [[nodiscard]] auto passes() const { return by_bond(*this); }

    template <class Real, class Sum>
    PLESIO_FUNCTION void operator()(Bonds<Bond<Real>> const& row, int j, Sum& on_i,
                                    Sum& on_j) const {
      Bond<Real> const own = row[j];
      // The triplets of this bond without its decay, and half their gradient by its unit vector.
      Real angles = 0;
      Triple<Real> pull{};
      for (int n = 1; n < row.size(); ++n) {
        int const k = after(j, n, row.size());
        auto const& entry = triplets.template at<Real>(own.triplet(row[k], elements));
        Real const excess = dot(own.unit, row[k].unit) - entry.cosine;
        Real const weight = row[k].decay * excess * (is_mixture ? entry.strength : 1);
        angles += weight * excess;
        pull += weight * row[k].unit;
      }
      Real const scale = is_mixture ? own.decay : own.decay * triplets.only.strength;

      auto const& entry = pairs.template at<Real>(own.pair());
      // A bond that only pads the row lies beyond the cutoff.
      Real const r = math::select(own.r > 0, own.r, entry.range + 1);
      Real const inverse = 1 / r;
      Real const near = pole(r, entry);
      auto const two = two_body(r, inverse, near, entry);
      Real const turn = 2 * scale * inverse;
      Real const stretch =
          two.slope - scale * angles * entry.sigma_gamma * near * near - turn * dot(own.unit, pull);
      share(on_i, on_j, r * own.unit, -(stretch * own.unit + turn * pull),
            two.energy + Real(0.5) * scale * angles);
      // Each atom of a triplet gets a third of its energy.
      if constexpr (std::is_same_v<Sum, Terms<Real>>) {
        on_i.energy -= Real(1.0 / 12) * scale * angles;
        on_j.energy += Real(1.0 / 12) * scale * angles;
      }
    }

    /// One over how far `r` is from the range, which is negative.
    template <class Real, class Entry>
    PLESIO_FUNCTION static Real pole(Real const& r, Entry const& entry) {
      return 1 / math::min(r - entry.range, Real(-1e-9));
    }

    /// The exponential, or 0 beyond the cutoff. Subnormal numbers would be slow.
    template <class Real, class Entry>
    PLESIO_FUNCTION static Real fade(Real const& r, Entry const& entry, Real const& exponent) {
      constexpr int least = sizeof(Scalar) == 8 ? -100 : -30;
      return math::select(r < entry.cutoff && exponent > least,
                          math::exp(math::max(exponent, least)), 0);
    }

    template <class Real>
    struct TwoBody {
      Real energy, slope;
    };

    /// Half of the pair's energy, and its derivative.
    template <class Real, class Entry>
    PLESIO_FUNCTION static TwoBody<Real> two_body(Real const& r, Real const& inverse,
                                                  Real const& near, Entry const& entry) {
      Real const ratio = entry.sigma * inverse;
      Real repulsion = ratio * ratio;
      repulsion *= repulsion;
      Real attraction = 1;
      // Nearly all files have p = 4 and q = 0.
      if (math::any(entry.p < 4 || entry.p > 4 || entry.q > 0)) {
        Real const logarithm = math::log(ratio);
        repulsion = math::exp(entry.p * logarithm);
        attraction = math::exp(entry.q * logarithm);
      }
      repulsion *= entry.repulsion;
      attraction *= entry.attraction;
      Real const half = Real(0.5) * fade(r, entry, entry.sigma * near);
      Real const energy = half * (repulsion - attraction);
      return {energy, half * (entry.q * attraction - entry.p * repulsion) * inverse -
                          energy * entry.sigma * near * near};
    }
  };
};

}  // namespace detail

template <class ExecutionSpace = Kokkos::DefaultExecutionSpace, class Real = double>
using StillingerWeber = ThreeBody<detail::StillingerWeberForm, ExecutionSpace, Real>;

}  // namespace plesio::potentials
