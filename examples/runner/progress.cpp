#include "progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <string>

#include "support/text.hpp"

namespace plesio::runner {

Progress::Progress() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::show(std::int64_t frames, double done) {
  if (!on_terminal_) return;
  constexpr int width = 40;
  int const percent = std::clamp(static_cast<int>(100 * done), 0, 100);
  std::string bar(percent * width / 100, '#');
  bar.resize(width, '.');
  std::cerr << support::text_of("\r[", bar, "] ", percent, "%, frames: ", frames);
  shown_ = true;
}

void Progress::erase() {
  if (shown_) std::cerr << "\r\033[K";
  shown_ = false;
}

}  // namespace plesio::runner
