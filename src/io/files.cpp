#include "io/files.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

#include <plesio/error.hpp>
#include <plesio/io/text_file.hpp>

namespace plesio::detail::io {

namespace fs = std::filesystem;

void read_named(std::string const& path, std::function<void()> const& reader) {
  try {
    std::error_code error;
    auto const status = fs::status(path, error);
    if (error) throw InvalidInput(error.message());
    if (!fs::is_regular_file(status)) throw InvalidInput("not a regular file");
    if (!std::ifstream(path)) throw InvalidInput(std::generic_category().message(errno));
    if (fs::file_size(path, error) == 0) throw InvalidInput("the file is empty");
    reader();
  } catch (InvalidInput const& error) {
    throw InvalidInput(path + ": " + error.what());
  }
}

void write_named(std::string const& path, std::function<void(TemporaryFile&)> const& writer) {
  try {
    TemporaryFile temporary(path);
    writer(temporary);
  } catch (Error const& error) {
    throw Error("cannot write " + path + ": " + error.what());
  }
}

}  // namespace plesio::detail::io

void plesio::io::write_text(std::string const& path, std::string_view text) {
  detail::io::write_named(path, [&](auto& temporary) {
    temporary.append(text);
    temporary.commit();
  });
}

void plesio::io::check_writable(std::string const& path) {
  detail::io::write_named(path, [](auto& /*temporary*/) {});
}
