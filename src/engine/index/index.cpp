#include "engine/index/index.hpp"

#include <algorithm>
#include <array>

#include "base/message.hpp"
#include "engine/build/pipeline.hpp"
#include "engine/build/tree_layout.hpp"
#include "geometry/lattice.hpp"
#include "rules/check_input.hpp"

namespace plesio::detail::engine {
namespace {

using search::Report;

struct Control {
  Report report;
  search::KernelScratch scratch;
};

void check_can_wait(Stream const& stream) {
  if (stream.is_capturing()) throw InvalidInput("an index waits, so no CUDA graph can capture it");
}

void check_radius(char const* name, double radius) {
  if (search::is_radius(radius)) return;
  throw InvalidInput(message(name, " must be 0, infinite, or from ", 1 / rules::widest_distance,
                             " to ", rules::widest_distance, ", but is ", radius));
}

template <class Column>
void check_rows(char const* name, Column const& column, std::int64_t rows) {
  if (!column.given() || column.rows >= rows) return;
  throw InvalidInput(message(name, " has ", column.rows, " rows, but needs ", rows));
}

/// Waits, and throws for what the kernels have found wrong with the particles of `step`.
Report checked_report(Stream const& stream, search::Admission const& step, double range) {
  Report const report = stream.read(step.report);
  rules::FirstError const found = report.errors.first();
  if (!found.any()) return report;
  std::string const name = message(found.is_query ? "query " : "particle ", found.index);
  if (found.error == rules::InputError::position)
    throw_position_error(stream, step.positions, found,
                         message(Rough{range / 2}, " of each other"));
  if (found.error == rules::InputError::radius) {
    check_radius(message("the radius of ", name).c_str(),
                 stream.read(step.radii, found.index * step.radii.row_stride));
  }
  if (found.error == rules::InputError::type)
    throw InvalidInput(message("the system of ", name, " is outside 0 to ", step.systems - 1));
  rules::throw_input_error(found);
}

/// One class, whose cutoff is that of the rules.
rules::SizeClasses one_class() {
  rules::SizeClasses classes{};
  classes.count = classes.paired = classes.present = 1;
  return classes;
}

}  // namespace

struct Index::Scratch {
  std::unique_ptr<search::Backend> backend;
  Buffer memory{"plesio::index::query"};
};

Index::Index(Context const& context, Points const& points, int systems, Box const& box,
             Kernels kernels, int threads)
    : kernels_(kernels), systems_(systems), is_planar_(points.positions.is_planar) {
  Stream const& stream = *context.stream;
  int const count = points.positions.size;
  check_can_wait(stream);
  rules::check_threads(threads);
  geometry::check_plane(points.positions, box);
  check_rows("system", points.system, count);
  search::Preparation preparation{};
  preparation.geometry = geometry::checked_geometry(box, count, {HUGE_VAL, HUGE_VAL, true, false});
  range_ = preparation.geometry.grid.range;

  search::Admission admission{};
  admission.positions = points.positions;
  admission.given_systems = points.system;
  admission.systems = admission.copied_geometries = systems;
  memory_.reserve_arrays(*context.allocator, [&](ArrayLayout& layout) {
    geometries_ = admission.geometries = layout.take<geometry::Geometry>(systems);
    admission.copies = layout.take<Vector>(count);
    admission.system_of = layout.take<int>(points.system.given() ? count : 0);
    admission.checks = layout.take<int>(count);
    return input_.tree = lay_out_tree(layout, count, systems);
  });
  input_.test.j_set.positions = {admission.copies, 3, 1, count};
  input_.geometries = {geometries_, admission.system_of};
  input_.j_checks = admission.checks;
  input_.classes = one_class();
  input_.nearest_image = geometry::NearestImage::in(box);

  Buffer memory("plesio::index::build");
  auto const [control, scratch] =
      memory.reserve_arrays(*context.allocator, [&](ArrayLayout& layout) {
        return std::pair{layout.take<Control>(1), lay_out_tree_scratch(layout, count)};
      });
  auto const backend = search::make_backend(stream, kernels);
  auto const crew = stream.crew(threads, count);
  search::Queue const queue{stream, &control->scratch};
  preparation.report = admission.report = &control->report;
  preparation.geometries = geometries_;
  preparation.origin_samples = points.positions;
  backend->run(queue, preparation);
  backend->run(queue, admission);
  backend->run(queue, search::TreeBuild{input_, scratch, true, 0});
  checked_report(stream, admission, range_);
}

Index::~Index() = default;

/// The steps of one call.
class Index::Query : NoCopy {
 public:
  /// It checks the queries. Those of the `nearest`, if that is not 0, are put in order sooner.
  Query(Index const& index, Context const& context, Request const& request, int nearest,
        bool needs_offsets)
      : index_(index),
        context_(context),
        request_(request),
        rows_(index.rows(request)),
        crew_(context.stream->crew(request.threads, std::int64_t{2} * rows_)),
        input_(index.input_) {
    check_request();
    take_scratch();
    bool const orders = request.queries && is_worth_ordering(nearest);
    search::TreeScratch tree_scratch{};
    scratch_->memory.reserve_arrays(*context.allocator, [&](ArrayLayout& layout) {
      control_ = layout.take<Control>(1);
      admission_.system_of = layout.take<int>(has_systems() ? rows_ : 0);
      admission_.checks = layout.take<int>(request.queries && (orders || nearest > 0) ? rows_ : 0);
      if (orders) order_ = lay_out_order(layout, rows_, index.systems_);
      ArrayLayout later = layout;
      if (orders) tree_scratch = lay_out_tree_scratch(layout, rows_);
      if (nearest > 0) work_ = lay_out_nearest(later, scratch_->backend->traits(), rows_, nearest);
      counts_ = later.take<int>(needs_offsets ? rows_ : 0);
      offsets_ = later.take<std::int64_t>(needs_offsets ? rows_ + 1 : 0);
      if (later.bytes() > layout.bytes()) layout = later;
      return 0;
    });
    admit();
    if (!orders) return;
    search::TreeBuild ordering{input_, tree_scratch, true, 0};
    ordering.tree = order_;
    ordering.test.j_set = input_.test.i_set;
    ordering.j_checks = input_.i_checks;
    run(ordering);
  }

