// What the host's processor says of itself.

#ifndef VYRE_BACKENDS_RUNTIME_CPU_PROCESSOR_H
#define VYRE_BACKENDS_RUNTIME_CPU_PROCESSOR_H

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace vyre::cpu {

/// The brand name, or "CPU" if the processor has none.
std::string getProcessorName();

/// The processors on which this process may run; at least 1.
unsigned countProcessors();

/// "x86_64" or "aarch64"; empty on any other host.
std::string_view getHostArchitecture();

/// An optional part of an instruction set. The compiler uses no other than
/// these, so the loader can tell whether the host runs a piece of code.
struct Feature {
  /// LLVM's.
  std::string_view name;
  /// Where the processor reports it.
  uint8_t word;
  uint8_t bit;
};

std::span<const Feature> getFeatures(std::string_view architecture);

/// Whether the processor has that feature of the host's architecture, and the
/// system lets it be used.
bool hasFeature(std::string_view name);

} // namespace vyre::cpu

#endif // VYRE_BACKENDS_RUNTIME_CPU_PROCESSOR_H
