// Modules and the ops of `func`.

#include "dialects/Sizes.h"
#include "dialects/analysis/Accesses.h"
#include "dialects/import/Assumptions.h"
#include "dialects/import/Import.h"
#include "dialects/import/Importer.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::upstream;

bool vyre::isUpstream(ModuleOp module) {
  return !module.getOps<func::FuncOp>().empty() &&
         llvm::none_of(module.getOps(), [](Operation &op) {
           return op.getName().getDialectNamespace() == "vyre";
         });
}

//===----------------------------------------------------------------------===//
// What has no counterpart
//===----------------------------------------------------------------------===//

static StringRef suggestFix(Operation *op) {
  StringRef dialect = op->getName().getDialectNamespace();
  if (dialect == "math")
    return "vyre has no such function, and does not put a less accurate "
           "formula in its place";
  if (dialect == "cf")
    return "use structured control flow, as --lift-cf-to-scf makes it";
  return "spec/import.md lists the ops that have one";
}

static void checkTypes(Importer &importer, TypeRange types) {
  for (Type type : types)
    if (!importType(type))
      importer.refuse(
          "uses the type " + formatType(type) + ", which vyre lacks",
          isa<TensorType>(type) ? "bufferise the program first" : "");
}

/// Comes before MLIR's verifier, which then sees only the ops that vyre knows.
static void checkOps(Importer &importer, ModuleOp module) {
  module.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    importer.visit(op);
    if (!Rules::get().find(op))
      importer.refuse("has no counterpart in vyre", suggestFix(op));
    if ((op->getParentOp() == module) != isa<SymbolOpInterface>(op))
      importer.refuse("cannot stand here", "", ErrorCode::InvalidProgram);
    checkTypes(importer, op->getOperandTypes());
    checkTypes(importer, op->getResultTypes());
    for (Region &region : op->getRegions())
      checkTypes(importer, region.getArgumentTypes());
    return importer.hasFailed() ? WalkResult::interrupt()
                                : WalkResult::advance();
  });
}

//===----------------------------------------------------------------------===//
// Calls and results
//===----------------------------------------------------------------------===//

static SmallVector<Type> importTypes(TypeRange types) {
  return llvm::map_to_vector(types, importType);
}

static void importCall(Importer &importer, func::CallOp op) {
  Values arguments = importer.get(op.getOperands());
  Values results =
      CallOp::create(importer.builder, importTypes(op.getResultTypes()),
                     op.getCalleeAttr(), arguments)
          .getResults();
  for (auto [result, parameter] :
       llvm::zip(results, importer.returned[op.getCallee()]))
    if (parameter)
      result = arguments[*parameter];
  importer.set(op.getResults(), results);
}

void upstream::addFunctionRules(Rules &rules) {
  rules.add(importCall);
  rules.ignore<func::FuncOp, func::ReturnOp>();
}

static Value copyOut(Importer &importer, Value upstream) {
  IrBuilder &builder = importer.builder;
  std::optional<Either> either = importer.getEither(upstream);
  Values sizes = either ? getSizes(builder, either->whenTrue)
                        : importer.getSizes(upstream);
  if (either)
    for (auto [axis, size] : llvm::enumerate(sizes))
      size = builder.apply(
          Opcode::Select,
          {either->test, size, getSize(builder, either->whenFalse, axis)});
  Value copy = AllocOp::create(builder, importType(upstream.getType()), sizes);
  auto copyFrom = [&](Value source) {
    importer.copy(source, copy, sizes);
    return Values();
  };
  if (either)
    builder.createIf(
        either->test, [&] { return copyFrom(either->whenTrue); },
        [&] { return copyFrom(either->whenFalse); });
  else
    copyFrom(importer.get(upstream));
  return copy;
}

