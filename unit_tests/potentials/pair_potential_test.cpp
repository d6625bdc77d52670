// The pair potentials against LAMMPS.

#include <iomanip>
#include <sstream>

#include <plesio/potentials/pair_potential.hpp>

#include "harness/errors.hpp"
#include "potentials/own_forces.hpp"

namespace plesio::test {
namespace {

using potentials::Coulomb;
using potentials::Ewald;
using potentials::LennardJones;
using potentials::Morse;
using potentials::NoCharges;
using potentials::PairPotential;
using potentials::PairSettings;
using potentials::TypePair;

class PairPotentials : public EachKernels {
 protected:
  template <class Form, class Charges, class... More>
  void expect_lammps(std::string const& commands, std::vector<TypePair<Form>> const& pairs,
                     PairSettings<Charges> const& settings, More const&... more) const {
    if (!has_lammps_program()) GTEST_SKIP() << "LAMMPS was not found";
    SCOPED_TRACE(commands);
    auto const expected = lammps_forces(system, commands);
    if (!expected) FAIL() << "LAMMPS has refused that";
    expect_potential(
        [&](auto real) {
          return PairPotential<Form, Charges, Space, decltype(real)>(Space(), pairs, settings);
        },
        system, *expected, GetParam(), more...);
  }

  ChargedSystem system = rattled(2, 3, 4);
  std::vector<TypePair<LennardJones>> mixture{
      {1, 1, {0.01, 2.7}, 6}, {2, 1, {0.02, 2.4}, 5}, {2, 2, {0.005, 2.9}, 5.5}};
  std::string coefficients =
      "pair_coeff 1 1 0.01 2.7 6\npair_coeff 1 2 0.02 2.4 5\npair_coeff 2 2 0.005 2.9 5.5\n";
};
PLESIO_ON_EACH_KERNELS(PairPotentials);

/// That of LAMMPS's metal units.
constexpr double coulomb_constant = 14.399645;

TEST_P(PairPotentials, LennardJonesIsThatOfLammps) {
  expect_lammps<LennardJones, NoCharges>(
      "pair_style lj/cut 6\npair_coeff * * 0.01 2.7\npair_modify shift yes",
      {{1, 1, {0.01, 2.7}, 6}}, {{}, true});
  expect_lammps<LennardJones, NoCharges>("pair_style lj/cut 6\n" + coefficients, mixture, {});
  expect_lammps<LennardJones, NoCharges>(
      "special_bonds lj/coul 0 0.25 0.5\npair_style lj/cut 6\npair_modify shift yes\n" +
          coefficients,
      mixture, {{}, true, {0, 0.25, 0.5}});
}

/// Up to three elements have a kernel of their own.
TEST_P(PairPotentials, LennardJonesOfMoreElementsIsThatOfLammps) {
  for (int const elements : {3, 4}) {
    system = rattled(elements, 3, 4);
    std::vector<TypePair<LennardJones>> pairs;
    std::ostringstream commands;
    commands << "pair_style lj/cut 6";
    for (int a = 1; a <= elements; ++a) {
      for (int b = a; b <= elements; ++b) {
        auto const& own = pairs.emplace_back(TypePair<LennardJones>{
            a, b, {(3 * a + b) / 256.0, 2.5 + (a - b) / 16.0}, 6 - (a * b) / 8.0});
        commands << std::setprecision(17) << "\npair_coeff " << a << ' ' << b << ' '
                 << own.form.epsilon << ' ' << own.form.sigma << ' ' << own.cutoff;
      }
    }
    expect_lammps<LennardJones, NoCharges>(commands.str(), pairs, {});
  }
}

TEST_P(PairPotentials, MorseIsThatOfLammps) {
  expect_lammps<Morse, NoCharges>(
      "special_bonds lj/coul 0 1 1\npair_style morse 6\npair_coeff * * 0.3 1.4 2.9",
      {{1, 1, {0.3, 1.4, 2.9}, 6}}, {{}, false, {0, 1, 1}});
  expect_lammps<Morse, NoCharges>(
      "pair_style morse 6\npair_coeff * * 0.3 1.4 2.9\npair_coeff 1 2 0.2 1.1 3.1 5\npair_modify "
      "shift yes",
      {{1, 1, {0.3, 1.4, 2.9}, 6}, {2, 2, {0.3, 1.4, 2.9}, 6}, {1, 2, {0.2, 1.1, 3.1}, 5}},
      {{}, true});
}

TEST_P(PairPotentials, ChargesAreThoseOfLammps) {
  auto const charges = support::copy_to(Space(), "charges", system.charges);
  std::string const special = "special_bonds lj 0 0 0.5 coul 0 0.3 0.8\n";
  expect_lammps<LennardJones, Coulomb>(
      special +
          "pair_style lj/cut/coul/cut 6 5.3\npair_coeff 1 1 0.01 2.7 6 5.3\npair_coeff 1 2 0.02 "
          "2.4 5 5.3\npair_coeff 2 2 0.005 2.9 5.5 5.3",
      mixture, {{5.3, coulomb_constant}, false, {0, 0, 0.5}, {0, 0.3, 0.8}}, charges);
  std::string const ewald =
      "\npair_modify table 0\nkspace_style ewald 1e-3\nkspace_modify gewald 0.35 compute no";
  expect_lammps<LennardJones, Ewald>(
      special + "pair_style lj/cut/coul/long 6 7\n" + coefficients + ewald, mixture,
      {{7, coulomb_constant, 0.35}, false, {0, 0, 0.5}, {0, 0.3, 0.8}}, charges);
  expect_lammps<Morse, Ewald>(
      special +
          "pair_style hybrid/overlay morse 6 coul/long 7\npair_coeff * * morse 0.3 1.4 "
          "2.9\npair_coeff * * coul/long" +
          ewald,
      {{1, 1, {0.3, 1.4, 2.9}, 6}, {1, 2, {0.3, 1.4, 2.9}, 6}, {2, 2, {0.3, 1.4, 2.9}, 6}},
      {{7, coulomb_constant, 0.35}, false, {0, 0, 0.5}, {0, 0.3, 0.8}}, charges);
}

TEST_P(PairPotentials, SwitchedLennardJonesIsThatOfLammps) {
  using potentials::SwitchedLennardJones;
  expect_lammps<SwitchedLennardJones, Ewald>(
      "special_bonds lj 0 0 0.5 coul 0 0.3 0.8\npair_style lj/charmm/coul/long 4 6 7\n"
      "pair_coeff 1 1 0.01 2.7\npair_coeff 1 2 0.02 2.4\npair_coeff 2 2 0.005 2.9\n"
      "pair_modify table 0\nkspace_style ewald 1e-3\nkspace_modify gewald 0.35 compute no",
      {{1, 1, {0.01, 2.7, 4}, 6}, {1, 2, {0.02, 2.4, 4}, 6}, {2, 2, {0.005, 2.9, 4}, 6}},
      {{7, coulomb_constant, 0.35}, false, {0, 0, 0.5}, {0, 0.3, 0.8}},
      support::copy_to(Space(), "charges", system.charges));
  EXPECT_TRUE(refuses(
      [] {
        return PairPotential<SwitchedLennardJones>(Space(), {{1, 1, {1, 1, 3}, 3}});
      },
      "below its cutoff"));
}

/// In mixed precision that is a polynomial, up to some product of the splitting and the cutoff.
TEST_P(PairPotentials, EwaldForceOfOnePairIsExactToFiveDigitsOfTheBareOne) {
  support::System two(io::Snapshot{{{1, 1, 1}, {1, 1, 1}}, Box::periodic(30, 30, 30), {}, {1, 1}});
  auto const charges = support::copy_to(Space(), "charges", std::vector<double>{1, 1});
  for (double const splitting : {0.0, 0.2, 0.325, 0.5}) {
    PairPotential<LennardJones, Ewald, Space, float> const potential(Space(), {{1, 1, {0, 0}, 0}},
                                                                     {{10, 1, splitting}});
    for (int n = 0; n < 20; ++n) {
      double const r = 0.49 + n / 2.0;
      double const x = splitting * r;
      two.positions[1][0] = 1 + r;
      Forces const found = own_forces<Triple<float>, float>(potential, two, GetParam(), charges);
      EXPECT_NEAR(found.forces[1][0] * r * r, std::erfc(x) + M_2_SQRTPI * x * std::exp(-x * x),
                  1e-5)
          << splitting << " at " << r;
    }
  }
}

TEST_P(PairPotentials, RefuseBadParametersAndUnknownTypes) {
  auto const make = [](std::vector<TypePair<LennardJones>> const& pairs) {
    return PairPotential<LennardJones>(Space(), pairs);
  };
  EXPECT_TRUE(refuses([&] { return make({}); }, "at least one pair"));
  EXPECT_TRUE(refuses(
      [&] {
        return make({mixture[0], mixture[2]});
      },
      "between types 1 and 2 is missing"));
  EXPECT_TRUE(refuses([&] { return make({{-1, -1, {1, 1}, 2}}); }, "a type must be from 0"));
  EXPECT_TRUE(refuses([&] { return make({{1, 1, {NAN, 1}, 2}}); }, "must be finite"));
  EXPECT_TRUE(refuses([&] { return make({{1, 1, {1, 1}, -2}}); }, "not negative"));
  system.types[17] = 3;
  auto const potential = make(mixture);
  auto const twice = [&] {
    for (int n = 0; n < 2; ++n) own_forces<Vector, double>(potential, system, GetParam());
  };
  EXPECT_TRUE(refuses(twice, "the type of particle 17"));
}

}  // namespace
}  // namespace plesio::test
