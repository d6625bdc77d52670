#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <vector>

#include <plesio/potentials/files.hpp>
#include <plesio/potentials/tables.hpp>
#include <plesio/potentials/terms.hpp>
#include <plesio/rules.hpp>

namespace plesio::potentials {

/// A potential that runs on `sum_rows`, and so stores the sums of ghosts too. Use it by the names
/// in stillinger_weber.hpp and tersoff.hpp. See terms.hpp for what all potentials share.
template <class Form, class ExecutionSpace, class Real>
class ThreeBody {
  using PairEntry = typename Form::template PairEntry<Real>;
  using TripletEntry = typename Form::template TripletEntry<Real>;

 public:
  /// Throws `InvalidInput` if the file lacks one of the `elements` or an entry for three of them,
  /// has two, or has one whose numbers are out of range.
  ThreeBody(ExecutionSpace const& exec, typename Form::File const& file, Elements const& elements)
      : used_(detail::used_elements(file, elements)), types_(exec, used_.of_type) {
    std::vector<std::vector<double>> const numbers = Form::numbers(file, used_);
    std::vector<PairEntry> pairs;
    std::vector<TripletEntry> triplets;
    int const size = used_.size();
    for (int n = 0; n < size * size * size; ++n) {
      triplets.push_back(Form::template triplet_entry<Real>(numbers[n]));
      bool const is_pair = n % size == n / size % size;
      if (is_pair) pairs.push_back(Form::template pair_entry<Real>(numbers[n]));
      cutoff_ = std::max(cutoff_, Form::cutoff(numbers[n], is_pair));
    }
    pairs_ = detail::upload(exec, pairs);
    triplets_ = detail::upload(exec, triplets);
    pair_ = pairs.front();
    triplet_ = triplets.front();
  }

  [[nodiscard]] Rules rules() const { return {cutoff_}; }

  template <class Sum, class Pairs, class Types, class Store>
  void compute(Pairs const& pairs, Types const& types, Store const& store) const {
    if (used_.size() == 1) {
      auto const one = function<false>();
      return sum_rows<Sum>(pairs, detail::OneElement<Function<false>>{one}, in_lanes(one.passes()),
                           store);
    }
    types_.with(types, [&](auto const& element) {
      sum_rows<Sum>(with_data(pairs, element), function<true>(),
                    in_lanes(function<true>().passes()), store);
    });
  }

 private:
  template <bool is_mixture>
  using Function = typename Form::template Function<Real, is_mixture>;

  template <bool is_mixture>
  [[nodiscard]] Function<is_mixture> function() const {
    return {{pairs_.data(), pair_}, {triplets_.data(), triplet_}, used_.size()};
  }

  detail::UsedElements used_;
  detail::TypeMap<ExecutionSpace> types_;
  double cutoff_ = 0;
  detail::Table<ExecutionSpace, PairEntry> pairs_;
  detail::Table<ExecutionSpace, TripletEntry> triplets_;
  PairEntry pair_{};
  TripletEntry triplet_{};
};

namespace detail {

/// The elements of a bond's two atoms: the row of their entry, and the second's own number.
template <class Real, bool is_mixture>
struct BondElements {
  Int<Real> both;
  Int<Real> other;

  PLESIO_FUNCTION void name(Int<Real> const& a, Int<Real> const& b, int elements) {
    both = a * elements + b;
    other = b;
  }
  [[nodiscard]] PLESIO_FUNCTION Int<Real> pair() const { return both; }
  [[nodiscard]] PLESIO_FUNCTION Int<Real> triplet(BondElements const& third, int elements) const {
    return both * elements + third.other;
  }
};

template <class Real>
struct BondElements<Real, false> {
  PLESIO_FUNCTION void name(Int<Real> const& /*a*/, Int<Real> const& /*b*/, int /*elements*/) {}
  [[nodiscard]] PLESIO_FUNCTION Int<Real> pair() const { return 0; }
  [[nodiscard]] PLESIO_FUNCTION Int<Real> triplet(BondElements const& /*third*/,
                                                  int /*elements*/) const {
    return 0;
  }
};

/// The bond `n` places after bond `k`, in a row that goes round.
PLESIO_FUNCTION int after(int k, int n, int size) { return k + n < size ? k + n : k + n - size; }

/// An entry with these members.
template <class Entry, class Real, class... Numbers>
Entry entry_of(Numbers... numbers) {
  return {static_cast<Real>(numbers)...};
}

}  // namespace detail
}  // namespace plesio::potentials
