#pragma once

/// \file
/// The potential of Tersoff, Phys. Rev. B 37, 6991 (1988) and 39, 5566 (1989): LAMMPS's `tersoff`.

#include <cmath>
#include <vector>

#include <plesio/potentials/three_body.hpp>

namespace plesio::potentials {
namespace detail {

struct TersoffForm {
  using File = TersoffFile;
  using Numbers = std::vector<double>;
  enum Column : std::uint8_t {
    m,
    gamma,
    lambda3,
    c,
    d,
    h,
    power,
    beta,
    lambda2,
    big_b,
    big_r,
    big_d,
    lambda1,
    big_a
  };

  /// `entries_of`, checked.
  static std::vector<Numbers> numbers(File const& file, UsedElements const& used);
  static double cutoff(Numbers const& n, bool /*is_pair*/) { return n[big_r] + n[big_d]; }

  /// Each starts with where its taper does, and the taper's angle for each length.
  template <class Real>
  struct PairEntry {
    Real inner, per_length, beta, power;
    Real repulsion, repulsion_decay, attraction, attraction_decay;
  };
  template <class Real>
  struct TripletEntry {
    /// ζ has the factor exp(linear Δ + cubic Δ³) for the difference Δ of two lengths.
    Real inner, per_length, linear, cubic;
    /// It has γ + rise x² / (d² + x²) for x = cos θ - h.
    Real gamma, rise, d_squared, h;
  };

  static constexpr double pi = 3.14159265358979323846;

  static double per_length(Numbers const& n) { return pi / std::fmax(2 * n[big_d], 1e-30); }

  template <class Real>
  static PairEntry<Real> pair_entry(Numbers const& n) {
    return entry_of<PairEntry<Real>, Real>(n[big_r] - n[big_d], per_length(n), n[beta],
                                           n[power] > 0 ? n[power] : 1, n[big_a], n[lambda1],
                                           n[big_b], n[lambda2]);
  }
  template <class Real>
  static TripletEntry<Real> triplet_entry(Numbers const& n) {
    double const width = n[c] > 0 ? n[d] * n[d] : 1;
    return entry_of<TripletEntry<Real>, Real>(n[big_r] - n[big_d], per_length(n),
                                              n[m] == 1 ? n[lambda3] : 0,
                                              n[m] == 3 ? std::pow(n[lambda3], 3) : 0, n[gamma],
                                              n[gamma] * n[c] * n[c] / width, width, n[h]);
  }

  template <class Real>
  struct Curve {
    Real value, slope;
  };

  template <class Scalar, bool is_mixture>
  struct Function {
    Entries<PairEntry, Scalar, is_mixture> pairs;
    Entries<TripletEntry, Scalar, is_mixture> triplets;
    int elements;

    template <class Real>
    struct Bond : BondElements<Real, is_mixture> {
      Triple<Real> unit;
      Real r, inverse;
      Curve<Real> taper;
      /// How fast the energy falls as the bond's ζ grows.
      Real gain;
    };

    template <class Real>
    PLESIO_FUNCTION Bond<Real> operator()(Pair<Real> const& pair, Int<Real> const& of_i,
                                          Int<Real> const& of_j) const {
      Bond<Real> bond{};
      bond.name(of_i, of_j, elements);
      bond.inverse = math::rsqrt(pair.squared_distance);
      bond.unit = bond.inverse * pair.vector;
      bond.r = pair.squared_distance * bond.inverse;
      bond.taper = taper(bond.r, pairs.template at<Real>(bond.pair()));
      return bond;
    }

    /// The first pass: a bond's energy, and its gradient by that bond.
    template <class Real, class Sum>
    PLESIO_FUNCTION void operator()(Bonds<Bond<Real>> const& row, int j, Sum& on_i,
                                    Sum& on_j) const {
      Bond<Real> const own = row[j];
      Real zeta = 0;
      // Its gradient is `stretch` along the bond, and `pull`.
      Real stretch = 0;
      Triple<Real> pull{};
      for (int n = 1; n < row.size(); ++n) {
        Bond<Real> const& third = row[after(j, n, row.size())];
        Part<Real> const part = part_of(own, third);
        zeta += part.value;
        stretch += part.by_own - part.by_cosine * own.inverse * part.cosine;
        pull += (part.by_cosine * own.inverse) * third.unit;
      }

      auto const& entry = pairs.template at<Real>(own.pair());
      Curve<Real> const order = bond_order(zeta, entry);
      Real const repulsion =
          Real(0.5) * entry.repulsion * math::exp(-entry.repulsion_decay * own.r);
      Real const attraction =
          Real(0.5) * entry.attraction * math::exp(-entry.attraction_decay * own.r);
      Real const energy = repulsion - order.value * attraction;
      Real const slope = own.taper.slope * energy +
                         own.taper.value * (entry.attraction_decay * order.value * attraction -
                                            entry.repulsion_decay * repulsion);
      Real const gain = row[j].gain = own.taper.value * attraction * order.slope;
      share(on_i, on_j, own.r * own.unit, (gain * stretch - slope) * own.unit + gain * pull,
            own.taper.value * energy);
    }

