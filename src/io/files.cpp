#include "io/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include <plesio/error.hpp>
#include <plesio/io/text_file.hpp>

#include "base/message.hpp"

namespace plesio::detail::io {
namespace {

namespace fs = std::filesystem;

std::string system_reason() { return std::generic_category().message(errno); }

/// A new file beside `target` that disappears unless it is committed.
class Temporary {
 public:
  explicit Temporary(fs::path target) : target_(std::move(target)) {
    for (int attempt = 0; descriptor_ < 0; ++attempt) {
      path_ = target_.parent_path() / message(".plesio-", getpid(), '-', attempt, ".tmp");
      descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
      if (descriptor_ < 0 && errno != EEXIST) throw Error(system_reason());
    }
  }
  Temporary(Temporary const&) = delete;
  Temporary& operator=(Temporary const&) = delete;
  ~Temporary() {
    close(descriptor_);
    if (!committed_) unlink(path_.c_str());
  }

  void append(std::string_view bytes) const {
    while (!bytes.empty()) {
      auto const written = write(descriptor_, bytes.data(), bytes.size());
      if (written < 0 && errno != EINTR) throw Error(system_reason());
      if (written > 0) bytes.remove_prefix(written);
    }
  }

  void commit() {
    if (fsync(descriptor_) != 0) throw Error(system_reason());
    fs::rename(path_, target_);
    committed_ = true;
  }

 private:
  fs::path target_;
  fs::path path_;
  int descriptor_ = -1;
  bool committed_ = false;
};

}  // namespace

void read_named(std::string const& path, std::function<void()> const& reader) {
  try {
    std::error_code error;
    auto const status = fs::status(path, error);
    if (error) throw InvalidInput(error.message());
    if (!fs::is_regular_file(status)) throw InvalidInput("not a regular file");
    if (!std::ifstream(path)) throw InvalidInput(system_reason());
    if (fs::file_size(path, error) == 0) throw InvalidInput("the file is empty");
    reader();
  } catch (InvalidInput const& error) {
    throw InvalidInput(path + ": " + error.what());
  }
}

void write_whole(std::string const& path, std::string_view bytes) {
  try {
    // Resolving links writes through them, as opening the path would.
    auto const target = fs::weakly_canonical(fs::absolute(path));
    if (fs::exists(target) && !fs::is_regular_file(target)) throw Error("not a regular file");
    Temporary temporary(target);
    temporary.append(bytes);
    temporary.commit();
  } catch (fs::filesystem_error const& error) {
    throw Error(error.code().message());
  }
}

}  // namespace plesio::detail::io

void plesio::io::write_text(std::string const& path, std::string_view text) {
  try {
    detail::io::write_whole(path, text);
  } catch (Error const& error) {
    throw Error(detail::message("cannot write ", path, ": ", error.what()));
  }
}
