#pragma once

// How potentials keep their parameters where kernels can read them.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <plesio/error.hpp>
#include <plesio/pair_loops.hpp>

namespace plesio::potentials::detail {

template <class ExecutionSpace, class Value>
using Table = Kokkos::View<Value*, typename ExecutionSpace::memory_space>;

template <class ExecutionSpace, class Value>
Table<ExecutionSpace, Value> upload(ExecutionSpace const& exec, std::vector<Value> const& values) {
  return plesio::detail::view_of(exec, "plesio::potential", values);
}

/// Entries by element. If there is only one, functions take it from `only`, and ignore indices.
template <template <class> class Entry, class Scalar, bool is_mixture>
struct Entries {
  Entry<Scalar> const* all;
  Entry<Scalar> only;

  template <class Real>
  [[nodiscard]] PLESIO_FUNCTION decltype(auto) at([[maybe_unused]] Int<Real> const& index) const {
    if constexpr (is_mixture) {
      return math::lookup(all, index);
    } else {
      return (only);
    }
  }
};

/// Turns a particle's type into its element, counted from 0.
template <class Types>
struct ElementOf {
  Types types;
  int const* elements;
  int size;
  /// It gets one more than a particle whose type is not known.
  int* stranger;

  KOKKOS_FUNCTION int operator()(int i) const {
    auto const type = static_cast<std::int64_t>(types(i));
    int const element = type >= 0 && type < size ? elements[type] : -1;
    if (element >= 0) return element;
    *stranger = i + 1;
    return 0;
  }
};

template <class ExecutionSpace>
class TypeMap {
 public:
  /// Per type: its element, or -1.
  TypeMap(ExecutionSpace const& exec, std::vector<int> const& elements)
      : elements_(upload(exec, elements)) {}

  /// Calls `run(element_of)`, and reports a type that is not known.
  template <class Types, class Run>
  void with(Types const& types, Run const& run) const {
    run(ElementOf<Types>{types, elements_.data(), elements_.extent_int(0), stranger_.data()});
    if (int const i = std::exchange(stranger_(), 0); i > 0)
      throw InvalidInput("the potential does not know the type of particle " +
                         std::to_string(i - 1));
  }

 private:
  Table<ExecutionSpace, int> elements_;
  plesio::detail::Pinned<ExecutionSpace, int> stranger_{"plesio::potential::stranger"};
};

/// Gives a function of a pair and two elements the pairs of a single element.
template <class Function>
struct OneElement {
  Function function;

  template <class Real, class... Sums>
  PLESIO_FUNCTION auto operator()(Pair<Real> const& pair, Sums&... sums) const {
    return function(pair, Int<Real>(0), Int<Real>(0), sums...);
  }
};

}  // namespace plesio::potentials::detail