  /// Waits, and leaves the working memory to the next query, unless it is larger than the index.
  Report finish() {
    Report const last = report();
    constexpr std::int64_t little = 1 << 24;
    if (scratch_->memory.bytes() > max(index_.memory_.bytes(), little)) scratch_->memory.release();
    std::scoped_lock const lock(index_.idle_mutex_);
    index_.idle_.push_back(std::move(scratch_));
    return last;
  }

  void fill(search::NearestTable const& table) const {
    if (rows_ == 0) return;
    run(search::TreeSearch{input_,
                           work_,
                           {},
                           true,
                           true,
                           {},
                           nullptr,
                           &control_->report,
                           order_.indices,
                           order_.end_of_members(),
                           table});
  }

  void count(Integers const& counts) const { run(balls(counts)); }

  /// Returns the number of edges.
  [[nodiscard]] std::int64_t count_edges() const {
    if (rows_ == 0) return 0;
    refuse_if_hopeless();
    count(own_counts());
    Rows rows{};
    rows.size = rows_;
    rows.counts = counts_;
    rows.offsets = offsets_;
    run(search::Scanning{rows, &control_->report.found});
    return report().found.pairs;
  }

  void fill(EdgeColumns const& edges) const {
    search::BallSearch step = balls({});
    step.offsets = offsets_;
    step.edges = edges;
    run(step);
  }

 private:
  template <class Step>
  void run(Step const& step) const {
    scratch_->backend->run({*context_.stream, &control_->scratch}, step);
  }

  [[nodiscard]] Report report() const {
    return checked_report(*context_.stream, admission_, index_.range_);
  }

  [[nodiscard]] bool has_systems() const {
    return request_.queries && request_.queries->system.given();
  }

  void check_request() const {
    check_can_wait(*context_.stream);
    rules::check_threads(request_.threads);
    check_radius("the radius", request_.radius);
    check_rows("radii", request_.radii, rows_);
    if (request_.half && (request_.queries || request_.radii.given()))
      throw InvalidInput("each pair comes once only among the index's own points, with one radius");
    if (!request_.queries || rows_ == 0) return;
    check_rows("system", request_.queries->system, rows_);
    if (index_.size() > 0 && request_.queries->positions.is_planar != index_.is_planar_) {
      throw InvalidInput(message("the points have ", index_.is_planar_ ? 2 : 3,
                                 " coordinates, but the queries have ", index_.is_planar_ ? 3 : 2));
    }
  }

  void take_scratch() {
    std::scoped_lock const lock(index_.idle_mutex_);
    if (index_.idle_.empty()) {
      scratch_ = std::make_unique<Scratch>();
      scratch_->backend = search::make_backend(*context_.stream, index_.kernels_);
      return;
    }
    scratch_ = std::move(index_.idle_.back());
    index_.idle_.pop_back();
  }

  /// Queries that follow each other along the curve read the same nodes, and one that seeks the
  /// nearest learns from the one before.
  [[nodiscard]] bool is_worth_ordering(int nearest) const {
    constexpr int many_queries = 4096;
    if (scratch_->backend->traits().is_gpu) return rows_ > many_queries;
    constexpr int cached_points = 1 << 14;
    // The SIMD kernels seek the nearest one of scattered queries side by side, in any order.
    bool const are_scattered = nearest == 1 && request_.radius == HUGE_VAL &&
                               rows_ < index_.size() / 2 &&
                               scratch_->backend->traits().family == search::Family::simd;
    return nearest > 0 && !are_scattered ? rows_ > 64
                                         : rows_ > many_queries && index_.size() > cached_points;
  }

