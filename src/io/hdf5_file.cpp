#include "io/hdf5.hpp"

#include <plesio/error.hpp>

#include "io/files.hpp"

namespace plesio::detail::io::hdf5 {
namespace {

Handle access_for_writing() {
  Handle access(H5Pcreate(H5P_FILE_ACCESS), "cannot make a property list");
  // Any HDF5 reads the oldest layout.
  H5Pset_libver_bounds(access.id(), H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST);
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && !H5_VERSION_GE(1, 11, 0))
  // Nobody else knows the temporary file, and some parallel file systems have no locks.
  H5Pset_file_locking(access.id(), false, true);
#endif
  return access;
}

}  // namespace

bool is_hdf5(std::string const& path) {
  Lock const lock;
#if H5_VERSION_GE(1, 12, 0)
  return H5Fis_accessible(path.c_str(), H5P_DEFAULT) > 0;
#else
  return H5Fis_hdf5(path.c_str()) > 0;
#endif
}

Node open_file(std::string const& path) {
  hid_t const id = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  std::string const reason = id < 0 ? last_reason() : "";
  if (reason.find("unable to lock") != std::string::npos ||
      reason.find("already open for write") != std::string::npos) {
    throw InvalidInput("another program is writing the file, or ended without closing it (" +
                       reason + ")");
  }
  if (id < 0 && !is_hdf5(path)) {
    throw InvalidInput("not an HDF5 file, or one that is cut off at the start");
  }
  if (id < 0) {
    throw InvalidInput("cannot open the HDF5 file, which may be cut off or damaged (" + reason +
                       ")");
  }
  Handle const file(id, "");
  return {{H5Gopen2(id, "/", H5P_DEFAULT), "cannot open the root group"}, "/"};
}

void write_file(std::string const& path, std::function<void(Node const&)> const& writer) {
  Lock const lock;
  write_named(path, [&](TemporaryFile& temporary) {
    constexpr char const* failure = "cannot write the HDF5 file";
    // Creating the file empties it again, but this shows that its first bytes have room.
    temporary.reserve(metadata_bytes);
    hsize_t bytes = 0;
    {
      Handle const file(H5Fcreate(temporary.path().c_str(), H5F_ACC_TRUNC,
                                  timeless(H5P_FILE_CREATE).id(), access_for_writing().id()),
                        failure);
      temporary.reserve(metadata_bytes);
      writer({{H5Gopen2(file.id(), "/", H5P_DEFAULT), failure}, "/", &temporary});
      check(H5Fflush(file.id(), H5F_SCOPE_LOCAL), failure);
      check(H5Fget_filesize(file.id(), &bytes), failure);
    }
    temporary.cut_to(static_cast<std::int64_t>(bytes));
    temporary.commit();
  });
}

}  // namespace plesio::detail::io::hdf5
