// What the rules that import each upstream op share.

#ifndef VYRE_DIALECTS_IMPORT_IMPORTER_H
#define VYRE_DIALECTS_IMPORT_IMPORTER_H

#include "dialects/Builder.h"

namespace vyre::upstream {

class Importer;

/// Builds the counterpart of an upstream op, and sets the op's results.
using Rule = std::function<void(Importer &, mlir::Operation *)>;

/// The ops that have a counterpart.
class Rules {
public:
  static const Rules &get();

  /// Null if the op has none.
  const Rule *find(mlir::Operation *op) const;

  void add(llvm::StringRef name, Rule rule) { byName[name] = std::move(rule); }
  template <typename Op>
  void add(void (*rule)(Importer &, Op)) {
    add(Op::getOperationName(),
        [rule](Importer &importer, mlir::Operation *op) {
          rule(importer, llvm::cast<Op>(op));
        });
  }
  /// For ops that do nothing, and those that the rule of another op reads.
  template <typename... Ops>
  void ignore() {
    (add(Ops::getOperationName(), [](Importer &, mlir::Operation *) {}), ...);
  }

private:
  Rules();
  llvm::StringMap<Rule> byName;
};

void addScalarRules(Rules &rules);
void addControlRules(Rules &rules);
void addAffineRules(Rules &rules);
void addMemoryRules(Rules &rules);
void addLinalgRules(Rules &rules);
void addFunctionRules(Rules &rules);
/// The one rule of `linalg.generic` and the named ops; null for any other op.
const Rule *findStructuredRule(mlir::Operation *op);

/// The vyre type of an upstream one, or null.
mlir::Type importType(mlir::Type type);

/// A memref that is one of two buffers. No vyre value can be that, so each op
/// that uses it is imported twice, under a branch on `test`.
struct Either {
  mlir::Value test, whenTrue, whenFalse;
};

struct LoopRange {
  mlir::Value lower, upper;
  mlir::Value step = {};
};

/// Holds the vyre value of each upstream value while a module is imported.
///
/// After a refusal no further op is imported and `get` gives stand-ins, so a
/// rule may finish building without testing for failure.
class Importer {
public:
  using Value = mlir::Value;
  using ValueRange = mlir::ValueRange;

  explicit Importer(mlir::MLIRContext *context)
      : builder(mlir::UnknownLoc::get(context), context) {}

  Value get(Value upstream);
  Values get(ValueRange upstream);
  Value getIndex(mlir::OpFoldResult upstream);
  Values getIndices(llvm::ArrayRef<mlir::OpFoldResult> upstream);
  /// The sizes of an upstream memref.
  Value getSize(Value upstream, unsigned axis);
  Values getSizes(Value upstream);
  /// Nothing if the value is one buffer, or if a branch around decides it.
  std::optional<Either> getEither(Value upstream) const;

  void set(Value upstream, Value imported);
  /// Passes over a null value.
  void set(ValueRange upstream, ValueRange imported);
  void set(Value upstream, Either either);

  /// Imports all but the terminator, which it returns.
  mlir::Operation *importOps(mlir::Block &block);
  /// The same with the block's arguments, giving the terminator's operands.
  Values importBlock(mlir::Block &block, ValueRange arguments = {});

  /// An `if` whose sides may also give buffers from outside it. Where they give
  /// two, that one of `results` is set to either, and the value is null.
  Values createBranch(Value test, IrBuilder::Callback<Values()> whenTrue,
                      IrBuilder::Callback<Values()> whenFalse,
                      ValueRange results = {});
  /// Loops, outermost first. `body` takes the counters and the carried values.
  Values createNest(llvm::ArrayRef<LoopRange> ranges, ValueRange inits,
                    IrBuilder::Callback<Values(ValueRange, ValueRange)> body);
  /// Loops from 0 to each extent.
  void createNest(ValueRange extents,
                  IrBuilder::Callback<void(ValueRange)> body);
  /// Imports the body of an `scf.for` or an `affine.for`, and sets its results.
  /// `getCounter` makes the upstream counter from vyre's.
  void importLoop(mlir::Operation *loop, LoopRange range, ValueRange inits,
                  IrBuilder::Callback<Value(Value)> getCounter = nullptr);

  Value load(Value buffer, ValueRange indices);
  void store(Value value, Value buffer, ValueRange indices);
  void copy(Value source, Value destination, ValueRange sizes);
  /// Whether a value can be used at the insertion point.
  bool isInScope(Value imported) const;

  /// Fails the import, at the current op. Only the first refusal is reported.
  void refuse(const llvm::Twine &message, const llvm::Twine &fix = "",
              ErrorCode code = ErrorCode::UnknownOp);
  bool hasFailed() const { return failed; }
  /// Makes `op` the one that new ops and refusals are located at.
  void visit(mlir::Operation *op);

  IrBuilder builder;
  mlir::SymbolTableCollection symbols;
  /// The `index` that the narrower counter of an `scf.for` was made from.
  llvm::DenseMap<Value, Value> counters;
  /// For each function, the parameter that each result is, if it is one.
  llvm::StringMap<llvm::SmallVector<std::optional<unsigned>>> returned;

private:
  void importOp(mlir::Operation *op);
  void importForEither(mlir::Operation *op, Value test);
  Value findUndecidedTest(mlir::Operation *op) const;
  Value createStandIn(mlir::Type upstream);

  llvm::DenseMap<Value, Value> values;
  llvm::DenseMap<Value, Either> eithers;
  /// The tests of the branches around the insertion point, and which side.
  llvm::DenseMap<Value, bool> decided;
  mlir::Operation *current = nullptr;
  size_t repeatedOpCount = 0;
  bool failed = false;
};

inline bool isMemRef(mlir::Value upstream) {
  return llvm::isa<mlir::MemRefType>(upstream.getType());
}
/// Those of `imported` that are not buffers.
Values getScalars(mlir::ValueRange imported);

/// The value of an integer, with its bits read as signed or unsigned, wrapped
/// to `type`.
mlir::Value convertInteger(IrBuilder &builder, mlir::Value x, bool isUnsigned,
                           DataType type);
/// The quotient of signed integers, rounded down.
mlir::Value divideDown(IrBuilder &builder, mlir::Value x, mlir::Value y);
/// Applies a kind of `atomic_rmw` or of reduction, such as "maxs".
mlir::Value applyKind(IrBuilder &builder, llvm::StringRef kind, mlir::Value old,
                      mlir::Value operand);
/// A scalar or a constant array; null, and refused, if it is neither.
mlir::Value importConstant(Importer &importer, mlir::Attribute value);

} // namespace vyre::upstream

#endif // VYRE_DIALECTS_IMPORT_IMPORTER_H
