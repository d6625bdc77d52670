#pragma once

/// \file
/// Potentials between two particles: LAMMPS's `lj/cut` and `morse`, with the charges of its
/// `coul/cut` and `coul/long`. See terms.hpp for what all potentials share.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>
#include <vector>

#include <plesio/potentials/tables.hpp>
#include <plesio/potentials/terms.hpp>
#include <plesio/rules.hpp>

namespace plesio::potentials {

/// The energy of a pair, and its repulsive force over its distance.
template <class Real>
struct Radial {
  Real energy;
  Real force_over_r;
};

/// 4 ε ((σ / r)¹² - (σ / r)⁶).
struct LennardJones {
  double epsilon;
  double sigma;

  /// \cond
  [[nodiscard]] Vector coefficients() const { return {24 * epsilon, sigma * sigma, 0}; }

  template <class Real, class Number>
  PLESIO_FUNCTION static Radial<Real> at(Real const& /*squared*/, Real const& inverse_square,
                                         Number const& strength, Number const& sigma_squared,
                                         Number const& /*unused*/) {
    Real const s2 = sigma_squared * inverse_square;
    Real const s6 = s2 * s2 * s2;
    Real const scale = strength * s6;
    return {scale * (s6 - 1) * Real(1.0 / 6), scale * (2 * s6 - 1) * inverse_square};
  }
  /// \endcond
};

/// depth (exp(-2 α (r - r0)) - 2 exp(-α (r - r0))).
struct Morse {
  double depth;
  double alpha;
  double r0;

  /// \cond
  [[nodiscard]] Vector coefficients() const { return {depth, alpha, r0}; }

  template <class Real, class Number>
  PLESIO_FUNCTION static Radial<Real> at(Real const& squared, Real const& /*inverse_square*/,
                                         Number const& well, Number const& steepness,
                                         Number const& minimum) {
    Real const inverse = math::rsqrt(squared);
    Real const e = math::exp(steepness * (minimum - squared * inverse));
    return {well * e * (e - 2), 2 * well * steepness * e * (e - 1) * inverse};
  }
  /// \endcond
};

struct NoCharges {};

/// `constant` times the product of two charges over their distance, up to `cutoff`.
struct Coulomb {
  double cutoff;
  double constant;
};

/// The part of an Ewald sum that is in real space: the same times erfc(`splitting` r). Like LAMMPS,
/// it takes erfc from formula 7.1.26 of Abramowitz and Stegun, which is within 1.5e-7.
struct Ewald {
  double cutoff;
  double constant;
  double splitting;
};

/// The potential between two types, in either order.
template <class Form>
struct TypePair {
  int a;
  int b;
  Form form;
  double cutoff;
};

template <class Charges = NoCharges>
struct PairSettings {
  Charges charges{};
  /// Whether the energy of the form is shifted to be zero at its cutoff.
  bool shifts = false;
  /// For 1-2, 1-3 and 1-4 partners. The particles need `special_counts` unless all are 1.
  std::array<double, 3> weights{1, 1, 1};
  std::array<double, 3> charge_weights{1, 1, 1};
};

namespace detail {

/// A `TypePair` of any form.
struct PairRow {
  int a;
  int b;
  Vector coefficients;
  double cutoff;
  double shift;
};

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
  std::array<double, 4> charge_weights;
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

template <class Real, class Element, class Charges>
struct LoadCharged {
  Element element;
  Charges charges;

  KOKKOS_FUNCTION Charged<Real> operator()(int i) const {
    return {static_cast<Real>(charges(i)), element(i)};
  }
};

template <class Form, class Charges, class Scalar, bool is_mixture>
struct PairForce {
  Entries<PairEntry, Scalar, is_mixture> entries;
  Entries<PairExtra, Scalar, is_mixture> extras;
  int elements;
  Scalar charge_cutoff_squared, constant, splitting;

  template <class Real, class Sum>
  PLESIO_FUNCTION void operator()(Pair<Real> const& pair, Int<Real> const& a, Int<Real> const& b,
                                  Sum& on_i, Sum& on_j) const {
    Radial<Real> const terms = short_range(pair, row_of(pair, a, b), 1 / pair.squared_distance);
    share(on_i, on_j, pair.vector, terms.force_over_r * pair.vector, terms.energy);
  }

