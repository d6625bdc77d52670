#include "engine/loops/loop_source.hpp"

#include <algorithm>

#include <plesio/detail/loops/portable/row_walk.hpp>

#include "base/message.hpp"
#include "engine/list/list_memory.hpp"
#include "engine/loops/float_lengths.hpp"
#include "rules/cutoffs.hpp"

namespace plesio::detail::engine {
namespace {

[[noreturn]] void refuse_one_sided(char const* loop, char const* cause) {
  throw InvalidInput(
      message(loop, " needs each pair in both of its rows, but ", cause, ": use sum_per_particle"));
}

Options kernels_of(Options const& list) {
  Options options;
  if (list.kernels == Kernels::portable) options.kernels = Kernels::portable;
  return options;
}

class ListedSource final : public LoopSource {
 public:
  ListedSource(Context const& context, bool mixed, ListSnapshot list, search::Input const& input,
               std::vector<Owner> memory)
      : LoopSource(context, mixed),
        engine_(*context.stream, kernels_of(list.state.options)),
        list_(std::move(list)),
        memory_(std::move(memory)),
        particles_(input.particles),
        queries_(input.queries != nullptr ? *input.queries : Columns{}),
        box_(input.box),
        rules_(rules_for_list(*context.stream, list_.state, input)),
        input_{input.queries != nullptr ? &queries_ : nullptr, particles_, box_, input.systems,
               rules_} {
    if (mixed) {
      double const listed = list_.state.record().longest;
      double const named = rules::named_cutoff(rules_);
      // The list's length stands in for radii, and for a cutoff that is longer than its entries.
      if (listed > 0 || named < no_cutoff)
        check_floats_hold(listed > 0 && (rules_.add_radii || listed < named) ? listed : named);
    }
    rows().listed.cutoffs = {rules_.cutoff, list_.state.options.strict, {}, 0, nullptr, {}, {}};
    if (cutoffs_vary()) {
      copy_sizes(true);
      read_checked_report(engine_.begin_call(context, false), input_);
    }
    take_list(engine_.backend(), list_, input_);
  }

  LoopRows const& start(LoopRequest const& loop) override {
    if (list_.state.record().is_replaced)
      throw InvalidInput("the list has been rebuilt since this ListPairs was made: make a new one");
    Stream const& stream = *context().stream;
    if (cutoffs_vary()) copy_sizes(false);
    if (rows().listed.uses_shifts) look_for_wraps();
    if (!engine_.backend().traits().is_gpu) verify();
    LoopSource::start(loop);
    bool const is_known =
        is_symmetric_ || !list_.state.record().is_filtered || list_.state.shape.has_queries;
    if (loop.needs != Needs::both_rows || is_known || stream.is_capturing()) return rows();
    if (!search::is_symmetric(stream, list_.rows(), list_.state.shape.has_active))
      refuse_one_sided(loop.name, "this list has some in only one");
    is_symmetric_ = !list_.has_fixed_capacity();
    return rows();
  }

  void verify() override {
    totals_of_whole_list(*context().stream, list_);
    if (!cutoffs_vary()) return;
    // An error is reported once.
    has_error_ = true;
    read_checked_report(engine_.begin_call(context(), false), input_);
    has_error_ = false;
  }

 private:
  [[nodiscard]] bool cutoffs_vary() const {
    return rules_.add_radii || !rules_.type_cutoffs.empty() || !rules_.excluded_types.empty();
  }

  void copy_sizes(bool is_first) {
    Call const call = engine_.begin_call(context(), false);
    if (is_first || has_error_) call.run(clearing(call));
    rows().listed.cutoffs =
        engine_.loop_cutoffs().describe(call, input_, list_.state.options.strict);
  }

  Engine engine_;
  ListSnapshot list_;
  std::vector<Owner> memory_;
  Columns particles_;
  Columns queries_;
  Box box_;
  Rules rules_;
  search::Input input_;
  bool is_symmetric_ = false;
  bool has_error_ = false;
};

}  // namespace

LoopRows const& LoopSource::start(LoopRequest const& loop) {
  auto const [name, needs, has_data] = loop;
  Options const& options = rows_.list.options;
  if (rows_.list.shape.has_queries && (has_data || needs == Needs::particle_rows)) {
    throw InvalidInput(message(name, has_data ? " with data" : "",
                               " needs rows of particles, but those of this list are queries"));
  }
  if (needs != Needs::nothing) check_is_full(options, name);
  // Queries get nothing from their neighbors anyway.
  if (needs != Needs::both_rows || rows_.list.shape.has_queries) return rows_;
  if (options.nearest > 0)
    refuse_one_sided(name, "the nearest need not have their particle among theirs");
  if (rows_.listed.cutoffs.combine == Combine::own)
    refuse_one_sided(name, "Combine::own gives its rows different cutoffs");
  return rows_;
}

void* LoopSource::scratch(Scratch use, std::size_t bytes) {
  Buffer& buffer = scratch_[static_cast<std::size_t>(use)];
  auto const size = static_cast<std::int64_t>(bytes);
  if (use == Scratch::sums) return buffer.reserve<char>(*context_.allocator, size);
  if (!context_.stream->is_capturing()) return buffer.reserve<char>(lasting_allocator(), size);
  if (buffer.bytes() < size) {
    throw InvalidInput(
        "a graph cannot allocate the memory of this loop: run it once before the capture");
  }
  if (std::find(captured_.begin(), captured_.end(), buffer.owner()) == captured_.end())
    captured_.push_back(buffer.owner());
  return buffer.data();
}

std::int64_t LoopSource::entry_numbers() const {
  if (rows_.entries < UINT32_MAX) return rows_.entries;
  throw InvalidInput(
      message("sum_rows takes a list with room for fewer than 2^32 entries, but this one has ",
              rows_.entries));
}

void LoopSource::take_list(search::Backend& backend, ListSnapshot const& list,
                           search::Input const& input) {
  ListShape const& shape = list.state.shape;
  std::optional<Rules> const& rules = list.state.record().rules;
  PairCutoffs const cutoffs = rows_.listed.cutoffs;
  rows_.store = LoopRows::Store::listed;
  rows_.walk = list.walk();
  rows_.listed = list.listed(input.sources());
  rows_.listed.cutoffs = cutoffs;
  rows_.list = list.state;
  rows_.rows = shape.rows;
  rows_.particles = max(shape.particles, shape.rows);
  rows_.has_all_rows = shape.rows == rows_.particles && !shape.has_active;
  Rows const& all = rows_.walk.rows;
  rows_.entries = all.padded() && all.size > 0 ? all.at(all.size - 1, all.capacity) : all.capacity;
  // Special partners need not name each other.
  rows_.has_leaders = !shape.has_queries && !shape.has_active && !shape.has_flags && rules &&
                      rules->special == Rules().special;
  rows_.kernels = backend.loop_kernels(rows_, mixed_);
}

std::shared_ptr<PairSource> make_listed_source(Context const& context, bool mixed,
                                               ListSnapshot const& list, search::Input const& input,
                                               std::vector<Owner> memory) {
  return std::make_shared<ListedSource>(context, mixed, list, input, std::move(memory));
}

}  // namespace plesio::detail::engine
