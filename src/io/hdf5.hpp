#pragma once

// The little of HDF5's C API that Plesio needs, with ownership and exceptions.

#include <hdf5.h>
#include <functional>

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "io/files.hpp"
#include "io/selection.hpp"

#if !H5_VERSION_GE(1, 10, 5)
#error "Plesio needs HDF5 1.10.5 or later"
#endif

namespace plesio::detail::io::hdf5 {

using Shape = std::vector<hsize_t>;

/// Every use of HDF5 needs one, because most builds of HDF5 are not safe for threads. It also keeps
/// HDF5 from printing its errors, and then gives the application its own setting back.
class Lock : NoCopy {
 public:
  Lock();
  ~Lock();

 private:
  std::scoped_lock<std::recursive_mutex> turn_;
  H5E_auto2_t handler_ = nullptr;
  void* data_ = nullptr;
};

/// The innermost message of HDF5's last error, on one line.
std::string last_reason();

/// Throws `InvalidInput` with `failure` and HDF5's own reason if `result` is an error.
std::int64_t check(std::int64_t result, std::string const& failure);

/// Such as "[2000, 3]".
std::string to_string(Shape const& shape);

template <class T>
hid_t native_type() {
  if constexpr (std::is_same_v<T, double>) {
    return H5T_NATIVE_DOUBLE;
  } else if constexpr (std::is_same_v<T, int>) {
    return H5T_NATIVE_INT;
  } else if constexpr (std::is_same_v<T, std::uint8_t>) {
    return H5T_NATIVE_UINT8;
  } else {
    static_assert(std::is_same_v<T, std::int64_t>);
    return H5T_NATIVE_INT64;
  }
}

/// Owns any HDF5 identifier.
class Handle {
 public:
  /// Throws `InvalidInput` with `failure` and HDF5's own reason if `id` is an error.
  Handle(hid_t id, std::string const& failure);
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle();

  [[nodiscard]] hid_t id() const { return id_; }

 private:
  hid_t id_;
};

/// Creation properties without time stamps, so that equal contents give equal files.
Handle timeless(hid_t kind);

/// HDF5 cannot close a file after a write to it has failed, and then crashes the program at exit.
/// So the disk space comes first: for each dataset, and this much for what may follow it.
inline constexpr std::int64_t metadata_bytes = 1 << 15;

/// A group or a dataset. Errors name it by its path in the file.
class Node {
 public:
  /// `file` is set while that is written.
  Node(Handle handle, std::string path, TemporaryFile const* file = nullptr)
      : handle_(std::move(handle)), path_(std::move(path)), file_(file) {}

  [[nodiscard]] hid_t id() const { return handle_.id(); }
  [[nodiscard]] std::string const& path() const { return path_; }
  [[nodiscard]] bool is_group() const;

  [[nodiscard]] bool has(std::string const& name) const;
  [[nodiscard]] Node child(std::string const& name) const;
  [[nodiscard]] std::vector<std::string> children() const;
  /// Their paths from this group.
  [[nodiscard]] std::vector<std::string> descendants_named(std::string const& name) const;

  /// The shape of a dataset of numbers.
  [[nodiscard]] Shape shape() const;
  /// The dataset's fill value, if its writer chose one.
  [[nodiscard]] std::optional<double> fill_value() const;
  /// The names of the values from 0 up, if the dataset is an enumeration.
  [[nodiscard]] std::map<int, std::string> enumeration() const;

  /// Reads a dataset into `values`: all of it, or ranges of its first and second dimensions.
  template <class T>
  void read(T* values, std::optional<RowRange> first = {},
            std::optional<RowRange> second = {}) const {
    read(native_type<T>(), values, first, second);
  }

  [[nodiscard]] bool has_attribute(std::string const& name) const;
  /// An attribute that is one number.
  [[nodiscard]] double number(std::string const& name) const;
  /// An attribute of fixed- or variable-length strings.
  [[nodiscard]] std::vector<std::string> strings(std::string const& name) const;
  /// An attribute that is one string; empty if there is no such attribute.
  [[nodiscard]] std::string string(std::string const& name) const;

  [[nodiscard]] Node add_group(std::string const& name) const;
  void add_link(std::string const& name, Node const& target) const;

  /// Without `values` it is left to be written.
  template <class T>
  Node add_dataset(std::string const& name, Shape const& shape, T const* values,
                   T const* fill = nullptr) const {
    return add_dataset(name, shape, native_type<T>(), values, fill);
  }

  /// A dataset of `value(n)` for `n` below `size`, which needs memory only for a piece of them.
  template <class T, class Value>
  void add_computed(std::string const& name, hsize_t size, Value const& value) const {
    Node const dataset = add_dataset<T>(name, {size}, nullptr);
    std::vector<T> piece;
    for (hsize_t first = 0; first < size; first += piece.size()) {
      piece.resize(std::min<hsize_t>(size - first, 1U << 20U));
      for (hsize_t n = 0; n < piece.size(); ++n) piece[n] = static_cast<T>(value(first + n));
      dataset.write(native_type<T>(), piece.data(), {first, piece.size()});
    }
  }

  /// An empty `shape` makes a scalar.
  template <class T>
  void set_numbers(std::string const& name, Shape const& shape, T const* values) const {
    set_attribute(name, shape, native_type<T>(), values);
  }
  template <class T>
  void set_number(std::string const& name, T value) const {
    set_numbers(name, {}, &value);
  }
  /// One string makes a scalar.
  void set_strings(std::string const& name, std::vector<std::string> const& values) const;
  /// The same with strings of fixed length.
  void set_fixed_strings(std::string const& name, std::vector<std::string> const& values) const;

 private:
  [[nodiscard]] std::string path_of(std::string const& name) const;
  [[nodiscard]] std::string attribute_label(std::string const& name) const;
  [[nodiscard]] Handle attribute(std::string const& name) const;
  void read(hid_t type, void* values, std::optional<RowRange> first,
            std::optional<RowRange> second) const;
  void write(hid_t type, void const* values, RowRange rows) const;
  void reserve(std::size_t bytes) const;
  Node add_dataset(std::string const& name, Shape const& shape, hid_t type, void const* values,
                   void const* fill) const;
  void set_attribute(std::string const& name, Shape const& shape, hid_t type,
                     void const* values) const;

  Handle handle_;
  std::string path_;
  TemporaryFile const* file_;
};

[[nodiscard]] bool is_hdf5(std::string const& path);

/// The file's root group. The file stays open as long as any of its nodes. It needs a `Lock`.
[[nodiscard]] Node open_file(std::string const& path);

/// Calls `writer` with the root group of a new file, which replaces `path` only once it is whole.
/// Throws `Error`, naming `path`, if anything fails.
void write_file(std::string const& path, std::function<void(Node const&)> const& writer);

}  // namespace plesio::detail::io::hdf5
