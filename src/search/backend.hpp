#pragma once

#include <cstdint>

#include <plesio/detail/loops/pair_source.hpp>

#include "base/memory.hpp"
#include "search/choose_kernels.hpp"
#include "search/steps.hpp"

namespace plesio::detail::search {

/// How a family lays out a compact list. See `compact::Arrays`.
struct CompactForm {
  int brick_tiles;
  int segment_blocks;
  bool by_row;
  bool has_leaders;
};

/// A family of kernels. This class itself is the portable one.
class Backend : NoCopy {
 public:
  explicit Backend(DeviceTraits const& traits) : traits_(traits) {}
  virtual ~Backend() = default;

  [[nodiscard]] DeviceTraits const& traits() const { return traits_; }

  template <class Step>
  void run(Queue const& queue, Step const& step) {
    if constexpr (std::is_constructible_v<FamilyStep, Step const*>) {
      if (run_own(queue, &step)) return;
    }
    run_portable(queue, &step);
  }

  [[nodiscard]] virtual CompactForm compact_form(Queue const& /*queue*/, SearchArgs const& /*args*/,
                                                 std::int64_t /*entries*/, bool /*mixed*/) const {
    return {0, traits_.is_gpu ? compact::staged_segment_blocks : compact::most_segment_blocks,
            false, false};
  }

  /// For loops over `rows`, in double unless they are `mixed`.
  [[nodiscard]] virtual LoopKernels loop_kernels(LoopRows const& /*rows*/, bool /*mixed*/) {
    return {};
  }

  /// The memory for hit masks, which is kept from one build to the next.
  [[nodiscard]] Buffer& mask_cache() { return mask_cache_; }

  /// That memory, in the layout that this family's kernels work with.
  [[nodiscard]] MaskStore mask_store(RowAddress* directory, bool has_images) const {
    // A `RowAddress` counts quads in 32 bits.
    auto const quads = min<std::uint64_t>(mask_cache_.bytes() / quad_bytes, UINT32_MAX);
    return {static_cast<Mask*>(mask_cache_.data()), quads, directory, has_images,
            traits().family == Family::cuda};
  }

 private:
  /// Returns whether the family has kernels of its own for `step`.
  virtual bool run_own(Queue const& /*queue*/, FamilyStep /*step*/) { return false; }

  DeviceTraits traits_;
  Buffer mask_cache_{"plesio::hit_masks"};
};

/// The `kernels` for streams like this one. Throws `InvalidInput` if native ones are asked for and
/// there are none.
std::unique_ptr<Backend> make_backend(Stream const& stream, Kernels kernels);

}  // namespace plesio::detail::search
