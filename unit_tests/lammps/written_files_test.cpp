// Files that LAMMPS itself writes, in each atom style that Debian's build has.

#include <plesio/io/snapshot.hpp>

#include "runner/run.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace plesio::test {
namespace {

using support::text_of;

struct WrittenStyle {
  char const* name;
  /// The arguments of `atom_style`.
  char const* command;
  bool has_molecules = false;
  bool has_radii = false;
};

std::ostream& operator<<(std::ostream& out, WrittenStyle const& style) { return out << style.name; }

/// Has LAMMPS make seeded atoms in a triclinic box, and write them in all its ways.
class LammpsWrites : public testing::TestWithParam<WrittenStyle> {
 protected:
  void SetUp() override {
    if (std::string(PLESIO_LAMMPS).empty()) GTEST_SKIP() << "LAMMPS was not found";
  }

  void write(std::string const& settings, bool is_planar = false) {
    WrittenStyle const& style = GetParam();
    auto const dimer = folder.file(
        "dimer", "A dimer\n\n2 atoms\n\nCoords\n\n1 0 0 0\n2 1 0 0\n\nTypes\n\n1 1\n2 2\n");
    std::string script =
        text_of(settings, "\nmolecule dimer ", dimer, "\natom_style ", style.command,
                "\nregion all prism -1 7 -2 7 ", is_planar ? "-0.5 0.5 1.5 0 0" : "1 8 1.5 -1 2",
                "\ncreate_box 3 all\n");
    support::Random random(std::string(style.command).size());
    for (int id = 1; id <= 12; ++id) {
      auto const near = [&](int center) { return center + random.integer(-64, 64) / 64.0; };
      atoms.positions.push_back({near(4), near(3), is_planar ? 0 : near(4)});
      atoms.types.push_back(random.integer(1, 3));
      Vector const& x = atoms.positions.back();
      script += text_of("create_atoms ", atoms.types.back(), " single ", std::to_string(x[0]), ' ',
                        std::to_string(x[1]), ' ', std::to_string(x[2]), " units box\n");
    }
    for (int type = 1; type <= 3; ++type) {
      if (style.has_molecules) script += text_of("set type ", type, " mol ", 10 + type, "\n");
      if (style.has_radii) script += text_of("set type ", type, " diameter ", 0.25 * type, "\n");
    }
    if (std::string("body ellipsoid line peri sphere tri").find(style.name) == std::string::npos)
      script += "mass * 1\n";
    std::string const columns =
        text_of("id type ", style.has_molecules ? "mol " : "", style.has_radii ? "radius " : "");
    script +=
        text_of("write_data ", folder.path("data"), "\nwrite_dump all custom ", folder.path("dump"),
                ' ', columns, "x y z modify format float %.17g\n", "write_dump all custom/gz ",
                folder.path("dump.gz"), ' ', columns, "xu yu zu modify format float %.17g\n",
                "write_dump all custom/zstd ", folder.path("dump.zst"), ' ', columns,
                "xs ys zs modify format float %.17g\n");
    auto const outcome =
        run_program(PLESIO_LAMMPS, "-log none -in " + shell_word(folder.file("in", script)),
                    "OMP_NUM_THREADS=1 ");
    ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  }

  void expect_atoms(io::Selection selection = {}) const {
    WrittenStyle const& style = GetParam();
    for (std::string const file : {"dump", "dump.gz",
#ifdef PLESIO_WITH_ZSTD
                                   "dump.zst",
#endif
                                   "data"}) {
      SCOPED_TRACE(file);
      // LAMMPS does not write the parts of a hybrid style.
      if (file == "data" && std::string(style.name).rfind("hybrid", 0) == 0)
        selection.atom_style = style.command;
      io::Snapshot const read = io::read_snapshot(folder.path(file), selection);
      ASSERT_EQ(read.types, atoms.types);
      EXPECT_LT(norm(read.box.vector(1) - Vector{1.5, 9, 0}), 1e-14);
      for (std::size_t i = 0; i < atoms.positions.size(); ++i) expect_atom(read, i);
    }
  }

  void expect_atom(io::Snapshot const& read, std::size_t i) const {
    EXPECT_LT(norm(read.positions.at(i) - atoms.positions[i]), 1e-14) << i;
    EXPECT_TRUE(!GetParam().has_molecules || read.molecules.at(i) == 10 + atoms.types[i]) << i;
    EXPECT_TRUE(!GetParam().has_radii || read.radii.at(i) == 0.125 * atoms.types[i]) << i;
  }

  Folder folder;
  io::Snapshot atoms;
};

TEST_P(LammpsWrites, WhatItHas) {
  if (GetParam().name == std::string("line")) GTEST_SKIP() << "this style has two dimensions";
  ASSERT_NO_FATAL_FAILURE(write(""));
  expect_atoms();
}

TEST_P(LammpsWrites, AtomsWithoutIds) {
  if (GetParam().has_molecules || GetParam().name == std::string("peri"))
    GTEST_SKIP() << "this style needs ids";
  ASSERT_NO_FATAL_FAILURE(write("atom_modify id no"));
  expect_atoms();
  EXPECT_TRUE(io::read_snapshot(folder.path("dump")).ids.empty());
}

TEST_P(LammpsWrites, TwoDimensionsWithoutSayingSo) {
  if (GetParam().name == std::string("tri")) GTEST_SKIP() << "this style has three dimensions";
  ASSERT_NO_FATAL_FAILURE(write("dimension 2", true));
  for (char const* file : {"data", "dump", "dump.gz"})
    EXPECT_TRUE(refuses([&] { return io::read_snapshot(folder.path(file)); }, "--periodic xy"))
        << file;
  expect_atoms({0, {}, {}, {{true, true, false}}});
}

INSTANTIATE_TEST_SUITE_P(, LammpsWrites,
                         testing::ValuesIn(std::vector<WrittenStyle>{
                             {"angle", "angle", true},
                             {"atomic", "atomic"},
                             {"body", "body nparticle 1 2"},
                             {"bond", "bond", true},
                             {"charge", "charge"},
                             {"dipole", "dipole"},
                             {"ellipsoid", "ellipsoid"},
                             {"full", "full", true},
                             {"line", "line", true},
                             {"molecular", "molecular", true},
                             {"peri", "peri"},
                             {"sphere", "sphere", false, true},
                             {"template", "template dimer", true},
                             {"tri", "tri", true},
                             {"hybrid_of_two", "hybrid sphere bond", true, true},
                             {"hybrid_of_four", "hybrid dipole ellipsoid full sphere", true,
                              true}}),
                         [](auto const& test) { return test.param.name; });

}  // namespace
}  // namespace plesio::test
