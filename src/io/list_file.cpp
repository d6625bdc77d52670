#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include <plesio/detail/list/csr_copy.hpp>
#include <plesio/error.hpp>
#include <plesio/host_copy.hpp>
#include <plesio/io/list_file.hpp>
#include <plesio/limits.hpp>

#include "base/message.hpp"
#include "io/files.hpp"
#include "io/hdf5.hpp"
#include "io/hdf5_storage.hpp"
#include "spaces/views.hpp"

namespace plesio::io {
namespace {

using detail::message;
using detail::io::hdf5::Node;
using detail::io::hdf5::Shape;
using Storage = detail::ListStorage<Kokkos::HostSpace>;

constexpr char const* format_name = "plesio-neighbor-list";
constexpr int format_version = 3;

/// `shape` with the axes of `front` before its own.
Shape stacked(Shape front, Shape const& shape) {
  front.insert(front.end(), shape.begin(), shape.end());
  return front;
}

/// `count` is the shape of `boxes`: empty for a single one.
void write_boxes(Node const& group, std::vector<Box> const& boxes, Shape const& count) {
  std::vector<Triple<Vector>> vectors;
  std::vector<int> periodic;
  for (Box const& box : boxes) {
    vectors.push_back({box.vector(0), box.vector(1), box.vector(2)});
    for (int a = 0; a < 3; ++a) periodic.push_back(static_cast<int>(box.is_periodic(a)));
  }
  group.add_dataset("vectors", stacked(count, {3, 3}),
                    reinterpret_cast<double const*>(vectors.data()));
  group.add_dataset("periodic", stacked(count, {3}), periodic.data());
}

void check_batch(ListFile const& contents) {
  auto const& sizes = contents.sizes;
  if (sizes.empty() && contents.boxes.empty() &&
      !detail::Access::storage(contents.list).shape.is_batch)
    return;
  auto const particles = std::accumulate(sizes.begin(), sizes.end(), std::int64_t{0});
  if (sizes.size() != contents.boxes.size() || particles != contents.list.particles() ||
      std::any_of(sizes.begin(), sizes.end(), [](int size) { return size < 0; })) {
    throw InvalidInput(message("the batch's ", sizes.size(), " sizes and ", contents.boxes.size(),
                               " boxes do not divide the list's ", contents.list.particles(),
                               " particles"));
  }
}

/// The dataset `name`, which must have the `expected` shape and be stored.
Node dataset(Node const& group, std::string const& name, Shape const& expected) {
  Node node = group.child(name);
  if (node.shape() != expected) {
    throw InvalidInput(message(node.path(), " has the wrong shape ",
                               detail::io::hdf5::to_string(node.shape()), ": expected ",
                               detail::io::hdf5::to_string(expected)));
  }
  detail::io::hdf5::Storage(node).check();
  return node;
}

template <class View>
void read_view(Node const& root, std::string const& name, Shape const& shape, View& view) {
  Node const node = dataset(root, name, shape);
  detail::spaces::reallocate(Kokkos::DefaultHostExecutionSpace(), view, ("plesio::" + name).c_str(),
                             shape.front());
  node.read(view.data());
}

std::vector<Box> read_boxes(Node const& group, Shape const& count) {
  Node const stored = dataset(group, "vectors", stacked(count, {3, 3}));
  std::vector<Triple<Vector>> vectors(count.empty() ? 1 : count.front());
  std::vector<Triple<int>> periodic(vectors.size());
  stored.read(reinterpret_cast<double*>(vectors.data()));
  dataset(group, "periodic", stacked(count, {3})).read(reinterpret_cast<int*>(periodic.data()));
  std::vector<Box> boxes;
  boxes.reserve(vectors.size());
  for (std::size_t n = 0; n < vectors.size(); ++n) {
    boxes.emplace_back(vectors[n][0], vectors[n][1], vectors[n][2],
                       Triple<bool>{periodic[n][0] != 0, periodic[n][1] != 0, periodic[n][2] != 0});
  }
  return boxes;
}

void read_batch(Node const& group, ListFile& contents) {
  Shape count = group.child("sizes").shape();
  count.resize(1);
  contents.boxes = read_boxes(group, count);
  contents.sizes.resize(count.front());
  dataset(group, "sizes", count).read(contents.sizes.data());
  detail::Access::storage(contents.list).shape.is_batch = true;
  check_batch(contents);
}

/// Returns the version.
int check_format(Node const& root) {
  if (root.string("format") != format_name) {
    throw InvalidInput(message("not a list file: its 'format' attribute is not ", format_name));
  }
  double const version = root.number("format_version");
  if (version != 1 && version != 2 && version != format_version) {
    throw InvalidInput(message("the list has format version ", version,
                               ", and this release of Plesio reads up to ", format_version));
  }
  return static_cast<int>(version);
}

void read_rows(Node const& root, Storage& list) {
  Shape const shape = root.child("offsets").shape();
  if (shape.size() != 1 || shape[0] < 1 || shape[0] > max_particles + 1) {
    throw InvalidInput("/offsets has the wrong shape " + detail::io::hdf5::to_string(shape));
  }
  read_view(root, "offsets", shape, list.offsets);
  detail::count_rows(list, "/offsets");
}

int read_count(Node const& root, char const* name, int most) {
  double const count = root.number(name);
  if (!(count >= 0) || count > most) {
    throw InvalidInput(message("the attribute '", name, "' is ", count));
  }
  return static_cast<int>(count);
}

/// Puts the levels back into the top bits of the entries.
void read_special(Node const& root, Storage& list) {
  Kokkos::View<std::uint8_t*, Kokkos::HostSpace> levels;
  read_view(root, "special", {list.indices.size()}, levels);
  for (std::size_t n = 0; n < levels.size(); ++n) {
    unsigned const level = levels(n);
    if (level > 3) throw InvalidInput(message("/special has ", level, " at entry ", n));
    list.indices(n) = static_cast<int>(static_cast<unsigned>(list.indices(n)) | level << 30U);
  }
  list.shape.has_flags = true;
}

void write_entries(Node const& root, NeighborList<Kokkos::HostSpace> const& list) {
  auto const entries = list.indices();
  if (!detail::Access::storage(list).shape.has_flags) {
    root.add_dataset("indices", {entries.size()}, entries.data());
    return;
  }
  root.add_computed<int>("indices", entries.size(), [&](auto n) { return index_of(entries(n)); });
  root.add_computed<std::uint8_t>("special", entries.size(),
                                  [&](auto n) { return special_of(entries(n)); });
}

void read_entries(Node const& root, Storage& list) {
  auto const pairs = static_cast<hsize_t>(list.totals.pairs);
  read_view(root, "indices", {pairs}, list.indices);
  for (std::int64_t n = 0; n < list.totals.pairs; ++n) {
    if (list.indices(n) < 0 || list.indices(n) >= list.shape.particles) {
      throw InvalidInput(message("/indices has ", list.indices(n), " at entry ", n,
                                 ", but there are ", list.shape.particles, " particles"));
    }
  }
  if (root.has("special")) read_special(root, list);
  if (list.options.shifts) read_view(root, "shifts", {pairs, 3}, list.shifts);
}

}  // namespace

void write_list(std::string const& path, ListFile const& contents) {
  check_batch(contents);
  // A padded list has no offsets, and neither has one that was never built. One of fixed
  // capacity may not know its length.
  auto const list = contents.list.offsets().size() > 0 && contents.list.options().capacity == 0
                        ? contents.list
                        : host_copy(Kokkos::DefaultHostExecutionSpace(), contents.list);
  auto const pairs = static_cast<hsize_t>(list.pairs());
  detail::io::hdf5::write_file(path, [&](Node const& root) {
    root.set_strings("format", {format_name});
    root.set_number("format_version", format_version);
    root.set_number("cutoff", contents.cutoff);
    root.set_number("particles", list.particles());
    root.set_strings("unit", {contents.unit});
    root.set_number("half", static_cast<int>(list.options().half));
    root.set_number("sorted", static_cast<int>(list.options().sorted));
    root.set_number("strict", static_cast<int>(list.options().strict));
    root.set_number("nearest", list.options().nearest);
    write_boxes(root.add_group("box"), {contents.box}, {});
    if (!contents.boxes.empty()) {
      Node const batch = root.add_group("batch");
      batch.add_dataset("sizes", {contents.sizes.size()}, contents.sizes.data());
      write_boxes(batch, contents.boxes, {contents.boxes.size()});
    }
    root.add_dataset("offsets", {list.offsets().size()}, list.offsets().data());
    write_entries(root, list);
    if (list.options().shifts) root.add_dataset("shifts", {pairs, 3}, list.shifts().data());
  });
}

ListFile read_list(std::string const& path) {
  ListFile contents;
  Storage& list = detail::Access::storage(contents.list);
  auto const read = [&](Node const& root) {
    int const version = check_format(root);
    contents.cutoff = root.number("cutoff");
    contents.unit = root.string("unit");
    contents.box = read_boxes(root.child("box"), {}).front();
    list.options.half = root.number("half") != 0;
    list.options.sorted = root.number("sorted") != 0;
    list.options.strict = root.number("strict") != 0;
    list.options.shifts = root.has("shifts");
    read_rows(root, list);
    if (version > 1) {
      list.shape.particles = list.shape.owned = read_count(root, "particles", max_particles);
    }
    if (version > 2) list.options.nearest = read_count(root, "nearest", INT_MAX);
    if (root.has("batch")) read_batch(root.child("batch"), contents);
    read_entries(root, list);
  };
  detail::io::read_named(path, [&] {
    detail::io::hdf5::Lock const lock;
    read(detail::io::hdf5::open_file(path));
  });
  return contents;
}

}  // namespace plesio::io
