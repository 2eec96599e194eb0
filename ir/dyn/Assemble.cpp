// From any tree to MLIR. This checks only what it needs in order to build a
// module; the verifier then judges the program.

#include <vyre/dyn/Tree.h>

#include "dialects/Declarations.h"
#include "ir/Module.h"
#include "ir/Structure.h"
#include "ir/core/Try.h"
#include "ir/format/Layout.h"

#include <unordered_map>

namespace vyre::dyn {

static Error refuse(const llvm::Twine &message, const Location &location) {
  return {ErrorCode::InvalidProgram, message.str(), location};
}

namespace {
class Assembler {
public:
  explicit Assembler(mlir::MLIRContext *context) : builder(context) {}

  Status addFunction(const Function &function, mlir::Block &block);

private:
  mlir::Location convert(const Location &location) {
    return mlir::FileLineColLoc::get(builder.getContext(), location.file,
                                     location.line, location.column);
  }
  Result<mlir::Type> convert(Type type, const Location &location);
  Result<mlir::Attribute> convert(const Parameter &parameter,
                                  llvm::ArrayRef<std::string> sizeNames);
  Status addFields(const Node &node, const OpInfo &info,
                   mlir::OperationState &state);
  Status fill(mlir::Region &region, const Region &source,
              const Location &location, unsigned depth);
  Status addNode(const Node &node, mlir::Block &block, unsigned depth);

