// The C interface, with its arrays where the default execution space runs.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <memory>

#include <plesio/plesio.h>
#include <plesio/neighbor.hpp>
#include <plesio/special_bonds.hpp>
#include <plesio/version.hpp>

#include "harness/each_kernels.hpp"
#include "harness/errors.hpp"
#include "harness/md_systems.hpp"
#include "support/reference.hpp"
#include "support/upload.hpp"

namespace plesio::test {
namespace {

using support::Row;
using support::System;

template <class Struct>
Struct blank() {
  Struct result{};
  result.size = sizeof result;
  return result;
}

plesio_box c_box(Box const& box) {
  plesio_box result{};
  for (int a = 0; a < 3; ++a) {
    result.periodic[a] = static_cast<int>(box.is_periodic(a));
    for (int k = 0; k < 3; ++k) result.vectors[a][k] = box.vector(a)[k];
  }
  return result;
}

/// All that `array` spans, on the host.
template <class T>
std::vector<T> download(plesio_array const& array) {
  if (array.type == PLESIO_NONE || array.rows == 0 || array.columns == 0) return {};
  std::vector<T> values((array.rows - 1) * array.row_stride +
                        (array.columns - 1) * array.column_stride + 1);
  Kokkos::deep_copy(Kokkos::View<T*, Kokkos::HostSpace>(values.data(), values.size()),
                    Kokkos::View<T*>(static_cast<T*>(array.data), values.size()));
  return values;
}

testing::AssertionResult is_invalid(plesio_status status, char const* cause) {
  if (status != PLESIO_INVALID_INPUT) return testing::AssertionFailure() << "status " << status;
  return contains(plesio_message(), cause);
}

class CInterface : public testing::Test {
 protected:
  CInterface() {
    options.memory = on_gpu() ? PLESIO_DEVICE : PLESIO_HOST;
    options.shifts = 1;
    input.particles = &particles;
    input.rules = &rules;
#ifdef KOKKOS_ENABLE_CUDA
    cudaStreamCreateWithFlags(reinterpret_cast<cudaStream_t*>(&stream), cudaStreamNonBlocking);
#endif
  }
  ~CInterface() override {
    plesio_builder_destroy(builder);
    plesio_list_destroy(list);
    plesio_batch_destroy(batch);
#ifdef KOKKOS_ENABLE_CUDA
    cudaStreamDestroy(static_cast<cudaStream_t>(stream));
#endif
  }

  template <class View>
  plesio_array keep(View const& view) {
    using T = typename View::value_type;
    views_.push_back(std::make_shared<View>(view));
    int const type = (std::is_integral_v<T> ? PLESIO_INT32 : PLESIO_FLOAT32) + sizeof(T) / 8;
    plesio_array array{
        const_cast<std::remove_const_t<T>*>(view.data()), type, view.extent_int(0), 1, 1, 1};
    if constexpr (detail::rank_of<View> == 2) {
      array.columns = view.extent_int(1);
      array.row_stride = static_cast<std::int64_t>(view.stride(0));
      array.column_stride = static_cast<std::int64_t>(view.stride(1));
    }
    Kokkos::fence();
    return array;
  }

  template <class T>
  plesio_array upload(std::vector<T> const& values) {
    return values.empty() ? plesio_array{} : keep(support::copy_to(Space(), "values", values));
  }

  plesio_particles describe(System const& system) {
    auto result = blank<plesio_particles>();
    result.positions = keep(io::positions_view(Space(), system));
    result.ghosts = system.ghosts;
    result.active = upload(system.active.value_or(std::vector<int>()));
    result.types = upload(system.types);
    result.groups = upload(system.groups);
    result.ids = upload(system.ids);
    result.molecules = upload(system.molecules);
    result.radii = upload(system.radii);
    if (system.bonds.empty()) return result;
    auto const special = find_special_bonds(Space(), system.ids, system.bonds);
    result.special_counts = keep(special.counts);
    result.special_partners = keep(special.partners);
    return result;
  }

  void start(System const& system) {
    plesio_builder_destroy(builder);
    ASSERT_EQ(plesio_builder_create(&options, &builder), PLESIO_OK) << plesio_message();
    if (list == nullptr) {
      ASSERT_EQ(plesio_list_create(builder, &list), PLESIO_OK);
    }
    particles = describe(system);
    box = c_box(system.box);
    input.box = &box;
  }

  plesio_status build() { return plesio_build(builder, list, &input, stream); }

