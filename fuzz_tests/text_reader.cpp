// Feeds any bytes to the reader PLESIO_OPEN. It must refuse them with one line that names a line of
// the file, or give frames that are whole.

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>

#include <plesio/error.hpp>

#include "io/text_frames.hpp"

namespace plesio::detail::io {
namespace {

void require(bool fact, char const* failure) {
  if (fact) return;
  std::cerr << failure << '\n';
  std::abort();
}

void check(plesio::io::Snapshot const& frame) {
  for (auto const size : {frame.types.size(), frame.ids.size(), frame.molecules.size(),
                          frame.velocities.size(), frame.masses.size(), frame.radii.size()}) {
    require(size == 0 || size == frame.positions.size(), "a column lacks some particles");
  }
}

/// The number of frames, or -1 if the text is refused.
int count_frames(decltype(&open_text) open, std::string const& text, bool read) {
  std::istringstream in(text);
  try {
    int count = 0;
    for (auto const frames = open(in, {}); frames->has_frame(); ++count) {
      auto const frame = frames->next(read);
      if (read) check(frame);
    }
    return count;
  } catch (InvalidInput const& error) {
    std::string const cause = error.what();
    require(cause.rfind("line ", 0) == 0 && cause.find('\n') == std::string::npos, error.what());
    return -1;
  }
}

}  // namespace
}  // namespace plesio::detail::io

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* bytes, std::size_t size) {
  using namespace plesio::detail::io;
  std::string const text(bytes, bytes + size);
  int const read = count_frames(PLESIO_OPEN, text, true);
  int const skipped = count_frames(PLESIO_OPEN, text, false);
  require(read < 0 || read == skipped, "reading and skipping find different frames");
  count_frames(open_text, text, false);
  return 0;
}
