#include "frame_rules.hpp"

#include <algorithm>
#include <set>

#include <plesio/error.hpp>
#include <plesio/limits.hpp>

#include "support/reference.hpp"
#include "support/text.hpp"

namespace plesio::runner {
namespace {

using support::text_of;

[[noreturn]] void refuse_for_want_of(std::string const& need, io::Snapshot const& snapshot) {
  if (snapshot.atom_style.find(" or ") != std::string::npos) {
    throw InvalidInput(text_of(need, ", but the atom style may be ", snapshot.atom_style,
                               ": name it with --atom-style"));
  }
  throw InvalidInput(need + ", which the file does not have");
}

template <class Visit>
void for_each_pair_of_types(TypePair const& pair, io::Snapshot const& snapshot,
                            Visit const& visit) {
  for (int const a : types_named(pair[0], snapshot)) {
    for (int const b : types_named(pair[1], snapshot)) visit(a, b);
  }
}

void add_type_rules(PairRequest const& request, io::Snapshot const& snapshot, Rules& rules) {
  check_has_types(snapshot, request.type_cutoffs.empty() ? "--exclude-types" : "--type-cutoffs");
  auto const include = [&](int type) { rules.types = std::max(rules.types, type + 1); };
  for (int const type : snapshot.types) include(type);
  for (auto const& named : request.type_cutoffs) {
    for_each_pair_of_types(named.types, snapshot, [&](int a, int b) {
      rules.type_cutoffs.push_back({a, b, named.cutoff});
      include(std::max(a, b));
    });
  }
  for (auto const& pair : request.excluded_types) {
    for_each_pair_of_types(pair, snapshot, [&](int a, int b) {
      rules.excluded_types.push_back({a, b});
      include(std::max(a, b));
    });
  }
}

}  // namespace

void check_has_types(io::Snapshot const& snapshot, char const* flag) {
  auto const& types = snapshot.types;
  auto const usable = [](int type) { return type >= 0 && type < max_types; };
  if (types.size() != snapshot.positions.size() ||
      !std::all_of(types.begin(), types.end(), usable)) {
    refuse_for_want_of(text_of(flag, " needs types, numbered below ", max_types), snapshot);
  }
}

std::vector<int> types_named(std::string const& word, io::Snapshot const& snapshot) {
  if (auto const number = type_number(word)) return {*number};
  if (snapshot.species.empty() && !snapshot.positions.empty()) {
    throw InvalidInput(text_of("'", word, "' is a name, but the file does not give each type one ",
                               "name: use the types' numbers"));
  }
  std::vector<int> types;
  for (auto const& [type, name] : snapshot.species) {
    if (name == word) types.push_back(type);
  }
  return types;
}

void check_names(PairRequest const& request, io::Snapshot const& snapshot) {
  std::set<std::string> missing;
  auto const want = [&](TypePair const& pair) {
    for (auto const& word : pair) {
      if (types_named(word, snapshot).empty()) missing.insert(word);
    }
  };
  for (auto const& pair : request.excluded_types) want(pair);
  for (auto const& named : request.type_cutoffs) want(named.types);
  if (request.pair) want(*request.pair);
  if (missing.empty()) return;

  std::set<std::string> names;
  io::read_frames(request.file, request.selection, request.slice, [&](auto const& frame, double) {
    for (auto const& entry : frame.species) names.insert(entry.second);
  });
  for (auto const& word : missing) {
    if (names.count(word) > 0) continue;
    std::string listed;
    for (auto const& name : names) listed += (listed.empty() ? "" : ", ") + name;
    throw InvalidInput(text_of("no species is called '", word, "': the file has ", listed));
  }
}

Rules rules_for(PairRequest const& request, io::Snapshot const& snapshot) {
  Rules rules = request.rules;
  if (!request.type_cutoffs.empty() || !request.excluded_types.empty()) {
    add_type_rules(request, snapshot, rules);
  }
  if (snapshot.positions.empty()) return rules;
  if ((rules.exclude_intra | rules.exclude_inter) != 0 && snapshot.molecules.empty()) {
    refuse_for_want_of("--exclude-molecule needs molecule ids", snapshot);
  }
  if (rules.add_radii && snapshot.radii.empty())
    refuse_for_want_of("--radii needs radii", snapshot);
  if (rules.special != Rules().special && snapshot.bonds.empty()) {
    throw InvalidInput("--special needs bonds, which the file does not have");
  }
  return rules;
}

double longest_cutoff(PairRequest const& request, io::Snapshot const& snapshot) {
  double longest = support::largest_cutoff(request.rules, snapshot.radii);
  for (auto const& named : request.type_cutoffs) longest = std::max(longest, named.cutoff);
  return longest;
}

}  // namespace plesio::runner
