// The potentials that come from files, against LAMMPS.

#include <filesystem>
#include <regex>
#include <set>

#include <plesio/potentials/eam.hpp>
#include <plesio/potentials/stillinger_weber.hpp>
#include <plesio/potentials/tersoff.hpp>

#include "harness/errors.hpp"
#include "harness/files.hpp"
#include "potentials/own_forces.hpp"

namespace plesio::test {
namespace {

using potentials::Eam;
using potentials::Elements;
using potentials::StillingerWeber;
using potentials::Tersoff;
using Names = std::vector<std::string>;

class ManyBody : public EachKernels {
 protected:
  void SetUp() override {
    EachKernels::SetUp();
    if (!has_lammps_program() || !has_potential_files())
      GTEST_SKIP() << "LAMMPS or its potential files were not found";
  }
};
PLESIO_ON_EACH_KERNELS(ManyBody);

Elements in_order(Names const& names) {
  Elements elements;
  for (std::string const& name : names) elements[static_cast<int>(elements.size()) + 1] = name;
  return elements;
}

/// LAMMPS's name for the style of a file, or nothing.
std::string style_of(std::string const& path) {
  for (std::string const style : {"eam", "eam.alloy", "eam.fs", "sw", "tersoff"}) {
    if (path.size() > style.size() && path.substr(path.size() - style.size() - 1) == '.' + style)
      return style.size() > 3 && style[3] == '.' ? "eam/" + style.substr(4) : style;
  }
  return "";
}

std::string commands_for(std::string const& path, Names const& names) {
  std::string commands = "pair_style " + style_of(path) + "\npair_coeff * * " + path;
  for (std::string const& name : style_of(path) == "eam" ? Names() : names) commands += ' ' + name;
  return commands;
}

/// Calls `use(file, make)`, where `make(real, elements)` gives the potential of the file.
template <class Use>
void with_file(std::string const& path, Use const& use) {
  if (style_of(path) == "sw") {
    auto const file = potentials::read_stillinger_weber(path);
    use(file, [&](auto real, Elements const& elements) {
      return StillingerWeber<Space, decltype(real)>(Space(), file, elements);
    });
  } else if (style_of(path) == "tersoff") {
    auto const file = potentials::read_tersoff(path);
    use(file, [&](auto real, Elements const& elements) {
      return Tersoff<Space, decltype(real)>(Space(), file, elements);
    });
  } else {
    auto const file = potentials::read_eam(path);
    use(file, [&](auto real, Elements const& elements) {
      return Eam<Space, decltype(real)>(Space(), file, elements);
    });
  }
}

void expect_file(std::string const& path, Names const& names, double spacing, Kernels kernels) {
  SCOPED_TRACE(commands_for(path, names));
  ChargedSystem const system = rattled(static_cast<int>(names.size()), spacing);
  auto const expected = lammps_forces(system, commands_for(path, names));
  if (!expected) FAIL() << "LAMMPS has refused that";
  with_file(path, [&](auto const& /*file*/, auto const& make) {
    expect_potential([&](auto real) { return make(real, in_order(names)); }, system, *expected,
                     kernels);
  });
}

TEST_P(ManyBody, EamIsThatOfLammps) {
  expect_file(potential_file("Cu_u3.eam"), {"Cu_u3"}, 2.5, GetParam());
  // So dense a crystal is beyond the table of the embedding energy.
  expect_file(potential_file("Cu_u3.eam"), {"Cu_u3"}, 1.5, GetParam());
  expect_file(potential_file("NiAlH_jea.eam.alloy"), {"H", "Ni", "Al", "Ni"}, 2.5, GetParam());
  expect_file(potential_file("VFe_mm.eam.fs"), {"Fe", "V"}, 2.6, GetParam());
}

TEST_P(ManyBody, EamOfTwoFilesIsThatOfLammps) {
  Names const paths{potential_file("Al_jnp.eam"), potential_file("Ni_u3.eam")};
  ChargedSystem const system = rattled(2, 2.6);
  auto const expected = lammps_forces(
      system, "pair_style eam\npair_coeff 1 1 " + paths[0] + "\npair_coeff 2 2 " + paths[1]);
  if (!expected) FAIL() << "LAMMPS has refused that";
  auto const file = potentials::read_eam(paths);
  expect_potential(
      [&](auto real) { return Eam<Space, decltype(real)>(Space(), file, in_order(file.elements)); },
      system, *expected, GetParam());
}

TEST_P(ManyBody, StillingerWeberIsThatOfLammps) {
  expect_file(potential_file("Si.sw"), {"Si"}, 2.7, GetParam());
  expect_file(potential_file("GaN.sw"), {"N", "Ga"}, 2.3, GetParam());
  Folder const folder;
  // Other powers, and a tolerance.
  expect_file(folder.file("odd.sw", "X X X 2 2.1 1.8 21 0.9 -0.3 7 0.6 4.5 0.5 0.001\n"), {"X"},
              2.5, GetParam());
}

TEST_P(ManyBody, TersoffIsThatOfLammps) {
  expect_file(potential_file("Si.tersoff"), {"Si"}, 2.9, GetParam());
  expect_file(potential_file("SiC.tersoff"), {"C", "Si"}, 2.3, GetParam());
  expect_file(potential_file("GaN.tersoff"), {"Ga", "N"}, 2.4, GetParam());
  // Many atoms have one neighbor or none.
  expect_file(potential_file("Si.tersoff"), {"Si"}, 3.5, GetParam());
}

/// Three files give A-B other numbers than B-A, and LAMMPS's forces then depend on the order of the
/// atoms. This is by how much of their size they change if that is reversed.
double spread(ChargedSystem system, std::string const& commands, Forces const& forward) {
  if (!std::regex_search(commands, std::regex(R"((CdTeZnSeHgS0\.sw|SiC_19(89|94)\.tersoff) \w+ )")))
    return 0;
  std::reverse(system.positions.begin(), system.positions.end());
  std::reverse(system.types.begin(), system.types.end());
  Forces const backward = lammps_forces(system, commands + "\nneighbor 2 nsq").value_or(forward);
  double largest = 0;
  double change = 0;
  for (int i = 0; i < system.size(); ++i) {
    largest = std::max(largest, norm(forward.forces[i]));
    change = std::max(change, norm(forward.forces[i] - backward.forces[system.size() - 1 - i]));
  }
  EXPECT_LT(change, 1e-4 * largest);
  return change / largest;
}

TEST_P(ManyBody, TakeEachFileOfLammpsOrRefuseItToo) {
  std::set<std::string> paths;
  for (auto const& entry : std::filesystem::directory_iterator(potential_file(""))) {
    if (!style_of(entry.path()).empty()) paths.insert(entry.path());
  }
  EXPECT_GE(paths.size(), 40U);
  for (std::string const& path : paths) {
    with_file(path, [&](auto const& file, auto const& make) {
      std::set<Names> const choices{file.elements, {file.elements.back()}};
      for (Names const& names : choices) {
        SCOPED_TRACE(commands_for(path, names));
        ChargedSystem const system =
            rattled(static_cast<int>(names.size()), style_of(path) == "tersoff" ? 2.1 : 2.6);
        auto const own = [&] { return make(double{}, in_order(names)); };
        if (auto const expected = lammps_forces(system, commands_for(path, names))) {
          expect_forces(own_forces<potentials::Terms<double>, double>(own(), system, GetParam()),
                        *expected, 1e-10 + spread(system, commands_for(path, names), *expected),
                        true);
        } else {
          EXPECT_TRUE(refuses(own, "the entry for"));
        }
      }
    });
  }
}

}  // namespace
}  // namespace plesio::test
