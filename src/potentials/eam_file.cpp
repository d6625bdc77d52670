// Reads the files of the embedded-atom method, in the formats of DYNAMO.

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "potentials/word_reader.hpp"

namespace plesio::potentials {
namespace {

using plesio::detail::message;
using plesio::detail::io::WordReader;
using Values = EamFile::Values;

/// A slope takes five values, and `math::split` counts to 2²³.
constexpr std::int64_t fewest_values = 6;
constexpr std::int64_t most_values = 1 << 23;

struct Sizes {
  std::size_t densities;
  std::size_t distances;
};

std::vector<std::string> required(WordReader& in, std::size_t least, char const* name) {
  std::vector<std::string> words = in.record(least, name);
  if (words.empty()) in.refuse("the file ends before ", name);
  return words;
}

double read_mass(WordReader& in) {
  auto const words = required(in, 2, "an element's number and mass");
  if (!plesio::detail::io::parse_whole(words[0])) {
    in.refuse("an element must start with its atomic number, but this starts with ",
              plesio::detail::io::excerpt(words[0]),
              ": is the file in the format that its name says?");
  }
  return in.finite(words[1]);
}

Sizes read_grid(WordReader& in, EamFile& file) {
  auto const words = required(in, 5, "the sizes of the tables");
  auto const size = [&](std::string const& word) {
    std::int64_t const count = in.integer(word, "the size of a table", fewest_values);
    if (count > most_values)
      in.refuse("a table may have ", most_values, " values, but this has ", count);
    return static_cast<std::size_t>(count);
  };
  auto const positive = [&](std::string const& word, char const* name) {
    double const value = in.finite(word);
    if (value <= 0) in.refuse(name, " must be positive, but is ", word);
    return value;
  };
  Sizes const sizes{size(words[0]), size(words[2])};
  file.density_step = positive(words[1], "the step of the density");
  file.distance_step = positive(words[3], "the step of the distance");
  file.cutoff = positive(words[4], "the cutoff");
  file.largest_density = file.density_step * static_cast<double>(sizes.densities - 1);
  return sizes;
}

/// With `by_pair`, each element gives each other a density of its own.
EamFile read_alloy(std::string const& path, bool by_pair) {
  EamFile file;
  WordReader::open(path, file, [&](WordReader& in) {
    in.advance();
    in.advance();
    auto const names = required(in, 1, "the elements");
    auto const count = static_cast<std::size_t>(in.integer(names[0], "the number of elements", 1));
    if (names.size() - 1 != count)
      in.refuse("it has ", names.size() - 1, " names for ", count, " elements");
    file.elements.assign(names.begin() + 1, names.end());
    Sizes const sizes = read_grid(in, file);
    std::vector<Values> given;
    for (std::size_t b = 0; b < count; ++b) {
      file.masses.push_back(read_mass(in));
      file.embedding.push_back(in.numbers(sizes.densities, "an embedding energy"));
      for (std::size_t a = 0; a < (by_pair ? count : 1); ++a)
        given.push_back(in.numbers(sizes.distances, "a density"));
    }
    std::vector<Values> lower(count * (count + 1) / 2);
    for (Values& table : lower) table = in.numbers(sizes.distances, "a pair energy");
    for (std::size_t a = 0; a < count; ++a) {
      for (std::size_t b = 0; b < count; ++b) {
        file.density.push_back(given[by_pair ? b * count + a : b]);
        std::size_t const larger = std::max(a, b);
        file.pair.push_back(lower[larger * (larger + 1) / 2 + std::min(a, b)]);
      }
    }
  });
  return file;
}

/// Its `pair` is the element's effective charge.
EamFile read_single(std::string const& path) {
  EamFile file;
  WordReader::open(path, file, [&](WordReader& in) {
    file.masses = {read_mass(in)};
    Sizes const sizes = read_grid(in, file);
    file.embedding = {in.numbers(sizes.densities, "the embedding energy")};
    file.pair = {in.numbers(sizes.distances, "the effective charge")};
    file.density = {in.numbers(sizes.distances, "the density")};
  });
  return file;
}

/// So many values a `ratio` of the old steps apart, each from the cubic through four old ones.
Values resampled(Values const& old, double ratio, double count) {
  Values values;
  for (int n = 0; n < static_cast<int>(std::lround(count)); ++n) {
    int const first =
        std::clamp(static_cast<int>(n * ratio) - 1, 0, static_cast<int>(old.size()) - 4);
    double const place = std::min(n * ratio - first, 3.0);
    double sum = 0;
    for (int k = 0; k < 4; ++k) {
      double term = old[first + k];
      for (int other = 0; other < 4; ++other)
        term *= other == k ? 1 : (place - other) / (k - other);
      sum += term;
    }
    values.push_back(sum);
  }
  return values;
}

/// A file's name without what a compressor has added.
std::filesystem::path plain_name(std::string const& path) {
  std::filesystem::path const name = std::filesystem::path(path).filename();
  return name.extension() == ".gz" || name.extension() == ".zst" ? name.stem() : name;
}

}  // namespace

EamFile read_eam(std::vector<std::string> const& paths) {
  if (paths.empty()) throw InvalidInput("an embedded-atom potential needs a file");
  EamFile all;
  std::vector<EamFile> files;
  double longest = 0;
  for (std::string const& path : paths) {
    EamFile const& file = files.emplace_back(read_single(path));
    if (!all.units.empty() && !file.units.empty() && file.units != all.units)
      throw InvalidInput(
          message(path, " is in ", file.units, " units, but ", all.path, " in ", all.units));
    if (!file.units.empty()) all.units = file.units;
    all.path += (all.path.empty() ? "" : " and ") + path;
    all.elements.push_back(plain_name(path).stem());
    all.masses.push_back(file.masses[0]);
    all.cutoff = std::max(all.cutoff, file.cutoff);
    all.density_step = std::max(all.density_step, file.density_step);
    all.distance_step = std::max(all.distance_step, file.distance_step);
    all.largest_density = std::max(all.largest_density, file.largest_density);
    longest = std::max(longest, file.distance_step * static_cast<double>(file.pair[0].size() - 1));
  }
  // Like those of LAMMPS, these tables end one step early.
  auto const by_distance = [&](EamFile const& file, Values const& values) {
    return resampled(values, all.distance_step / file.distance_step, longest / all.distance_step);
  };
  // A hartree times a bohr, as the format has always rounded them.
  constexpr double charge_unit = 27.2 * 0.529;
  for (EamFile const& a : files) {
    all.embedding.push_back(resampled(a.embedding[0], all.density_step / a.density_step,
                                      all.largest_density / all.density_step));
    for (EamFile const& b : files) {
      all.density.push_back(by_distance(b, b.density[0]));
      Values& product = all.pair.emplace_back(by_distance(a, a.pair[0]));
      Values const other = by_distance(b, b.pair[0]);
      for (std::size_t n = 0; n < product.size(); ++n)
        product[n] = charge_unit * (product[n] * other[n]);
    }
  }
  return all;
}

EamFile read_eam_alloy(std::string const& path) { return read_alloy(path, false); }
EamFile read_eam_fs(std::string const& path) { return read_alloy(path, true); }

EamFile read_eam(std::string const& path) {
  std::string const kind = plesio::detail::io::lower_case(plain_name(path).extension().string());
  if (kind == ".eam") return read_eam(std::vector{path});
  if (kind == ".alloy" || kind == ".fs") return read_alloy(path, kind == ".fs");
  throw InvalidInput(path +
                     ": the name must end in .eam, .eam.alloy or .eam.fs, which tells the format");
}

}  // namespace plesio::potentials
