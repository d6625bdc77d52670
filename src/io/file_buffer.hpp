#pragma once

#include <zlib.h>
#include <filesystem>
#include <streambuf>
#include <string>
#include <vector>

#include <plesio/detail/no_copy.hpp>
#include <plesio/error.hpp>

namespace plesio::detail::io {

/// The bytes of a file, unpacked if it is gzipped. It throws `InvalidInput` if they cannot be read,
/// and can seek only to the start.
class FileBuffer final : public std::streambuf, NoCopy {
 public:
  explicit FileBuffer(std::string const& path)
      : size_(static_cast<double>(std::filesystem::file_size(path))),
        bytes_(std::size_t{1} << 16U),
        file_(gzopen(path.c_str(), "rbe")) {
    if (file_ == nullptr) throw InvalidInput("cannot open the file");
  }

  ~FileBuffer() override { gzclose(file_); }

  /// About how much of the file has been read, from 0 to 1.
  [[nodiscard]] double fraction_read() const {
    auto const given = static_cast<double>(gztell(file_));
    auto const unread = static_cast<double>(egptr() - gptr());
    return given > 0 ? static_cast<double>(gzoffset(file_)) / size_ * (1 - unread / given) : 0;
  }

 protected:
  int_type underflow() override {
    int const count = gzread(file_, bytes_.data(), static_cast<unsigned>(bytes_.size()));
    // Some versions of zlib forget at the next read that the file has ended too soon.
    if (error_ == Z_OK) gzerror(file_, &error_);
    if (count > 0) {
      setg(bytes_.data(), bytes_.data(), bytes_.data() + count);
      return traits_type::to_int_type(bytes_.front());
    }
    if (error_ == Z_OK) return traits_type::eof();
    throw InvalidInput(error_ == Z_ERRNO ? "cannot read the file"
                                         : "the gzipped file is cut off or damaged");
  }

  pos_type seekpos(pos_type position, std::ios_base::openmode /*mode*/) override {
    if (position != 0 || gzrewind(file_) != 0) return -1;
    setg(nullptr, nullptr, nullptr);
    return 0;
  }

 private:
  double size_;
  std::vector<char> bytes_;
  gzFile file_;
  /// zlib's first error, which is thrown once the bytes before it are read.
  int error_ = Z_OK;
};

}  // namespace plesio::detail::io
