#pragma once

#include <csignal>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include <plesio/detail/no_copy.hpp>

namespace plesio::detail::io {

/// Puts off the signals that would end the program until it is destroyed. Those that the program
/// handles or ignores stay as they are. Threads take turns with it.
class DeferredSignals : NoCopy {
 public:
  DeferredSignals();
  ~DeferredSignals();

  /// Throws `Error` if one has come, so that the work ends soon.
  static void check();

 private:
  std::scoped_lock<std::mutex> turn_;
  std::vector<int> deferred_;
};

/// A new file beside `target` that disappears unless it is committed, also if a signal ends the
/// program. Its calls throw `Error` with the cause.
class TemporaryFile : NoCopy {
 public:
  explicit TemporaryFile(std::string const& target);
  ~TemporaryFile();

  [[nodiscard]] std::string path() const { return path_.string(); }

  void append(std::string_view bytes) const;

  /// Takes the disk space for a length of so many `bytes`, so that writing within them cannot fail.
  void reserve(std::int64_t bytes) const;
  void cut_to(std::int64_t bytes) const;

  /// Replaces the target once the file is on disk. It gets the mode and the group of an old one.
  void commit();

 private:
  DeferredSignals signals_;
  std::filesystem::path target_;
  std::filesystem::path path_;
  int descriptor_ = -1;
  bool committed_ = false;
};

/// Checks that `path` is a readable file with something in it, and calls `reader`. Puts the path in
/// front of any `InvalidInput`.
void read_named(std::string const& path, std::function<void()> const& reader);

/// Calls `writer` with a temporary file for `path`. Puts the path in front of any `Error`.
void write_named(std::string const& path, std::function<void(TemporaryFile&)> const& writer);

}  // namespace plesio::detail::io
