#pragma once

#include <fstream>
#include <memory>
#include <streambuf>
#include <string>
#include <string_view>
#include <vector>

#include <plesio/detail/no_copy.hpp>

namespace plesio::detail::io {

class Unpacker;

/// The bytes of a file, unpacked if it is compressed. It throws `InvalidInput` if they cannot be
/// read, and `CutOff` after the last that a compressed file has if that ends too soon. It can seek
/// only to the start.
class FileBuffer final : public std::streambuf, NoCopy {
 public:
  explicit FileBuffer(std::string const& path);
  ~FileBuffer() override;

  /// About how much of the file has been read, from 0 to 1.
  [[nodiscard]] double fraction_read() const;

 protected:
  int_type underflow() override;
  pos_type seekpos(pos_type position, std::ios_base::openmode mode) override;

 private:
  void start();
  /// Returns false at the end of the file.
  bool read_block();

  std::ifstream file_;
  double size_;
  std::vector<char> block_;
  /// What of that has not been unpacked.
  std::string_view packed_;
  std::unique_ptr<Unpacker> unpacker_;
  std::vector<char> bytes_;
  /// How many bytes have been taken from the file, and how many they have given.
  double taken_ = 0;
  double given_ = 0;
};

}  // namespace plesio::detail::io