/// A vyre function returns only new buffers, so any other is copied. A caller
/// could tell the copy from the original, unless it is told which argument the
/// result is, or has no other way to reach the original.
static void importReturn(Importer &importer, func::ReturnOp op, bool isCalled) {
  importer.visit(op);
  auto &parameters = importer.returned[op.getParentOp().getSymName()];
  llvm::DenseSet<Value> roots;
  Values results;
  for (Value upstream : op.getOperands()) {
    std::optional<unsigned> &parameter = parameters.emplace_back();
    Value value =
        importer.getEither(upstream) ? Value() : importer.get(upstream);
    if (!isMemRef(upstream)) {
      results.push_back(value);
      continue;
    }
    Value root = value ? getRootBuffer(value) : Value();
    bool isPrivate = root && isa<OpResult>(root) && roots.insert(root).second;
    if (auto argument = dyn_cast_if_present<BlockArgument>(value))
      parameter = argument.getArgNumber();
    else if (isCalled && !isPrivate)
      importer.refuse("gives its caller a memref that may share elements with "
                      "an argument or with another result",
                      "inline the function");
    bool isNew = isPrivate && isa<AllocOp, CallOp>(value.getDefiningOp());
    results.push_back(isNew ? value : copyOut(importer, upstream));
  }
  ReturnOp::create(importer.builder, results);
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

/// The source's names where vyre allows them, and otherwise `arg0` and so on.
static SmallVector<std::string> nameParameters(func::FuncOp function,
                                               ArgumentNamer getName) {
  SmallVector<std::string> names;
  llvm::StringSet<> taken;
  for (BlockArgument argument : function.getArguments()) {
    StringRef name = getName ? getName(argument) : "";
    bool isAllowed =
        !name.empty() && !llvm::isDigit(name.front()) &&
        llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; });
    names.push_back(isAllowed ? name.str()
                              : "arg" + llvm::utostr(argument.getArgNumber()));
    if (!taken.insert(names.back()).second)
      return nameParameters(function, nullptr);
  }
  return names;
}

static ParameterAttr declare(Builder &builder, StringRef name, Type upstream,
                             BufferAccess access) {
  SmallVector<int64_t> shape;
  bool isStrided = false;
  if (auto memref = dyn_cast<MemRefType>(upstream)) {
    for (int64_t size : memref.getShape())
      shape.push_back(ShapedType::isDynamic(size) ? ParameterAttr::anySize
                                                  : size);
    isStrided = !memref.getLayout().isIdentity();
    upstream = memref.getElementType();
  }
  return ParameterAttr::get(builder.getContext(), builder.getStringAttr(name),
                            static_cast<unsigned>(access), isStrided,
                            builder.getDenseI64ArrayAttr(shape),
                            upstream.isSignlessInteger() &&
                                !upstream.isInteger(1));
}

/// The least access that each parameter needs. Callees have theirs already.
static SmallVector<BufferAccess> inferAccesses(Importer &importer,
                                               FuncOp function) {
  llvm::DenseSet<Value> read, written;
  function.walk([&](Operation *op) {
    for (BufferUse use : getBufferUses(op, importer.symbols)) {
      Value root = getRootBuffer(use.buffer);
      if (use.reads())
        read.insert(root);
      if (use.writes())
        written.insert(root);
    }
  });
  return llvm::map_to_vector(function.getParameterValues(), [&](Value value) {
    return !written.contains(value) ? BufferAccess::Read
           : read.contains(value)   ? BufferAccess::ReadWrite
                                    : BufferAccess::Write;
  });
}

