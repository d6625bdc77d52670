#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "harness/errors.hpp"
#include "harness/files.hpp"

namespace plesio::test {

inline constexpr char const* liquid = PLESIO_SOURCE_DIR "/examples/data/liquid.h5md";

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
  // Programs of Open MPI that run side by side would make and remove one folder there.
  auto const command = "export TMPDIR=" + shell_word(folder.path("")) + "; " + prelude +
                       shell_word(program) + " " + arguments + " >" +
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

/// Whether a run ended with status 2, and one line that has `cause` in it.
inline testing::AssertionResult fails_with(Outcome const& outcome, std::string const& cause) {
  if (outcome.status != 2 || !outcome.out.empty() ||
      std::count(outcome.err.begin(), outcome.err.end(), '\n') != 1) {
    return testing::AssertionFailure() << "status " << outcome.status << ": " << outcome.err;
  }
  return contains(outcome.err, cause);
}

/// The JSON report of a build that must succeed.
inline nlohmann::json report(std::string const& file, std::string const& flags,
                             std::string const& prelude = "") {
  auto const outcome = run("build " + shell_word(file) + " --json " + flags, prelude);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  return nlohmann::json::parse(outcome.out);
}

/// The rows of numbers under a heading.
inline std::vector<std::vector<double>> numbers_in(std::string text) {
  std::replace(text.begin(), text.end(), ',', ' ');
  std::istringstream lines(text.substr(text.find('\n') + 1));
  std::vector<std::vector<double>> rows;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    rows.emplace_back(std::istream_iterator<double>(words), std::istream_iterator<double>());
  }
  return rows;
}

}  // namespace plesio::test
