#include <algorithm>
#include <cmath>

#include "harness/paths.hpp"
#include "support/names.hpp"

namespace plesio::test {
namespace {

bool needs_shifts(Request const& request) {
  auto radii = request.system.radii;
  if (request.queries) {
    radii.insert(radii.end(), request.queries->radii.begin(), request.queries->radii.end());
  }
  return request.system.needs_shifts(support::largest_cutoff(request.rules, radii));
}

template <class Keep>
void keep_entries(std::vector<Row>& rows, Keep const& keep) {
  for (int i = 0; i < static_cast<int>(rows.size()); ++i) {
    auto const drop = [&](support::Entry const& entry) { return !keep(i, entry); };
    rows[i].erase(std::remove_if(rows[i].begin(), rows[i].end(), drop), rows[i].end());
  }
}

std::vector<Row> expected_rows(Request request, Options const& options) {
  auto const keep = [](int i, auto const& entry) { return predicate_keeps(i, entry[0], entry[4]); };
  auto rows = support::reference_rows(request.system, request.rules, options,
                                      request.queries ? &*request.queries : nullptr,
                                      request.filtered ? support::Keep(keep) : nullptr);
  if (!request.pruned) return rows;

  request.system.positions = request.moved;
  Options full = options;
  full.half = false;
  full.nearest = 0;
  auto const near = support::reference_rows(request.system, *request.pruned, full);
  keep_entries(rows, [&](int i, support::Entry entry) {
    entry[4] = 0;
    return std::binary_search(near[i].begin(), near[i].end(), entry);
  });
  return rows;
}

Request as_built(Request request) {
  if (request.as_float) support::round_to_float(request.system);
  if (request.as_float && request.queries) support::round_to_float(*request.queries);
  return request;
}

std::vector<Edge> edges_of(std::vector<Row> const& rows, System const& system) {
  std::vector<Edge> edges;
  auto const boxes = support::row_boxes(system, rows.size());
  for (int i = 0; i < static_cast<int>(rows.size()); ++i) {
    for (auto const& entry : rows[i]) {
      auto const& x = system.positions;
      Vector const d = support::vector_between(x[i], x[entry[0]], entry, *boxes[i]);
      edges.push_back({{i, entry[0], entry[1], entry[2], entry[3]},
                       {d[0], d[1], d[2], std::sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2])}});
    }
  }
  return edges;
}

std::vector<int> active_rows(Request const& request, int rows) {
  auto const& active = request.queries ? request.queries->active : request.system.active;
  std::vector<int> listed;
  for (int i = 0; i < rows && active; ++i) {
    if (std::count(active->begin(), active->end(), i) > 0) listed.push_back(i);
  }
  return listed;
}

void expect_split(Built const& built, int owned) {
  auto const is_owned = [&](support::Entry const& entry) { return entry[0] < owned; };
  std::vector<int> inner_counts;
  std::vector<int> border_rows;
  for (auto const& row : built.rows) {
    EXPECT_TRUE(std::is_partitioned(row.begin(), row.end(), is_owned));
    if (!std::all_of(row.begin(), row.end(), is_owned)) {
      border_rows.push_back(static_cast<int>(inner_counts.size()));
    }
    inner_counts.push_back(static_cast<int>(std::count_if(row.begin(), row.end(), is_owned)));
  }
  EXPECT_EQ(built.inner_counts, inner_counts);
  EXPECT_EQ(built.border_rows, border_rows);
}

/// The kernels report what they did, so this fails if a slower path took their place.
void expect_fast_path(Path const& path, Request const& request, Options const& options,
                      Built const& built) {
  if (built.pairs == 0) return;
  Statistics const& ran = built.statistics;
  EXPECT_EQ(ran.kernels, path.kernels);
  if (ran.algorithm == Algorithm::tree) {
    bool const has_vectors = path.kernels == Kernels::native && !path.on_gpu;
    EXPECT_EQ(ran.filter, has_vectors ? Filter::simd : Filter::scalar);
    EXPECT_EQ(ran.fill, Fill::search);
    return;
  }
  if (path.algorithm == Algorithm::all_pairs && !request.system.is_batch()) {
    EXPECT_EQ(ran.filter, Filter::none);
    return;
  }
  if (options.capacity == 0) {
    EXPECT_EQ(ran.fill, Fill::masks);
  }
  if (path.kernels == Kernels::portable || (path.on_gpu && request.is_sparse)) {
    EXPECT_EQ(ran.filter, Filter::scalar);
  } else if (!path.on_gpu) {
    EXPECT_EQ(ran.filter, Filter::simd);
  } else if (request.rules.types <= 8 && has_tensor_cores()) {
    EXPECT_EQ(ran.filter, Filter::tensor);
  }
}

/// Sizes that differ and the nearest may go to a tree, and the tests about that say when they must.
void expect_algorithm(Path const& path, Request const& request, Built const& built) {
  Rules const& rules = request.rules;
  Algorithm expected = path.algorithm;
  if (expected == Algorithm::all_pairs && request.system.is_batch()) expected = Algorithm::binned;
  bool const needs_tree =
      rules.cutoff == no_cutoff || (expected == Algorithm::binned && rules.combine != Combine::sum);
  bool const may_differ =
      rules.add_radii || !rules.type_cutoffs.empty() || !rules.excluded_types.empty();
  if (needs_tree || (((expected == Algorithm::binned && may_differ) || built.options.nearest > 0) &&
                     built.options.algorithm == Algorithm::tree)) {
    expected = Algorithm::tree;
  }
  EXPECT_EQ(built.options.algorithm, expected);
}

