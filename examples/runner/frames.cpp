#include "frames.hpp"

#include <filesystem>

#include <plesio/error.hpp>
#include <plesio/io/text_file.hpp>

#include "frame_rules.hpp"
#include "support/text.hpp"

namespace plesio::runner {

void for_requested_frames(PairRequest const& request, Progress& progress,
                          std::function<void(std::int64_t, io::Snapshot const&)> const& visit) {
  auto const check_and_visit = [&](std::int64_t frame, io::Snapshot const& snapshot) {
    if (frame == request.selection.frame) check_names(request, snapshot);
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

void check_output(PairRequest const& request, std::string const& output) {
  if (output.empty()) return;
  std::error_code no_such_file;
  if (std::filesystem::equivalent(request.file, output, no_such_file)) {
    throw InvalidInput("the output " + output + " is the input file: choose another name");
  }
  io::check_writable(output);
}

}  // namespace plesio::runner
