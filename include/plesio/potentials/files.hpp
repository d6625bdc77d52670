#pragma once

/// \file
/// The potential files of LAMMPS. They may be compressed like any other text. The readers throw
/// `InvalidInput`, naming the file, the line and the cause, if one is missing or malformed.

#include <array>
#include <map>
#include <string>
#include <vector>

namespace plesio::potentials {

/// The element of each type, by its name.
using Elements = std::map<int, std::string>;

/// What any of the files says.
struct PotentialFile {
  std::string path;
  /// In the order in which it first names them.
  std::vector<std::string> elements;
  /// The word after `UNITS:` in its first line, such as "metal". Empty if it has none.
  std::string units;
};

/// The functions of an embedded-atom potential, as values at 0, one step, two steps and so on.
struct EamFile : PotentialFile {
  using Values = std::vector<double>;

  std::vector<double> masses;
  double cutoff = 0;
  double density_step = 0;
  double distance_step = 0;
  /// The embedding energy goes on as a line from here.
  double largest_density = 0;
  /// Per element.
  std::vector<Values> embedding;
  /// At a times the number of elements plus b: the density that an atom of element a gets from one
  /// of b, and their pair energy times their distance.
  std::vector<Values> density;
  std::vector<Values> pair;
};

/// Reads a `.eam`, `.eam.alloy` or `.eam.fs` file, told apart by their names. The element of a
/// `.eam` file is named after that: "Cu_u3" for Cu_u3.eam.
[[nodiscard]] EamFile read_eam(std::string const& path);

/// These take the formats of `eam/alloy` and `eam/fs`, whatever a file's name.
[[nodiscard]] EamFile read_eam_alloy(std::string const& path);
[[nodiscard]] EamFile read_eam_fs(std::string const& path);

/// Reads a `.eam` file for each element, and brings them to one grid as LAMMPS does.
[[nodiscard]] EamFile read_eam(std::vector<std::string> const& paths);

/// The parameters of a three-body potential.
struct TripletFile : PotentialFile {
  /// Per three elements, of which the first is the center: their numbers in the file's order.
  std::multimap<std::array<std::string, 3>, std::vector<double>> entries;
};

struct StillingerWeberFile : TripletFile {};
struct TersoffFile : TripletFile {};

[[nodiscard]] StillingerWeberFile read_stillinger_weber(std::string const& path);
[[nodiscard]] TersoffFile read_tersoff(std::string const& path);

namespace detail {

/// The elements of a file that some type has, numbered from 0.
struct UsedElements {
  /// Per type, or -1.
  std::vector<int> of_type;
  /// Their places in the file's list.
  std::vector<int> places;

  [[nodiscard]] int size() const { return static_cast<int>(places.size()); }
};

/// Throws `InvalidInput` if there are no types, one is negative, or the file lacks an element.
UsedElements used_elements(PotentialFile const& file, Elements const& elements);

/// Throws `InvalidInput` for a type that is negative, or too large for a table.
void check_type(int type);

/// The numbers of each three used elements, the last counting fastest. Throws `InvalidInput` unless
/// the file has exactly one entry for each, of which `fault_of(numbers, is_pair)` is null.
std::vector<std::vector<double>> entries_of(TripletFile const& file, UsedElements const& used,
                                            char const* (*fault_of)(std::vector<double> const&,
                                                                    bool));

}  // namespace detail
}  // namespace plesio::potentials
