#pragma once

namespace plesio::runner {

/// For a program that runs on its own. If a launcher has started several of it, each would do the
/// whole job, and this says so.
void warn_if_launched_with_others();

}  // namespace plesio::runner
