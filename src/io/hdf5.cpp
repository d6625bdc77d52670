#include "io/hdf5.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <plesio/error.hpp>

#include "base/message.hpp"
#include "io/files.hpp"
#include "io/hdf5_storage.hpp"

namespace plesio::detail::io::hdf5 {
namespace {

/// Keeps HDF5 from printing its errors, and then gives the application its own setting back.
class Silence {
 public:
  Silence() {
    H5Eget_auto2(H5E_DEFAULT, &handler_, &data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  Silence(Silence const&) = delete;
  Silence& operator=(Silence const&) = delete;
  ~Silence() { H5Eset_auto2(H5E_DEFAULT, handler_, data_); }

 private:
  H5E_auto2_t handler_ = nullptr;
  void* data_ = nullptr;
};

/// The innermost message of HDF5's last error, on one line.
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

template <class Result>
Result check(Result result, std::string const& failure) {
  if (result < 0) throw InvalidInput(failure + " (" + last_reason() + ")");
  return result;
}

bool is_empty(Shape const& shape) { return std::count(shape.begin(), shape.end(), 0) > 0; }

Handle make_space(Shape const& shape) {
  return {shape.empty() ? H5Screate(H5S_SCALAR)
                        : H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr),
          "cannot describe the shape " + to_string(shape)};
}

/// Creation properties without time stamps, so that equal contents give equal files.
Handle timeless(hid_t kind) {
  Handle properties(H5Pcreate(kind), "cannot make a property list");
  H5Pset_obj_track_times(properties.id(), false);
  return properties;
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

std::size_t element_count(Handle const& attribute, std::string const& failure) {
  Handle const space(H5Aget_space(attribute.id()), failure);
  return check(H5Sget_simple_extent_npoints(space.id()), failure);
}

}  // namespace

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
          path_of(name)};
}

std::vector<std::string> Node::children() const {
  std::vector<std::string> names;
  auto const keep = [](hid_t, char const* name, H5L_info_t const*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  check(H5Literate(handle_.id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, keep, &names),
        "cannot list " + path_);
  return names;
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

void Node::check_stored(std::optional<hsize_t> frame) const {
  auto const extents = shape();
  if (is_empty(extents) || is_stored(handle_, extents, frame, fill_value().has_value())) return;
  throw InvalidInput(message(path_, " has the shape ", to_string(extents), " but ",
                             frame ? message("frame ", *frame, ' ') : "",
                             "was never written in full"));
}

void Node::read(hid_t type, void* values, std::optional<hsize_t> frame,
                std::optional<RowRange> rows) const {
  Shape count = shape();
  auto const failure = "cannot read " + path_ + missing_filters(handle_);
  Shape start(count.size(), 0);
  if (frame) {
    start.front() = *frame;
    count.front() = 1;
  }
  if (rows) {
    start.at(frame ? 1 : 0) = rows->first;
    count.at(frame ? 1 : 0) = rows->count;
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

Node Node::add_group(std::string const& name) const {
  return {{H5Gcreate2(handle_.id(), name.c_str(), H5P_DEFAULT, timeless(H5P_GROUP_CREATE).id(),
                      H5P_DEFAULT),
           "cannot create " + path_of(name)},
          path_of(name)};
}

void Node::add_link(std::string const& name, Node const& target) const {
  check(H5Olink(target.handle_.id(), handle_.id(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT),
        "cannot create " + path_of(name));
}

Node Node::add_dataset(std::string const& name, Shape const& shape, hid_t type, void const* values,
                       void const* fill) const {
  auto const failure = "cannot write " + path_of(name);
  Handle const properties = timeless(H5P_DATASET_CREATE);
  if (fill != nullptr) check(H5Pset_fill_value(properties.id(), type, fill), failure);
  Handle dataset(H5Dcreate2(handle_.id(), name.c_str(), type, make_space(shape).id(), H5P_DEFAULT,
                            properties.id(), H5P_DEFAULT),
                 failure);
  if (!is_empty(shape)) {
    check(H5Dwrite(dataset.id(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), failure);
  }
  return {std::move(dataset), path_of(name)};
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
  Handle const type(H5Tcopy(H5T_C_S1), "cannot make a string type");
  H5Tset_size(type.id(), H5T_VARIABLE);
  H5Tset_cset(type.id(), H5T_CSET_UTF8);
  std::vector<char const*> pointers;
  pointers.reserve(values.size());
  for (auto const& value : values) pointers.push_back(value.c_str());
  set_attribute(name, values.size() == 1 ? Shape{} : Shape{values.size()}, type.id(),
                static_cast<void const*>(pointers.data()));
}

bool is_hdf5(std::string const& path) {
  Silence const silence;
#if H5_VERSION_GE(1, 12, 0)
  return H5Fis_accessible(path.c_str(), H5P_DEFAULT) > 0;
#else
  return H5Fis_hdf5(path.c_str()) > 0;
#endif
}

void read_file(std::string const& path, std::function<void(Node const&)> const& reader) {
  if (!is_hdf5(path)) throw InvalidInput("not an HDF5 file, or one that is cut off at the start");
  Silence const silence;
  Handle const file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT),
                    "cannot open the HDF5 file, which may be cut off or damaged");
  reader({{H5Gopen2(file.id(), "/", H5P_DEFAULT), "cannot open the root group"}, "/"});
}

void write_file(std::string const& path, std::function<void(Node const&)> const& writer) {
  // HDF5 cannot close a file after a write to it has failed, and then crashes the program at exit.
  // So it writes to memory, where a full disk cannot reach it.
  try {
    Silence const silence;
    constexpr char const* failure = "cannot assemble the file in memory";
    constexpr std::size_t growth = std::size_t{1} << 20U;
    Handle const access(H5Pcreate(H5P_FILE_ACCESS), failure);
    check(H5Pset_fapl_core(access.id(), growth, false), failure);
    // Any HDF5 reads the oldest layout, and it does not mark a file as still being written.
    check(H5Pset_libver_bounds(access.id(), H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST), failure);
    // No file can have this name, so HDF5 finds none to load.
    Handle const file(H5Fcreate((path + "/.plesio/").c_str(), H5F_ACC_TRUNC,
                                timeless(H5P_FILE_CREATE).id(), access.id()),
                      failure);
    writer({{H5Gopen2(file.id(), "/", H5P_DEFAULT), failure}, "/"});

    check(H5Fflush(file.id(), H5F_SCOPE_LOCAL), failure);
    auto const size =
        static_cast<std::size_t>(check(H5Fget_file_image(file.id(), nullptr, 0), failure));
    void* image = nullptr;
    check(H5Fget_vfd_handle(file.id(), access.id(), &image), failure);
    write_whole(path, {*static_cast<char const**>(image), size});
  } catch (Error const& error) {
    throw Error("cannot write " + path + ": " + error.what());
  }
}

}  // namespace plesio::detail::io::hdf5
