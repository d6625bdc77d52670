#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <string>

#include "harness/files.hpp"

namespace plesio::test {

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

inline std::string shell_word(std::string const& path) { return "'" + path + "'"; }

/// Runs `program` in a shell, after the commands in `prelude`.
inline Outcome run_program(std::string const& program, std::string const& arguments,
                           std::string const& prelude = "") {
  Folder const folder;
  auto const command = prelude + shell_word(program) + " " + arguments + " >" +
                       shell_word(folder.path("out")) + " 2>" + shell_word(folder.path("err"));
  // NOLINTNEXTLINE(bugprone-command-processor): the tests call it as a user does.
  int const status = std::system(command.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents_of(folder.path("out")),
          contents_of(folder.path("err"))};
}

/// Runs the real `plesio`.
inline Outcome run(std::string const& arguments, std::string const& prelude = "") {
  return run_program(PLESIO_RUNNER, arguments, prelude);
}

/// The JSON report of a build that must succeed.
inline nlohmann::json report(std::string const& file, std::string const& flags) {
  auto const outcome = run("build " + shell_word(file) + " --json " + flags);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  return nlohmann::json::parse(outcome.out);
}

}  // namespace plesio::test
