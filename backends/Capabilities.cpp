#include "backends/Capabilities.h"

#include "dialects/Diagnostics.h"
#include "dialects/verifier/CallGraph.h"
#include "dialects/verifier/OpNeeds.h"

#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace vyre;

static bool provides(const Target &target, const Needs &needs) {
  const DeviceInfo &device = target.device;
  // Every device has the capabilities that are not listed.
  const std::pair<Capability, bool> offers[] = {
      {Capability::Atomics64,
       device.hasAtomics64 && device.hasWorkgroupAtomics64},
      {Capability::AtomicAddF32, device.hasAtomicAddF32},
      {Capability::AtomicAddF64, device.hasAtomicAddF64},
      {Capability::Subgroups, device.subgroupSize >= needs.subgroupWidth},
      {Capability::Approximations, target.isGpu},
      {Capability::TensorF16, device.subgroupSize != 0 && device.hasTensorF16},
      {Capability::TensorBF16,
       device.subgroupSize != 0 && device.hasTensorBF16},
  };
  return llvm::all_of(offers, [&](std::pair<Capability, bool> offer) {
    return offer.second || !needs.has(offer.first);
  });
}

bool vyre::isSupported(const OpQuery &query, const Target &target) {
  const OpInfo *info = lookupOp(StringRef(query.op));
  if (!info || (!info->types.empty() && !info->supports(query.type)))
    return false;
  Needs needs = getNeeds(*info, query.type, query.width);
  // A failed check is reported through a 64-bit atomic.
  if (needs.has(Capability::Checks))
    needs.add(Capability::Atomics64);
  return provides(target, needs);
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
  // The entry is the function that no other calls.
  llvm::StringSet<> called;
  module.walk([&](CallOp call) { called.insert(call.getCallee()); });
  for (FuncOp function : module.getOps<FuncOp>())
    if (!called.contains(function.getSymName()))
      attachCallChain(error, function, op);
  return error;
}
