#ifndef VYRE_BACKENDS_CPU_MACHINECODE_H
#define VYRE_BACKENDS_CPU_MACHINECODE_H

#include "backends/cpu/Processor.h"
#include "backends/runtime/Plan.h"

namespace vyre::cpu {

/// Compiles and links a module that has a `NativeKernel` for each of the Plan's
/// kernels, and gives the Plan the result. The module may have constants, but
/// no variables. `machine` is the processor's.
Status emitMachineCode(llvm::Module &module, llvm::TargetMachine &machine,
                       const Processor &processor, plan::Plan &plan);

} // namespace vyre::cpu

#endif // VYRE_BACKENDS_CPU_MACHINECODE_H
