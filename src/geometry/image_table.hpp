#pragma once

#include <cstdint>

#include "geometry/grid.hpp"

namespace plesio::detail::geometry {

/// Numbers the periodic images that the stencils of a grid can meet.
class ImageTable {
 public:
  ImageTable() = default;

  explicit ImageTable(Grid const& grid) : periods_(grid.periods) {
    Triple<Triple<std::uint32_t>> rows{};
    for (int a = 0; a < 3; ++a) rows[a] = triple_cast<std::uint32_t>(grid.periods[a]);
    // The periods have a determinant of 1 or -1, so their inverse is of whole numbers too. It may
    // overflow, but the numbers of the images that come out of it do not.
    std::uint32_t const sign = plesio::dot(rows[0], cross(rows[1], rows[2]));
    for (int a = 0; a < 3; ++a) {
      if (grid.divisions[a] == 0) continue;
      radius_[a] = divide_up(grid.stencil_radius[a] + 1, grid.divisions[a]);
      weights_ +=
          sign * static_cast<std::uint32_t>(size_) * cross(rows[(a + 1) % 3], rows[(a + 2) % 3]);
      size_ *= 2 * radius_[a] + 1;
    }
  }

  [[nodiscard]] PLESIO_FUNCTION int size() const { return size_; }

  [[nodiscard]] PLESIO_FUNCTION int number_of(Shift const& shift) const {
    return static_cast<int>(size_ / 2 + plesio::dot(triple_cast<std::uint32_t>(shift), weights_));
  }

  [[nodiscard]] PLESIO_FUNCTION Shift shift_of(int number) const {
    Shift shift{};
    for (int a = 0; a < 3; ++a) {
      shift += (number % (2 * radius_[a] + 1) - radius_[a]) * periods_[a];
      number /= 2 * radius_[a] + 1;
    }
    return shift;
  }

  /// A bound on the terms of any image's S·H, if the box's vectors have these `lengths`.
  [[nodiscard]] double extent(Vector const& lengths) const {
    double sum = 0;
    for (int a = 0; a < 3; ++a) {
      for (int b = 0; b < 3; ++b) sum += radius_[a] * std::fabs(periods_[a][b] * lengths[b]);
    }
    return sum;
  }

 private:
  Triple<Shift> periods_{};
  Triple<int> radius_{};
  Triple<std::uint32_t> weights_{};
  int size_ = 1;
};

}  // namespace plesio::detail::geometry
