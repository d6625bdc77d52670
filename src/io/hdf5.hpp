#pragma once

// The little of HDF5's C API that Plesio needs, with ownership and exceptions.

#include <hdf5.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "io/slice.hpp"

namespace plesio::detail::io::hdf5 {

using Shape = std::vector<hsize_t>;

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

/// A group or a dataset. Errors name it by its path in the file.
class Node {
 public:
  Node(Handle handle, std::string path) : handle_(std::move(handle)), path_(std::move(path)) {}

  [[nodiscard]] std::string const& path() const { return path_; }
  [[nodiscard]] bool is_group() const;

  [[nodiscard]] bool has(std::string const& name) const;
  [[nodiscard]] Node child(std::string const& name) const;
  [[nodiscard]] std::vector<std::string> children() const;

  /// The shape of a dataset of numbers.
  [[nodiscard]] Shape shape() const;
  /// The dataset's fill value, if its writer chose one.
  [[nodiscard]] std::optional<double> fill_value() const;
  /// Throws unless the file really stores the dataset, or one index of its first dimension. Call it
  /// before allocating for that.
  void check_stored(std::optional<hsize_t> frame = {}) const;

  /// Reads the whole dataset, or one index of its first dimension, into `values`. `rows` narrows
  /// the next dimension.
  template <class T>
  void read(T* values, std::optional<hsize_t> frame = {}, std::optional<RowRange> rows = {}) const {
    read(native_type<T>(), values, frame, rows);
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

  template <class T>
  Node add_dataset(std::string const& name, Shape const& shape, T const* values,
                   T const* fill = nullptr) const {
    return add_dataset(name, shape, native_type<T>(), values, fill);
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

 private:
  [[nodiscard]] std::string path_of(std::string const& name) const;
  [[nodiscard]] std::string attribute_label(std::string const& name) const;
  [[nodiscard]] Handle attribute(std::string const& name) const;
  void read(hid_t type, void* values, std::optional<hsize_t> frame,
            std::optional<RowRange> rows) const;
  Node add_dataset(std::string const& name, Shape const& shape, hid_t type, void const* values,
                   void const* fill) const;
  void set_attribute(std::string const& name, Shape const& shape, hid_t type,
                     void const* values) const;

  Handle handle_;
  std::string path_;
};

[[nodiscard]] bool is_hdf5(std::string const& path);

/// Calls `reader` with the file's root group.
void read_file(std::string const& path, std::function<void(Node const&)> const& reader);

/// Calls `writer` with the root group of a new file, which replaces `path` only once it is whole.
/// Throws `Error`, naming `path`, if anything fails.
void write_file(std::string const& path, std::function<void(Node const&)> const& writer);

}  // namespace plesio::detail::io::hdf5
