#include "conform/lock/Composition.h"

#include "ir/format/Vyb.h"

using namespace mlir;
using namespace vyre;

static void renameParameters(FuncOp function) {
  Builder builder(function);
  size_t count = 0;
  auto nextName = [&] { return builder.getStringAttr("v" + Twine(count++)); };
  SmallVector<Attribute> parameters, sizes;
  for (auto old : function.getParameters().getAsRange<ParameterAttr>())
    parameters.push_back(ParameterAttr::get(
        builder.getContext(), nextName(), old.getAccessValue(),
        old.getStrided(), old.getShapeAttr()));
  while (sizes.size() < function.getSizeNames().size())
    sizes.push_back(nextName());
  function.setParametersAttr(builder.getArrayAttr(parameters));
  function.setSizeNamesAttr(builder.getArrayAttr(sizes));
}

std::string lock::encodeWithoutNames(FuncOp function) {
  SymbolTable symbols(function->getParentOp());
  OwningOpRef<ModuleOp> module = ModuleOp::create(function.getLoc());
  SmallVector<Operation *> reached;
  auto mention = [&](Operation *callee) {
    size_t position = llvm::find(reached, callee) - reached.begin();
    if (position == reached.size())
      reached.push_back(callee);
    return "f" + std::to_string(position);
  };

  mention(function);
  for (size_t next = 0; next < reached.size(); ++next) {
    auto copy = cast<FuncOp>(reached[next]->clone());
    module->push_back(copy);
    copy.setSymName(mention(reached[next]));
    renameParameters(copy);
    copy.walk([&](CallOp call) {
      call.setCallee(mention(symbols.lookup(call.getCallee())));
    });
  }
  return encodeVyb(*module, /*withLocations=*/false);
}
