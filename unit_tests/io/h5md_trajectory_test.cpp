// H5MD files of many frames, as running and crashed programs leave them.

#include <fcntl.h>
#include <sys/file.h>

#include <atomic>
#include <numeric>
#include <thread>

#include <plesio/io/snapshot.hpp>

#include "harness/errors.hpp"
#include "harness/files.hpp"
#include "harness/systems.hpp"
#include "io/hdf5.hpp"

namespace plesio::test {
namespace {

using detail::io::hdf5::Handle;
using detail::io::hdf5::Node;
using detail::io::hdf5::Shape;

Node add_group_in_open_box(Node const& root) {
  Node group = root.add_group("particles").add_group("all");
  group.add_group("box").set_strings("boundary", {"none", "none", "none"});
  return group;
}

void add_element(Node const& group, char const* name, Shape const& shape,
                 std::vector<double> values, std::vector<double> const& steps) {
  Node const element = group.add_group(name);
  values.resize(std::accumulate(shape.begin(), shape.end(), hsize_t{1}, std::multiplies<>()));
  element.add_dataset("value", shape, values.data());
  if (!steps.empty()) element.add_dataset("step", {steps.size()}, steps.data());
}

TEST(H5md, RefusesFramesThatWereAllocatedAndNeverWritten) {
  Folder const folder;
  auto const path = folder.path("in");
  // Two of four frames are whole, and the third has one particle.
  auto const write = [&](std::vector<double> const& steps) {
    detail::io::hdf5::write_file(path, [&](Node const& root) {
      add_element(add_group_in_open_box(root), "position", {4, 4, 3}, std::vector<double>(27, 1),
                  steps);
    });
  };
  for (auto const& steps : std::vector<std::vector<double>>{{0, 5, 0, 0}, {0, 5}, {7, 7}, {}}) {
    write(steps);
    EXPECT_EQ(io::read_snapshot(path, {1, {}}).positions.back(), (Vector{1, 1, 1}));
    for (int const frame : {2, 3}) {
      for (io::Slice const slice : {io::Slice{}, {0, 3}, {0, 9}}) {
        EXPECT_TRUE(refuses(
            [&] {
              return io::read_slice(path, slice, {frame, {}});
            },
            "never written"));
      }
    }
  }
  write({0, 5, 10, 15});
  EXPECT_EQ(io::read_snapshot(path, {3, {}}).positions, std::vector<Vector>(4));
}

TEST(H5md, KeepsSpeciesUntilTheirNextStep) {
  Folder const folder;
  detail::io::hdf5::write_file(folder.path("in"), [](Node const& root) {
    Node const group = add_group_in_open_box(root.add_group("runs").add_group("first"));
    add_element(group, "position", {5, 1, 3}, {}, {0, 10, 20, 30, 40});
    add_element(group, "species", {2, 1}, {7, 8}, {0, 30});
  });
  std::vector<int> types;
  io::for_each_frame(folder.path("in"), "",
                     [&](auto const& frame, double) { types.push_back(frame.types.at(0)); });
  EXPECT_EQ(types, (std::vector{7, 7, 7, 8, 8}));
  EXPECT_EQ(io::read_snapshot(folder.path("in"), {4, "/runs/first/particles/all"}).types.at(0), 8);
}

TEST(H5md, NamesTheSpeciesOfAnEnumeration) {
  Folder const folder;
  detail::io::hdf5::write_file(folder.path("in"), [](Node const& root) {
    Node const group = add_group_in_open_box(root);
    add_element(group, "position", {1, 2, 3}, {}, {0});
    std::int16_t const values[] = {300, 2};
    Handle const type(H5Tenum_create(H5T_NATIVE_INT16), "describing");
    H5Tenum_insert(type.id(), "OW", &values[0]);
    H5Tenum_insert(type.id(), "HW", &values[1]);
    Handle const space(H5Screate_simple(1, Shape{2}.data(), nullptr), "describing");
    Handle const data(H5Dcreate2(group.id(), "species", type.id(), space.id(), H5P_DEFAULT,
                                 H5P_DEFAULT, H5P_DEFAULT),
                      "creating");
    H5Dwrite(data.id(), type.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
  });
  auto const snapshot = io::read_snapshot(folder.path("in"));
  EXPECT_EQ(snapshot.types, (std::vector{300, 2}));
  EXPECT_EQ(snapshot.species, (std::map<int, std::string>{{2, "HW"}, {300, "OW"}}));
}

int& unpacked_chunks() {
  static int count = 0;
  return count;
}

TEST(H5md, UnpacksEachChunkOnceForAllItsFrames) {
  H5Z_class2_t filter{H5Z_CLASS_T_VERS, 301, 1, 1, "counting", nullptr, nullptr, nullptr};
  filter.filter = [](unsigned flags, std::size_t, unsigned const*, std::size_t bytes, std::size_t*,
                     void**) {
    unpacked_chunks() += (flags & H5Z_FLAG_REVERSE) != 0 ? 1 : 0;
    return bytes;
  };
  ASSERT_GE(H5Zregister(&filter), 0);
  // One frame's chunks are more than HDF5's own cache holds.
  Shape const shape{50, 4000, 3};
  std::vector<double> values(50UL * 4000 * 3);
  std::iota(values.begin(), values.end(), 0);
  Folder const folder;
  detail::io::hdf5::write_file(folder.path("in"), [&](Node const& root) {
    Node const position = add_group_in_open_box(root).add_group("position");
    Handle const properties(H5Pcreate(H5P_DATASET_CREATE), "describing");
    H5Pset_chunk(properties.id(), 3, Shape{20, 1000, 1}.data());
    H5Pset_filter(properties.id(), filter.id, 0, 0, nullptr);
    Handle const space(H5Screate_simple(3, shape.data(), nullptr), "describing");
    Handle const data(H5Dcreate2(position.id(), "value", H5T_NATIVE_DOUBLE, space.id(), H5P_DEFAULT,
                                 properties.id(), H5P_DEFAULT),
                      "creating");
    H5Dwrite(data.id(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
  });
  unpacked_chunks() = 0;
  int frame = 0;
  io::for_each_frame(folder.path("in"), "", [&](auto const& snapshot, double) {
    EXPECT_EQ(snapshot.positions.back()[2], 12000 * ++frame - 1);
  });
  EXPECT_EQ(frame, 50);
  EXPECT_EQ(unpacked_chunks(), 3 * 4 * 3);
}

TEST(H5md, SaysThatAWriterHasTheFileOpen) {
  Folder const folder;
  auto const path = folder.file("in.h5md", contents_of(data_file("lammps.h5md")));
  int const writer = open(path.c_str(), O_RDWR);
  ASSERT_EQ(flock(writer, LOCK_EX), 0);
  EXPECT_TRUE(refuses([&] { return io::read_snapshot(path); }, "another program is writing"));
  close(writer);
}

TEST(H5md, IsReadAndWrittenBySeveralThreads) {
  Folder const folder;
  constexpr int count = 4;
  std::atomic<int> arrived{0};
  auto const work = [&](int own) {
    auto const path = folder.path(std::to_string(own));
    auto const frame = gas(triclinic(), 50, own + 1);
    for (int n = 0; n < 10; ++n) {
      io::write_h5md(path, {frame, frame});
      EXPECT_EQ(io::read_snapshot(path, {1, {}}).positions, frame.positions);
    }
    // A visitor holds no lock, or these would wait for each other for ever.
    io::for_each_frame(path, "", [&](auto const&, double) {
      for (++arrived; arrived < count;) std::this_thread::yield();
    });
  };
  std::vector<std::thread> threads(count);
  for (int n = 0; n < count; ++n) threads[n] = std::thread(work, n);
  for (auto& thread : threads) thread.join();
  EXPECT_EQ(arrived, 2 * count);
}

TEST(H5md, WritesWhatOtherReadersNeed) {
  Folder const folder;
  auto frame = gas(triclinic({true, false, true}), 3);
  frame.unit = "nm";
  io::write_h5md(folder.path("out"), {frame});
  Node const all = detail::io::hdf5::open_file(folder.path("out")).child("particles").child("all");
  EXPECT_GT(H5Aexists(all.child("position").child("time").id(), "unit"), 0);
  EXPECT_TRUE(all.has("species"));
  EXPECT_TRUE(all.child("box").has("pbc"));
}

TEST(H5md, WritesItsOwnAttributesAsFixedStrings) {
  Folder const folder;
  io::write_h5md(folder.path("out"), {gas(triclinic(), 3)});
  Node const root = detail::io::hdf5::open_file(folder.path("out"));
  for (auto const& [path, name] : {std::pair("h5md/author", "name"),
                                   {"h5md/creator", "name"},
                                   {"h5md/creator", "version"},
                                   {"particles/all/box", "boundary"}}) {
    Handle const attribute(H5Aopen_by_name(root.id(), path, name, H5P_DEFAULT, H5P_DEFAULT), path);
    EXPECT_EQ(H5Tis_variable_str(Handle(H5Aget_type(attribute.id()), path).id()), 0) << path;
  }
}

}  // namespace
}  // namespace plesio::test