  template <class Real, class Sum>
  PLESIO_FUNCTION void operator()(Pair<Real> const& pair, Charged<Real> const& a,
                                  Charged<Real> const& b, Sum& on_i, Sum& on_j) const {
    Int<Real> const row = row_of(pair, a.element, b.element);
    Real const inverse = math::rsqrt(pair.squared_distance);
    Real const inverse_square = inverse * inverse;
    Real const weight = entries.template at<Real>(row).charge_weight;
    Radial<Real> const form = short_range(pair, row, inverse_square);
    Real const bare = math::select(pair.squared_distance < charge_cutoff_squared,
                                   constant * a.charge * b.charge * inverse, 0);
    Real energy = weight;
    Real force = weight;
    if constexpr (std::is_same_v<Charges, Ewald>) {
      Real const x = splitting * pair.squared_distance * inverse;
      Real const gaussian = math::exp(-x * x);
      Real const t = 1 / (1 + Real(0.3275911) * x);
      Real const series =
          Real(0.254829592) +
          t * (Real(-0.284496736) +
               t * (Real(1.421413741) + t * (Real(-1.453152027) + t * Real(1.061405429))));
      energy = t * series * gaussian + (weight - 1);
      force = energy + Real(1.12837917) * x * gaussian;
    }
    share(on_i, on_j, pair.vector,
          (form.force_over_r + bare * force * inverse_square) * pair.vector,
          form.energy + bare * energy);
  }

  template <class Real>
  [[nodiscard]] PLESIO_FUNCTION Int<Real> row_of(Pair<Real> const& pair, Int<Real> const& a,
                                                 Int<Real> const& b) const {
    return pair.special * (elements * elements) + a * elements + b;
  }

  template <class Real>
  [[nodiscard]] PLESIO_FUNCTION Radial<Real> short_range(Pair<Real> const& pair,
                                                         Int<Real> const& row,
                                                         Real const& inverse_square) const {
    auto const& entry = entries.template at<Real>(row);
    auto const& extra = extras.template at<Real>(row);
    Radial<Real> const terms =
        Form::at(pair.squared_distance, inverse_square, entry.first, entry.second, extra.third);
    if constexpr (is_mixture) {
      auto const is_within = pair.squared_distance < entry.squared_cutoff;
      return {math::select(is_within, terms.energy - extra.shift, 0),
              math::select(is_within, terms.force_over_r, 0)};
    } else {
      return {terms.energy - extra.shift, terms.force_over_r};
    }
  }
};

/// The force of Lennard-Jones alone, for one element or for up to three.
template <class Scalar>
struct FewLennardJones {
  static constexpr int most_elements = 3;

  /// By the sum of two codes: the two coefficients, and the squared cutoff.
  Scalar firsts[8]{}, seconds[8]{}, squared_cutoffs[8]{};

  explicit FewLennardJones(PairTables const& tables) {
    int const size = std::min(tables.elements, +most_elements);
    for (int n = 0; n < size * size; ++n) {
      PairRow const& row = tables.rows[n / size * tables.elements + n % size];
      int const both = code_of(n / size) + code_of(n % size);
      firsts[both] = static_cast<Scalar>(row.coefficients[0]);
      seconds[both] = static_cast<Scalar>(row.coefficients[1]);
      squared_cutoffs[both] = static_cast<Scalar>(row.cutoff * row.cutoff);
    }
  }

  /// Each two codes have a sum of their own.
  PLESIO_FUNCTION static int code_of(int element) { return element * (element + 1) / 2; }

  template <class Element>
  struct Code {
    Element element;

    KOKKOS_FUNCTION int operator()(int i) const { return code_of(element(i)); }
  };

  template <class Real>
  PLESIO_FUNCTION Real operator()(Real const& squared) const {
    return LennardJones::at(squared, 1 / squared, firsts[0], seconds[0], Scalar{}).force_over_r;
  }

  template <class Real>
  PLESIO_FUNCTION Real operator()(Real const& squared, Int<Real> const& a,
                                  Int<Real> const& b) const {
    Int<Real> const both = a + b;
    Radial<Real> const terms = LennardJones::at(squared, 1 / squared, math::pick(firsts, both),
                                                math::pick(seconds, both), Real{});
    return math::select(squared < math::pick(squared_cutoffs, both), terms.force_over_r, 0);
  }
};

}  // namespace detail

/// `Form` is `LennardJones` or `Morse`, and `Charges` is `NoCharges`, `Coulomb` or `Ewald`.
template <class Form, class Charges = NoCharges,
          class ExecutionSpace = Kokkos::DefaultExecutionSpace, class Real = double>
class PairPotential {
  static constexpr bool has_charges = !std::is_same_v<Charges, NoCharges>;