/// Checks the order of rows without a cutoff, and their last distances.
void expect_distances(Request const& request, Options const& options, Built const& built) {
  System const& system = request.system;
  auto const& from = (request.queries ? *request.queries : system).positions;
  auto const boxes = support::row_boxes(system, built.rows.size());
  std::vector<double> distances;
  for (std::size_t i = 0; i < built.rows.size(); ++i) {
    std::vector<std::pair<double, support::Entry>> row;
    for (auto const& entry : built.rows[i]) {
      Vector const d =
          support::vector_between(from[i], system.positions[entry[0]], entry, *boxes[i]);
      row.emplace_back(dot(d, d), entry);
    }
    EXPECT_TRUE(options.sorted || options.split || std::is_sorted(row.begin(), row.end())) << i;
    bool const is_full = static_cast<int>(row.size()) == options.nearest;
    distances.push_back(is_full ? std::sqrt(std::max_element(row.begin(), row.end())->first)
                                : HUGE_VAL);
  }
  EXPECT_EQ(built.kth_distances, distances);
}

}  // namespace

Rebuild EveryPath::builder(Options options) {
  options.kernels = GetParam().kernels;
  options.algorithm = GetParam().algorithm;
  return GetParam().make_builder(options);
}

Built EveryPath::build(System const& system, Rules const& rules, Options const& options) {
  return builder(options)({system, rules});
}

std::int64_t EveryPath::expect_exact(Snapshot snapshot, double cutoff, Options options,
                                     bool as_float) {
  Request request(std::move(snapshot), cutoff);
  request.as_float = as_float;
  return expect_exact(request, options);
}

std::int64_t EveryPath::expect_exact(Request const& request, Options options) {
  options.shifts = options.shifts || needs_shifts(request);
  SCOPED_TRACE(testing::Message() << support::name_of(options.layout) << ", half " << options.half
                                  << ", shifts " << options.shifts << ", float "
                                  << request.as_float);
  auto const rebuild = builder(options);
  auto const built = rebuild(request);
  expect_fast_path(GetParam(), request, options, built);
  auto const expected = expected_rows(as_built(request), options);
  EXPECT_TRUE(built.fitted);
  EXPECT_EQ(support::first_difference(built.rows, expected).value_or(""), "");
  if (options.sorted) {
    EXPECT_TRUE(built.rows == expected) << "a row is not sorted";
  }
  if (request.edges) {
    EXPECT_TRUE(built.edges == edges_of(built.rows, as_built(request).system)) << "an edge differs";
  }
  if (options.split) expect_split(built, request.system.owned());
  EXPECT_EQ(built.active_rows, active_rows(request, static_cast<int>(expected.size())));

  std::size_t pairs = 0;
  std::size_t longest = 0;
  for (auto const& row : expected) {
    pairs += row.size();
    longest = std::max(longest, row.size());
  }
  EXPECT_EQ(built.pairs, static_cast<std::int64_t>(pairs));
  EXPECT_EQ(built.max_count, static_cast<int>(longest));
  EXPECT_EQ(built.options.kernels, GetParam().kernels);
  expect_algorithm(GetParam(), request, built);
  if (request.rules.cutoff == no_cutoff && !request.pruned)
    expect_distances(as_built(request), options, built);
  return built.pairs;
}

std::int64_t EveryPath::expect_always_exact(Snapshot const& snapshot, double cutoff) {
  auto const full = expect_exact(snapshot, cutoff, {});
  for (unsigned flags = 1; flags < 8; ++flags) {
    Options options;
    options.half = (flags & 1U) != 0;
    options.layout = (flags & 2U) != 0 ? Layout::padded : Layout::csr;
    options.shifts = (flags & 4U) != 0;
    if (options.shifts && snapshot.box.needs_shifts(cutoff)) break;  // Done already.
    EXPECT_EQ(expect_exact(snapshot, cutoff, options) * (options.half ? 2 : 1), full);
  }
  return full;
}

std::int64_t EveryPath::expect_always_exact(Request const& request, Options const& options) {
  auto const full = expect_exact(request, options);
  for (unsigned flags = 1; flags < 8; ++flags) {
    Options varied = options;
    varied.half = (flags & 1U) != 0;
    varied.layout = (flags & 2U) != 0 ? Layout::padded : Layout::csr;
    varied.shifts = (flags & 4U) != 0;
    if (varied.shifts && needs_shifts(request)) break;  // Done already.
    if (!varied.half || (!request.queries && options.nearest == 0)) expect_exact(request, varied);
  }
  return full;
}

INSTANTIATE_TEST_SUITE_P(, EveryPath, testing::ValuesIn(all_paths()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, EveryTree, testing::ValuesIn(tree_paths()),
                         testing::PrintToStringParamName());

}  // namespace plesio::test
