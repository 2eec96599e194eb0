// From MLIR to a tree. Assemble.cpp is the inverse, and both take an op's
// attributes from the table that .vyb uses.

#include <vyre/dyn/Tree.h>

#include "dialects/Declarations.h"
#include "dialects/Diagnostics.h"
#include "dialects/Permissions.h"
#include "dialects/transforms/Passes.h"
#include "ir/Module.h"
#include "ir/core/Try.h"
#include "ir/format/Layout.h"

#include "llvm/ADT/StringExtras.h"

namespace vyre::dyn {

std::string Type::str() const {
  std::string name(llvm::is_contained(getDataTypes(), element)
                       ? getName(element)
                       : "an unknown type");
  if (!rank)
    return name;
  std::vector<llvm::StringRef> sizes(std::min(*rank, maxRank + 1), "?");
  return name + "[" + llvm::join(sizes, ", ") + "]";
}

Values Node::getList(unsigned list) const {
  size_t count = operands.size();
  size_t beforeInits = count - std::min(count, results.size());
  // Where each list ends, but the last.
  llvm::SmallVector<size_t> ends;
  if (opcode == Opcode::For) {
    ends = {1, 2, std::max<size_t>(beforeInits, 2)};
  } else if (opcode == Opcode::Slice) {
    size_t rank = operands[0].type.rank.value_or(0);
    ends = {1, 1 + rank, 1 + 2 * rank};
  } else if (opcode == Opcode::Reduce || opcode == Opcode::Contract) {
    ends = {beforeInits};
  } else if (opcode == Opcode::Scatter) {
    auto isBuffer = [](Value value) { return value.type.isBuffer(); };
    ends.push_back(llvm::find_if(operands, isBuffer) - operands.begin());
  }
  auto getStart = [&](size_t i) {
    size_t start = i == 0 ? 0 : i > ends.size() ? count : ends[i - 1];
    return operands.begin() + static_cast<ptrdiff_t>(std::min(start, count));
  };
  return Values(getStart(list), getStart(size_t{list} + 1));
}

std::vector<std::string> Function::getSizeNames() const {
  std::vector<std::string> names;
  for (const Parameter &parameter : signature.parameters)
    for (const Dimension &dimension : parameter.shape)
      if (!dimension.name.empty() && !llvm::is_contained(names, dimension.name))
        names.push_back(dimension.name);
  return names;
}

static void readField(Node &node, mlir::Attribute field) {
  llvm::TypeSwitch<mlir::Attribute>(field)
      .Case([&](mlir::IntegerAttr number) {
        node.numbers = {static_cast<int64_t>(number.getValue().getZExtValue())};
      })
      .Case([&](mlir::DenseI64ArrayAttr numbers) {
        node.numbers = numbers.asArrayRef().vec();
      })
      .Case<mlir::StringAttr, mlir::FlatSymbolRefAttr>(
          [&](auto text) { node.text = text.getValue(); })
      .Case([&](OrderAttr order) {
        node.order = static_cast<Order>(order.getValue());
      });
}

namespace {
class FunctionReader {
public:
  Function read(FuncOp function) {
    size_t count = function.getParameters().size();
    Values arguments =
        define(function.getBody().getArguments(), ExprKind::Parameter);
    for (Value &size : llvm::drop_begin(arguments, count))
      size.kind = ExprKind::Size;
    for (auto [from, to] :
         llvm::zip_equal(function.getBody().getArguments(), arguments))
      values[from] = to;
    Function tree{getSignature(function),
                  {arguments, readNodes(function.getBody())},
                  isGpuLegal(function)};
    if (std::optional<VariantDeclaration> variant = getVariant(function))
      tree.variant = {variant->function.str(), variant->name.str(),
                      variant->isSelected};
    return tree;
  }

private:
  Values define(mlir::ValueRange defined, ExprKind kind) {
    Values list;
    for (mlir::Value value : defined) {
      Type type{getDataType(value)};
      if (mlir::isa<BufferType>(value.getType()))
        type.rank = getRank(value);
      list.push_back({values.size() + 1, type, kind});
      values[value] = list.back();
    }
    return list;
  }

  std::vector<Node> readNodes(mlir::Region &region) {
    std::vector<Node> nodes;
    for (mlir::Operation &op : region.getOps()) {
      const OpInfo &info = *lookupOp(&op);
      Node node{.opcode = info.opcode, .location = toLocation(op.getLoc())};
      for (mlir::Value operand : op.getOperands())
        node.operands.push_back(values.at(operand));
      for (const vyb::Field &field : vyb::getLayout(info).fields)
        readField(node, op.getAttr(field.attribute));
      for (mlir::Region &inner : op.getRegions())
        node.regions.push_back(
            {define(inner.getArguments(), ExprKind::Argument),
             readNodes(inner)});
      node.results = define(op.getResults(), ExprKind::Result);
      nodes.push_back(std::move(node));
    }
    return nodes;
  }

  llvm::DenseMap<mlir::Value, Value> values;
};
} // namespace

Module inspect(const Program &program) {
  OwnedModule copy = copyModule(program);
  Module module;
  for (FuncOp function : copy.module->getOps<FuncOp>())
    module.functions.push_back(FunctionReader().read(function));
  for (Permission permission : getPermissions())
    if (isAllowed(*copy.module, permission))
      module.permissions.push_back(permission);
  return module;
}

Result<Function> expand(const Program &program, std::string_view entry) {
  VYRE_LET(prepared, prepareEntry(program, entry));
  DiagnosticCollector diagnostics(prepared.context.get());
  if (mlir::failed(inlineCalls(*prepared.module)))
    return diagnostics.takeError(ErrorCode::Internal);
  return FunctionReader().read(prepared.function);
}

} // namespace vyre::dyn