  mlir::Builder builder;
  /// The values in scope, by id.
  std::unordered_map<uint64_t, mlir::Value> scope;
};
} // namespace

Result<mlir::Type> Assembler::convert(Type type, const Location &location) {
  if (!llvm::is_contained(getDataTypes(), type.element))
    return refuse("there is no type " +
                      llvm::Twine(static_cast<int>(type.element)),
                  location);
  if (type.rank > maxRank)
    return refuse("a buffer has rank " + llvm::Twine(*type.rank) +
                      ", but the most is " + llvm::Twine(maxRank),
                  location);
  mlir::Type scalar = getScalarType(builder.getContext(), type.element);
  return type.rank ? BufferType::get(scalar, *type.rank) : scalar;
}

Result<mlir::Attribute>
Assembler::convert(const Parameter &parameter,
                   llvm::ArrayRef<std::string> sizeNames) {
  llvm::SmallVector<int64_t> shape;
  for (const Dimension &dimension : parameter.shape) {
    if (dimension.size && (*dimension.size < 0 || !dimension.name.empty()))
      return refuse("a fixed size of '" + parameter.name +
                        "' cannot be negative, or have a name",
                    parameter.location);
    shape.push_back(
        dimension.name.empty()
            ? dimension.size.value_or(ParameterAttr::anySize)
            : ParameterAttr::encodeNamedSize(
                  llvm::find(sizeNames, dimension.name) - sizeNames.begin()));
  }
  return ParameterAttr::get(
      builder.getContext(), builder.getStringAttr(parameter.name),
      static_cast<unsigned>(parameter.access), parameter.strided,
      builder.getDenseI64ArrayAttr(shape), parameter.signless);
}

Status Assembler::addFields(const Node &node, const OpInfo &info,
                            mlir::OperationState &state) {
  using Kind = vyb::FieldKind;
  auto fail = [&](const llvm::Twine &what) {
    return refuse("'" + info.name + "' " + what, node.location);
  };
  bool strayNumbers = !node.numbers.empty();
  bool strayText = !node.text.empty();
  bool strayOrder = node.order.has_value();
  for (auto [kind, name] : vyb::getLayout(info).fields) {
    mlir::Attribute field;
    if (kind == Kind::String || kind == Kind::Callee) {
      strayText = false;
      mlir::StringAttr text = builder.getStringAttr(node.text);
      field = kind == Kind::String ? mlir::Attribute(text)
                                   : mlir::FlatSymbolRefAttr::get(text);
    } else if (kind == Kind::Order) {
      strayOrder = false;
      std::optional<vyre::Order> order = symbolizeOrder(
          static_cast<uint32_t>(node.order.value_or(Order::NonExhaustive)));
      if (!order)
        return fail("needs an order");
      field = OrderAttr::get(builder.getContext(), *order);
    } else {
      strayNumbers = false;
      if (kind == Kind::Numbers)
        field = builder.getDenseI64ArrayAttr(node.numbers);
      else if (node.numbers.size() != 1)
        return fail("needs one number, its " + name);
      else if (kind == Kind::Number64)
        field = builder.getI64IntegerAttr(node.numbers[0]);
      else if (llvm::isUInt<32>(node.numbers[0]))
        field =
            builder.getI32IntegerAttr(static_cast<int32_t>(node.numbers[0]));
      else
        return fail("cannot have the " + name + " " +
                    llvm::Twine(node.numbers[0]));
    }
    state.addAttribute(name, field);
  }
  if (strayNumbers || strayText || strayOrder)
    return fail(strayNumbers ? "takes no numbers"
                : strayText  ? "takes no text"
                             : "takes no order");
  return {};
}

Status Assembler::fill(mlir::Region &region, const Region &source,
                       const Location &location, unsigned depth) {
  if (depth > maxNesting)
    return Error{ErrorCode::LimitExceeded,
                 "regions nest more than " + std::to_string(maxNesting) +
                     " deep",
                 location};
  if (source.arguments.empty() && source.nodes.empty())
    return {};
  mlir::Block &block = region.emplaceBlock();
  for (Value argument : source.arguments) {
    VYRE_LET(type, convert(argument.type, location));
    scope[argument.id] = block.addArgument(type, convert(location));
  }
  for (const Node &node : source.nodes)
    VYRE_TRY(addNode(node, block, depth));

  for (Value argument : source.arguments)
    scope.erase(argument.id);
  for (const Node &node : source.nodes)
    for (Value result : node.results)
      scope.erase(result.id);
  return {};
}

Status Assembler::addNode(const Node &node, mlir::Block &block,
                          unsigned depth) {
  const OpInfo *info = lookupOp(node.opcode);
  if (!info)
    return Error{ErrorCode::UnknownOp,
                 "there is no op " +
                     std::to_string(static_cast<int>(node.opcode)),
                 node.location};
  if (node.opcode == Opcode::Func)
    return refuse("a function cannot stand in another", node.location);
  if (node.regions.size() > UINT8_MAX)
    return refuse("'" + info->name + "' has too many regions", node.location);

  mlir::OperationState state(convert(node.location),
                             ("vyre." + info->name).str());
  for (Value operand : node.operands) {
    auto found = scope.find(operand.id);
    if (found == scope.end())
      return refuse("'" + info->name + "' uses a value that is not in scope",
                    node.location);
    state.addOperands(found->second);
  }
  if (unsigned lists = vyb::getLayout(*info).operandLists; lists > 1) {
    llvm::SmallVector<int32_t> sizes;
    for (unsigned list = 0; list < lists; ++list)
      sizes.push_back(static_cast<int32_t>(node.getList(list).size()));
    state.addAttribute(vyb::listSizesAttribute,
                       builder.getDenseI32ArrayAttr(sizes));
  }
  for (Value result : node.results) {
    VYRE_LET(type, convert(result.type, node.location));
    state.addTypes(type);
  }
  VYRE_TRY(addFields(node, *info, state));
  for (const Region &region : node.regions)
    VYRE_TRY(fill(*state.addRegion(), region, node.location, depth + 1));

  block.push_back(mlir::Operation::create(state));
  for (auto [result, value] :
       llvm::zip_equal(node.results, block.back().getResults()))
    scope[result.id] = value;
  return {};
}

Status Assembler::addFunction(const Function &function, mlir::Block &block) {
  const Signature &signature = function.signature;
  std::vector<std::string> sizeNames = function.getSizeNames();
  llvm::SmallVector<mlir::Attribute> parameters;
  for (auto [position, parameter] : llvm::enumerate(signature.parameters)) {
    Type given = function.body.arguments[position].type;
    if (given.element != parameter.type ||
        given.isBuffer() != parameter.isBuffer)
      return refuse("the body does not receive parameter '" + parameter.name +
                        "' at its type",
                    parameter.location);
    VYRE_LET(declared, convert(parameter, sizeNames));
    parameters.push_back(declared);
  }
  llvm::SmallVector<mlir::Type> results;
  for (const ResultType &result : signature.results) {
    std::optional<unsigned> rank;
    if (result.isBuffer)
      rank = result.rank;
    VYRE_LET(type, convert(Type{result.type, rank}, signature.location));
    results.push_back(type);
  }

  mlir::OpBuilder end = mlir::OpBuilder::atBlockEnd(&block);
  auto op = FuncOp::create(
      end, convert(signature.location), signature.name,
      builder.getArrayAttr(parameters),
      builder.getStrArrayAttr(llvm::to_vector_of<llvm::StringRef>(sizeNames)),
      builder.getTypeArrayAttr(results));
  if (function.isGpuLegal)
    setGpuLegal(op);
  if (const std::optional<Variant> &variant = function.variant)
    setVariant(op, {variant->function, variant->name, variant->isSelected});
  VYRE_TRY(fill(op.getBody(), function.body, signature.location, 1));
  for (auto [argument, parameter] :
       llvm::zip(op.getBody().getArguments(), signature.parameters))
    argument.setLoc(convert(parameter.location));
  return {};
}

Result<Program> assemble(const Module &module) {
  OwnedModule built;
  built.module =
      mlir::ModuleOp::create(mlir::UnknownLoc::get(built.context.get()));
  Assembler assembler(built.context.get());
  for (const Function &function : module.functions)
    VYRE_TRY(assembler.addFunction(function, *built.module->getBody()));
  VYRE_LET(program, createProgram(*built.module));
  if (module.permissions.empty())
    return program;
  return program.allow(module.permissions);
}

} // namespace vyre::dyn
