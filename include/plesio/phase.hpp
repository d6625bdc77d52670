#pragma once

#include <string>

namespace plesio {

/// The time that one step of a build took.
struct Phase {
  std::string name;
  double seconds = 0;
};

}  // namespace plesio
