#pragma once

/// \file
/// The embedded-atom method: LAMMPS's `eam`, `eam/alloy` and `eam/fs`. See terms.hpp for what all
/// potentials share.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <type_traits>
#include <vector>

#include <plesio/potentials/files.hpp>
#include <plesio/potentials/tables.hpp>
#include <plesio/potentials/terms.hpp>
#include <plesio/rules.hpp>

namespace plesio::potentials {
namespace detail {

/// A piece of a spline, for `t` from 0 to 1.
template <class Real>
struct alignas(4 * sizeof(Real)) Cubic {
  Real c3, c2, c1, c0;

  [[nodiscard]] PLESIO_FUNCTION Real value(Real const& t) const {
    return ((c3 * t + c2) * t + c1) * t + c0;
  }
  [[nodiscard]] PLESIO_FUNCTION Real slope(Real const& t) const {
    return (3 * t * c3 + 2 * c2) * t + c1;
  }
};

/// The pieces between some values, with the slopes that LAMMPS gives them.
std::vector<Cubic<double>> spline_through(std::vector<double> const& values);

/// Throws `InvalidInput` unless its tables are as long and as many as it says.
void check_tables(EamFile const& file);

/// Where splines have their pieces. Beyond the last they keep its final value and slope.
template <class Scalar>
struct Knots {
  Scalar per_step;
  /// Of each spline.
  int pieces;
  Scalar last;

  template <class Real>
  struct Place {
    Int<Real> piece;
    Real t;
  };

  template <class Real>
  [[nodiscard]] PLESIO_FUNCTION Place<Real> at(Real const& x) const {
    Real t = math::min(x * per_step, last);
    Int<Real> const piece = math::split(t);
    return {piece, t};
  }
};

/// What the second pass knows of an atom: the slope of its embedding energy.
template <class Real>
struct Embedded {
  Real slope;
  Int<Real> element;
};

template <class Scalar, bool is_alloy>
struct EamPairs {
  Cubic<Scalar> const* densities;
  Cubic<Scalar> const* pairs;
  Knots<Scalar> knots;
  int elements;

  template <class Indices>
  [[nodiscard]] PLESIO_FUNCTION auto piece(Cubic<Scalar> const* table,
                                           [[maybe_unused]] Indices const& a,
                                           [[maybe_unused]] Indices const& b,
                                           Indices const& k) const {
    if constexpr (is_alloy) {
      return math::lookup(table, (a * elements + b) * knots.pieces + k);
    } else {
      return math::lookup(table, k);
    }
  }

  /// The first pass: densities.
  template <class Real>
  PLESIO_FUNCTION void operator()(Pair<Real> const& pair, Int<Real> const& a, Int<Real> const& b,
                                  Real& on_i, Real& on_j) const {
    auto const [k, t] = knots.at(pair.squared_distance * math::rsqrt(pair.squared_distance));
    Real const to_a = piece(densities, a, b, k).value(t);
    on_i += to_a;
    on_j += is_alloy ? piece(densities, b, a, k).value(t) : to_a;
  }

  /// The second pass: forces.
  template <class Real, class Sum>
  PLESIO_FUNCTION void operator()(Pair<Real> const& pair, Embedded<Real> const& a,
                                  Embedded<Real> const& b, Sum& on_i, Sum& on_j) const {
    Real const inverse = math::rsqrt(pair.squared_distance);
    auto const [k, t] = knots.at(pair.squared_distance * inverse);
    Real const to_a = piece(densities, a.element, b.element, k).slope(t);
    Real const embedding =
        is_alloy ? a.slope * to_a + b.slope * piece(densities, b.element, a.element, k).slope(t)
                 : (a.slope + b.slope) * to_a;
    auto const own = piece(pairs, a.element, b.element, k);
    // The table has r times the energy. All else is ready by the time that it has been read.
    Real const value = own.value(t);
    Real const force_over_r = value * (inverse * inverse * inverse) -
                              (embedding + own.slope(t) * inverse) * (knots.per_step * inverse);
    share(on_i, on_j, pair.vector, force_over_r * pair.vector, value * inverse);
  }

