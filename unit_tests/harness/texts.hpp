#pragma once

#include <zlib.h>

#include <string>

#include <plesio/io/snapshot.hpp>

#include "harness/files.hpp"

namespace plesio::test {

inline io::Snapshot read_text(std::string const& text, io::Selection const& selection = {}) {
  Folder const folder;
  return io::read_snapshot(folder.file("input", text), selection);
}

inline std::string gzipped(std::string const& text) {
  Folder const folder;
  gzFile file = gzopen(folder.path("packed").c_str(), "wb");
  gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzclose(file);
  return contents_of(folder.path("packed"));
}

}  // namespace plesio::test
