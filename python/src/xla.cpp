// A search of fixed size as a call of XLA's foreign function interface. It never enters Python.

#include <nanobind/nanobind.h>
#include <xla/ffi/api/ffi.h>

#include <algorithm>
#include <cmath>
#include <list>
#include <mutex>
#include <tuple>
#include <vector>

#include "finder.hpp"
#include "module.hpp"
#include "place.hpp"

namespace plesio::detail::python {
namespace {

namespace ffi = xla::ffi;

using Numbers = ffi::Span<double const>;

/// `_jax.py` lays them out.
Settings settings_of(Numbers const& numbers) {
  auto const whole = [&](std::size_t n) { return static_cast<int>(numbers[n]); };
  constexpr std::size_t fixed = 7;
  if (numbers.size() < fixed || whole(6) < 1) throw InvalidInput("the settings are not Plesio's");
  std::vector<TypeCutoff> by_type;
  for (std::size_t n = fixed; n + 2 < numbers.size(); n += 3)
    by_type.push_back({whole(n), whole(n + 1), numbers[n + 2]});
  return Settings({whole(0) != 0 ? std::optional(numbers[1]) : std::nullopt, by_type, whole(2) != 0,
                   whole(3) != 0, whole(4) != 0, false, 0, whole(5), whole(6)});
}

/// A program has no object to keep its working memory in, so the last few finders are kept here.
class Finders {
 public:
  using Key = std::tuple<std::vector<double>, int, void*>;
  using Entry = std::pair<Key, std::unique_ptr<Finder>>;

  /// It is never destroyed: at exit, its memory's device may be gone.
  static Finders& all() {
    static auto* const finders = new Finders;
    return *finders;
  }

  /// The finder is null if none is idle.
  Entry take(Key const& key) {
    std::scoped_lock const lock(mutex_);
    auto const own = std::find_if(idle_.begin(), idle_.end(),
                                  [&](Entry const& entry) { return entry.first == key; });
    if (own == idle_.end()) return {key, nullptr};
    Entry entry = std::move(*own);
    idle_.erase(own);
    return entry;
  }

  void give_back(Entry entry) {
    constexpr std::size_t kept = 8;
    std::scoped_lock const lock(mutex_);
    idle_.push_front(std::move(entry));
    if (idle_.size() > kept) idle_.pop_back();
  }

 private:
  std::mutex mutex_;
  std::list<Entry> idle_;
};

Array array_in(ffi::AnyBuffer const& buffer, int device) {
  auto const extents = buffer.dimensions();
  return {buffer.untyped_data(), extents.begin(), extents.size(),
          ffi::ByteWidth(buffer.element_type()), device == host};
}

/// The inputs are those of `InputArrays` for which `given` has a bit. The results are i, j, S and
/// perhaps n.
ffi::Error find(int device, void* stream, Numbers settings, std::int64_t given,
                std::int64_t systems, ffi::RemainingArgs inputs, ffi::RemainingRets results) try {
  std::array<Array, 6> in;
  for (std::size_t n = 0, next = 0; n < in.size(); ++n) {
    if ((given >> n & 1) != 0)
      in.at(n) = array_in(inputs.get<ffi::AnyBuffer>(next++).value(), device);
  }
  std::array<Array, 6> out;
  for (std::size_t n = 0; n < results.size(); ++n)
    out.at(n < 3 ? n : 5) = array_in(*results.get<ffi::AnyBuffer>(n).value(), device);
  Structures const structures = structures_of({in[0], in[1], in[2], in[3], in[4], in[5]}, systems);

  CurrentDevice const current(device);
  Context const& context = context_on(device, stream);
  auto entry = Finders::all().take({{settings.begin(), settings.end()}, device, stream});
  if (!entry.second)
    entry.second = std::make_unique<Finder>(settings_of(settings), context, nullptr);
  auto const crew = context.stream->crew(thread_count, structures.particles.positions.size);
  entry.second->find(structures, {out[5].is_valid(), true, 0, nullptr},
                     [&](std::int64_t /*edges*/, bool /*is_lent*/) { return outputs_of(out); });
  Finders::all().give_back(std::move(entry));
  return ffi::Error::Success();
} catch (InvalidInput const& error) {
  return ffi::Error::InvalidArgument(error.what());
} catch (std::exception const& error) {
  return ffi::Error::Internal(error.what());
}

template <class Binding>
auto with_arguments(Binding binding) {
  return std::move(binding)
      .template Attr<Numbers>("settings")
      .template Attr<std::int64_t>("given")
      .template Attr<std::int64_t>("systems")
      .RemainingArgs()
      .RemainingRets();
}

XLA_FFI_Error* find_on_host(XLA_FFI_CallFrame* frame) {
  static auto const* const handler =
      with_arguments(ffi::Ffi::Bind())
          .To([](auto... arguments) { return find(host, nullptr, arguments...); })
          .release();
  return handler->Call(frame);
}

XLA_FFI_Error* find_on_gpu(XLA_FFI_CallFrame* frame) {
  static auto const* const handler =
      with_arguments(ffi::Ffi::Bind().Ctx<ffi::DeviceOrdinal>().Ctx<ffi::PlatformStream<void*>>())
          .To(find)
          .release();
  return handler->Call(frame);
}

}  // namespace

void define_xla(nanobind::module_& module) {
  module.attr("xla_on_host") = nanobind::capsule(reinterpret_cast<void*>(find_on_host));
  module.attr("xla_on_gpu") = nanobind::capsule(reinterpret_cast<void*>(find_on_gpu));
}

}  // namespace plesio::detail::python