  template <class Real, class Sum>
  PLESIO_FUNCTION void operator()(Pair<Real> const& pair, Real const& a, Real const& b, Sum& on_i,
                                  Sum& on_j) const {
    (*this)(pair, Embedded<Real>{a, 0}, Embedded<Real>{b, 0}, on_i, on_j);
  }
};

}  // namespace detail

/// Ghosts need what the first of its two passes has found for their owners. An `mpi::VerletList`
/// gives them that.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace, class Real = double>
class Eam {
 public:
  /// Throws `InvalidInput` if the file lacks one of the `elements`.
  Eam(ExecutionSpace const& exec, EamFile const& file, Elements const& elements)
      : used_(checked_elements(file, elements)),
        types_(exec, used_.of_type),
        cutoff_(file.cutoff),
        largest_density_(file.largest_density),
        density_knots_(knots<double>(file.embedding, file.density_step)),
        distance_knots_(knots<Real>(file.pair, file.distance_step)),
        embedding_(splines<double>(exec, file.embedding, used_.places)),
        densities_(splines<Real>(exec, file.density, used_pairs(file))),
        pairs_(splines<Real>(exec, file.pair, used_pairs(file))) {}

  [[nodiscard]] Rules rules() const { return {cutoff_}; }

  /// It keeps two values for each particle, so one thread at a time may call it.
  template <class Sum, class Pairs, class Types, class Store>
  void compute(Pairs const& pairs, Types const& types, Store const& store) const {
    by_element<Sum>(pairs, types, store, pairs.size(),
                    [&](auto const& load) { return with_owners_data(pairs, load); });
  }

  /// For a host that keeps ghosts itself, and so has more `particles` than rows. Between the
  /// passes, `to_ghosts(Real* values)` must give each ghost the value of its owner, in the order of
  /// the instance's work. The list must not have `PairOptions::newton`.
  template <class Sum, class Pairs, class Types, class Store, class Exchange>
  void compute(Pairs const& pairs, Types const& types, Store const& store, int particles,
               Exchange const& to_ghosts) const {
    by_element<Sum>(pairs, types, store, std::max(particles, pairs.size()), [&](auto const& load) {
      to_ghosts(embedded_.data());
      return with_data(pairs, load);
    });
  }

  /// \cond
  struct Single {
    KOKKOS_FUNCTION int operator()(int /*i*/) const { return 0; }
  };

  /// Stores what a density gives.
  template <class Element>
  struct Embed {
    Element element;
    detail::Cubic<double> const* splines;
    detail::Knots<double> knots;
    double largest;
    Real* slopes;
    /// Null if they are not needed.
    Real* energies;

    KOKKOS_FUNCTION void operator()(int i, Real density) const {
      // A negative density takes the first piece further.
      auto const [k, t] = knots.at(math::max<double>(density, 0));
      double const place = t + math::min<double>(density, 0) * knots.per_step;
      detail::Cubic<double> const& own = splines[element(i) * knots.pieces + k];
      double const slope = own.slope(place) * knots.per_step;
      slopes[i] = static_cast<Real>(slope);
      if (energies != nullptr)
        energies[i] = static_cast<Real>(own.value(place) + slope * math::max(density - largest, 0));
    }
  };

  template <class Element>
  struct Load {
    Element element;
    Real const* slopes;

    KOKKOS_FUNCTION auto operator()(int i) const {
      if constexpr (std::is_same_v<Element, Single>) {
        return slopes[i];
      } else {
        return detail::Embedded<Real>{slopes[i], element(i)};
      }
    }
  };

  template <class Store>
  struct AddEmbedding {
    Store store;
    Real const* energies;

