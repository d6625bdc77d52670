#pragma once

/// \file
/// Potentials between two particles: LAMMPS's `lj/cut`, `lj/charmm` and `morse`, with the charges
/// of its `coul/cut` and `coul/long`. See terms.hpp for what all potentials share.

#include <Kokkos_Core.hpp>
#include <type_traits>
#include <vector>

#include <plesio/potentials/pair_force.hpp>
#include <plesio/potentials/tables.hpp>
#include <plesio/potentials/terms.hpp>
#include <plesio/rules.hpp>

namespace plesio::potentials {

/// `Form` is `LennardJones`, `SwitchedLennardJones` or `Morse`, and `Charges` is `NoCharges`,
/// `Coulomb` or `Ewald`.
template <class Form, class Charges = NoCharges,
          class ExecutionSpace = Kokkos::DefaultExecutionSpace, class Real = double>
class PairPotential {
  static constexpr bool has_charges = !std::is_same_v<Charges, NoCharges>;
  static constexpr bool is_ewald = std::is_same_v<Charges, Ewald>;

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
    first_ = {{entries.front(), extras.front()}};
  }

  [[nodiscard]] Rules const& rules() const { return tables_.rules; }

  template <class Sum, class Pairs, class Types, class Store>
  void compute(Pairs const& pairs, Types const& types, Store const& store) const {
    static_assert(!has_charges, "this potential needs the charges too");
    if (!tables_.is_uniform)
      return by_element<Sum>(
          pairs, types, [](auto const& element) { return element; }, store);
    if constexpr (is_cheap<Sum>) {
      sum_interactions<Sum>(pairs, force_alone(first_), store);
    } else {
      auto const one = sharing(first_);
      sum_interactions<Sum>(pairs, in_lanes(detail::OneElement<std::decay_t<decltype(one)>>{one}),
                            store);
    }
  }

  /// `charges(i)` is the charge of a particle or a ghost.
  template <class Sum, class Pairs, class Types, class Values, class Store>
  void compute(Pairs const& pairs, Types const& types, Values const& charges,
               Store const& store) const {
    static_assert(has_charges, "this potential has no charges");
    auto const load = [&](auto const& element) {
      return detail::LoadCharged<Real, std::decay_t<decltype(element)>, Values>{element, charges};
    };
    by_element<Sum>(pairs, types, load, store);
  }

 private:
  using Few = detail::FewPairs<Real, has_charges>;
  template <class Numbers>
  using Force = detail::PairForce<Form, Charges, Real, Numbers>;

  /// Whether it is faster as a `central_force`.
  template <class Sum>
  static constexpr bool is_cheap =
      std::is_same_v<Form, LennardJones>&& std::is_same_v<Sum, Triple<Real>> &&
      (!has_charges || std::is_same_v<Real, float>);

  /// `load_of(element)` gives the loop's data.
  template <class Sum, class Pairs, class Types, class LoadOf, class Store>
  void by_element(Pairs const& pairs, Types const& types, LoadOf const& load_of,
                  Store const& store) const {
    types_.with(types, [&](auto const& element) {
      if constexpr (is_cheap<Sum>) {
        if (tables_.elements <= Few::most_elements && (has_charges || !tables_.has_levels) &&
            (!is_ewald || tables_.screening)) {
          typename Few::template Code<std::decay_t<decltype(element)>> const code{element};
          return sum_interactions<Sum>(with_data(pairs, load_of(code)), force_alone(Few(tables_)),
                                       store);
        }
      }
      detail::ManyPairs<Real> const all{entries_.data(), extras_.data(), tables_.elements};
      sum_interactions<Sum>(with_data(pairs, load_of(element)), in_lanes(sharing(all)), store);
    });
  }

  template <class Numbers>
  [[nodiscard]] detail::Sharing<Force<Numbers>> sharing(Numbers const& numbers) const {
    return {{numbers, static_cast<Real>(charges_.cutoff * charges_.cutoff),
             static_cast<Real>(charges_.constant), static_cast<Real>(charges_.splitting)}};
  }

  template <class Numbers>
  [[nodiscard]] auto force_alone(Numbers const& numbers) const {
    auto const all = sharing(numbers).force;
    if constexpr (is_ewald) {
      using Bare = detail::PairForce<Form, Coulomb, Real, Numbers>;
      // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `by_element` has checked it.
      auto const& screening = *tables_.screening;
      return central_force(detail::ScreenedForce<Bare, Real>(
          {numbers, all.charge_cutoff_squared, all.constant, 0}, screening));
    } else {
      return central_force(detail::ForceAlone<Force<Numbers>>{all});
    }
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
      Vector const own = form.coefficients(cutoff);
      double const squared = cutoff * cutoff;
      rows.push_back({a, b, own, cutoff,
                      shifts && cutoff > 0
                          ? Form::at(squared, 1 / squared, own[0], own[1], own[2], squared).energy
                          : 0});
    }
    return rows;
  }

  Ewald charges_;
  detail::PairTables tables_;
  detail::TypeMap<ExecutionSpace> types_;
  detail::Table<ExecutionSpace, detail::PairEntry<Real>> entries_;
  detail::Table<ExecutionSpace, detail::PairExtra<Real>> extras_;
  detail::OnePair<Real> first_{};
};

}  // namespace plesio::potentials
