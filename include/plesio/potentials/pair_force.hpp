#pragma once

// The functions that a `PairPotential` gives to the loops, and their tables.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <optional>
#include <type_traits>
#include <vector>

#include <plesio/potentials/pair_forms.hpp>
#include <plesio/potentials/terms.hpp>
#include <plesio/rules.hpp>

namespace plesio::potentials::detail {

/// A `TypePair` of any form.
struct PairRow {
  int a;
  int b;
  Vector coefficients;
  double cutoff;
  double shift;
};

inline constexpr int screening_terms = 12;

/// A table for each special level, with a row for each two elements.
struct PairTables {
  Rules rules;
  std::vector<int> element_of_type;
  int elements;
  /// Whether one row serves all pairs.
  bool is_uniform;
  /// Whether special partners have rows of their own.
  bool has_levels;
  std::vector<PairRow> rows;
  std::array<double, 4> weights;
  std::array<double, 4> charge_weights;
  /// The force over r that the other part of an Ewald sum has for two unit charges, as a polynomial
  /// of 2 (r / cutoff)² - 1. Nothing if that would be too far off for mixed precision.
  std::optional<std::array<double, screening_terms>> screening;
};

/// `charges` have a cutoff of 0 if there are none, and a negative splitting if they are not
/// Ewald's.
PairTables pair_tables(std::vector<PairRow> const& pairs, PairSettings<Ewald> const& settings);

/// What most forces need, and the rest.
template <class Real>
struct alignas(4 * sizeof(Real)) PairEntry {
  Real first, second, squared_cutoff, charge_weight;
};
template <class Real>
struct PairExtra {
  Real third, shift;
};

template <class Real>
struct Charged {
  Real charge;
  Int<Real> element;
};

template <class Real>
struct ChargedRadial : Radial<Real> {
  Real charge_energy;
};

template <class Real, class Element, class Charges>
struct LoadCharged {
  Element element;
  Charges charges;

  KOKKOS_FUNCTION Charged<Real> operator()(int i) const {
    return {static_cast<Real>(charges(i)), element(i)};
  }
};

template <class Real>
struct PairNumbers {
  PairEntry<Real> entry;
  PairExtra<Real> extra;
};

// Each of the next three has the numbers of a pair of elements.

template <class Scalar>
struct OnePair {
  static constexpr bool is_mixture = false;

  PairNumbers<Scalar> numbers;

  template <class Indices>
  [[nodiscard]] PLESIO_FUNCTION PairNumbers<Scalar> const& of(Indices const& /*level*/,
                                                              Indices const& /*a*/,
                                                              Indices const& /*b*/) const {
    return numbers;
  }
};

template <class Scalar>
struct ManyPairs {
  static constexpr bool is_mixture = true;

  PairEntry<Scalar> const* entries;
  PairExtra<Scalar> const* extras;
  int elements;

  template <class Indices>
  [[nodiscard]] PLESIO_FUNCTION auto of(Indices const& level, Indices const& a,
                                        Indices const& b) const {
    Indices const row = level * (elements * elements) + a * elements + b;
    auto const entry = math::lookup(entries, row);
    return PairNumbers<decltype(entry.first)>{entry, math::lookup(extras, row)};
  }
};

/// Up to three elements, without their extras. It takes their codes, of which each two have a sum
/// of their own.
template <class Scalar, bool has_levels>
struct FewPairs {
  static constexpr bool is_mixture = true;
  static constexpr int most_elements = 3;

  Scalar firsts[8]{}, seconds[8]{}, squared_cutoffs[8]{};
  /// By special level.
  Scalar weights[8]{}, charge_weights[8]{};

  explicit FewPairs(PairTables const& tables) {
    for (int n = 0, size = tables.elements; n < size * size; ++n) {
      PairRow const& row = tables.rows[n];
      int const both = code_of(n / size) + code_of(n % size);
      firsts[both] = static_cast<Scalar>(row.coefficients[0]);
      seconds[both] = static_cast<Scalar>(row.coefficients[1]);
      squared_cutoffs[both] = static_cast<Scalar>(row.cutoff * row.cutoff);
    }
    std::copy(tables.weights.begin(), tables.weights.end(), weights);
    std::copy(tables.charge_weights.begin(), tables.charge_weights.end(), charge_weights);
  }

  PLESIO_FUNCTION static int code_of(int element) { return element * (element + 1) / 2; }

  template <class Element>
  struct Code {
    Element element;

    KOKKOS_FUNCTION int operator()(int i) const { return code_of(element(i)); }
  };

  template <class Indices>
  [[nodiscard]] PLESIO_FUNCTION auto of([[maybe_unused]] Indices const& level, Indices const& a,
                                        Indices const& b) const {
    Indices const both = a + b;
    using Real = decltype(math::pick(firsts, both));
    // NOLINTNEXTLINE(misc-const-correctness): some instantiations write it.
    PairEntry<Real> entry{math::pick(firsts, both), math::pick(seconds, both),
                          math::pick(squared_cutoffs, both), 1};
    if constexpr (has_levels) {
      Real const weight = math::pick(weights, level);
      entry.first *= weight;
      // A weight of 0 must hide even an overflow.
      entry.squared_cutoff = math::select(weight * weight > 0, entry.squared_cutoff, 0);
      entry.charge_weight = math::pick(charge_weights, level);
    }
    return PairNumbers<Real>{entry, {0, 0}};
  }
};

/// It gives the `Radial` of a pair.
template <class Form, class Charges, class Scalar, class Numbers>
struct PairForce {
  Numbers numbers;
  Scalar charge_cutoff_squared, constant, splitting;

