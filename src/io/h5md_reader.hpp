#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <plesio/io/snapshot.hpp>

namespace plesio::detail::io {

/// An open H5MD file. Its calls throw `InvalidInput` with the place in the file; the caller adds
/// the file's name. Other threads may use HDF5 between them.
class H5mdFrames {
 public:
  /// `in_turn` says that each frame will be read after the one before.
  H5mdFrames(std::string const& path, plesio::io::Selection const& selection,
             plesio::io::Slice const& slice, bool in_turn);
  H5mdFrames(H5mdFrames const&) = delete;
  H5mdFrames& operator=(H5mdFrames const&) = delete;
  ~H5mdFrames();

  [[nodiscard]] std::int64_t size() const;
  [[nodiscard]] plesio::io::Snapshot read(std::int64_t frame);

 private:
  class Reader;

  std::unique_ptr<Reader> reader_;
};

}  // namespace plesio::detail::io