static void importFunction(Importer &importer, func::FuncOp source,
                           bool isCalled, ArgumentNamer getName,
                           ModuleOp target) {
  IrBuilder &builder = importer.builder;
  SmallVector<std::string> names = nameParameters(source, getName);
  auto declareAll = [&](ArrayRef<BufferAccess> accesses) {
    SmallVector<Attribute> parameters;
    for (auto [name, type, access] :
         llvm::zip(names, source.getArgumentTypes(), accesses))
      parameters.push_back(declare(builder, name, type, access));
    return builder.getArrayAttr(parameters);
  };
  importer.visit(source);
  builder.clearInsertionPoint();
  auto function = FuncOp::create(
      builder, source.getSymNameAttr(),
      declareAll(SmallVector<BufferAccess>(names.size(), BufferAccess::Read)),
      builder.getArrayAttr({}),
      builder.getTypeArrayAttr(importTypes(source.getResultTypes())));
  importer.symbols.getSymbolTable(target).insert(function);

  Block *body = builder.createBlock(&function.getBody());
  for (BlockArgument argument : source.getArguments())
    importer.set(argument, body->addArgument(importType(argument.getType()),
                                             argument.getLoc()));
  // With no branch, the first block ends in a return and no other is reached.
  Operation *end = importer.importOps(source.front());
  if (auto result = dyn_cast<func::ReturnOp>(end))
    importReturn(importer, result, isCalled);
  else
    importer.refuse("does not end in a return", "", ErrorCode::InvalidProgram);
  if (!importer.hasFailed())
    function.setParametersAttr(declareAll(inferAccesses(importer, function)));
}

namespace {
/// The functions to import, each after those that it calls.
struct CallOrder {
  llvm::SetVector<Operation *> functions;
  llvm::DenseSet<Operation *> called;
};
} // namespace

/// A private function that nothing reaches is left out, so that it is not taken
/// for the entry.
static CallOrder orderFunctions(Importer &importer, ModuleOp module) {
  auto defined = llvm::make_filter_range(
      module.getOps<func::FuncOp>(),
      [](func::FuncOp function) { return !function.isExternal(); });
  bool hasPublic = llvm::any_of(
      defined, [](func::FuncOp function) { return function.isPublic(); });
  // Each function is met twice: before its callees, and after them.
  SmallVector<std::pair<func::FuncOp, bool>> pending;
  for (func::FuncOp function : defined)
    if (function.isPublic() || !hasPublic)
      pending.emplace_back(function, false);
  std::ranges::reverse(pending);

  CallOrder order;
  llvm::DenseSet<Operation *> open;
  while (!pending.empty() && !importer.hasFailed()) {
    auto [function, isDone] = pending.pop_back_val();
    if (isDone) {
      open.erase(function);
      order.functions.insert(function);
    }
    if (order.functions.contains(function))
      continue;
    open.insert(function);
    pending.emplace_back(function, true);
    function.walk([&](func::CallOp call) {
      auto callee = importer.symbols.lookupSymbolIn<func::FuncOp>(
          module, call.getCalleeAttr());
      importer.visit(call);
      if (callee.isExternal())
        importer.refuse("calls '" + call.getCallee() + "', which has no body");
      if (open.contains(callee))
        importer.refuse("makes '" + call.getCallee() + "' reach itself",
                        "recursion is invalid; use a loop",
                        ErrorCode::InvalidProgram);
      order.called.insert(callee);
      pending.emplace_back(callee, false);
    });
  }
  return order;
}

LogicalResult vyre::importModule(ModuleOp module, ArgumentNamer getName) {
  module.getContext()->loadDialect<VyreDialect>();
  if (!module.getBodyRegion().hasOneBlock())
    return module.emitError("a program must be one block of functions");
  Importer importer(module.getContext());
  checkOps(importer, module);
  if (importer.hasFailed() || failed(checkVerifierAssumptions(module)) ||
      failed(verify(module)))
    return failure();

  OwningOpRef<ModuleOp> target = ModuleOp::create(module.getLoc());
  CallOrder order = orderFunctions(importer, module);
  for (Operation *function : order.functions)
    if (!importer.hasFailed())
      importFunction(importer, cast<func::FuncOp>(function),
                     order.called.contains(function), getName, *target);
  if (importer.hasFailed())
    return failure();

  module.getBodyRegion().takeBody(target->getBodyRegion());
  for (NamedAttribute attribute : llvm::to_vector(module->getAttrs()))
    if (!attribute.getName().strref().starts_with("vyre."))
      module->removeAttr(attribute.getName());
  return success();
}