    /// The second pass: the gradient of the other bonds' energies by a bond.
    template <class Whole>
    struct AsThird {
      Whole whole;

      template <class Real, class Sum>
      PLESIO_FUNCTION void operator()(Bonds<Bond<Real>> const& row, int k, Sum& on_i,
                                      Sum& on_k) const {
        Bond<Real> const third = row[k];
        Real stretch = 0;
        Triple<Real> pull{};
        for (int n = 1; n < row.size(); ++n) {
          Bond<Real> const& other = row[after(k, n, row.size())];
          Part<Real> const part = whole.part_of(other, third);
          Real const turn = other.gain * part.by_cosine * third.inverse;
          stretch += other.gain * part.by_third - turn * part.cosine;
          pull += turn * other.unit;
        }
        share(on_i, on_k, third.r * third.unit, stretch * third.unit + pull, Real(0));
      }
    };

    [[nodiscard]] auto passes() const { return by_bond(*this, AsThird<Function>{*this}); }

    /// What a third atom adds to ζ of a bond, and its derivatives by the two lengths and the
    /// cosine.
    template <class Real>
    struct Part {
      Real value, by_own, by_third, by_cosine, cosine;
    };

    template <class Real>
    [[nodiscard]] PLESIO_FUNCTION Part<Real> part_of(Bond<Real> const& own,
                                                     Bond<Real> const& third) const {
      auto const& entry = triplets.template at<Real>(own.triplet(third, elements));
      // A bond that only pads the row lies beyond the cutoff.
      Curve<Real> const reach =
          is_mixture ? taper(math::select(third.r > 0, third.r, Real(1e6)), entry) : third.taper;

      Real const cosine = dot(own.unit, third.unit);
      Real const x = cosine - entry.h;
      Real const lorentz = 1 / (entry.d_squared + x * x);
      Real const angular = entry.gamma + entry.rise * x * x * lorentz;

      Real const difference = own.r - third.r;
      Real const cubic = entry.cubic * difference * difference;
      Real const exponent = (entry.linear + cubic) * difference;
      // LAMMPS stops at 10³⁰ too.
      constexpr Scalar limit = sizeof(Scalar) == 8 ? 69.0776 : 50;
      Real growth = 1;
      if (math::any(exponent < 0 || exponent > 0))
        growth = math::exp(math::min(math::max(exponent, -limit), limit));

      Real const term = reach.value * angular * growth;
      Real const by_difference = term * (entry.linear + 3 * cubic);
      Real const by_cosine =
          reach.value * growth * 2 * entry.rise * entry.d_squared * x * lorentz * lorentz;
      return {term, by_difference, reach.slope * angular * growth - by_difference, by_cosine,
              cosine};
    }

    /// It falls from 1 to 0 in half a period of a cosine.
    template <class Real, class Entry>
    PLESIO_FUNCTION static Curve<Real> taper(Real const& r, Entry const& entry) {
      Real const angle = (r - entry.inner) * entry.per_length;
      auto const falls = angle > 0 && angle < Real(pi);
      Curve<Real> curve{math::select(angle > 0, Real(0), 1), 0};
      if (!math::any(falls)) return curve;
      Real const within = math::select(falls, angle, 0);
      return {math::select(falls, Real(0.5) + Real(0.5) * math::cos(within), curve.value),
              Real(-0.5) * entry.per_length * math::sin(within)};
    }

    /// (1 + (β ζ)ⁿ)^(-1 / 2n), in a form that neither overflows nor divides by zero.
    template <class Real, class Entry>
    PLESIO_FUNCTION static Curve<Real> bond_order(Real const& zeta, Entry const& entry) {
      Real const tiny = sizeof(Scalar) == 8 ? 1e-100 : 1e-20;
      Real const scaled = entry.beta * zeta;
      Real const exponent = entry.power * math::log(math::max(scaled, tiny));
      Real const lesser = math::exp(math::max(math::min(exponent, -exponent), -50));
      Real const value = math::exp((math::max(exponent, 0) + math::log(1 + lesser)) *
                                   (Scalar(-0.5) / entry.power));
      Real const part = math::select(exponent > 0, Real(1), lesser);
      auto const is_bonded = scaled > tiny && exponent > -50;
      return {value, math::select(is_bonded,
                                  Real(-0.5) * value * part /
                                      ((1 + lesser) * math::select(is_bonded, zeta, 1)),
                                  0)};
    }
  };
};

}  // namespace detail

template <class ExecutionSpace = Kokkos::DefaultExecutionSpace, class Real = double>
using Tersoff = ThreeBody<detail::TersoffForm, ExecutionSpace, Real>;

}  // namespace plesio::potentials
