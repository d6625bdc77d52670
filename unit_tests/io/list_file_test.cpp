#include <Kokkos_Core.hpp>

#include <plesio/io/list_file.hpp>
#include <plesio/io/positions_view.hpp>
#include <plesio/plesio.hpp>

#include "harness/errors.hpp"
#include "harness/files.hpp"
#include "harness/md_systems.hpp"
#include "io/hdf5.hpp"
#include "support/brute_force.hpp"
#include "support/upload.hpp"

namespace plesio::test {
namespace {

using detail::io::hdf5::Handle;
using Host = Kokkos::DefaultHostExecutionSpace;

TEST(ListFile, ReadsBackWhatItWrites) {
  Folder const folder;
  for (int n = 0; n < 8; ++n) {
    auto const snapshot = gas(triclinic({true, false, true}), n < 4 ? 100 : n - 4);
    Options options;
    options.layout = n % 2 == 1 ? Layout::padded : Layout::csr;
    options.shifts = options.half = n / 2 % 2 == 1;
    options.strict = options.sorted = n == 3;
    auto const list = build(Host(), io::positions_view(Host(), snapshot), snapshot.box, 3, options);
    io::write_list(folder.path("list.h5"), {list, snapshot.box, 3, "nm"});

    auto const read = io::read_list(folder.path("list.h5"));
    EXPECT_EQ(support::rows_of(read.list), support::rows_of(list));
    EXPECT_EQ(read.list.pairs(), list.pairs());
    EXPECT_EQ(read.list.max_count(), list.max_count());
    auto const& flags = read.list.options();
    EXPECT_EQ(std::tie(flags.half, flags.shifts, flags.strict, flags.sorted),
              std::tie(options.half, options.shifts, options.strict, options.sorted));
    EXPECT_EQ(read.box.vector(2), snapshot.box.vector(2));
    EXPECT_FALSE(read.box.is_periodic(1));
    EXPECT_EQ(read.cutoff, 3);
    EXPECT_EQ(read.unit, "nm");
  }
}

TEST(ListFile, KeepsGhostsAndSpecialLevels) {
  Folder const folder;
  auto system = molecules(triclinic(), 100);
  system.ghosts = 40;
  Options options;
  options.capacity = 100;
  Builder builder(Host(), options);
  Builder<Host>::List list;
  builder.build(list, support::upload(Host(), system), system.box, every_rule(3));
  io::write_list(folder.path("list.h5"), {list, system.box, 3, ""});
  auto const read = io::read_list(folder.path("list.h5")).list;
  EXPECT_EQ(support::rows_of(read), support::rows_of(list));
  EXPECT_EQ(read.particles(), 100);
}

TEST(ListFile, KeepsABatch) {
  Folder const folder;
  support::System system;
  for (int const size : {20, 0, 30}) system.join(gas(triclinic({true, size > 0, false}), size));
  Options options;
  options.nearest = 3;
  auto const list = build(Host(), io::positions_view(Host(), system),
                          Batch(Host(), system.sizes, system.boxes), 3, options);
  auto const path = folder.path("list.h5");
  EXPECT_TRUE(refuses(
      [&] {
        io::write_list(path, {list, {}, 3, ""});
      },
      "do not divide the list's 50"));
  io::write_list(path, {list, {}, 3, "", system.sizes, system.boxes});
  auto const read = io::read_list(path);
  EXPECT_EQ(support::rows_of(read.list), support::rows_of(list));
  EXPECT_EQ(read.list.options().nearest, 3);
  EXPECT_EQ(read.sizes, system.sizes);
  EXPECT_TRUE(read.boxes.at(2).is_periodic(1) && !read.boxes.at(1).is_periodic(1));
}

TEST(ListFile, OfFormatVersion3StillOpens) {
  auto const read = io::read_list(data_file("list_v3.h5"));
  EXPECT_EQ(support::rows_of(read.list),
            (std::vector<support::Row>{{{0, -1, 0, 0}}, {{2}}, {{1}}, {{2}}}));
  EXPECT_EQ(read.list.options().nearest, 1);
  EXPECT_EQ(read.sizes, (std::vector{1, 3}));
  EXPECT_EQ(read.boxes.at(0).vector(1), (Vector{0.5, 3, 0}));
  EXPECT_FALSE(read.boxes.at(1).is_periodic(0));
}

TEST(ListFile, OfFormatVersion2StillOpens) {
  auto const read = io::read_list(data_file("list_v2.h5"));
  EXPECT_EQ(
      support::rows_of(read.list),
      (std::vector<support::Row>{
          {{2, 0, 0, 0, 2}, {3, 0, 0, 0, 3}, {4}}, {{3, 0, 0, 0, 2}, {4}}, {{4}}, {{4}}, {}}));
  EXPECT_EQ(read.list.particles(), 5);
}

TEST(ListFile, TakesAListThatWasNeverBuilt) {
  Folder const folder;
  io::write_list(folder.path("list.h5"), {});
  EXPECT_EQ(io::read_list(folder.path("list.h5")).list.size(), 0);
}

TEST(ListFile, OfFormatVersion1StillOpens) {
  auto const read = io::read_list(data_file("list_v1.h5"));
  EXPECT_EQ(support::rows_of(read.list),
            (std::vector<support::Row>{
                {{0, 1, 0, 0}, {1, -1, 0, 0}, {1, 0, 0, 0}}, {{1, 1, 0, 0}}, {{2, 1, 0, 0}}}));
  EXPECT_TRUE(read.list.options().half && read.list.options().sorted);
  EXPECT_EQ(read.box.vector(1), (Vector{0.5, 3, 0}));
  EXPECT_EQ(read.cutoff, 2);
  EXPECT_EQ(read.list.particles(), 3);
}

/// Reads a copy of a file that `damage` has changed.
template <class Damage>
io::ListFile read_damaged(Damage const& damage, char const* file = "list_v1.h5") {
  Folder const folder;
  auto const path = folder.file("list.h5", contents_of(data_file(file)));
  damage(Handle(H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT), "opening").id());
  return io::read_list(path);
}

io::ListFile read_with(char const* name, std::vector<int> const& values,
                       char const* file = "list_v1.h5") {
  auto const overwrite = [&](hid_t root) {
    H5Dwrite(Handle(H5Dopen2(root, name, H5P_DEFAULT), "opening").id(), H5T_NATIVE_INT, H5S_ALL,
             H5S_ALL, H5P_DEFAULT, values.data());
  };
  return read_damaged(overwrite, file);
}

TEST(ListFile, RefusesRowsThatAreInconsistent) {
  EXPECT_TRUE(refuses([] { return read_with("offsets", {1, 3, 4, 5}); }, "must start at 0"));
  EXPECT_TRUE(refuses([] { return read_with("offsets", {0, 4, 3, 5}); }, "row 1 an impossible"));
  EXPECT_TRUE(refuses(
      [] {
        return read_with("offsets", {0, 3, 4, 6});
      },
      "/indices has the wrong shape"));
  EXPECT_TRUE(refuses([] { return read_with("indices", {0, 1, 3, 1, 2}); }, "has 3 at entry 2"));
  auto const sizes = [] { return read_with("batch/sizes", {5, -1}, "list_v3.h5"); };
  EXPECT_TRUE(refuses(sizes, "do not divide"));
  auto const level = [] { return read_with("special", {2, 4, 0, 2, 0, 0, 0}, "list_v2.h5"); };
  EXPECT_TRUE(refuses(level, "/special has 4 at entry 1"));
}

TEST(ListFile, RefusesOtherFilesAndNewerVersions) {
  EXPECT_TRUE(refuses([] { return io::read_list(data_file("lammps.h5md")); }, "not a list file"));
  auto const age = [](hid_t file) {
    int const version = 99;
    H5Awrite(Handle(H5Aopen(file, "format_version", H5P_DEFAULT), "opening").id(), H5T_NATIVE_INT,
             &version);
  };
  EXPECT_TRUE(refuses([&] { return read_damaged(age); }, "format version 99"));
}

}  // namespace
}  // namespace plesio::test
