#include "io/file_buffer.hpp"

#include <zlib.h>

#include <filesystem>

#include <plesio/error.hpp>

namespace plesio::detail::io {

FileBuffer::FileBuffer(std::string const& path)
    : size_(static_cast<double>(std::filesystem::file_size(path))),
      bytes_(std::size_t{1} << 16U),
      file_(gzopen(path.c_str(), "rbe")) {
  if (file_ == nullptr) throw InvalidInput("cannot open the file");
}

FileBuffer::~FileBuffer() { gzclose(file_); }

double FileBuffer::fraction_read() const {
  auto const given = static_cast<double>(gztell(file_));
  auto const unread = static_cast<double>(egptr() - gptr());
  return given > 0 ? static_cast<double>(gzoffset(file_)) / size_ * (1 - unread / given) : 0;
}

FileBuffer::int_type FileBuffer::underflow() {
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

FileBuffer::pos_type FileBuffer::seekpos(pos_type position, std::ios_base::openmode /*mode*/) {
  if (position != 0 || gzrewind(file_) != 0) return -1;
  setg(nullptr, nullptr, nullptr);
  return 0;
}

}  // namespace plesio::detail::io
