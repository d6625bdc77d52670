// Reading potential files.

#include <gtest/gtest.h>

#include <plesio/potentials/files.hpp>

#include "harness/errors.hpp"
#include "harness/files.hpp"

namespace plesio::test {
namespace {

constexpr char const* two_metals =
    "A title UNITS: metal\n\n# The third line.\n2 A B\n6 0.5 6 1.0 4.5\n"
    "1 10 3.0 fcc\n0 1 2\n3 4 5\n10 11 12 13 14 15\n"
    "2 20 # comment\n\n0 -1 -2 -3 -4 -5\n20 21 22 23 24 2.5D1\n"
    "1 1 1 1 1 1\n2 2 2 2 2 2\n3 3 3 3 3 3";

std::string with_crlf(std::string const& text) {
  std::string changed = "\xEF\xBB\xBF";
  for (char const c : text) changed += c == '\n' ? std::string("\r\n") : std::string(1, c);
  return changed;
}

TEST(PotentialFiles, HaveTheirTablesHoweverTheyWereSaved) {
  Folder const folder;
  for (std::string const& text : {std::string(two_metals), with_crlf(two_metals)}) {
    auto const file = potentials::read_eam(folder.file("AB.eam.alloy", text));
    EXPECT_EQ(file.units, "metal");
    EXPECT_EQ(file.elements, (std::vector<std::string>{"A", "B"}));
    EXPECT_EQ(file.masses, (std::vector<double>{10, 20}));
    EXPECT_EQ(file.cutoff, 4.5);
    EXPECT_EQ(file.embedding.at(1).at(5), -5);
    EXPECT_EQ(file.density.at(1).at(5), 25);
    EXPECT_EQ(file.density.at(2).at(5), 15);
    EXPECT_EQ(file.pair.at(1), file.pair.at(2));
    EXPECT_EQ(file.pair.at(3).at(0), 3);
  }
  auto const file = potentials::read_stillinger_weber(
      folder.file("a.sw", with_crlf("B A A 1 2 3 # more\n\n 4 5 6 7 8 9 10 11")));
  EXPECT_EQ(file.elements, (std::vector<std::string>{"B", "A"}));
  EXPECT_EQ(file.entries.begin()->second.at(10), 11);
}

TEST(PotentialFiles, AreRefusedWithTheLineAndTheCause) {
  Folder const folder;
  auto const eam = [&](std::string const& name, std::string const& from, std::string const& to) {
    std::string text = two_metals;
    return [path = folder.file(name, text.replace(text.find(from), from.size(), to))] {
      return potentials::read_eam(path);
    };
  };
  EXPECT_TRUE(refuses(eam("a.eam.alloy", "3 3 3 3 3 3", "3 3"),
                      "line 16: the file ends after 2 of the 6 values"));
  EXPECT_TRUE(refuses(eam("a.eam.alloy", "12 13", "12 x"), "line 9: 'x' is not a number"));
  EXPECT_TRUE(refuses(eam("a.eam.alloy", "2 A B", "3 A B"), "2 names for 3 elements"));
  EXPECT_TRUE(
      refuses(eam("a.eam.alloy", "1.0 4.5", "0 4.5"), "the step of the distance must be positive"));
  EXPECT_TRUE(refuses(eam("a.eam.alloy", "6 0.5", "9000000 0.5"), "a table may have"));
  EXPECT_TRUE(refuses(eam("a.eam.fs", "A title", "A title"), "a.eam.fs: line"));
  EXPECT_TRUE(refuses(eam("a.txt", "A title", "A title"), "the name must end in"));
  EXPECT_TRUE(refuses([&] { return potentials::read_eam(folder.path("none.eam")); },
                      "none.eam: No such file"));
  std::string const entry = "A A A 1 2 3 4 5 6 7 8 9 10 11\n";
  EXPECT_TRUE(refuses([&] { return potentials::read_tersoff(folder.file("a.tersoff", entry)); },
                      "the file ends within an entry"));
  EXPECT_TRUE(
      refuses([&] { return potentials::read_tersoff(folder.file("a.tersoff", entry + entry)); },
              "but this has 28 words"));
  EXPECT_TRUE(
      refuses([&] { return potentials::read_stillinger_weber(folder.file("a.sw", "# nothing\n")); },
              "no entries"));
}

}  // namespace
}  // namespace plesio::test
