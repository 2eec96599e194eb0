// The rules that an op can check from its own operands, results and regions.

#include "dialects/Ops.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace vyre;

using Types = SmallVector<Type>;

static std::string formatTypes(TypeRange types) {
  return "(" + llvm::join(llvm::map_range(types, formatType), ", ") + ")";
}

static LogicalResult verifyTypes(Operation *op, const Twine &what,
                                 TypeRange actual, TypeRange expected) {
  if (llvm::equal(actual, expected))
    return success();
  return op->emitOpError() << "has " << what << " " << formatTypes(actual)
                           << ", but needs " << formatTypes(expected);
}

static LogicalResult verifyCount(Operation *op, StringRef what, size_t actual,
                                 size_t expected) {
  if (actual == expected)
    return success();
  return op->emitOpError() << "has " << actual << " " << what << ", but needs "
                           << expected;
}

static LogicalResult verifySupported(Operation *op, DataType type) {
  const OpInfo &info = *lookupOp(op);
  if (info.supports(type))
    return success();
  InFlightDiagnostic error = op->emitOpError("is not defined on ");
  error << StringRef(getName(type)) << "; it takes ";
  llvm::interleaveComma(info.types, error, [&](DataType each) {
    error << StringRef(getName(each));
  });
  return error;
}

/// Checks what a region receives and what it yields.
template <typename Terminator = YieldOp>
static LogicalResult verifyRegion(Region &region, TypeRange arguments,
                                  TypeRange yielded) {
  Operation *op = region.getParentOp();
  Block &block = region.front();
  if (block.empty() || !isa<Terminator>(block.back()))
    return op->emitOpError("has a region that must end in '")
           << Terminator::getOperationName() << "'";
  return failure(failed(verifyTypes(op, "region arguments",
                                    block.getArgumentTypes(), arguments)) ||
                 failed(verifyTypes(&block.back(), "values",
                                    block.back().getOperandTypes(), yielded)));
}

static Types join(TypeRange first, TypeRange second) {
  Types types(first);
  llvm::append_range(types, second);
  return types;
}

static Types getIndexTypes(Operation *op, size_t count) {
  return Types(count, IndexType::get(op->getContext()));
}

static Type getElementType(Value buffer) {
  return cast<BufferType>(buffer.getType()).getElementType();
}

//===----------------------------------------------------------------------===//
// Families
//===----------------------------------------------------------------------===//

LogicalResult vyre::verifySignatureOp(Operation *op) {
  const OpInfo &info = *lookupOp(op);
  if (failed(verifyCount(op, "operands", op->getNumOperands(),
                         info.inputs.size())) ||
      failed(
          verifyCount(op, "results", op->getNumResults(), info.outputs.size())))
    return failure();

  DataType t = getTypeOf(op);
  DataType u = info.isConversion() ? getTypeOf(op, TypeVariable::U) : t;
  auto getTypes = [&](ArrayRef<SlotInfo> slots) {
    return llvm::map_to_vector(slots, [&](const SlotInfo &slot) {
      return getSlotType(op->getContext(), slot, t, u);
    });
  };
  if (failed(verifySupported(op, t)) || failed(verifySupported(op, u)) ||
      failed(verifyTypes(op, "operands", op->getOperandTypes(),
                         getTypes(info.inputs))) ||
      failed(verifyTypes(op, "results", op->getResultTypes(),
                         getTypes(info.outputs))))
    return failure();

  if (info.opcode == Opcode::Bitcast && getBitWidth(t) != getBitWidth(u))
    return op->emitOpError("cannot change the width from ")
           << getBitWidth(t) << " to " << getBitWidth(u) << " bits";
  if (info.hasWidth) {
    auto width = op->getAttrOfType<IntegerAttr>(widthAttrName);
    if (!width || !width.getType().isSignlessInteger(32) ||
        !llvm::is_contained({2, 4, 8, 16, 32, 64}, width.getInt()))
      return op->emitOpError("needs a width of 2, 4, 8, 16, 32 or 64");
  }
  return success();
}

static LogicalResult verifyAccess(Operation *op, Value buffer,
                                  ValueRange indices, ValueRange values) {
  return failure(
      failed(verifyTypes(op, "indices", indices.getTypes(),
                         getIndexTypes(op, getRank(buffer)))) ||
      failed(verifyTypes(op, "values", values.getTypes(),
                         Types(values.size(), getElementType(buffer)))));
}

