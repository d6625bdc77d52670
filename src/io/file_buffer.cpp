#include "io/file_buffer.hpp"

#include <zlib.h>
#ifdef PLESIO_WITH_ZSTD
#include <zstd.h>
#endif

#include <filesystem>
#include <utility>

#include "io/text.hpp"

namespace plesio::detail::io {

/// This one is for plain files.
class Unpacker : NoCopy {
 public:
  virtual ~Unpacker() = default;

  /// Takes some bytes off `packed`, and returns how many `bytes` they have given.
  virtual std::size_t unpack(std::string_view& packed, std::vector<char>& bytes) {
    std::size_t const count = packed.copy(bytes.data(), bytes.size());
    packed.remove_prefix(count);
    return count;
  }

  /// Whether the file may end here.
  [[nodiscard]] virtual bool is_whole() const { return true; }
};

namespace {

constexpr std::size_t block_bytes = 1 << 16;

class Gzip final : public Unpacker {
 public:
  Gzip() {
    constexpr int with_gzip_header = 16;
    if (inflateInit2(&stream_, MAX_WBITS + with_gzip_header) != Z_OK) throw std::bad_alloc();
  }
  ~Gzip() override { inflateEnd(&stream_); }

  std::size_t unpack(std::string_view& packed, std::vector<char>& bytes) override {
    if (is_whole()) {
      // Another member may follow, as after `dump_modify append`, or zeros that fill a block.
      packed.remove_prefix(std::min(packed.find_first_not_of('\0'), packed.size()));
      if (packed.empty()) return 0;
      inflateReset(&stream_);
    }
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
    stream_.avail_in = packed.size();
    stream_.next_out = reinterpret_cast<Bytef*>(bytes.data());
    stream_.avail_out = bytes.size();
    status_ = inflate(&stream_, Z_NO_FLUSH);
    if (status_ < 0 && status_ != Z_BUF_ERROR) throw InvalidInput("the gzipped file is damaged");
    packed.remove_prefix(packed.size() - stream_.avail_in);
    return bytes.size() - stream_.avail_out;
  }

  [[nodiscard]] bool is_whole() const override { return status_ == Z_STREAM_END; }

 private:
  z_stream stream_{};
  int status_ = Z_OK;
};

#ifdef PLESIO_WITH_ZSTD
class Zstd final : public Unpacker {
 public:
  Zstd() : stream_(ZSTD_createDStream(), ZSTD_freeDStream) {
    if (!stream_) throw std::bad_alloc();
  }

  std::size_t unpack(std::string_view& packed, std::vector<char>& bytes) override {
    if (is_whole() && packed.empty()) return 0;
    ZSTD_inBuffer in{packed.data(), packed.size(), 0};
    ZSTD_outBuffer out{bytes.data(), bytes.size(), 0};
    left_ = ZSTD_decompressStream(stream_.get(), &out, &in);
    if (ZSTD_isError(left_) != 0)
      throw InvalidInput(message("the zstd file is damaged: ", ZSTD_getErrorName(left_)));
    packed.remove_prefix(in.pos);
    return out.pos;
  }

  [[nodiscard]] bool is_whole() const override { return left_ == 0; }

 private:
  std::unique_ptr<ZSTD_DStream, decltype(&ZSTD_freeDStream)> stream_;
  std::size_t left_ = 0;
};
#endif

std::unique_ptr<Unpacker> unpacker_for(std::string_view start) {
  auto const is = [&](char const* magic) { return start.rfind(magic, 0) == 0; };
  constexpr char const* zstd = "\x28\xB5\x2F\xFD";
  if (is("\x1F\x8B")) return std::make_unique<Gzip>();
#ifdef PLESIO_WITH_ZSTD
  if (is(zstd)) return std::make_unique<Zstd>();
#endif
  for (auto const& [magic, name] : {std::pair{zstd, "zstd"},
                                    {"\3757zXZ", "xz"},
                                    {"BZh", "bzip2"},
                                    {"\x04\x22\x4D\x18", "lz4"},
                                    {"PK\x03\x04", "zip"}}) {
    if (is(magic))
      throw InvalidInput(message("the file is compressed by ", name,
                                 ", which this Plesio does not read: unpack it, or use gzip"));
  }
  return std::make_unique<Unpacker>();
}

}  // namespace

FileBuffer::FileBuffer(std::string const& path)
    : file_(path, std::ios::binary),
      size_(static_cast<double>(std::filesystem::file_size(path))),
      block_(block_bytes),
      bytes_(block_bytes) {
  if (!file_) throw InvalidInput("cannot open the file");
  start();
}

FileBuffer::~FileBuffer() = default;

void FileBuffer::start() {
  taken_ = given_ = 0;
  read_block();
  unpacker_ = unpacker_for(packed_);
  setg(nullptr, nullptr, nullptr);
}

bool FileBuffer::read_block() {
  file_.read(block_.data(), block_bytes);
  if (file_.bad()) throw InvalidInput("cannot read the file");
  packed_ = {block_.data(), static_cast<std::size_t>(file_.gcount())};
  taken_ += static_cast<double>(packed_.size());
  return !packed_.empty();
}

double FileBuffer::fraction_read() const {
  double const unpacked = (taken_ - static_cast<double>(packed_.size())) / size_;
  return given_ > 0 ? unpacked * (1 - static_cast<double>(egptr() - gptr()) / given_) : 0;
}

FileBuffer::int_type FileBuffer::underflow() {
  do {
    if (std::size_t const count = unpacker_->unpack(packed_, bytes_); count > 0) {
      given_ += static_cast<double>(count);
      setg(bytes_.data(), bytes_.data(), bytes_.data() + count);
      return traits_type::to_int_type(bytes_.front());
    }
  } while (!packed_.empty() || read_block());
  if (!unpacker_->is_whole()) throw CutOff("the compressed file is cut off");
  return traits_type::eof();
}

FileBuffer::pos_type FileBuffer::seekpos(pos_type position, std::ios_base::openmode /*mode*/) {
  file_.clear();
  if (position != 0 || !file_.seekg(0)) return -1;
  start();
  return 0;
}

}  // namespace plesio::detail::io
