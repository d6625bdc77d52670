// LAMMPS with the plug-in against the same LAMMPS without it.
//
// PLESIO_TEST_LAMMPS and PLESIO_TEST_PLUGIN may give the two commands, for another LAMMPS.

#include <cmath>
#include <cstdlib>
#include <regex>

#include "potentials/lammps_forces.hpp"
#include "runner/run.hpp"

namespace plesio::test {
namespace {

struct Input {
  std::string name;
  /// All commands from the style up to the run. Those before a `#` go before `read_data`.
  std::string commands;
  /// What the log must say after "Plesio ".
  std::string news;
  std::string run = "run 20\n";
};

constexpr char const* lj =
    "pair_style lj/cut 6\npair_coeff 1 1 0.01 2.7\npair_coeff 2 2 0.02 2.5 5\n";
constexpr char const* weights = "special_bonds lj 0 0.25 0.5 coul 0 0.3 0.8\n#";
constexpr char const* ewald = "pair_modify table 0\nkspace_style pppm 1e-4\n";
constexpr char const* alloy = "pair_style eam/alloy\npair_coeff * * CuNi.eam.alloy Ni Cu\n";
constexpr char const* tersoff = "pair_style tersoff\npair_coeff * * SiCGe.tersoff Ge Si(D)\n";
constexpr char const* silicon = "pair_style sw\npair_coeff * * Si.sw Si Si\n";
constexpr char const* stress =
    "compute stress all stress/atom NULL pair\nvariable more atom (c_stress[1]+2*c_stress[5])*id\n";
constexpr char const* barostat =
    "unfix move\nfix move all npt temp 300 300 0.1 tri 0 0 0.2\nrun 40\n";

std::vector<Input> styles() {
  std::string const charged = "pair_coeff 1 1 0.01 2.7\npair_coeff 2 2 0.02 2.5\n";
  std::string const bonded = weights;
  return {
      {"LjCut", lj + std::string(stress), "computes lj/cut in double"},
      {"LjCutCoulCut", bonded + "pair_style lj/cut/coul/cut 5 6\ndielectric 2\n" + charged + stress,
       "computes lj/cut/coul/cut"},
      {"LjCutCoulLong", bonded + "pair_style lj/cut/coul/long 5 6\n" + charged + ewald + stress,
       "computes lj/cut/coul/long"},
      {"LjCharmmCoulLong", bonded + "pair_style lj/charmm/coul/long 4 6 5\n" + charged + ewald,
       "computes lj/charmm/coul/long"},
      {"Morse",
       bonded + "pair_style morse 6\npair_coeff * * 0.3 1.4 2.9\npair_coeff 1 2 0.2 1.1 3.1 5\n" +
           "pair_modify shift yes\n",
       "computes morse"},
      {"Eam",
       std::string("pair_style eam\npair_coeff * * Cu_u3.eam\npair_coeff 2 2 Au_u3.eam\n") + stress,
       "computes eam"},
      {"EamAlloy", alloy, "computes eam/alloy"},
      {"EamFs", "pair_style eam/fs\npair_coeff * * AlFe_mm.eam.fs Fe Al\n", "computes eam/fs"},
      {"Sw", "pair_style sw\npair_coeff * * GaN.sw N Ga\n", "computes sw"},
      {"Tersoff", tersoff, "computes tersoff"}};
}

std::vector<Input> barostats() {
  std::vector<Input> inputs = styles();
  for (Input& input : inputs) input.run = barostat;
  return inputs;
}

std::vector<Input> settings() {
  std::string const plain = lj;
  std::string const metal = alloy;
  std::string const served = "computes lj/cut";
  return {
      {"MixingAndTail", plain + "pair_modify mix sixthpower tail yes\n", served},
      {"Exclusions",
       "special_bonds lj/coul 0 1 1\n#" + plain +
           "group odd id 1:256:2\ngroup low id <= 99\nset group low mol 2\n"
           "neigh_modify exclude type 2 2 exclude group odd odd exclude molecule/intra low\n",
       served},
      {"NewtonOff", "newton off\n#" + metal + stress, "computes eam/alloy"},
      {"BarostatWithNewtonOff", "newton off\n#" + plain, served, barostat},
      {"BarostatOnHybrid", "pair_style hybrid lj/cut 6\npair_coeff * * lj/cut 0.01 2.7\n", served,
       barostat},
      {"BarostatOnABoxWithinTheCutoff", "pair_style lj/cut 16\npair_coeff * * 0.01 2.7\n", served,
       barostat},
      {"Shear", weights + plain, served, "fix shear all deform 1 xy erate 15 x erate 3\nrun 40\n"},
      {"ShrinkWrapped", plain + "change_box all boundary p p s\n", served},
      {"Minimization", tersoff, "computes tersoff",
       "unfix move\nfix relax all box/relax iso 0\nminimize 0 0 6 100\n"},
      {"Hybrid",
       "pair_style hybrid eam/alloy lj/cut 6 sw\npair_coeff * * eam/alloy CuNi.eam.alloy Cu NULL\n"
       "pair_coeff * * sw Si.sw NULL Si\npair_coeff 1 2 lj/cut 0.02 2.5\n",
       "computes sw"},
      {"HybridOverlay",
       "special_bonds lj/coul 0 0.5 0.5\n#pair_style hybrid/overlay lj/cut 6 lj/cut 4 coul/cut 5\n"
       "pair_coeff * * lj/cut 1 0.01 2.7\npair_coeff 1 2 lj/cut 2 0.03 2.4\npair_coeff * * "
       "coul/cut\n"
       "pair_modify pair lj/cut 2 special lj 0 0.1 0.2\n",
       served},
      {"Adapt",
       plain + "variable depth equal 0.01+step/1000\n" +
           "fix adapt all adapt 2 pair lj/cut epsilon 1 1 v_depth\n",
       served},
      // Atoms go by their place in the arrays, which a GPU sorts differently each time.
      {"AtomsComeAndGo",
       plain +
           "atom_modify sort 0 0\nregion all block 3 12 3 12 3 12\nfix go all evaporate 3 2 all "
           "5\n" +
           "fix come all deposit 4 2 4 7 region all near 1.5 attempt 99\n",
       served},
      {"SeveralRuns", plain, served,
       "run 7\nrun 3 pre no\npair_coeff 1 2 0.03 2.6 7\ndisplace_atoms all move 5 0 0\nrun 7\n" +
           metal + "run 7\n"},
      {"StrainedGhosts",
       metal + "fix strain all numdiff/virial 4 1e-4\nvariable strain equal f_strain[1]\nvariable "
               "more atom v_strain\n",
       "computes eam/alloy"},
      {"Balance",
       metal + "comm_style tiled\nchange_box all boundary p p f z delta -3 20\n" +
           "fix balance all balance 5 1 rcb\n",
       "computes eam/alloy"},
      {"Respa", plain + "run_style respa 2 2 inner 1 3 4 outer 2\n",
       "leaves lj/cut to LAMMPS, because of run_style respa"},
      {"ThreeBodyStress",
       std::string("pair_style hybrid sw lj/cut 5\npair_coeff * * sw Si.sw NULL Si\n") +
           "pair_coeff 1 * lj/cut 0.02 2.5\n" + stress,
       "leaves sw to LAMMPS, because of compute stress/atom"},
      {"SinglePairsOfEam", metal + "group low id <= 99\ncompute across all group/group low\n",
       "leaves eam/alloy to LAMMPS, because of compute group/group"},
      {"ConvertedUnits", "units real\n#" + std::string(silicon) + "timestep 0.001\n",
       "leaves sw to LAMMPS, because of a file in metal units"},
      {"LopsidedFile", "pair_style tersoff\npair_coeff * * SiC_1989.tersoff C Si\n",
       "leaves tersoff to LAMMPS, because of entries that differ"},
      {"CoulombCutoffsByType",
       std::string(weights) + "pair_style lj/cut/coul/cut 5 6\npair_coeff * * 0.01 2.7\n" +
           "pair_coeff 1 2 0.01 2.7 5 4\n",
       "leaves lj/cut/coul/cut to LAMMPS, because of Coulomb cutoffs"}};
}

class Plugin : public testing::Test {
 protected:
  void SetUp() override {
    if (command(true).empty() || command(false).empty() || !has_potential_files())
      GTEST_SKIP() << "the launcher was not built, or LAMMPS's files were not found";
  }

