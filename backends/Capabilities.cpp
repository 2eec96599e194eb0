#include "backends/Capabilities.h"

#include "dialects/Diagnostics.h"
#include "dialects/Ops.h"

using namespace mlir;
using namespace vyre;

bool vyre::isSupported(const OpQuery &query, const Target &target) {
  const DeviceInfo &device = target.device;
  const OpInfo *info = lookupOp(StringRef(query.op));
  if (!info || (!info->types.empty() && !info->supports(query.type)))
    return false;
  if (info->hasWidth)
    return device.subgroupSize >= std::max(query.width, 2U);
  if (info->opcode == Opcode::AtomicFloatAdd)
    return query.type == DataType::F32 ? device.hasAtomicAddF32
                                       : device.hasAtomicAddF64;
  if (info->opcode == Opcode::TensorMatmul)
    return device.subgroupSize != 0 &&
           (query.type == DataType::F16 ? device.hasTensorF16
                                        : device.hasTensorBF16);
  if (info->category == Category::C)
    return target.isGpu;
  // A failed check is reported through a 64-bit atomic.
  bool isWideAtomic =
      info->name.starts_with("atomic_") && getBitWidth(query.type) == 64;
  if (isWideAtomic || info->opcode == Opcode::Check)
    return device.hasAtomics64 && device.hasWorkgroupAtomics64;
  return true;
}

static OpQuery getQuery(Operation *op, const OpInfo &info) {
  OpQuery query{info.name, info.types.empty() ? DataType::Bool : info.types[0]};
  if (info.hasSignature)
    query.type = getTypeOf(op);
  else if (op->hasTrait<IsAtomic>())
    query.type = getDataType(op->getResult(0));
  if (info.hasWidth)
    query.width = getSubgroupWidth(op);
  return query;
}

std::optional<std::pair<Operation *, OpQuery>>
vyre::findUnsupportedOp(ModuleOp module, const Target &target) {
  std::optional<std::pair<Operation *, OpQuery>> found;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    const OpInfo *info = lookupOp(op);
    if (!info || isSupported(getQuery(op, *info), target))
      return WalkResult::advance();
    found = {op, getQuery(op, *info)};
    return WalkResult::interrupt();
  });
  return found;
}

LogicalResult vyre::checkCapabilities(ModuleOp module, const Target &target) {
  auto found = findUnsupportedOp(module, target);
  if (!found)
    return success();
  auto [op, query] = *found;
  const OpInfo &info = *lookupOp(op);
  std::string needs = info.needs.empty() ? "64-bit atomics" : info.needs.str();
  if (info.hasWidth && target.device.subgroupSize != 0)
    needs = "subgroups of " + std::to_string(query.width) + " lanes";
  else if (target.isGpu && info.category == Category::C)
    needs += " for " + std::string(getName(query.type));

  InFlightDiagnostic error =
      emitCodedError(op->getLoc(), ErrorCode::UnsupportedByBackend)
      << "'" << op->getName() << "' needs " << needs << ", which backend '"
      << target.name << "' lacks";
  if (target.isGpu)
    error << " on " << target.device.name;
  return error;
}
