#ifndef VYRE_BACKENDS_CPU_PROCESSOR_H
#define VYRE_BACKENDS_CPU_PROCESSOR_H

#include <vyre/Error.h>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace vyre::cpu {

/// What CPU code is compiled for, which need not be the host.
struct Processor {
  static Processor getHost();
  /// "aarch64", or LLVM's name for an x86-64 or AArch64 processor,
  /// such as "x86-64-v3" or "neoverse-n1". Fails with `InvalidArgument`.
  static Result<Processor> find(std::string_view name);

  bool has(std::string_view feature) const;
  /// The 32-bit lanes of its vector unit.
  unsigned getLanes() const;
  unsigned getVectorRegisters() const;

  /// A machine that makes position-independent code, and fuses no float ops.
  Result<std::unique_ptr<llvm::TargetMachine>> createMachine() const;
  /// Has the module's functions scheduled for this processor.
  void tune(llvm::Module &module) const;

  std::string name;
  /// As in `plan::MachineCode`.
  std::string architecture;
  std::vector<std::string> features;
};

} // namespace vyre::cpu

#endif // VYRE_BACKENDS_CPU_PROCESSOR_H
