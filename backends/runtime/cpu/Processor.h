// What the host's processor says of itself.

#ifndef VYRE_BACKENDS_RUNTIME_CPU_PROCESSOR_H
#define VYRE_BACKENDS_RUNTIME_CPU_PROCESSOR_H

#include <string>

namespace vyre::cpu {

/// The brand name, or "CPU" if the processor has none.
std::string getProcessorName();

/// The processors on which this process may run; at least 1.
unsigned countProcessors();

} // namespace vyre::cpu

#endif // VYRE_BACKENDS_RUNTIME_CPU_PROCESSOR_H
