#include "frames.hpp"

#include <algorithm>
#include <filesystem>

#include <plesio/error.hpp>
#include <plesio/limits.hpp>

#include "support/text.hpp"

namespace plesio::runner {

void for_requested_frames(PairRequest const& request, Progress& progress,
                          std::function<void(std::int64_t, io::Snapshot const&)> const& visit) {
  if (!request.all_frames) {
    visit(request.selection.frame, io::read_slice(request.file, request.slice, request.selection));
    return;
  }
  std::int64_t frame = 0;
  progress.show(0, 0);
  io::for_each_slice(request.file, request.slice, request.selection.group,
                     [&](auto const& snapshot, double done) {
                       try {
                         visit(frame, snapshot);
                       } catch (InvalidInput const& error) {
                         throw InvalidInput(support::text_of("frame ", frame, ": ", error.what()));
                       }
                       progress.show(++frame, done);
                     });
}

support::System read_batch(PairRequest request, Progress& progress) {
  request.all_frames = true;
  support::System batch;
  for_requested_frames(request, progress,
                       [&](std::int64_t, io::Snapshot const& frame) { batch.join(frame); });
  progress.erase();
  return batch;
}

void check_has_types(io::Snapshot const& snapshot, char const* flag) {
  auto const& types = snapshot.types;
  auto const usable = [](int type) { return type >= 0 && type < max_types; };
  if (types.size() == snapshot.positions.size() &&
      std::all_of(types.begin(), types.end(), usable)) {
    return;
  }
  throw InvalidInput(support::text_of(flag, " needs types, numbered below ", max_types,
                                      ", which the file does not have"));
}

Rules rules_for(PairRequest const& request, io::Snapshot const& snapshot) {
  Rules rules = request.rules;
  if (!rules.type_cutoffs.empty() || !rules.excluded_types.empty()) {
    check_has_types(snapshot, rules.type_cutoffs.empty() ? "--exclude-types" : "--type-cutoffs");
    auto const include = [&](int type) { rules.types = std::max(rules.types, type + 1); };
    for (int const type : snapshot.types) include(type);
    for (auto const& named : rules.type_cutoffs) include(std::max(named.a, named.b));
    for (auto const& [a, b] : rules.excluded_types) include(std::max(a, b));
  }
  if (snapshot.positions.empty()) return rules;
  if ((rules.exclude_intra | rules.exclude_inter) != 0 && snapshot.molecules.empty()) {
    throw InvalidInput("--exclude-molecule needs molecule ids, which the file does not have");
  }
  if (rules.special != Rules().special && snapshot.bonds.empty()) {
    throw InvalidInput("--special needs bonds, which the file does not have");
  }
  return rules;
}

void check_not_input(PairRequest const& request, std::string const& output) {
  std::error_code no_such_file;
  if (std::filesystem::equivalent(request.file, output, no_such_file)) {
    throw InvalidInput("the output " + output + " is the input file: choose another name");
  }
}

}  // namespace plesio::runner
