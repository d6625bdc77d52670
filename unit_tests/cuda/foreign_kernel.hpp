#pragma once

namespace plesio::test {

/// Launches a kernel that is compiled for compute capability 7.5 alone, and without PTX.
void launch_foreign_kernel();

}  // namespace plesio::test