LogicalResult vyre::verifyAtomicOp(Operation *op) {
  if (op->getNumOperands() <= AtomicAccess::getValueCount(getOpcode(op)))
    return op->emitOpError("lacks a value operand");
  AtomicAccess atomic = *AtomicAccess::match(op);
  SmallVector<Value> values(atomic.values);
  values.push_back(op->getResult(0));
  return failure(
      failed(verifySupported(op, getDataType(atomic.buffer))) ||
      failed(verifyAccess(op, atomic.buffer, atomic.indices, values)));
}

//===----------------------------------------------------------------------===//
// Functions and control flow
//===----------------------------------------------------------------------===//

static bool isIdentifier(StringRef name) {
  return !name.empty() && !llvm::isDigit(name.front()) &&
         llvm::all_of(name,
                      [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

static LogicalResult verifyParameter(FuncOp function, BlockArgument value,
                                     size_t &sizesSeen) {
  ParameterAttr parameter = function.getParameter(value.getArgNumber());
  auto fail = [&] {
    return emitError(value.getLoc(), "parameter '")
           << parameter.getParameterName().getValue() << "' ";
  };
  auto buffer = dyn_cast<BufferType>(value.getType());
  if (!buffer && !isScalarType(value.getType()))
    return fail() << "has the unknown type " << value.getType();
  if (!buffer &&
      (parameter.getAccess() != BufferAccess::Read || parameter.getStrided()))
    return fail() << "is a scalar, and so has no access or layout; "
                  << formatType(value.getType())
                  << "[] is a buffer of one element";
  if (DataType type = getDataType(value);
      parameter.getSignless() && (!isSigned(type) || type == DataType::Index))
    return fail() << "is signless, which only i8, i16, i32 and i64 may be";
  if (parameter.getAccessValue() < 1 || parameter.getAccessValue() > 3)
    return fail() << "has an unknown access";
  if (parameter.getShape().size() != (buffer ? buffer.getRank() : 0))
    return fail() << "needs one size for each axis";
  for (int64_t size : parameter.getShape())
    if (std::optional<size_t> named = ParameterAttr::decodeNamedSize(size)) {
      if (*named > sizesSeen)
        return fail() << "uses a named size out of order";
      sizesSeen += *named == sizesSeen;
    }
  return success();
}

LogicalResult FuncOp::verify() {
  // Text has no spelling for it, and an empty entry means the default one.
  if (getSymName().empty())
    return emitOpError("needs a name");
  if (failed(verifyCount(*this, "arguments", getBody().getNumArguments(),
                         getParameters().size() + getSizeNames().size())))
    return failure();

  size_t sizesSeen = 0;
  llvm::StringSet<> names;
  for (BlockArgument value : getBody().getArguments()) {
    size_t position = value.getArgNumber();
    bool isParameter = position < getParameters().size();
    StringRef name =
        isParameter ? getParameter(position).getParameterName()
                    : cast<StringAttr>(
                          getSizeNames()[position - getParameters().size()]);
    if (!isIdentifier(name) || !names.insert(name).second)
      return mlir::emitError(value.getLoc(), "the name '")
             << name
             << "' must be unique, hold only letters, digits and _, and not "
                "start with a digit";
    if (isParameter && failed(verifyParameter(*this, value, sizesSeen)))
      return failure();
  }
  Types arguments = join(ValueRange(getParameterValues()).getTypes(),
                         getIndexTypes(*this, sizesSeen));
  return verifyRegion<ReturnOp>(getBody(), arguments, getReturnTypeList());
}

LogicalResult ReturnOp::verify() {
  for (Value value : getValues()) {
    Operation *source = value.getDefiningOp();
    if (isa<BufferType>(value.getType()) &&
        (!source || isView(source) || isa<ArrayOp>(source)))
      return emitOpError("may return only a new buffer, not a parameter, a "
                         "view or a constant array; copy it into an 'alloc'");
  }
  return success();
}

static LogicalResult verifyBits(Operation *op, uint64_t bits) {
  DataType type = getDataType(op->getResult(0));
  if (llvm::isUIntN(getBitWidth(type), bits))
    return success();
  return op->emitOpError("has bits beyond the width of ")
         << StringRef(getName(type));
}

LogicalResult ConstOp::verify() { return verifyBits(*this, getBits()); }

LogicalResult ForOp::verify() {
  return failure(failed(verifyTypes(*this, "results", getResultTypes(),
                                    getInits().getTypes())) ||
                 failed(verifyRegion(
                     getBody(), join(getIndexTypes(*this, 1), getResultTypes()),
                     getResultTypes())));
}

LogicalResult WhileOp::verify() {
  Type flag = IntegerType::get(getContext(), 1);
  return failure(
      failed(verifyRegion<ConditionOp>(getBefore(), getInits().getTypes(),
                                       join(flag, getResultTypes()))) ||
      failed(
          verifyRegion(getAfter(), getResultTypes(), getInits().getTypes())));
}

LogicalResult IfOp::verify() {
  return failure(failed(verifyRegion(getThenRegion(), {}, getResultTypes())) ||
                 failed(verifyRegion(getElseRegion(), {}, getResultTypes())));
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

LogicalResult AllocOp::verify() {
  return verifyCount(*this, "sizes", getSizes().size(), getType().getRank());
}

LogicalResult WorkgroupAllocOp::verify() {
  if (llvm::any_of(getShape(), [](int64_t size) { return size < 0; }))
    return emitOpError("has a negative size");
  return verifyCount(*this, "sizes", getShape().size(), getType().getRank());
}

LogicalResult ArrayOp::verify() {
  for (int64_t bits : getElements())
    if (failed(verifyBits(*this, bits)))
      return failure();
  return verifyCount(*this, "axes", getType().getRank(), 1);
}

static LogicalResult verifyAxis(Operation *op, int64_t axis, unsigned rank) {
  if (axis >= 0 && axis < rank)
    return success();
  return op->emitOpError("names axis ") << axis << ", but the rank is " << rank;
}

LogicalResult DimOp::verify() {
  return verifyAxis(*this, getAxisAttr().getInt(), getRank(getBuffer()));
}

LogicalResult LoadOp::verify() {
  return verifyAccess(*this, getBuffer(), getIndices(), getResult());
}

LogicalResult StoreOp::verify() {
  return verifyAccess(*this, getBuffer(), getIndices(), getValue());
}

static LogicalResult verifyView(Operation *view, size_t rank) {
  Value result = view->getResult(0);
  return failure(
      failed(verifyTypes(view, "elements", getElementType(result),
                         getElementType(view->getOperand(0)))) ||
      failed(verifyCount(view, "axes in its result", getRank(result), rank)));
}

/// One distinct axis of the view for each axis of the source, or the reverse.
static LogicalResult verifyAxes(Operation *view, ArrayRef<int64_t> axes) {
  for (int64_t axis : axes) {
    if (failed(verifyAxis(view, axis, getRank(view->getResult(0)))))
      return failure();
    if (llvm::count(axes, axis) != 1)
      return view->emitOpError("names axis ") << axis << " twice";
  }
  return verifyCount(view, "axes", axes.size(), getRank(view->getOperand(0)));
}

LogicalResult SliceOp::verify() {
  unsigned rank = getRank(getSource());
  return failure(
      failed(verifyCount(*this, "offsets", getOffsets().size(), rank)) ||
      failed(verifyCount(*this, "sizes", getSizes().size(), rank)) ||
      (!getSteps().empty() &&
       failed(verifyCount(*this, "steps", getSteps().size(), rank))) ||
      failed(verifyView(*this, rank)));
}

LogicalResult TransposeOp::verify() {
  return failure(failed(verifyView(*this, getRank(getSource()))) ||
                 failed(verifyAxes(*this, getAxes())));
}

LogicalResult BroadcastOp::verify() {
  return failure(failed(verifyView(*this, getSizes().size())) ||
                 failed(verifyAxes(*this, getAxes())));
}

LogicalResult ReshapeOp::verify() {
  return verifyView(*this, getSizes().size());
}

LogicalResult PickOp::verify() {
  unsigned rank = getRank(getSource());
  if (getIndices().size() > rank)
    return emitOpError("has ")
           << getIndices().size() << " indices, but the rank is " << rank;
  return verifyView(*this, rank - getIndices().size());
}

//===----------------------------------------------------------------------===//
// Parallel forms
//===----------------------------------------------------------------------===//

static LogicalResult verifyBody(Operation *form, TypeRange yielded) {
  size_t rank = getExtents(form).size();
  if (rank < 1 || rank > maxRank)
    return form->emitOpError("has ")
           << rank << " extents, but needs 1 to " << maxRank;
  return verifyRegion(form->getRegion(0),
                      getIndexTypes(form, isa<PairwiseOp>(form) ? 2 : rank),
                      yielded);
}

/// Checks the body, and the combiner unless it is empty.
static LogicalResult verifyAccumulation(Operation *form, TypeRange element,
                                        TypeRange yielded) {
  if (element.empty())
    return form->emitOpError("has nothing to combine");
  Region &combiner = form->getRegion(1);
  return failure(
      failed(verifyBody(form, yielded)) ||
      (!combiner.empty() &&
       failed(verifyRegion(combiner, join(element, element), element))));
}

static LogicalResult verifyOrder(Operation *form, Order order, Order first,
                                 Order second) {
  if (order == first || order == second)
    return success();
  return form->emitOpError("cannot have the order ")
         << stringifyOrder(order) << "; it takes " << stringifyOrder(first)
         << " or " << stringifyOrder(second);
}

LogicalResult MapOp::verify() { return verifyBody(*this, {}); }

LogicalResult ReduceOp::verify() {
  return failure(
      failed(verifyOrder(*this, getOrder(), Order::Adjacent, Order::Halving)) ||
      failed(verifyTypes(*this, "results", getResultTypes(),
                         getInits().getTypes())) ||
      failed(verifyAccumulation(*this, getResultTypes(), getResultTypes())));
}

LogicalResult ScanOp::verify() {
  Block &combiner = getCombiner().front();
  Types element(combiner.getArgumentTypes());
  element.truncate(element.size() / 2);
  Types consumed = join(getIndexTypes(*this, getExtents().size()), element);
  return failure(failed(verifyAccumulation(*this, element, element)) ||
                 failed(verifyRegion(getConsumer(), consumed, {})));
}

LogicalResult ContractOp::verify() {
  Types yielded;
  for (Type type : getResultTypes()) {
    if (isFused() && !isFloat(getDataType(type)))
      return emitOpError("can be fused only on floats, but has ")
             << formatType(type);
    yielded.append(isFused() ? 2 : 1, type);
  }
  return failure(failed(verifyOrder(*this, getOrder(), Order::Sequential,
                                    Order::Blocked)) ||
                 failed(verifyTypes(*this, "results", getResultTypes(),
                                    getInits().getTypes())) ||
                 failed(verifyAccumulation(*this, getResultTypes(), yielded)));
}

static LogicalResult verifyDestinations(Operation *form,
                                        ValueRange destinations, unsigned rank,
                                        Types &element) {
  for (Value destination : destinations) {
    if (getRank(destination) != rank)
      return form->emitOpError("has a destination of rank ")
             << getRank(destination) << ", but needs rank " << rank;
    element.push_back(getElementType(destination));
  }
  return success();
}

LogicalResult ScatterOp::verify() {
  unsigned rank = getDestinations().empty() ? 0 : getRank(getDestinations()[0]);
  Types element;
  return failure(
      failed(
          verifyOrder(*this, getOrder(), Order::Sequential, Order::Blocked)) ||
      failed(verifyDestinations(*this, getDestinations(), rank, element)) ||
      failed(verifyAccumulation(*this, element,
                                join(getIndexTypes(*this, rank), element))));
}

LogicalResult PairwiseOp::verify() {
  Types element;
  return failure(
      failed(verifyDestinations(*this, getDestinations(), 1, element)) ||
      failed(verifyAccumulation(*this, element, join(element, element))));
}

LogicalResult DispatchOp::verify() {
  for (size_t axes : {getGrid().size(), getWorkgroup().size()})
    if (axes < 1 || axes > 3)
      return emitOpError("has a grid or workgroup of ")
             << axes << " axes, but needs 1 to 3";
  auto isValid = [](int64_t size) {
    return size >= 1 && size <= maxInvocationCount;
  };
  if (!llvm::all_of(getWorkgroup(), isValid) || !isValid(getInvocationCount()))
    return emitOpError("has a workgroup of (")
           << getWorkgroup() << "), but needs 1 to " << maxInvocationCount
           << " invocations";
  return verifyRegion(
      getBody(), getIndexTypes(*this, getGrid().size() + getWorkgroup().size()),
      {});
}
