#include "frames.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include <plesio/error.hpp>
#include <plesio/io/text_file.hpp>

#include "frame_rules.hpp"
#include "printable.hpp"
#include "support/text.hpp"

namespace plesio::runner {

void for_requested_frames(PairRequest const& request, Progress& progress,
                          std::function<void(std::int64_t, io::Snapshot const&)> const& visit) {
  auto const check_and_visit = [&](std::int64_t frame, io::Snapshot const& snapshot) {
    if (frame == request.selection.frame) check_names(request, snapshot);
    if (request.slice.parts == 1) {
      warn_if_flat(request, snapshot.box, longest_cutoff(request, snapshot),
                   static_cast<int>(snapshot.positions.size()), Heights(snapshot));
    }
    visit(frame, snapshot);
  };
  if (!request.all_frames) {
    check_and_visit(request.selection.frame,
                    io::read_slice(request.file, request.slice, request.selection));
    return;
  }
  std::int64_t frame = 0;
  progress.show(0, 0);
  io::read_frames(request.file, request.selection, request.slice,
                  [&](auto const& snapshot, double done) {
                    try {
                      check_and_visit(frame, snapshot);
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

Heights::Heights(io::Snapshot const& snapshot) {
  for (Vector const& x : snapshot.positions) {
    lowest = std::min(lowest, x[2]);
    highest = std::max(highest, x[2]);
  }
}

void warn_if_flat(PairRequest const& request, Box const& box, double longest, int particles,
                  Heights const& heights) {
  static bool has_warned = false;
  if (request.selection.periodic || particles < 2 || !heights.are_equal() || !box.is_periodic(2) ||
      std::abs(box.vector(2)[2]) > longest || std::exchange(has_warned, true)) {
    return;
  }
  tell(
      "warning: all particles have the same z, and the cutoff reaches their images along z: give "
      "--periodic xy for a system in two dimensions, or --periodic xyz to confirm");
}

void check_output(PairRequest const& request, std::string const& output) {
  if (output.empty()) return;
  std::error_code no_such_file;
  if (std::filesystem::equivalent(request.file, output, no_such_file)) {
    throw InvalidInput("the output " + output + " is the input file: choose another name");
  }
  io::check_writable(output);
}

}  // namespace plesio::runner
