#include <sys/wait.h>

#include <csignal>

#include <plesio/io/snapshot.hpp>
#include <plesio/io/text_file.hpp>

#include "harness/errors.hpp"
#include "harness/files.hpp"
#include "io/files.hpp"
#include "io/hdf5.hpp"

namespace plesio::test {
namespace {

namespace fs = std::filesystem;

TEST(Output, KeepsTheOldFileIfWritingFails) {
  Folder const folder;
  auto const path = folder.file("out.h5", "old");
  auto const fail = [](detail::io::hdf5::Node const& root) {
    for (int const value : {1, 2}) root.add_dataset("twice", {1}, &value);
  };
  EXPECT_TRUE(
      refuses<Error>([&] { detail::io::hdf5::write_file(path, fail); }, "cannot write " + path));
  EXPECT_EQ(contents_of(path), "old");
  EXPECT_EQ(folder.size(), 1);
}

TEST(Output, KeepsTheModeOfTheFileThatItReplaces) {
  Folder const folder;
  auto const path = folder.file("out", "old");
  for (auto const mode : {fs::perms{0600}, fs::perms{0664}}) {
    fs::permissions(path, mode);
    io::write_h5md(path, {io::Snapshot{}});
    EXPECT_EQ(fs::status(path).permissions(), mode);
    io::write_text(path, "new");
    EXPECT_EQ(fs::status(path).permissions(), mode);
    EXPECT_EQ(contents_of(path), "new");
  }
}

TEST(Output, LeavesNothingIfASignalEndsTheProgram) {
  Folder const folder;
  auto const path = folder.file("out", "old");
  for (int const signal : {SIGINT, SIGTERM, SIGHUP}) {
    pid_t const child = fork();
    if (child == 0) {
      static_cast<void>(std::signal(signal, SIG_DFL));
      detail::io::write_named(path, [&](auto& file) {
        file.append("half");
        kill(getpid(), signal);
        file.commit();
      });
      _exit(0);
    }
    int status = 0;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == signal) << status;
    EXPECT_EQ(contents_of(path), "old");
    EXPECT_EQ(folder.size(), 1);
  }
}

TEST(Output, CanBeCheckedBeforeTheWork) {
  Folder const folder;
  io::check_writable(folder.path("out"));
  EXPECT_EQ(folder.size(), 0);
  EXPECT_TRUE(refuses<Error>([&] { io::check_writable(folder.path("no/out")); }, "No such file"));
  EXPECT_TRUE(refuses<Error>([&] { io::check_writable(folder.path("")); }, "not a regular file"));
}

}  // namespace
}  // namespace plesio::test
