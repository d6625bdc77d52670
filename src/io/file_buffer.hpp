#pragma once

#include <cstdint>
#include <streambuf>
#include <string>
#include <vector>

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name.

namespace plesio::detail::io {

/// The bytes of a file, unpacked if it is gzipped. It throws `InvalidInput` if they cannot be read,
/// and can seek only to the start.
class FileBuffer final : public std::streambuf {
 public:
  explicit FileBuffer(std::string const& path);
  FileBuffer(FileBuffer const&) = delete;
  FileBuffer& operator=(FileBuffer const&) = delete;
  ~FileBuffer() override;

  /// About how much of the file has been read, from 0 to 1.
  [[nodiscard]] double fraction_read() const;

 protected:
  int_type underflow() override;
  pos_type seekpos(pos_type position, std::ios_base::openmode mode) override;

 private:
  double size_;
  std::vector<char> bytes_;
  gzFile_s* file_;
  /// zlib's first error, which is thrown once the bytes before it are read.
  int error_ = 0;
};

}  // namespace plesio::detail::io
