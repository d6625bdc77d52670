#include "program.hpp"

#ifdef __linux__
#include <sched.h>
#include <algorithm>
#endif

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <future>
#include <regex>
#include <sstream>
#include <stdexcept>

namespace plesio::perf {

namespace fs = std::filesystem;

namespace {

/// A child inherits the cores of the thread that starts it, and OpenMP may have bound this one.
FILE* start_unbound(std::string const& command) {
  auto const start = [&] {
#ifdef __linux__
    cpu_set_t all;
    std::memset(&all, 0xFF, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
#endif
    return popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor): peers are programs.
  };
  return std::async(std::launch::async, start).get();
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "plesio-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string shell_word(std::string const& word) {
  std::string quoted = "'";
  for (char const c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string output_of(std::string const& command) {
  FILE* const pipe = start_unbound("(" + command + ") 2>&1");
  if (pipe == nullptr) throw std::runtime_error("cannot start " + command);
  std::string output;
  for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) output += static_cast<char>(c);
  if (pclose(pipe) != 0) throw std::runtime_error("this failed: " + command + "\n" + output);
  return output;
}

std::vector<double> numbers_after(std::string const& text, std::string const& pattern) {
  std::regex const expression('^' + pattern + R"( *([-+.e\d]+))");
  std::vector<double> numbers;
  std::istringstream in(text);
  std::smatch match;
  for (std::string line; std::getline(in, line);) {
    if (std::regex_search(line, match, expression)) numbers.push_back(std::stod(match[1]));
  }
  if (numbers.empty()) throw std::runtime_error("found no '" + pattern + "' in:\n" + text);
  return numbers;
}

void write_data_file(std::string const& path, io::Snapshot const& frame) {
  std::ofstream out(path);
  out.precision(17);
  int const types =
      frame.types.empty() ? 1 : *std::max_element(frame.types.begin(), frame.types.end());
  out << "Plesio's workload\n\n"
      << frame.positions.size() << " atoms\n"
      << types << " atom types\n";
  for (int a = 0; a < 3; ++a) {
    out << "0 " << frame.box.vector(a)[a] << ' ' << "xyz"[a] << "lo "
        << "xyz"[a] << "hi\n";
  }
  auto const section = [&](char const* title, bool is_atoms, std::vector<Vector> const& rows) {
    out << '\n' << title << "\n\n";
    std::int64_t id = 0;
    for (auto const& x : rows) {
      out << ++id << ' ';
      if (is_atoms) out << (frame.types.empty() ? 1 : frame.types[id - 1]) << ' ';
      if (is_atoms && !frame.radii.empty()) out << 2 * frame.radii[id - 1] << " 1 ";
      out << x[0] << ' ' << x[1] << ' ' << x[2] << '\n';
    }
  };
  if (frame.radii.empty()) out << "\nMasses\n\n";
  for (int type = 1; type <= types && frame.radii.empty(); ++type)
    out << type << ' ' << (frame.masses.empty() ? 1 : frame.masses[0]) << '\n';
  section(frame.radii.empty() ? "Atoms # atomic" : "Atoms # sphere", true, frame.positions);
  if (!frame.velocities.empty()) section("Velocities", false, frame.velocities);
  if (!out.flush()) throw std::runtime_error("cannot write " + path);
}

}  // namespace plesio::perf
