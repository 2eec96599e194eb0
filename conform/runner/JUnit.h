#ifndef VYRE_CONFORM_RUNNER_JUNIT_H
#define VYRE_CONFORM_RUNNER_JUNIT_H

#include "conform/runner/Runner.h"

namespace vyre::conform {

/// A report as JUnit XML, in which an unsupported case is a skipped one.
std::string formatJUnit(const Report &report, const std::string &backend);

} // namespace vyre::conform

#endif // VYRE_CONFORM_RUNNER_JUNIT_H
