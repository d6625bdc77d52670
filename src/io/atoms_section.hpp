#pragma once

// The Atoms section of a LAMMPS data file, whose columns depend on a style that it need not name.

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <plesio/io/snapshot.hpp>

#include "io/atom_styles.hpp"
#include "io/text.hpp"

namespace plesio::detail::io {

using plesio::io::Snapshot;

/// What a data file has said before its atoms.
struct DataHeader {
  std::int64_t types = 0;
  std::map<std::string, int, std::less<>> labels;
  bool has_bonds = false;
  /// The style that a count such as "5 ellipsoids" points to, if any.
  std::string likely_style;
  Vector origin{};
  Triple<Vector> vectors{};

  /// Refuses `word` unless it is the number or the label of a type.
  [[nodiscard]] int type_of(Line const& line, std::string_view word) const;
};

class AtomsSection {
 public:
  /// `heading` is the line "Atoms", with its comment.
  AtomsSection(DataHeader const& header, LineReader const& heading);

  void add(LineReader const& lines);

  /// The atoms in the order of their ids. They have the `named` style, or else the one that the
  /// heading names, or else a common one that they fit.
  [[nodiscard]] Snapshot read(std::string const& named) const;

 private:
  [[nodiscard]] std::vector<std::string_view> words(std::size_t atom) const;
  [[nodiscard]] Snapshot parse(AtomStyle const& style, bool is_guess) const;
  void check_width(Line const& line, std::vector<std::string_view> const& row,
                   AtomStyle const& style, bool is_guess) const;

  [[nodiscard]] Snapshot guess() const;
  [[nodiscard]] std::vector<AtomStyle> common_styles() const;
  [[nodiscard]] bool fills_box(std::size_t position) const;
  void check_positions(AtomStyle const& style) const;
  [[nodiscard]] bool may_be_spheres() const;

  DataHeader const& header_;
  Line heading_;
  std::string hint_;
  /// The lines without their comments, one after the other, and where each ends.
  std::string text_;
  std::vector<std::size_t> ends_;
  std::vector<std::int64_t> line_numbers_;
};

}  // namespace plesio::detail::io
