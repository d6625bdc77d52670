#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>

#include <plesio/detail/dispatch.hpp>
#include <plesio/detail/loops/describe_cutoffs.hpp>

#include "base/memory.hpp"
#include "portable/largest.hpp"
#include "rules/check_input.hpp"
#include "rules/cutoffs.hpp"
#include "spaces/spaces.hpp"
#include "spaces/stream.hpp"

namespace plesio::detail {
namespace {

/// Copies the kinds and radii of one set, as far as they are wanted. Returns the largest radius.
struct CopySizes : portable::Largest {
  Integers given_types;
  Reals given_radii;
  bool is_query;
  int types;
  int const* kind_of_type;
  int* kinds;
  double* radii;
  rules::InputErrors* errors;

  KOKKOS_FUNCTION void operator()(std::int64_t i, double& largest) const {
    auto const refuse = [&](rules::InputError error) {
      errors->record<spaces::Atomics>({error, is_query, static_cast<int>(i)});
    };
    if (kinds != nullptr) {
      std::int64_t const type = given_types(i);
      if (type >= 0 && type < types) {
        kinds[i] = kind_of_type[type];
      } else {
        refuse(rules::InputError::type);
      }
    }
    if (radii == nullptr) return;
    radii[i] = given_radii(i);
    if (radii[i] < 0 || !(radii[i] < HUGE_VAL)) refuse(rules::InputError::radius);
    largest = max(largest, radii[i]);
  }
};

struct SizeArrays {
  rules::InputErrors* errors;
  double* table;
  int* kind_of_type;
  /// Of the particles, and of the queries.
  int* kinds[2];
  double* radii[2];
};

}  // namespace

template <class ExecutionSpace>
DescribedCutoffs describe_cutoffs(ExecutionSpace const& exec, Columns const* queries,
                                  Columns const& particles, Rules const& rules, bool strict,
                                  std::shared_ptr<void> memory) {
  rules::check_rules(rules, true);
  Columns const* const sets[2]{&particles, queries};
  for (Columns const* set : sets) {
    if (set != nullptr) rules::check_columns(*set, rules, {}, false);
  }
  rules::TypeKinds const kinds(rules);
  DescribedCutoffs result{
      {rules.cutoff, strict, rules.combine, kinds.size(), nullptr, {}, {}}, rules.cutoff, {}};
  if (kinds.size() == 0 && !rules.add_radii) return result;

  Context const context = spaces::context_of(exec);
  result.memory = memory ? std::move(memory) : std::make_shared<Buffer>("plesio::pair_cutoffs");
  auto const lay_out = [&](ArrayLayout& layout) {
    SizeArrays arrays{layout.take<rules::InputErrors>(1),
                      layout.take<double>(kinds.cutoffs().size()),
                      layout.take<int>(kinds.kinds().size()),
                      {},
                      {}};
    for (int n = 0; n < 2 && sets[n] != nullptr; ++n) {
      arrays.kinds[n] = layout.take<int>(kinds.size() > 0 ? sets[n]->positions.size : 0);
      arrays.radii[n] = layout.take<double>(rules.add_radii ? sets[n]->positions.size : 0);
    }
    return arrays;
  };
  auto const arrays =
      static_cast<Buffer*>(result.memory.get())->reserve_arrays(*context.allocator, lay_out);
  auto const upload = [&](auto* target, auto const* values, std::size_t count) {
    if (count > 0) context.stream->copy_to_device(target, values, count * sizeof *values);
  };
  rules::InputErrors const none{};
  upload(arrays.errors, &none, 1);
  upload(arrays.table, kinds.cutoffs().data(), kinds.cutoffs().size());
  upload(arrays.kind_of_type, kinds.kinds().data(), kinds.kinds().size());
  double radius = 0;
  for (int n = 0; n < 2 && sets[n] != nullptr; ++n) {
    CopySizes const copy{{},           sets[n]->types,      sets[n]->radii,  n == 1,
                         rules.types,  arrays.kind_of_type, arrays.kinds[n], arrays.radii[n],
                         arrays.errors};
    radius =
        max(radius, spaces::reduce("plesio::pairs::sizes", exec, sets[n]->positions.size, copy));
  }
  rules::FirstError const found = context.stream->read(arrays.errors).first();
  if (found.any()) rules::throw_input_error(found);

  int const rows = queries != nullptr ? 1 : 0;
  result.cutoffs = {rules.cutoff,
                    strict,
                    rules.combine,
                    kinds.size(),
                    arrays.table,
                    {arrays.kinds[rows], arrays.kinds[0]},
                    {arrays.radii[rows], arrays.radii[0]}};
  result.largest = rules.add_radii
                       ? combined(rules.combine, radius, radius) + rules.cutoff
                       : *std::max_element(kinds.cutoffs().begin(), kinds.cutoffs().end());
  return result;
}

#define PLESIO_INSTANTIATE(Space)                                                          \
  template DescribedCutoffs describe_cutoffs(Space const&, Columns const*, Columns const&, \
                                             Rules const&, bool, std::shared_ptr<void>);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio::detail
