// SPDX-License-Identifier: GPL-2.0-only

// The parameters of many-body potentials, which the library reads from the same files as LAMMPS.

#include <atom.h>
#include <comm.h>
#include <neighbor.h>
#include <update.h>

#include <algorithm>
#include <iterator>
#include <type_traits>
#include <utility>

#include "parameters.hpp"

namespace plesio::lammps {
namespace {

using namespace potentials;
using Words = std::vector<std::string>;
namespace utils = LAMMPS_NS::utils;

/// Whether LAMMPS's forces would depend on the order of the atoms. It takes the two-body numbers
/// of a pair from either atom's entry, and those of Stillinger and Weber's angle from either
/// bond's.
template <class File>
bool is_lopsided(File const& file, Elements const& elements) {
  constexpr bool is_tersoff = std::is_same_v<File, TersoffFile>;
  std::vector<int> const of_pairs =
      is_tersoff ? std::vector{10, 11, 12, 13} : std::vector{0, 1, 2, 6, 7, 8, 9, 10};
  auto const is_used = [&](std::string const& name) {
    return std::any_of(elements.begin(), elements.end(),
                       [&](auto const& each) { return each.second == name; });
  };
  return std::any_of(file.entries.begin(), file.entries.end(), [&](auto const& entry) {
    auto const& names = entry.first;
    std::vector<double> const& own = entry.second;
    bool const is_pair = names[1] == names[2];
    auto const mirrored = is_pair ? file.entries.find({names[1], names[0], names[0]})
                                  : file.entries.find({names[0], names[2], names[1]});
    if (!std::all_of(names.begin(), names.end(), is_used) || mirrored == file.entries.end())
      return false;
    std::vector<double> const& other = mirrored->second;
    if (!is_pair)
      return !is_tersoff && (own[0] * own[3] != other[0] * other[3] || own[5] != other[5]);
    return std::any_of(of_pairs.begin(), of_pairs.end(), [&](int n) { return own[n] != other[n]; });
  });
}

template <class File>
class FileParameters : public Parameters {
  static constexpr bool is_eam = std::is_same_v<File, EamFile>;

 public:
  FileParameters() : Parameters(is_eam ? Kind::embedded : Kind::three_body) {}

  void take(LAMMPS_NS::LAMMPS& host, Words const& words) final {
    try {
      failure_.clear();
      read(host, words);
    } catch (InvalidInput const& refusal) {
      // Other ranks may see another file, and would then not hand the style back.
      if (host.comm->nprocs > 1) throw;
      failure_ = refusal.what();
    }
  }

  [[nodiscard]] std::string obstacle(LAMMPS_NS::LAMMPS& host,
                                     LAMMPS_NS::Pair& /*own*/) const final {
    if (!failure_.empty()) return "a file that it cannot read (" + failure_ + ")";
    if (!file.units.empty() && file.units != host.update->unit_style)
      return "a file in " + file.units + " units";
    if constexpr (!is_eam) {
      if (is_lopsided(file, elements)) return "entries that differ for the two orders of a pair";
    }
    return {};
  }

  [[nodiscard]] Potential potential(Setting const& setting) const final {
    // Types that it does not serve make no pairs, so any element will do for them.
    Elements all = elements;
    for (int type = 1; type <= setting.host.atom->ntypes; ++type)
      all.emplace(type, elements.begin()->second);
    Potential made = many_body(setting.mixed, file, all);
    // LAMMPS counts even the files that later ones have replaced.
    if (is_eam) made.rules.cutoff = setting.served.front().cutoff;
    for (int level = 0; level < 3; ++level) {
      if (setting.host.neighbor->special_flag[level + 1] == 0)
        made.rules.special[level] = Special::drop;
    }
    return made;
  }

 protected:
  static std::string path_of(std::string const& name) {
    std::string const found = utils::get_potential_file_path(name);
    return found.empty() ? name : found;
  }

  File file;
  Elements elements;

 private:
  virtual void read(LAMMPS_NS::LAMMPS& host, Words const& words) = 0;

  std::string failure_;
};

/// `pair_coeff * * FILE ELEMENT...`
template <class File>
class OneFile final : public FileParameters<File> {
 public:
  explicit OneFile(File (*reader)(std::string const&)) : reader_(reader) {}

 private:
  void read(LAMMPS_NS::LAMMPS& /*host*/, Words const& words) override {
    this->file = reader_(this->path_of(words[2]));
    this->elements.clear();
    for (std::size_t n = 3; n < words.size(); ++n) {
      if (words[n] != "NULL") this->elements[static_cast<int>(n) - 2] = words[n];
    }
  }

  File (*reader_)(std::string const&);
};

/// `pair_coeff I I FILE` for each element.
class FileForEach final : public FileParameters<EamFile> {
  void read(LAMMPS_NS::LAMMPS& host, Words const& words) override {
    int first = 1;
    int last = host.atom->ntypes;
    for (int n = 0; n < 2; ++n) {
      int low = 0;
      int high = 0;
      utils::bounds(FLERR, words[n], 1, host.atom->ntypes, low, high, host.error);
      first = std::max(first, low);
      last = std::min(last, high);
    }
    for (int type = first; type <= last; ++type) elements[type] = path_of(words[2]);
    Words paths;
    for (auto const& [type, path] : elements) {
      if (std::count(paths.begin(), paths.end(), path) == 0) paths.push_back(path);
    }
    file = read_eam(paths);
    file.elements = paths;
  }
};

}  // namespace

std::unique_ptr<Parameters> file_parameters(std::string const& style) {
  if (style == "eam") return std::make_unique<FileForEach>();
  if (style == "eam/alloy") return std::make_unique<OneFile<EamFile>>(read_eam_alloy);
  if (style == "eam/fs") return std::make_unique<OneFile<EamFile>>(read_eam_fs);
  if (style == "sw") return std::make_unique<OneFile<StillingerWeberFile>>(read_stillinger_weber);
  if (style == "tersoff") return std::make_unique<OneFile<TersoffFile>>(read_tersoff);
  return nullptr;
}

}  // namespace plesio::lammps