  void admit() {
    rules::PairTest& test = input_.test;
    test.rows = rows_;
    test.rules.queries = request_.queries.has_value();
    test.rules.half = request_.half;
    test.rules.strict = request_.strict;
    test.rules.cutoff = input_.classes.cutoff = request_.radius;
    test.i_set.positions = request_.queries ? request_.queries->positions : test.j_set.positions;
    input_.i_checks = request_.queries ? admission_.checks : input_.j_checks;
    if (request_.queries) input_.geometries.systems = admission_.system_of;

    admission_.positions = test.i_set.positions;
    admission_.radii = request_.radii;
    if (request_.queries) admission_.given_systems = request_.queries->system;
    admission_.systems = index_.systems_;
    admission_.is_query = test.rules.queries;
    admission_.geometries = index_.geometries_;
    search::Preparation clearing{};
    clearing.report = admission_.report = &control_->report;
    run(clearing);
    if (!request_.queries && !request_.radii.given()) return;
    run(admission_);
    static_cast<void>(report());
  }

  [[nodiscard]] Integers own_counts() const { return {counts_, 1, 0, rows_}; }

  [[nodiscard]] search::BallSearch balls(Integers const& counts) const {
    int const* const order = request_.queries ? order_.indices : input_.tree.indices;
    return {input_, rows_, 1, order, request_.radii, counts, nullptr, {}, &control_->report};
  }

  /// With a radius in the wrong unit, even counting would take hours. A few rows show that.
  void refuse_if_hopeless() const {
    constexpr int samples = 64;
    constexpr double quick_work = 1e9;
    if (rows_ < 16 * samples || 1.0 * rows_ * index_.size() < quick_work) return;
    search::BallSearch step = balls(own_counts());
    step.tasks = samples;
    step.stride = rows_ / samples;
    run(step);
    std::array<int, samples> counts{};
    context_.stream->copy_to_host(counts.data(), counts_, sizeof counts);
    // Nearly surely, a quarter of all rows are as long as the median of these.
    std::nth_element(counts.begin(), counts.begin() + samples / 2, counts.end());
    double const edges = counts[samples / 2] * (rows_ / 4.0);
    check_bytes(*context_.allocator, message("a list of over ", Rough{edges}, " pairs").c_str(),
                edges * sizeof(int));
  }

  Index const& index_;
  Context const& context_;
  Request const& request_;
  int rows_;
  threads::Crew crew_;
  search::TreeInput input_;
  search::Admission admission_{};

  std::unique_ptr<Scratch> scratch_;
  Control* control_ = nullptr;
  search::Tree order_{};
  search::TreeWork work_{};
  int* counts_ = nullptr;
  std::int64_t* offsets_ = nullptr;
};

void Index::check_nearest(int k) {
  if (k < 1) throw InvalidInput(message("k must be positive, but is ", k));
}

int Index::nearest(Context const& context, Request const& request,
                   search::NearestTable const& table) const {
  int const wanted = table.columns();
  check_nearest(wanted);
  if (table.indices.given() && table.distances.given() &&
      table.indices.columns != table.distances.columns)
    throw InvalidInput("the indices and the distances must have the same number of columns");
  if (request.radius == 0) throw InvalidInput("the cutoff must be positive, but is 0");
  check_radius("the cutoff", request.radius);
  check_rows("indices", table.indices, rows(request));
  check_rows("distances", table.distances, rows(request));
  int const found = max(min(wanted, size()), 1);
  if (found > search::max_nearest)
    throw InvalidInput(message("k is ", wanted, ", but can be at most ", search::max_nearest));
  Query query(*this, context, request, found, false);
  query.fill(table);
  return query.finish().bundled_rows;
}

void Index::count(Context const& context, Request const& request, Integers const& counts) const {
  check_rows("counts", counts, rows(request));
  Query query(*this, context, request, 0, false);
  query.count(counts);
  query.finish();
}

int Index::within(Context const& context, Request const& request,
                  std::function<EdgeColumns(std::int64_t)> const& provide) const {
  Query query(*this, context, request, 0, true);
  std::int64_t const count = query.count_edges();
  EdgeColumns const edges = provide(count);
  if (edges.shifts.given()) throw InvalidInput("an index gives no shifts: ask for the vectors");
  if (edges.vectors.columns > 3) throw InvalidInput("the vectors have more than 3 columns");
  if (count > 0) query.fill(edges);
  return query.finish().bundled_rows;
}

}  // namespace plesio::detail::engine