  [[nodiscard]] static bool is_given() { return std::getenv("PLESIO_TEST_PLUGIN") != nullptr; }

  [[nodiscard]] static std::string command(bool with_plugin) {
    if (char const* given = std::getenv(with_plugin ? "PLESIO_TEST_PLUGIN" : "PLESIO_TEST_LAMMPS"))
      return given;
    std::string const program = with_plugin ? PLESIO_LMP_PLESIO : PLESIO_LAMMPS;
    return program.empty() ? "" : shell_word(program);
  }

  [[nodiscard]] Outcome run_script(std::string const& script, bool with_plugin, int ranks = 1,
                                   std::string const& flags = "") const {
    static_cast<void>(folder.file("in", script));
    std::string const launch =
        ranks > 1 ? shell_word(PLESIO_MPIEXEC) + " " + std::to_string(ranks) + " env " : "";
    return run_program(
        "env", launch + command(with_plugin) + " -in in -log none " + flags,
        "cd " + shell_word(folder.path("")) +
            " && OMP_NUM_THREADS=1 LAMMPS_POTENTIALS=" + shell_word(PLESIO_POTENTIALS) + " ");
  }

  /// The output has each atom's force and energy, in sums that weigh them by the atom's id.
  [[nodiscard]] std::string script_of(Input const& input) const {
    std::size_t const cut = input.commands.find('#') + 1;
    bool const full = input.commands.find("special_bonds") != std::string::npos;
    static_cast<void>(folder.file("atoms.data", data_file_of(rattled(2, 2.6, 4), full)));
    return std::string("units metal\natom_modify map yes\natom_style ") +
           (full ? "full\n" : "atomic\n") + input.commands.substr(0, cut) +
           "\nread_data atoms.data\n" + (full ? "bond_style zero\nbond_coeff *\n" : "") +
           "neighbor 0.5 bin\nneigh_modify delay 0\ntimestep 0.002\nvariable more atom 0\n" +
           input.commands.substr(cut) + R"(
fix move all nve
compute each all pe/atom pair
variable energies atom c_each*id
variable forces atom (fx+2*fy+3*fz)*id
compute sums all reduce sum v_energies v_forces v_more
thermo_style custom step atoms evdwl ecoul pe ke pxx pyy pzz pxy pxz pyz vol c_sums[*]
thermo_modify format float %.15e format 1 '=%d'
thermo 4
)" + input.run;
  }