    KOKKOS_FUNCTION void operator()(int i, Triple<Real> const& force) const { store(i, force); }
    KOKKOS_FUNCTION void operator()(int i, Terms<Real> terms) const {
      terms.energy += energies[i];
      store(i, terms);
    }
  };
  /// \endcond

 private:
  using Values = Kokkos::View<Real* [2], Kokkos::LayoutLeft, typename ExecutionSpace::memory_space>;
  template <class Scalar>
  using Splines = detail::Table<ExecutionSpace, detail::Cubic<Scalar>>;

  /// `carrying(load)` gives the pairs of the second pass.
  template <class Sum, class Pairs, class Types, class Store, class Carrying>
  void by_element(Pairs const& pairs, Types const& types, Store const& store, int particles,
                  Carrying const& carrying) const {
    if (embedded_.extent_int(0) < particles) {
      // A graph may have been captured with the old ones.
      retired_.push_back(embedded_);
      embedded_ = Values("plesio::eam", particles + particles / 4);
    }
    if (used_.size() == 1) return in_two_passes<Sum, false>(pairs, Single{}, store, carrying);
    types_.with(types, [&](auto const& element) {
      in_two_passes<Sum, true>(pairs, element, store, carrying);
    });
  }

  template <class Sum, bool is_alloy, class Pairs, class Element, class Store, class Carrying>
  void in_two_passes(Pairs const& pairs, Element const& element, Store const& store,
                     Carrying const& carrying) const {
    using Function = detail::EamPairs<Real, is_alloy>;
    Function const function{densities_.data(), pairs_.data(), distance_knots_, used_.size()};
    Real* const slopes = embedded_.data();
    Real* const energies =
        std::is_same_v<Sum, Terms<Real>> ? slopes + embedded_.extent(0) : nullptr;
    Embed<Element> const embed{element, embedding_.data(), density_knots_, largest_density_,
                               slopes,  energies};
    if constexpr (is_alloy) {
      sum_interactions<Real>(with_data(pairs, element), in_lanes(function), embed);
    } else {
      sum_interactions<Real>(pairs, in_lanes(detail::OneElement<Function>{function}), embed);
    }
    sum_interactions<Sum>(carrying(Load<Element>{element, slopes}), in_lanes(function),
                          AddEmbedding<Store>{store, energies});
  }

  static detail::UsedElements checked_elements(EamFile const& file, Elements const& elements) {
    detail::check_tables(file);
    return detail::used_elements(file, elements);
  }

  [[nodiscard]] std::vector<int> used_pairs(EamFile const& file) const {
    std::vector<int> places;
    for (int const a : used_.places) {
      for (int const b : used_.places)
        places.push_back(a * static_cast<int>(file.elements.size()) + b);
    }
    return places;
  }

  template <class Scalar>
  static detail::Knots<Scalar> knots(std::vector<EamFile::Values> const& tables, double step) {
    auto const size = static_cast<int>(tables.front().size());
    return {static_cast<Scalar>(1 / step), size, static_cast<Scalar>(size - 1)};
  }

  template <class Scalar>
  static Splines<Scalar> splines(ExecutionSpace const& exec,
                                 std::vector<EamFile::Values> const& tables,
                                 std::vector<int> const& places) {
    std::vector<detail::Cubic<Scalar>> all;
    for (int const place : places) {
      for (auto const& piece : detail::spline_through(tables[place])) {
        all.push_back({static_cast<Scalar>(piece.c3), static_cast<Scalar>(piece.c2),
                       static_cast<Scalar>(piece.c1), static_cast<Scalar>(piece.c0)});
      }
    }
    return detail::upload(exec, all);
  }

  detail::UsedElements used_;
  detail::TypeMap<ExecutionSpace> types_;
  double cutoff_;
  double largest_density_;
  detail::Knots<double> density_knots_;
  detail::Knots<Real> distance_knots_;
  Splines<double> embedding_;
  Splines<Real> densities_;
  Splines<Real> pairs_;
  mutable Values embedded_;
  mutable std::vector<Values> retired_;
};

}  // namespace plesio::potentials
