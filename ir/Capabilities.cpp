// A region needs the join of what its ops need, and an op that of its regions
// and its callee. No function reaches itself, so one visit of each is enough.

#include <vyre/Capabilities.h>

#include "dialects/Declarations.h"
#include "dialects/Diagnostics.h"
#include "dialects/SourceLibrary.h"
#include "dialects/analysis/Accesses.h"
#include "dialects/verifier/OpNeeds.h"
#include "ir/Module.h"

using namespace vyre;

namespace {
/// A `Program` bounds the depth of regions and calls, and so this recursion.
class Inference {
public:
  explicit Inference(mlir::MLIRContext *context)
      : compositions(SourceLibrary::getCompositions(context)) {}

  RegionNeeds &infer(FuncOp function);
  bool hasFailed = false;

private:
  RegionNeeds infer(mlir::Region &region, std::string name);
  Needs inferCallee(mlir::Operation *op);

  SourceLibrary compositions;
  mlir::SymbolTableCollection symbols;
  std::map<mlir::Operation *, RegionNeeds> functions;
};
} // namespace

RegionNeeds &Inference::infer(FuncOp function) {
  if (auto found = functions.find(function); found != functions.end())
    return found->second;
  RegionNeeds body =
      infer(function.getBody(), "@" + function.getSymName().str());
  return functions[function] = std::move(body);
}

/// Nothing, unless the op is a call or a composition.
Needs Inference::inferCallee(mlir::Operation *op) {
  const OpInfo &info = *lookupOp(op);
  auto call = mlir::dyn_cast<CallOp>(op);
  if (!call && info.composition.empty())
    return {};
  FuncOp callee = call ? getCallee(call, symbols)
                       : compositions.lookup(info, getTypeOf(op));
  hasFailed |= !callee;
  return callee ? infer(callee).needs : Needs();
}

RegionNeeds Inference::infer(mlir::Region &region, std::string name) {
  RegionNeeds result{std::move(name), toLocation(region.getLoc())};
  for (mlir::Value argument : region.getArguments())
    result.needs.add(getDataType(argument));
  // The workgroup buffers of a dispatch, all in its body, live at once.
  uint64_t workgroupBytes = 0;
  for (mlir::Operation &op : region.getOps()) {
    Needs own = getOwnNeeds(&op);
    workgroupBytes = llvm::SaturatingAdd(workgroupBytes, own.workgroupBytes);
    own.workgroupBytes = workgroupBytes;
    result.needs.join(own);
    result.needs.join(inferCallee(&op));
    for (auto [number, inner] : llvm::enumerate(op.getRegions())) {
      if (inner.empty())
        continue;
      result.regions.push_back(
          infer(inner, lookupOp(&op)->name.str() +
                           (number == 0 ? "" : "." + std::to_string(number))));
      result.needs.join(result.regions.back().needs);
    }
  }
  return result;
}

static void print(const RegionNeeds &region, size_t depth, std::string &text) {
  std::string place = region.location.str();
  text += std::string(2 * depth, ' ') + region.name +
          (place.empty() ? "" : " at " + place) + " needs " +
          region.needs.str() + "\n";
  for (const RegionNeeds &inner : region.regions)
    print(inner, depth + 1, text);
}

std::string RegionNeeds::str() const {
  std::string text;
  print(*this, 0, text);
  return text;
}

Result<std::vector<RegionNeeds>> vyre::inferNeeds(const Program &program) {
  OwnedModule copy = copyModule(program);
  applyVariants(*copy.module);
  DiagnosticCollector diagnostics(copy.context.get());
  Inference inference(copy.context.get());
  std::vector<RegionNeeds> functions;
  for (FuncOp function : copy.module->getOps<FuncOp>())
    functions.push_back(inference.infer(function));
  if (inference.hasFailed)
    return diagnostics.takeError(ErrorCode::Internal);
  return functions;
}
