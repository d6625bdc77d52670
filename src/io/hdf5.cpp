#include "io/hdf5.hpp"

#include <array>
#include <climits>
#include <cstring>
#include <numeric>

#include <plesio/error.hpp>

#include "base/message.hpp"

namespace plesio::detail::io::hdf5 {
namespace {

std::recursive_mutex& library_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

bool is_empty(Shape const& shape) { return std::count(shape.begin(), shape.end(), 0) > 0; }

Handle make_space(Shape const& shape) {
  return {shape.empty() ? H5Screate(H5S_SCALAR)
                        : H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr),
          "cannot describe the shape " + to_string(shape)};
}

/// Says which of a dataset's filters this HDF5 lacks, since its own error names only a folder.
std::string missing_filters(Handle const& dataset) {
  Handle const properties(H5Dget_create_plist(dataset.id()), "cannot read a dataset's properties");
  std::string text;
  for (int n = 0; n < H5Pget_nfilters(properties.id()); ++n) {
    std::array<char, 64> name{};
    auto const filter = H5Pget_filter2(properties.id(), n, nullptr, nullptr, nullptr,
                                       name.size() - 1, name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    text += message(": it is compressed with filter ", filter, " '", name.data(),
                    "', for which HDF5 has no plugin here");
  }
  return text;
}

herr_t keep_name(hid_t /*group*/, char const* name, H5L_info_t const* /*link*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

std::size_t element_count(Handle const& attribute, std::string const& failure) {
  Handle const space(H5Aget_space(attribute.id()), failure);
  return check(H5Sget_simple_extent_npoints(space.id()), failure);
}

}  // namespace

Lock::Lock() : turn_(library_mutex()) {
  H5Eget_auto2(H5E_DEFAULT, &handler_, &data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Lock::~Lock() { H5Eset_auto2(H5E_DEFAULT, handler_, data_); }

std::string last_reason() {
  std::string reason;
  auto const keep = [](unsigned depth, H5E_error2_t const* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep, &reason);
  std::replace(reason.begin(), reason.end(), '\n', ' ');
  return reason;
}

std::int64_t check(std::int64_t result, std::string const& failure) {
  if (result < 0) throw InvalidInput(failure + " (" + last_reason() + ")");
  return result;
}

Handle timeless(hid_t kind) {
  Handle properties(H5Pcreate(kind), "cannot make a property list");
  H5Pset_obj_track_times(properties.id(), false);
  return properties;
}

std::string to_string(Shape const& shape) {
  std::string text;
  for (auto const extent : shape) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "[" + text + "]";
}

Handle::Handle(hid_t id, std::string const& failure) : id_(check(id, failure)) {}

Handle::~Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

std::string Node::path_of(std::string const& name) const {
  return (path_ == "/" ? path_ : path_ + "/") + name;
}

std::string Node::attribute_label(std::string const& name) const {
  return message("the attribute '", name, "' of ", path_);
}

bool Node::is_group() const { return H5Iget_type(handle_.id()) == H5I_GROUP; }

bool Node::has(std::string const& name) const {
  return is_group() &&
         check(H5Lexists(handle_.id(), name.c_str(), H5P_DEFAULT), "cannot read " + path_) > 0;
}

Node Node::child(std::string const& name) const {
  if (!has(name)) throw InvalidInput(path_of(name) + " is missing");
  return {{H5Oopen(handle_.id(), name.c_str(), H5P_DEFAULT), "cannot open " + path_of(name)},
          path_of(name),
          file_};
}

std::vector<std::string> Node::children() const {
  std::vector<std::string> names;
  check(H5Literate(handle_.id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, keep_name, &names),
        "cannot list " + path_);
  return names;
}

std::vector<std::string> Node::descendants_named(std::string const& name) const {
  std::vector<std::string> paths;
  check(H5Lvisit(id(), H5_INDEX_NAME, H5_ITER_INC, keep_name, &paths), "cannot list " + path_);
  auto const differs = [&](std::string const& path) {
    return path.substr(path.rfind('/') + 1) != name;
  };
  paths.erase(std::remove_if(paths.begin(), paths.end(), differs), paths.end());
  return paths;
}

Shape Node::shape() const {
  if (H5Iget_type(handle_.id()) != H5I_DATASET) throw InvalidInput(path_ + " is not a dataset");
  auto const failure = "cannot read " + path_;
  auto const kind = H5Tget_class(Handle(H5Dget_type(handle_.id()), failure).id());
  if (kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM) {
    throw InvalidInput(path_ + " does not hold numbers");
  }
  Handle const space(H5Dget_space(handle_.id()), failure);
  Shape shape(check(H5Sget_simple_extent_ndims(space.id()), failure));
  check(H5Sget_simple_extent_dims(space.id(), shape.data(), nullptr), failure);
  return shape;
}

std::optional<double> Node::fill_value() const {
  Handle const properties(H5Dget_create_plist(handle_.id()), "cannot read " + path_);
  H5D_fill_value_t state{};
  double value = 0;
  if (H5Pfill_value_defined(properties.id(), &state) < 0 || state != H5D_FILL_VALUE_USER_DEFINED ||
      H5Pget_fill_value(properties.id(), H5T_NATIVE_DOUBLE, &value) < 0) {
    return std::nullopt;
  }
  return value;
}

std::map<int, std::string> Node::enumeration() const {
  auto const failure = "cannot read " + path_;
  Handle const type(H5Dget_type(id()), failure);
  std::map<int, std::string> names;
  if (H5Tget_class(type.id()) != H5T_ENUM || H5Tget_size(type.id()) > sizeof(std::int64_t))
    return names;
  Handle const base(H5Tget_super(type.id()), failure);
  for (int n = 0; n < H5Tget_nmembers(type.id()); ++n) {
    std::int64_t value = 0;
    check(H5Tget_member_value(type.id(), n, &value), failure);
    check(H5Tconvert(base.id(), H5T_NATIVE_INT64, 1, &value, nullptr, H5P_DEFAULT), failure);
    char* const name = H5Tget_member_name(type.id(), n);
    if (name != nullptr && value >= 0 && value <= INT_MAX) names[static_cast<int>(value)] = name;
    H5free_memory(name);
  }
  return names;
}

void Node::read(hid_t type, void* values, std::optional<RowRange> first,
                std::optional<RowRange> second) const {
  Shape count = shape();
  auto const failure = "cannot read " + path_ + missing_filters(handle_);
  if (count.empty()) {
    check(H5Dread(id(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), failure);
    return;
  }
  Shape start(count.size(), 0);
  for (auto const& [axis, range] : {std::pair(0, first), std::pair(1, second)}) {
    if (!range) continue;
    start.at(axis) = range->first;
    count.at(axis) = range->count;
  }
  if (is_empty(count)) return;
  Handle const part(H5Dget_space(handle_.id()), failure);
  check(
      H5Sselect_hyperslab(part.id(), H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr),
      failure);
  check(H5Dread(handle_.id(), type, make_space(count).id(), part.id(), H5P_DEFAULT, values),
        failure);
}

bool Node::has_attribute(std::string const& name) const {
  return check(H5Aexists(handle_.id(), name.c_str()), "cannot read " + path_) > 0;
}

Handle Node::attribute(std::string const& name) const {
  auto const what = attribute_label(name);
  if (!has_attribute(name)) throw InvalidInput(what + " is missing");
  return {H5Aopen(handle_.id(), name.c_str(), H5P_DEFAULT), "cannot open " + what};
}

double Node::number(std::string const& name) const {
  auto const failure = attribute_label(name) + " is not one number";
  Handle const opened = attribute(name);
  if (element_count(opened, failure) != 1) throw InvalidInput(failure);
  double value = 0;
  check(H5Aread(opened.id(), H5T_NATIVE_DOUBLE, &value), failure);
  return value;
}

std::vector<std::string> Node::strings(std::string const& name) const {
  auto const failure = attribute_label(name) + " is not text";
  Handle const opened = attribute(name);
  Handle const type(H5Aget_type(opened.id()), failure);
  if (H5Tget_class(type.id()) != H5T_STRING) throw InvalidInput(failure);
  std::size_t const count = element_count(opened, failure);
  std::vector<std::string> values;
  if (H5Tis_variable_str(type.id()) > 0) {
    std::vector<char*> pointers(count);
    check(H5Aread(opened.id(), type.id(), static_cast<void*>(pointers.data())), failure);
    for (char* const pointer : pointers) {
      values.emplace_back(pointer != nullptr ? pointer : "");
      H5free_memory(pointer);
    }
  } else {
    std::size_t const width = H5Tget_size(type.id());
    std::vector<char> text(count * width);
    check(H5Aread(opened.id(), type.id(), text.data()), failure);
    for (std::size_t n = 0; n < count; ++n) {
      values.emplace_back(&text[n * width], strnlen(&text[n * width], width));
    }
  }
  // Fortran writers pad with blanks.
  for (auto& value : values) value.erase(value.find_last_not_of(' ') + 1);
  return values;
}

std::string Node::string(std::string const& name) const {
  if (!has_attribute(name)) return {};
  auto const values = strings(name);
  if (values.size() == 1) return values.front();
  throw InvalidInput(attribute_label(name) + " is not one string");
}

void Node::reserve(std::size_t bytes) const {
  constexpr char const* failure = "cannot tell the size of the file";
  hsize_t used = 0;
  check(H5Fget_filesize(Handle(H5Iget_file_id(id()), failure).id(), &used), failure);
  file_->reserve(static_cast<std::int64_t>(used + bytes) + metadata_bytes);
}

Node Node::add_group(std::string const& name) const {
  return {{H5Gcreate2(handle_.id(), name.c_str(), H5P_DEFAULT, timeless(H5P_GROUP_CREATE).id(),
                      H5P_DEFAULT),
           "cannot create " + path_of(name)},
          path_of(name),
          file_};
}

void Node::add_link(std::string const& name, Node const& target) const {
  check(H5Olink(target.handle_.id(), handle_.id(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT),
        "cannot create " + path_of(name));
}

Node Node::add_dataset(std::string const& name, Shape const& shape, hid_t type, void const* values,
                       void const* fill) const {
  auto const failure = "cannot write " + path_of(name);
  reserve(std::accumulate(shape.begin(), shape.end(), H5Tget_size(type), std::multiplies<>()));
  Handle const properties = timeless(H5P_DATASET_CREATE);
  if (fill != nullptr) check(H5Pset_fill_value(properties.id(), type, fill), failure);
  Handle dataset(H5Dcreate2(handle_.id(), name.c_str(), type, make_space(shape).id(), H5P_DEFAULT,
                            properties.id(), H5P_DEFAULT),
                 failure);
  if (!is_empty(shape) && values != nullptr) {
    check(H5Dwrite(dataset.id(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), failure);
  }
  return {std::move(dataset), path_of(name), file_};
}

void Node::write(hid_t type, void const* values, RowRange rows) const {
  auto const failure = "cannot write " + path_;
  Handle const part(H5Dget_space(id()), failure);
  hsize_t const start = rows.first;
  hsize_t const count = rows.count;
  check(H5Sselect_hyperslab(part.id(), H5S_SELECT_SET, &start, nullptr, &count, nullptr), failure);
  check(H5Dwrite(id(), type, make_space({count}).id(), part.id(), H5P_DEFAULT, values), failure);
}

void Node::set_attribute(std::string const& name, Shape const& shape, hid_t type,
                         void const* values) const {
  auto const failure = "cannot write " + attribute_label(name);
  Handle const created(H5Acreate2(handle_.id(), name.c_str(), type, make_space(shape).id(),
                                  H5P_DEFAULT, H5P_DEFAULT),
                       failure);
  check(H5Awrite(created.id(), type, values), failure);
}

void Node::set_strings(std::string const& name, std::vector<std::string> const& values) const {
  for (auto const& value : values) reserve(value.size());
  Handle const type(H5Tcopy(H5T_C_S1), "cannot make a string type");
  H5Tset_size(type.id(), H5T_VARIABLE);
  H5Tset_cset(type.id(), H5T_CSET_UTF8);
  std::vector<char const*> pointers;
  pointers.reserve(values.size());
  for (auto const& value : values) pointers.push_back(value.c_str());
  set_attribute(name, values.size() == 1 ? Shape{} : Shape{values.size()}, type.id(),
                static_cast<void const*>(pointers.data()));
}

void Node::set_fixed_strings(std::string const& name,
                             std::vector<std::string> const& values) const {
  std::size_t width = 1;
  for (auto const& value : values) width = std::max(width, value.size());
  std::string text;
  for (auto const& value : values) text += value + std::string(width - value.size(), '\0');
  Handle const type(H5Tcopy(H5T_C_S1), "cannot make a string type");
  H5Tset_size(type.id(), width);
  H5Tset_strpad(type.id(), H5T_STR_NULLPAD);
  set_attribute(name, values.size() == 1 ? Shape{} : Shape{values.size()}, type.id(), text.data());
}

}  // namespace plesio::detail::io::hdf5
