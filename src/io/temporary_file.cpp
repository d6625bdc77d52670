#include "io/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <system_error>

#include <plesio/error.hpp>

#include "base/message.hpp"

namespace plesio::detail::io {
namespace {

namespace fs = std::filesystem;

/// A signal waits no longer than it takes to write this much.
constexpr std::size_t piece_bytes = std::size_t{1} << 24U;

std::mutex& signal_mutex() {
  static std::mutex mutex;
  return mutex;
}

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): a handler has no argument.
std::atomic<int> pending_signal{0};

/// A file that passes the size limit makes its write fail, and that error says more than a signal.
void defer(int signal) {
  if (signal != SIGXFSZ) pending_signal = signal;
}

[[noreturn]] void fail(int error = errno) { throw Error(std::generic_category().message(error)); }

}  // namespace

DeferredSignals::DeferredSignals() : turn_(signal_mutex()) {
  for (int const signal :
       {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ}) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = defer;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
    deferred_.push_back(signal);
  }
}

DeferredSignals::~DeferredSignals() {
  for (int const signal : deferred_) static_cast<void>(std::signal(signal, SIG_DFL));
  if (int const signal = pending_signal.exchange(0)) kill(getpid(), signal);
}

void DeferredSignals::check() {
  if (pending_signal != 0) fail(EINTR);
}

TemporaryFile::TemporaryFile(std::string const& target) {
  // Resolving links writes through them, as opening the path would.
  std::error_code error;
  fs::path const absolute = fs::absolute(target, error);
  if (!error) target_ = fs::weakly_canonical(absolute, error);
  if (error) fail(error.value());
  auto const status = fs::status(target_, error);
  if (!target_.has_filename() || (fs::exists(status) && !fs::is_regular_file(status))) {
    throw Error("not a regular file");
  }
  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    path_ = target_.parent_path() / message(".plesio-", getpid(), '-', attempt, ".tmp");
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                       fs::exists(status) ? 0600 : 0666);
    if (descriptor_ < 0 && errno != EEXIST) fail();
  }
}

TemporaryFile::~TemporaryFile() {
  close(descriptor_);
  if (!committed_) unlink(path_.c_str());
}

void TemporaryFile::append(std::string_view bytes) const {
  while (!bytes.empty()) {
    DeferredSignals::check();
    auto const written = write(descriptor_, bytes.data(), std::min(bytes.size(), piece_bytes));
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(written);
  }
}

void TemporaryFile::reserve(std::int64_t bytes) const {
  DeferredSignals::check();
  if (int const error = posix_fallocate(descriptor_, 0, bytes)) fail(error);
}

void TemporaryFile::cut_to(std::int64_t bytes) const {
  if (ftruncate(descriptor_, bytes) != 0) fail();
}

void TemporaryFile::commit() {
  if (struct stat old{}; stat(target_.c_str(), &old) == 0) {
    // Without the old group, its rights would go to another.
    bool const has_group = fchown(descriptor_, old.st_uid, old.st_gid) == 0 ||
                           fchown(descriptor_, static_cast<uid_t>(-1), old.st_gid) == 0;
    fchmod(descriptor_, old.st_mode & (has_group ? 0777U : 0707U));
  }
  if (fsync(descriptor_) != 0) fail();
  DeferredSignals::check();
  if (rename(path_.c_str(), target_.c_str()) != 0) fail();
  committed_ = true;
}

}  // namespace plesio::detail::io
