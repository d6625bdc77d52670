#pragma once

#include <csignal>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace plesio::detail::io {

/// Puts off the signals that would end the program until it is destroyed. Those that the program
/// handles or ignores stay as they are. Threads take turns with it.
class DeferredSignals {
 public:
  DeferredSignals();
  DeferredSignals(DeferredSignals const&) = delete;
  DeferredSignals& operator=(DeferredSignals const&) = delete;
  ~DeferredSignals();

  /// Throws `Error` if one has come, so that the work ends soon.
  static void check();

 private:
  std::scoped_lock<std::mutex> turn_;
  std::vector<int> deferred_;
};

/// A new file beside `target` that disappears unless it is committed, also if a signal ends the
/// program. Its calls throw `Error` with the cause.
class TemporaryFile {
 public:
  explicit TemporaryFile(std::string const& target);
  TemporaryFile(TemporaryFile const&) = delete;
  TemporaryFile& operator=(TemporaryFile const&) = delete;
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

}  // namespace plesio::detail::io