  [[nodiscard]] static std::vector<std::vector<double>> thermo_of(Outcome const& outcome) {
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    std::string rows = "\n";
    std::regex const row("\n *=(\\d.*)");
    for (std::sregex_iterator each(outcome.out.begin(), outcome.out.end(), row), end; each != end;
         ++each)
      rows += each->str(1) + "\n";
    return numbers_in(rows);
  }

  /// Each column is measured by its largest value, and the pressures by the largest of them.
  static void expect_thermo(Outcome const& found, Outcome const& expected, double tolerance) {
    auto const own = thermo_of(found);
    auto const rows = thermo_of(expected);
    ASSERT_GT(rows.size(), 1U);
    ASSERT_EQ(own.size(), rows.size());
    for (std::size_t k = 0; k < rows[0].size(); ++k) {
      double size = 0;
      for (auto const& row : rows)
        size = std::max({size, std::fabs(row.at(k)), k >= 6 && k < 12 ? std::fabs(row[6]) : 0});
      for (std::size_t n = 0; n < rows.size(); ++n)
        ASSERT_NEAR(own[n].at(k), rows[n][k], tolerance * size) << "row " << n << ", column " << k;
    }
  }

  void expect_as_lammps(Input const& input, int ranks) const {
    std::string const script = script_of(input);
    Outcome const expected = run_script(script, false, ranks);
    if (expected.out.find("ERROR: Unrecognized") != std::string::npos ||
        (is_given() && expected.status != 0))
      GTEST_SKIP() << "this LAMMPS refuses the input: " << expected.out;
    Outcome const found = run_script(script, true, ranks);
    EXPECT_TRUE(contains(found.out, "Plesio " + input.news));
    if (input.news.rfind("computes", 0) == 0 && input.name != "HybridOverlay") {
      EXPECT_EQ(found.out.find(") pair "), std::string::npos) << "LAMMPS has built a list";
    }
    expect_thermo(found, expected, 1e-9);
  }

