#include "dialects/verifier/OpNeeds.h"

using namespace mlir;
using namespace vyre;

static constexpr std::pair<Opcode, Capability> neededByOpcode[] = {
    {Opcode::Map, Capability::Parallelism},
    {Opcode::Reduce, Capability::Parallelism},
    {Opcode::Scan, Capability::Parallelism},
    {Opcode::Contract, Capability::Parallelism},
    {Opcode::Scatter, Capability::Parallelism},
    {Opcode::Pairwise, Capability::Parallelism},
    {Opcode::Dispatch, Capability::Parallelism},
    {Opcode::Pairwise, Capability::Launch},
    {Opcode::Dispatch, Capability::Launch},
    {Opcode::TensorMatmul, Capability::Launch},
    {Opcode::WorkgroupAlloc, Capability::WorkgroupMemory},
    {Opcode::Barrier, Capability::Barriers},
    {Opcode::Check, Capability::Checks},
};

Needs vyre::getNeeds(const OpInfo &info, DataType type, unsigned width) {
  Needs needs;
  for (auto [opcode, capability] : neededByOpcode)
    if (opcode == info.opcode)
      needs.add(capability);
  if (info.needsHost)
    needs.add(Capability::Allocation);

  if (info.hasWidth) {
    needs.add(Capability::Subgroups);
    needs.subgroupWidth = std::max(width, 2U);
  } else if (info.opcode == Opcode::AtomicFloatAdd) {
    needs.add(Capability::Atomics);
    needs.add(type == DataType::F32 ? Capability::AtomicAddF32
                                    : Capability::AtomicAddF64);
  } else if (info.name.starts_with("atomic_")) {
    needs.add(Capability::Atomics);
    if (getBitWidth(type) == 64)
      needs.add(Capability::Atomics64);
  } else if (info.opcode == Opcode::TensorMatmul) {
    needs.add(type == DataType::F16 ? Capability::TensorF16
                                    : Capability::TensorBF16);
  } else if (info.category == Category::C) {
    needs.add(Capability::Approximations);
  }
  return needs;
}

static uint64_t getBytes(WorkgroupAllocOp alloc) {
  uint64_t bytes = (getBitWidth(getDataType(alloc.getResult())) + 7) / 8;
  for (int64_t size : alloc.getShape())
    bytes = llvm::SaturatingMultiply<uint64_t>(bytes, size);
  return bytes;
}

Needs vyre::getOwnCapabilities(Operation *op) {
  const OpInfo *info = lookupOp(op);
  if (!info)
    return {};
  // Finding a type takes a search, and the verifier asks this of every op.
  DataType type = DataType::Bool;
  if (op->hasTrait<IsAtomic>())
    type = getDataType(op->getResult(0));
  else if (info->category == Category::C)
    type = getTypeOf(op);
  Needs needs =
      getNeeds(*info, type, info->hasWidth ? getSubgroupWidth(op) : 0);

  if (auto alloc = dyn_cast<AllocOp>(op)) {
    bool isFixed = llvm::all_of(alloc.getSizes(), [](Value size) {
      return getConstantBits(size).has_value();
    });
    needs.add(isFixed ? Capability::FixedAllocation : Capability::Allocation);
  }
  // The sizes of these buffers are checked against what the callee declares.
  if ((isa<CallOp>(op) || info->hasSignature) &&
      llvm::any_of(op->getOperandTypes(), llvm::IsaPred<BufferType>))
    needs.add(Capability::Checks);
  return needs;
}

Needs vyre::getOwnNeeds(Operation *op) {
  Needs needs = getOwnCapabilities(op);
  for (Type type : op->getOperandTypes())
    needs.add(getDataType(type));
  for (Type type : op->getResultTypes())
    needs.add(getDataType(type));
  if (auto alloc = dyn_cast<WorkgroupAllocOp>(op))
    needs.workgroupBytes = getBytes(alloc);
  return needs;
}
