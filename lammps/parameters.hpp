// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <pair.h>

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "potential.hpp"

namespace plesio::lammps {

/// Two types that a style serves, the lower first, and their cutoff.
struct ServedPair {
  int a;
  int b;
  double cutoff;
};

/// What a potential is made from, besides what the input says of the style itself.
struct Setting {
  LAMMPS_NS::LAMMPS& host;
  LAMMPS_NS::Pair& own;
  std::vector<ServedPair> const& served;
  bool shifts;
  bool mixed;
};

/// The parameters of one style.
class Parameters {
 public:
  enum class Kind : std::uint8_t { pair, costly_pair, embedded, three_body };

  explicit Parameters(Kind its) : kind(its) {}
  Parameters(Parameters const&) = delete;
  Parameters& operator=(Parameters const&) = delete;
  virtual ~Parameters() = default;

  /// Takes the words of a `pair_coeff` that LAMMPS has accepted.
  virtual void take(LAMMPS_NS::LAMMPS& /*host*/, std::vector<std::string> const& /*words*/) {}
  /// What keeps the library from serving them, or nothing.
  [[nodiscard]] virtual std::string obstacle(LAMMPS_NS::LAMMPS& host,
                                             LAMMPS_NS::Pair& own) const = 0;
  /// It knows all types, whether it serves them or not.
  [[nodiscard]] virtual Potential potential(Setting const& setting) const = 0;

  Kind const kind;
};

/// Null for a style of the other function.
std::unique_ptr<Parameters> pair_parameters(std::string const& style);
std::unique_ptr<Parameters> file_parameters(std::string const& style);

}  // namespace plesio::lammps