  [[nodiscard]] plesio_contents contents() const {
    auto result = blank<plesio_contents>();
    EXPECT_EQ(plesio_list_contents(list, &result), PLESIO_OK);
    return result;
  }

  [[nodiscard]] std::vector<Row> rows() const {
    plesio_contents const all = contents();
    auto const counts = download<int>(all.counts);
    auto const offsets = download<std::int64_t>(all.offsets);
    auto const indices = download<int>(all.indices);
    auto const shifts = download<int>(all.shifts);
    std::vector<Row> result(all.rows);
    for (int i = 0; i < all.rows; ++i) {
      for (int k = 0; k < counts[i]; ++k) {
        auto const place = offsets.empty()
                               ? i * all.indices.row_stride + k * all.indices.column_stride
                               : offsets[i] + k;
        auto const shift = [&](int a) {
          return shifts.at(place * all.shifts.row_stride + a * all.shifts.column_stride);
        };
        result[i].push_back({index_of(indices.at(place)), shift(0), shift(1), shift(2),
                             special_of(indices.at(place))});
      }
    }
    return result;
  }

  void expect_rows(System const& system, Rules const& expected, Options asked,
                   System const* queries = nullptr) const {
    asked.shifts = true;
    EXPECT_GT(contents().pairs, 100);
    EXPECT_EQ(support::first_difference(rows(),
                                        support::reference_rows(system, expected, asked, queries)),
              std::nullopt);
  }

  plesio_options options = blank<plesio_options>();
  plesio_particles particles{};
  plesio_box box{};
  plesio_rules rules = blank<plesio_rules>();
  plesio_input input = blank<plesio_input>();
  plesio_builder* builder = nullptr;
  plesio_list* list = nullptr;
  plesio_batch* batch = nullptr;
  void* stream = nullptr;

