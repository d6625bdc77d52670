#pragma once

#include <cstdint>

namespace plesio::runner {

/// A bar on standard error, if that is a terminal. It leaves no trace.
class Progress {
 public:
  Progress();
  Progress(Progress const&) = delete;
  Progress& operator=(Progress const&) = delete;
  ~Progress() { erase(); }

  /// `done` is from 0 to 1.
  void show(std::int64_t frames, double done);

  /// Makes way for other output, until the next `show`.
  void erase();

 private:
  bool on_terminal_;
  bool shown_ = false;
};

}  // namespace plesio::runner
