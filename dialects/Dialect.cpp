#include "dialects/Dialect.h"

#include "dialects/Declarations.h"
#include "dialects/Ops.h"
#include "dialects/Permissions.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace vyre;

#include "dialects/Dialect.cpp.inc"
#include "dialects/Enums.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/Types.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "dialects/Attributes.cpp.inc"

void VyreDialect::initialize() {
  addTypes<BufferType>();
  addAttributes<OrderAttr, ParameterAttr>();
  registerStructureOps();
  registerScalarOps();
  registerCompositionOps();
  registerHardwareOps();
}

Operation *VyreDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                            Type type, mlir::Location loc) {
  return ConstOp::create(builder, loc, type, cast<IntegerAttr>(value));
}

LogicalResult VyreDialect::verifyOperationAttribute(Operation *op,
                                                    NamedAttribute attribute) {
  return isDeclaration(op, attribute)
             ? verifyDeclaration(op, attribute)
             : verifyPermissionsAttribute(op, attribute);
}

LogicalResult BufferType::verify(function_ref<InFlightDiagnostic()> emitError,
                                 Type elementType, unsigned rank) {
  if (!isScalarType(elementType))
    return emitError() << "a buffer cannot hold " << elementType;
  if (rank > maxRank)
    return emitError() << "rank " << rank << " is above the limit of "
                       << maxRank;
  return success();
}

Type vyre::getScalarType(MLIRContext *context, DataType type) {
  switch (type) {
  case DataType::F16:
    return Float16Type::get(context);
  case DataType::BF16:
    return BFloat16Type::get(context);
  case DataType::F32:
    return Float32Type::get(context);
  case DataType::F64:
    return Float64Type::get(context);
  case DataType::Index:
    return IndexType::get(context);
  default:
    return IntegerType::get(context, getBitWidth(type),
                            isInteger(type) && !isSigned(type)
                                ? IntegerType::Unsigned
                                : IntegerType::Signless);
  }
}

DataType vyre::getDataType(Type type) {
  if (auto buffer = dyn_cast<BufferType>(type))
    type = buffer.getElementType();
  if (type.isIndex())
    return DataType::Index;
  for (DataType candidate : getDataTypes())
    if (getScalarType(type.getContext(), candidate) == type)
      return candidate;
  return DataType::NonExhaustive;
}

bool vyre::isScalarType(Type type) {
  return !isa<BufferType>(type) && getDataType(type) != DataType::NonExhaustive;
}

unsigned vyre::getRank(Value buffer) {
  return cast<BufferType>(buffer.getType()).getRank();
}

std::string vyre::formatType(Type type) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  auto buffer = dyn_cast<BufferType>(type);
  if (buffer || isScalarType(type))
    stream << getName(getDataType(type));
  else
    stream << type;
  if (buffer)
    stream << '['
           << llvm::join(SmallVector<StringRef>(buffer.getRank(), "?"), ", ")
           << ']';
  return text;
}
