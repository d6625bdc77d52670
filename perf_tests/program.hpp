#pragma once

// Running other programs on the suite's particles.

#include <filesystem>
#include <string>
#include <vector>

#include <plesio/io/snapshot.hpp>

namespace plesio::perf {

/// An empty folder that lasts as long as this does.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(TemporaryFolder const&) = delete;
  TemporaryFolder& operator=(TemporaryFolder const&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] std::string path(std::string const& name = "") const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

/// `word` as a shell reads it.
std::string shell_word(std::string const& word);

/// What a shell command writes to both streams. Throws, with that, if the command fails.
std::string output_of(std::string const& command);

/// Each number that follows `pattern` at the start of a line. Throws if there is none.
std::vector<double> numbers_after(std::string const& text, std::string const& pattern);

/// Writes an orthogonal `frame`, with any types, velocities and radii, as a LAMMPS data file. All
/// types get the first mass.
void write_data_file(std::string const& path, io::Snapshot const& frame);

}  // namespace plesio::perf
