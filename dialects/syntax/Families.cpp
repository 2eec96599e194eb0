// The syntax that whole families share: ops with a signature, and atomics.

#include "dialects/syntax/Access.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::syntax;

static ParseResult parseAtomic(const OpInfo &info, Parser &parser,
                               OperationState &state) {
  ParsedAccess access;
  if (parseAccess(parser, AtomicAccess::getValueCount(info.opcode), access))
    return failure();
  llvm::append_range(
      state.operands,
      llvm::concat<Value>(access.buffer, access.values, access.indices));
  state.addTypes(access.type);
  return success();
}

static ParseResult parseSignatureOp(const OpInfo &info, Parser &parser,
                                    OperationState &state) {
  if (info.hasWidth) {
    int32_t width = 0;
    if (parser.parseLess() || parser.parseInteger(width) ||
        parser.parseGreater())
      return failure();
    state.addAttribute(widthAttrName,
                       parser.getBuilder().getI32IntegerAttr(width));
  }

  Operands operands;
  Type t;
  if (parser.parseOperandList(operands, static_cast<int>(info.inputs.size())) ||
      parseColonScalarType(parser, t))
    return failure();
  Type u = t;
  if (info.isConversion() &&
      (parser.parseKeyword("to") || parseScalarType(parser, u)))
    return failure();

  auto getType = [&](const SlotInfo &slot) {
    return getSlotType(parser.getContext(), slot, getDataType(t),
                       getDataType(u));
  };
  llvm::append_range(state.types, llvm::map_range(info.outputs, getType));
  return parser.resolveOperands(operands,
                                llvm::map_to_vector(info.inputs, getType),
                                parser.getNameLoc(), state.operands);
}

static void printFamilyOp(Operation *op, Printer &printer) {
  if (std::optional<AtomicAccess> atomic = AtomicAccess::match(op))
    return printAccess(printer, atomic->values, atomic->buffer,
                       atomic->indices);
  const OpInfo &info = *lookupOp(op);
  if (info.hasWidth)
    printer << '<' << getSubgroupWidth(op) << '>';
  printer << ' ' << op->getOperands() << " : " << getName(getTypeOf(op));
  if (info.isConversion())
    printer << " to " << getName(getTypeOf(op, TypeVariable::U));
}

static ParseResult parseFamilyOp(Parser &parser, OperationState &state) {
  const OpInfo &info = *lookupOp(state.name.stripDialect());
  return info.hasSignature ? parseSignatureOp(info, parser, state)
                           : parseAtomic(info, parser, state);
}

// MLIR asks these two only about ops that have no syntax of their own.

std::optional<Dialect::ParseOpHook>
VyreDialect::getParseOperationHook(StringRef name) const {
  if (!name.consume_front("vyre.") || !lookupOp(name))
    return std::nullopt;
  return ParseOpHook(parseFamilyOp);
}

llvm::unique_function<void(Operation *, OpAsmPrinter &)>
VyreDialect::getOperationPrinter(Operation *) const {
  return printFamilyOp;
}