  Folder folder;
};

// NOLINTNEXTLINE(misc-multiple-inheritance): that is how GoogleTest adds a parameter.
class PluginInputs : public Plugin, public testing::WithParamInterface<Input> {};

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest calls it.
void PrintTo(Input const& input, std::ostream* out) { *out << input.name; }

TEST_P(PluginInputs, GiveTheThermoOfLammpsOnOneRank) { expect_as_lammps(GetParam(), 1); }

TEST_P(PluginInputs, GiveTheThermoOfLammpsOnTwoRanks) {
  if (is_given()) GTEST_SKIP() << "that LAMMPS may have another MPI";
  expect_as_lammps(GetParam(), 2);
}

INSTANTIATE_TEST_SUITE_P(Styles, PluginInputs, testing::ValuesIn(styles()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Barostats, PluginInputs, testing::ValuesIn(barostats()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Settings, PluginInputs, testing::ValuesIn(settings()),
                         testing::PrintToStringParamName());

// Runs on a CPU repeat bit for bit, so the rounding shows that the two virials are different sums.
TEST_F(Plugin, TakesABarostatsVirialFromTheForcesUnlessToldNotTo) {
  if (command(true).find("-k on") != std::string::npos) GTEST_SKIP() << "it is for the host alone";
  for (std::string const style : {lj, tersoff}) {
    auto const run = [&](char const* setting, char const* flags = "") {
      return run_script(script_of({"", style + setting, "", barostat}), true, 1, flags);
    };
    Outcome const by_forces = run("");
    Outcome const by_pairs = run("pair_modify nofdotr\n");
    EXPECT_EQ(thermo_of(run("")), thermo_of(by_forces));
    EXPECT_NE(thermo_of(by_pairs), thermo_of(by_forces));
    expect_thermo(by_forces, by_pairs, 1e-9);
    expect_thermo(run("", "-var plesio_precision mixed"), by_pairs, 2e-3);
  }
}

TEST_F(Plugin, ServesAPlaneAndStillDoesAfterAClear) {
  std::string const once = R"(dimension 2
lattice hex 0.8
region all block 0 9 0 5 -0.1 0.1
create_box 1 all
create_atoms 1 box
mass 1 1
velocity all create 1 5
pair_style lj/cut 2.5
pair_coeff * * 1 1
fix move all nve
fix flat all enforce2d
thermo_modify format float %.15e format 1 '=%d'
run 50
)";
  std::string const script = once + "clear\n" + once;
  Outcome const found = run_script(script, true);
  EXPECT_NE(found.out.find("Plesio computes"), found.out.rfind("Plesio computes"));
  expect_thermo(found, run_script(script, false), 1e-9);
}

TEST_F(Plugin, WritesTheFilesOfLammpsAndReadsThem) {
  Input input = styles()[2];
  input.run = "run 0\nwrite_restart restart\nwrite_data written pair ij\n";
  auto const written = [&](bool with_plugin) {
    EXPECT_EQ(run_script(script_of(input), with_plugin).status, 0);
    std::string const text = contents_of(folder.path("written"));
    return text.substr(0, text.find("\nAtoms"));
  };
  std::string const expected = written(false);
  EXPECT_TRUE(contains(expected, "PairIJ Coeffs # lj/cut/coul/long"));
  EXPECT_EQ(written(true), std::regex_replace(expected, std::regex("(long)/kk"), "$1"));
  std::string const again =
      std::string("read_restart restart\n") + ewald +
      "fix move all nve\nthermo_modify format float %.15e format 1 '=%d'\nrun 9\n";
  Outcome const found = run_script(again, true);
  EXPECT_TRUE(contains(found.out, "Plesio computes lj/cut/coul/long"));
  expect_thermo(found, run_script(again, false), 1e-9);
}

TEST_F(Plugin, TakesMixedPrecisionFromAVariable) {
  for (Input const& input : styles()) {
    if (input.name != "LjCharmmCoulLong" && input.name != "EamAlloy" && input.name != "Tersoff")
      continue;
    std::string const script = script_of(input);
    Outcome const found = run_script(script, true, 1, "-var plesio_precision mixed");
    Outcome const expected = run_script(script, false);
    EXPECT_TRUE(contains(found.out, "in mixed precision"));
    expect_thermo(found, expected, 2e-3);
    EXPECT_GT(std::fabs(thermo_of(found).at(0).at(4) / thermo_of(expected).at(0).at(4) - 1), 1e-12);
  }
}

TEST_F(Plugin, StopsWithAnErrorThatNamesTheSetting) {
  Outcome outcome = run_script(script_of(styles()[0]), true, 1, "-var plesio_precision half");
  EXPECT_NE(outcome.status, 0);
  EXPECT_TRUE(contains(outcome.out, "plesio_precision must be double or mixed, but is half"));
  outcome =
      run_script(script_of({"", alloy, "", "run 0\npair_write 1 1 9 r 2 4 table EAM\n"}), true);
  EXPECT_NE(outcome.status, 0);
  EXPECT_TRUE(std::regex_search(outcome.out, std::regex("ERROR.*pair_write"))) << outcome.out;
}

TEST_F(Plugin, LeavesAStyleThatIsNamedAfterSuffixOff) {
  Outcome const found = run_script(
      script_of({"", lj, "", "run 0\nsuffix off\n" + std::string(lj) + "run 0\n"}), true);
  EXPECT_TRUE(contains(found.out, "Plesio leaves lj/cut to LAMMPS, because of suffix off"));
}

}  // namespace
}  // namespace plesio::test