 public:
  /// Throws `InvalidInput` unless `pairs` name each two of the types that they name, with finite
  /// numbers and cutoffs that are not negative. If they name two twice, the last counts.
  PairPotential(ExecutionSpace const& exec, std::vector<TypePair<Form>> const& pairs,
                PairSettings<Charges> const& settings = PairSettings<Charges>())
      : charges_(charges_of(settings.charges)),
        tables_(detail::pair_tables(rows_of(pairs, settings.shifts),
                                    PairSettings<Ewald>{charges_, settings.shifts, settings.weights,
                                                        settings.charge_weights})),
        types_(exec, tables_.element_of_type) {
    std::vector<detail::PairEntry<Real>> entries;
    std::vector<detail::PairExtra<Real>> extras;
    for (detail::PairRow const& row : tables_.rows) {
      auto const own = triple_cast<Real>(row.coefficients);
      double const weight = tables_.charge_weights[4 * entries.size() / tables_.rows.size()];
      entries.push_back(
          {own[0], own[1], static_cast<Real>(row.cutoff * row.cutoff), static_cast<Real>(weight)});
      extras.push_back({own[2], static_cast<Real>(row.shift)});
    }
    entries_ = detail::upload(exec, entries);
    extras_ = detail::upload(exec, extras);
    entry_ = entries.front();
    extra_ = extras.front();
  }

  [[nodiscard]] Rules const& rules() const { return tables_.rules; }

  template <class Sum, class Pairs, class Types, class Store>
  void compute(Pairs const& pairs, Types const& types, Store const& store) const {
    static_assert(!has_charges, "this potential needs the charges too");
    if constexpr (std::is_same_v<Form, LennardJones> && std::is_same_v<Sum, Triple<Real>>) {
      using Few = detail::FewLennardJones<Real>;
      auto const few = central_force(Few(tables_));
      if (tables_.is_uniform) return sum_interactions<Sum>(pairs, few, store);
      if (tables_.elements <= Few::most_elements && !tables_.has_levels) {
        return types_.with(types, [&](auto const& element) {
          typename Few::template Code<std::decay_t<decltype(element)>> const code{element};
          sum_interactions<Sum>(with_data(pairs, code), few, store);
        });
      }
    } else if (tables_.is_uniform) {
      return sum_interactions<Sum>(
          pairs, in_lanes(detail::OneElement<Force<false>>{force<false>()}), store);
    }

    types_.with(types, [&](auto const& element) {
      sum_interactions<Sum>(with_data(pairs, element), in_lanes(force<true>()), store);
    });
  }

  /// `charges(i)` is the charge of a particle or a ghost.
  template <class Sum, class Pairs, class Types, class Values, class Store>
  void compute(Pairs const& pairs, Types const& types, Values const& charges,
               Store const& store) const {
    static_assert(has_charges, "this potential has no charges");
    types_.with(types, [&](auto const& element) {
      detail::LoadCharged<Real, std::decay_t<decltype(element)>, Values> const load{element,
                                                                                    charges};
      sum_interactions<Sum>(with_data(pairs, load), in_lanes(force<true>()), store);
    });
  }

 private:
  template <bool is_mixture>
  using Force = detail::PairForce<Form, Charges, Real, is_mixture>;

  template <bool is_mixture>
  [[nodiscard]] Force<is_mixture> force() const {
    return {{entries_.data(), entry_},
            {extras_.data(), extra_},
            tables_.elements,
            static_cast<Real>(charges_.cutoff * charges_.cutoff),
            static_cast<Real>(charges_.constant),
            static_cast<Real>(charges_.splitting)};
  }

  static Ewald charges_of(NoCharges /*none*/) { return {0, 0, -1}; }
  static Ewald charges_of(Coulomb const& cut) { return {cut.cutoff, cut.constant, -1}; }
  static Ewald charges_of(Ewald const& ewald) {
    if (!(ewald.splitting >= 0))
      throw InvalidInput("the splitting of an Ewald sum must not be negative");
    return ewald;
  }

  static std::vector<detail::PairRow> rows_of(std::vector<TypePair<Form>> const& pairs,
                                              bool shifts) {
    std::vector<detail::PairRow> rows;
    for (auto const& [a, b, form, cutoff] : pairs) {
      Vector const own = form.coefficients();
      double const squared = cutoff * cutoff;
      rows.push_back({a, b, own, cutoff,
                      shifts && cutoff > 0
                          ? Form::at(squared, 1 / squared, own[0], own[1], own[2]).energy
                          : 0});
    }
    return rows;
  }

  Ewald charges_;
  detail::PairTables tables_;
  detail::TypeMap<ExecutionSpace> types_;
  detail::Table<ExecutionSpace, detail::PairEntry<Real>> entries_;
  detail::Table<ExecutionSpace, detail::PairExtra<Real>> extras_;
  detail::PairEntry<Real> entry_{};
  detail::PairExtra<Real> extra_{};
};

}  // namespace plesio::potentials
