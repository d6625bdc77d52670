// A force pass with types and charges on the protein, whose atoms are in the order of their file.

#include <Kokkos_Core.hpp>

#include <plesio/plesio.hpp>

#include "md_systems.hpp"
#include "suite.hpp"
#include "support/upload.hpp"

namespace plesio::perf {
namespace {

template <class Real>
struct Atom {
  Real charge;
  Int<Real> type;
};

template <class Real>
struct alignas(2 * sizeof(Real)) Coefficients {
  Real repulsion, attraction;
};

/// Lennard-Jones by type, and a reaction field.
template <class Scalar>
struct ChargedPass {
  Coefficients<Scalar> const* table;
  int types;
  Kokkos::View<int*> type;
  Kokkos::View<double*> charge;
  Kokkos::View<double* [3]> f;

  KOKKOS_FUNCTION Atom<Scalar> operator()(int i) const {
    return {static_cast<Scalar>(charge(i)), type(i)};
  }

  template <class Real>
  KOKKOS_FUNCTION void operator()(Pair<Real> const& pair, Atom<Real> const& a, Atom<Real> const& b,
                                  Triple<Real>& on_i, Triple<Real>& on_j) const {
    Coefficients<Real> const own = math::lookup(table, a.type * types + b.type);
    Real const inverse = math::rsqrt(pair.squared_distance);
    Real const r2 = inverse * inverse;
    Real const r6 = r2 * r2 * r2;
    Triple<Real> const force = (r2 * r6 * (own.repulsion * r6 - own.attraction) +
                                a.charge * b.charge * (r2 * inverse - Real(1e-3))) *
                               pair.vector;
    on_i -= force;
    on_j += force;
  }

  KOKKOS_FUNCTION void operator()(int i, Triple<Scalar> const& force) const {
    for (int k = 0; k < 3; ++k) f(i, k) = force[k];
  }
};

/// The readers take no charges or coefficients, so it makes some up for each type.
template <class Scalar>
void time_charged_pass(benchmark::State& state, std::string const& name) {
  support::System const system = rhodo_in_file_order(name);
  int const types = *std::max_element(system.types.begin(), system.types.end()) + 1;
  std::vector<Coefficients<Scalar>> table;
  for (int n = 0; n < types * types; ++n) {
    int const both = n % types + n / types;
    auto const size = static_cast<Scalar>(1 + both);
    table.push_back({size * size, size});
  }
  std::vector<double> charges;
  charges.reserve(system.types.size());
  for (int const type : system.types) charges.push_back(type % 5 - 2);
  auto const coefficients = support::copy_to(Space(), "coefficients", table);
  ChargedPass<Scalar> const pass{
      coefficients.data(), types, support::copy_to(Space(), "types", system.types),
      support::copy_to(Space(), "charges", charges), Kokkos::View<double* [3]>("f", system.size())};
  Rules rules(10);
  rules.special.fill(Special::drop);
  VerletList<Space, Scalar> pairs(Space(), rules, 2);
  pairs.update(support::upload(Space(), system), system.box);
  Suite::measure(state, [&] {
    sum_interactions<Triple<Scalar>>(with_data(pairs, pass), in_lanes(pass), pass);
    detail::wait_for(Space());
  });
}

}  // namespace

void add_charged_passes(Suite& suite, std::string const& name) {
  if (name.rfind("rhodo", 0) != 0) return;
  suite.add(name + "/charges/double", [=](auto& state) { time_charged_pass<double>(state, name); });
  suite.add(name + "/charges/mixed", [=](auto& state) { time_charged_pass<float>(state, name); });
}

}  // namespace plesio::perf
