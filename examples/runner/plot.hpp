#pragma once

#include <string>
#include <vector>

namespace plesio::runner {

/// A curve with no negative coordinate. Both axes start at zero.
struct Plot {
  std::string x_label;
  std::string y_label;
  double x_limit = 1;
  std::vector<double> x;
  std::vector<double> y;
};

std::string to_svg(Plot const& plot);

}  // namespace plesio::runner