  template <class Real>
  PLESIO_FUNCTION Radial<Real> operator()(Pair<Real> const& pair, Int<Real> const& a = 0,
                                          Int<Real> const& b = 0) const {
    return short_range(pair.squared_distance, 1 / pair.squared_distance,
                       numbers.of(pair.special, a, b));
  }

  template <class Real>
  PLESIO_FUNCTION ChargedRadial<Real> operator()(Pair<Real> const& pair, Charged<Real> const& a,
                                                 Charged<Real> const& b) const {
    auto const& own = numbers.of(pair.special, a.element, b.element);
    Real const inverse = math::rsqrt(pair.squared_distance);
    Real const inverse_square = inverse * inverse;
    Real const weight = own.entry.charge_weight;
    Radial<Real> const form = short_range(pair.squared_distance, inverse_square, own);
    Real const bare = math::select(pair.squared_distance < charge_cutoff_squared,
                                   constant * a.charge * b.charge * inverse, 0);
    Real energy = weight;
    Real force = weight;
    if constexpr (std::is_same_v<Charges, Ewald>) {
      Real const x = splitting * pair.squared_distance * inverse;
      Real const gaussian = decay(splitting * splitting * pair.squared_distance);
      Real const t = 1 / (1 + Real(0.3275911) * x);
      Real const series =
          Real(0.254829592) +
          t * (Real(-0.284496736) +
               t * (Real(1.421413741) + t * (Real(-1.453152027) + t * Real(1.061405429))));
      energy = t * series * gaussian + (weight - 1);
      force = energy + Real(1.12837917) * x * gaussian;
    }
    return {{form.energy + bare * energy, form.force_over_r + bare * force * inverse_square},
            bare * energy};
  }

  /// exp(-u), to within about 10⁻¹⁴. In double it is the 32nd power of a Taylor series, which
  /// unlike a call leaves a loop's sums in their registers.
  template <class Real>
  PLESIO_FUNCTION static Real decay(Real const& u) {
    if constexpr (std::is_same_v<Scalar, float>) {
      return math::exp(-u);
    } else {
      Real const t = math::min(u, 40) * (-1.0 / 32);
      Real const t2 = t * t;
      Real const t4 = t2 * t2;
      Real const low = (1 + t) + (1.0 / 2 + 1.0 / 6 * t) * t2;
      Real const high = (1.0 / 24 + 1.0 / 120 * t) + (1.0 / 720 + 1.0 / 5040 * t) * t2;
      Real power = low + (high + (1.0 / 40320 + 1.0 / 362880 * t) * t4) * t4;
      for (int n = 0; n < 5; ++n) power *= power;
      return power;
    }
  }

  template <class Real, class Number>
  PLESIO_FUNCTION static Radial<Real> short_range(Real const& squared, Real const& inverse_square,
                                                  PairNumbers<Number> const& own) {
    Radial<Real> const terms = Form::at(squared, inverse_square, own.entry.first, own.entry.second,
                                        own.extra.third, own.entry.squared_cutoff);
    if constexpr (Numbers::is_mixture) {
      auto const is_within = squared < own.entry.squared_cutoff;
      return {math::select(is_within, terms.energy - own.extra.shift, 0),
              math::select(is_within, terms.force_over_r, 0)};
    } else {
      return {terms.energy - own.extra.shift, terms.force_over_r};
    }
  }
};

/// A `PairForce` for `sum_interactions`.
template <class Force>
struct Sharing {
  Force force;

  template <class Real, class Data, class Sum>
  PLESIO_FUNCTION void operator()(Pair<Real> const& pair, Data const& a, Data const& b, Sum& on_i,
                                  Sum& on_j) const {
    auto const terms = force(pair, a, b);
    share(on_i, on_j, pair.vector, terms.force_over_r * pair.vector, terms.energy);
    if constexpr (std::is_same_v<Sum, Terms<Real>> && std::is_same_v<Data, Charged<Real>>) {
      on_i.charge_energy += Real(0.5) * terms.charge_energy;
      on_j.charge_energy += Real(0.5) * terms.charge_energy;
    }
  }
};

/// The same for `central_force`.
template <class Force>
struct ForceAlone {
  Force force;

  template <class Real, class... Data>
  PLESIO_FUNCTION Real operator()(Pair<Real> const& pair, Data const&... data) const {
    return force(pair, data...).force_over_r;
  }
};

/// The same with Ewald's charges, where `Force` has Coulomb's. It is twice as fast as with erfc and
/// exp.
template <class Force, class Scalar>
struct ScreenedForce {
  Force force;
  Scalar per_square;
  Scalar c[screening_terms]{};

  ScreenedForce(Force const& bare, std::array<double, screening_terms> const& screening)
      : force(bare), per_square(2 / bare.charge_cutoff_squared) {
    std::copy(screening.begin(), screening.end(), c);
  }

  template <class Real>
  PLESIO_FUNCTION Real operator()(Pair<Real> const& pair, Charged<Real> const& a,
                                  Charged<Real> const& b) const {
    Real const u = pair.squared_distance * per_square - 1;
    Real const u2 = u * u;
    // Estrin's scheme has few steps that wait for each other.
    auto const cubic = [&](int n) {
      return (c[n] + c[n + 1] * u) + (c[n + 2] + c[n + 3] * u) * u2;
    };
    Real const screening = cubic(0) + (cubic(4) + cubic(8) * (u2 * u2)) * (u2 * u2);
    return force(pair, a, b).force_over_r -
           math::select(pair.squared_distance < force.charge_cutoff_squared,
                        force.constant * a.charge * b.charge * screening, 0);
  }
};

}  // namespace plesio::potentials::detail