 private:
  std::vector<std::shared_ptr<void>> views_;
};

TEST_F(CInterface, UpdatesAListWhenItIsDue) {
  System system = molecules(triclinic(), 300);
  rules.cutoff = 2;
  start(system);
  auto const is_rebuilt = [&] {
    particles = describe(system);
    std::int32_t due = -1;
    std::int32_t rebuilt = -1;
    EXPECT_EQ(plesio_is_due(builder, list, &input, 0.5, stream, &due), PLESIO_OK);
    EXPECT_EQ(plesio_update(builder, list, &input, 0.5, stream, &rebuilt), PLESIO_OK);
    EXPECT_EQ(due, rebuilt);
    return rebuilt;
  };
  EXPECT_EQ(is_rebuilt(), 1);
  System const first = system;
  system.positions[7][0] += 0.24;
  EXPECT_EQ(is_rebuilt(), 0);
  expect_rows(first, 2.5, {});
  system.positions[7][0] += 0.02;
  EXPECT_EQ(is_rebuilt(), 1);
  // The caller reads the shifts, which a wrap spoils.
  system.positions[9] += system.box.vector(1);
  EXPECT_EQ(is_rebuilt(), 1);
  expect_rows(system, 2.5, {});
  rules.cutoff = 1.5;
  EXPECT_EQ(is_rebuilt(), 1);
  ASSERT_EQ(build(), PLESIO_OK);
  EXPECT_EQ(is_rebuilt(), 1);
  expect_rows(system, 2, {});

  EXPECT_TRUE(is_invalid(plesio_update(builder, list, &input, -1, stream, nullptr), "skin"));
  input.queries = &particles;
  EXPECT_TRUE(is_invalid(plesio_update(builder, list, &input, 1, stream, nullptr), "queries"));
}

TEST_F(CInterface, UpdatesTheNearestAtEachCall) {
  System system = molecules(triclinic(), 300);
  Options nearest;
  options.nearest = nearest.nearest = 5;
  rules.cutoff = 2;
  start(system);
  support::Random random(3);
  for (int const expected : {1, 0}) {
    std::int32_t rebuilt = -1;
    ASSERT_EQ(plesio_update(builder, list, &input, 0.5, stream, &rebuilt), PLESIO_OK);
    EXPECT_EQ(rebuilt, expected);
    expect_rows(system, 2, nearest);
    for (Vector& x : system.positions) x[0] += random.real(-0.24, 0.24);
    system.positions[9] += system.box.vector(1);
    particles = describe(system);
  }
}

TEST_F(CInterface, BuildsUnderEveryRuleInBothLayouts) {
  System system = molecules(triclinic(), 300);
  system.ghosts = 40;
  system.active = every(2, 300);
  Rules const expected = every_rule(2.5);
  std::vector<plesio_type_cutoff> cutoffs;
  cutoffs.reserve(expected.type_cutoffs.size());
  for (auto const& [a, b, cutoff] : expected.type_cutoffs) cutoffs.push_back({a, b, cutoff});
  rules = {sizeof rules,
           2.5,
           PLESIO_NO_RADII,
           4,
           cutoffs.data(),
           cutoffs.size(),
           expected.excluded_types[0].data(),
           1,
           expected.excluded_groups[0].data(),
           1,
           expected.exclude_intra,
           0,
           {PLESIO_DROP, PLESIO_FLAG, PLESIO_FLAG},
           nullptr};
  options.half = options.newton = options.split = 1;
  Options asked;
  asked.half = asked.newton = true;
  for (int const layout : {PLESIO_CSR, PLESIO_PADDED}) {
    options.layout = layout;
    start(system);
    ASSERT_EQ(build(), PLESIO_OK) << plesio_message();
    expect_rows(system, expected, asked);
    EXPECT_EQ(download<int>(contents().active_rows).at(129), 258);
    EXPECT_EQ(contents().inner_counts.rows, 260);
    EXPECT_GT(contents().border_rows.rows, 0);
  }
}

TEST_F(CInterface, CombinesRadiiAndFindsTheNearestOfQueries) {
  System const system = molecules(triclinic(), 200);
  start(system);
  rules.cutoff = 1;
  for (int const radii : {PLESIO_SUM, PLESIO_MAXIMUM, PLESIO_MINIMUM, PLESIO_OWN}) {
    rules.radii = radii;
    Rules expected(1);
    expected.add_radii = true;
    expected.combine =
        std::array{Combine::sum, Combine::maximum, Combine::minimum, Combine::own}.at(radii - 1);
    ASSERT_EQ(build(), PLESIO_OK);
    expect_rows(system, expected, {});
  }
  EXPECT_EQ(contents().kth_distances.type, PLESIO_NONE);

  Options asked;
  options.nearest = asked.nearest = 9;
  start(system);
  System const queries = gas(triclinic(), 30, 2);
  plesio_particles const described = describe(queries);
  input.queries = &described;
  rules.radii = PLESIO_NO_RADII;
  rules.cutoff = INFINITY;
  ASSERT_EQ(build(), PLESIO_OK) << plesio_message();
  expect_rows(system, no_cutoff, asked, &queries);
  auto const last = rows()[29].back();
  EXPECT_DOUBLE_EQ(download<double>(contents().kth_distances).at(29),
                   norm(support::vector_between(queries.positions[29], system.positions[last[0]],
                                                last, system.box)));
}

TEST_F(CInterface, WritesTheEdgesOfABatchIntoStridedArrays) {
  System system;
  system.join(gas(triclinic(), 50));
  system.join(crystal(2, 1.5));
  start(system);
  std::array const boxes{c_box(system.boxes[0]), c_box(system.boxes[1])};
  ASSERT_EQ(plesio_batch_create(builder, 2, system.sizes.data(), boxes.data(), stream, &batch),
            PLESIO_OK);
  input.batch = batch;
  rules.cutoff = 3.5;
  EXPECT_TRUE(is_invalid(build(), "neither a box"));
  input.box = nullptr;
  ASSERT_EQ(build(), PLESIO_OK);
  expect_rows(system, 3.5, {});

  auto const pairs = contents().pairs;
  Kokkos::View<std::int64_t* [2], Kokkos::LayoutRight> const ends("ends", pairs);
  Kokkos::View<float* [3]> const vectors("vectors", pairs);
  auto edges = blank<plesio_edges>();
  edges.i = {ends.data(), PLESIO_INT64, pairs, 1, 2, 0};
  edges.j = {ends.data() + 1, PLESIO_INT64, pairs, 1, 2, 0};
  edges.vectors = keep(vectors);
  ASSERT_EQ(plesio_write_edges(builder, list, &input, &edges, stream), PLESIO_OK)
      << plesio_message();
  Kokkos::fence();
  auto const found = on_host(ends);
  auto const d = on_host(vectors);
  auto const all = rows();
  for (int i = 0, n = 0; i < system.size(); ++i) {
    for (auto const& entry : all[i]) {
      auto const& x = system.positions;
      ASSERT_EQ(found(n, 0), i);
      ASSERT_EQ(found(n, 1), entry[0]);
      ASSERT_NEAR(d(n++, 2),
                  support::vector_between(x[i], x[entry[0]], entry, system.boxes[i / 50])[2], 1e-6);
    }
  }
  --edges.j.rows;
  EXPECT_TRUE(
      is_invalid(plesio_write_edges(builder, list, &input, &edges, stream), "has room for"));
}

TEST_F(CInterface, ReportsAnOverflowAndThenMakesRoom) {
  options.capacity = 2;
  System const system = crystal(5, 1);
  start(system);
  rules.cutoff = 1.5;
  ASSERT_EQ(build(), PLESIO_OK);
  Kokkos::fence();
  EXPECT_EQ(download<int>(contents().overflow), std::vector{1});
  EXPECT_EQ(plesio_finish(builder, list, stream), PLESIO_OVERFLOW);
  ASSERT_EQ(build(), PLESIO_OK);
  EXPECT_EQ(plesio_finish(builder, list, stream), PLESIO_OK);
  EXPECT_STREQ(plesio_message(), "");
  expect_rows(system, 1.5, {});
}

TEST_F(CInterface, TakesTheStructsOfOlderAndNewerReleases) {
  EXPECT_EQ(plesio_version(), PLESIO_VERSION_NUMBER);
  System const system = crystal(5, 1);
  start(system);
  rules.cutoff = 1.5;
  rules.radii = 99;
  rules.size = offsetof(plesio_rules, radii);
  ASSERT_EQ(build(), PLESIO_OK);
  expect_rows(system, 1.5, {});

  auto older = blank<plesio_contents>();
  older.size = offsetof(plesio_contents, max_count);
  ASSERT_EQ(plesio_list_contents(list, &older), PLESIO_OK);
  EXPECT_EQ(older.pairs, 125 * 18);
  EXPECT_EQ(older.max_count, 0);

  struct {
    plesio_input known;
    std::int64_t added;
  } newer{input, 0};
  newer.known.size = sizeof newer;
  EXPECT_EQ(plesio_build(builder, list, &newer.known, stream), PLESIO_OK);
  newer.added = 1;
  EXPECT_TRUE(is_invalid(plesio_build(builder, list, &newer.known, stream), "does not have"));
}

TEST_F(CInterface, NamesWhatIsWrong) {
  System system = molecules(triclinic(), 20);
  system.positions[7][0] = NAN;
  start(system);
  rules.cutoff = 1;
  EXPECT_TRUE(is_invalid(build(), "particle 7"));
  auto const is_refused = [&](auto& member, auto value, char const* cause) {
    auto const kept = std::exchange(member, value);
    EXPECT_TRUE(is_invalid(build(), cause));
    member = kept;
  };
  is_refused(input.rules, nullptr, "the rules must not be null");
  is_refused(particles.size, 0, "the size of the particles is 0");
  is_refused(particles.positions.type, PLESIO_INT32, "positions must be PLESIO_FLOAT32");
  is_refused(particles.positions.columns, 4, "4 columns");
  is_refused(particles.positions.row_stride, 0, "only one of its two strides");
  is_refused(particles.positions.data, nullptr, "positions must not be null");
  is_refused(particles.ids.type, PLESIO_NONE, "ids has data but no type");
  is_refused(particles.ids.columns, 2, "ids cannot have");
  is_refused(particles.ids.data, static_cast<char*>(particles.ids.data) + 4, "does not lie at");
  is_refused(particles.ghosts, 21, "ghosts is 21");
  is_refused(rules.special[1], 3, "special is 3");
  is_refused(rules.excluded_type_count, 1, "excluded_types must not be null");
  is_refused(box.vectors[0][0], 0, "singular");
  is_refused(list, nullptr, "the list must not be null");

  plesio_builder* other = builder;
  options.layout = 2;
  EXPECT_TRUE(is_invalid(plesio_builder_create(&options, &other), "layout is 2"));
  EXPECT_EQ(other, nullptr);
  ASSERT_EQ(plesio_builder_create(nullptr, &other), PLESIO_OK);
  EXPECT_TRUE(on_gpu() ? is_invalid(plesio_build(other, list, &input, nullptr), "not in the memory")
                       : is_invalid(plesio_build(other, list, &input, &system), "must be null"));
  plesio_builder_destroy(other);
}

}  // namespace
}  // namespace plesio::test
