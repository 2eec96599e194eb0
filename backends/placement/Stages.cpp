// Constants, views and scalar arithmetic are repeated in each stage that needs
// them, so all that crosses a seam is whole buffers and the results of ops that
// read memory. An `alloc` belongs to the first stage that needs it.

#include "backends/placement/Stages.h"

#include "dialects/Builder.h"
#include "dialects/Diagnostics.h"
#include "dialects/analysis/Accesses.h"
#include "dialects/transforms/Passes.h"
#include "ir/Module.h"
#include "ir/core/FloatMode.h"
#include "ir/core/Try.h"

#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::placement;

DatumIds Graph::getOutcome() const {
  DatumIds outcome;
  for (auto [id, parameter] : llvm::enumerate(signature.parameters))
    if (parameter.isWritten())
      outcome.push_back(id);
  llvm::append_range(outcome, results);
  return outcome;
}

static bool isRepeatable(Operation *op) {
  const OpInfo *info = lookupOp(op);
  return isa<ConstOp, ArrayOp, DimOp>(op) || isView(op) ||
         (info && info->isScalar());
}

/// Whether an op may do more than a few instructions' work.
static bool isHeavy(Operation *root) {
  return root
      ->walk([](Operation *op) {
        const OpInfo *info = lookupOp(op);
        bool isLibraryCall = info && info->hasSignature && !info->isScalar();
        return isLibraryCall || (op->getNumRegions() != 0 && !isa<IfOp>(op))
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

namespace {
class EntryCutter final : public Cutter {
public:
  explicit EntryCutter(Entry fused);

  const Graph &getGraph() const override { return graph; }
  Result<Cutting> cut(size_t first, size_t end) const override;

private:
  /// A stage in terms of the function's outermost block.
  struct Contents {
    llvm::SetVector<Operation *> ops;
    llvm::SetVector<Value> inputs;
    llvm::DenseSet<Value> written;
  };

  void divide();
  void addDependencies(size_t stage);
  DatumId getId(Value value);
  Ports getPorts(size_t first, size_t end) const;
  Value findDeclaredSize(Value buffer, unsigned axis) const;

  Entry entry;
  FuncOp function;
  Block &body;
  Graph graph;
  std::vector<Contents> contents;
  /// The stage of each op that is not repeatable.
  llvm::DenseMap<Operation *, size_t> owners;
  llvm::DenseMap<Value, DatumId> ids;
  /// For each datum, its value and the last stage that needs it.
  Values values;
  std::vector<size_t> lastUses;
};
} // namespace

DatumId EntryCutter::getId(Value value) {
  auto [known, isNew] = ids.try_emplace(value, values.size());
  if (isNew) {
    bool isBuffer = isa<BufferType>(value.getType());
    graph.data.push_back(
        {(isBuffer ? "b" : "s") + std::to_string(values.size()), isBuffer});
    values.push_back(value);
    lastUses.push_back(0);
  }
  return known->second;
}

void EntryCutter::divide() {
  graph.stages.push_back({"func", graph.signature.location});
  contents.emplace_back();
  auto remaining = llvm::count_if(llvm::make_pointer_range(body), isHeavy);
  for (Operation &op : body.without_terminator()) {
    if (isRepeatable(&op) || isa<AllocOp>(op))
      continue;
    owners[&op] = contents.size() - 1;
    contents.back().ops.insert(&op);
    if (!isHeavy(&op))
      continue;
    graph.stages.back() = {op.getName().stripDialect().str(),
                           toLocation(op.getLoc())};
    if (--remaining != 0) {
      graph.stages.emplace_back();
      contents.emplace_back();
    }
  }
}

void EntryCutter::addDependencies(size_t stage) {
  Contents &own = contents[stage];
  auto need = [&](Value value) {
    if (value.getParentBlock() != &body)
      return;
    Operation *op = value.getDefiningOp();
    if (op && (isRepeatable(op) ||
               owners.try_emplace(op, stage).first->second == stage)) {
      own.ops.insert(op);
    } else if (own.inputs.insert(value)) {
      DatumId id = getId(value);
      lastUses[id] = stage;
    }
  };
  // A result that no stage has made yet falls to the last.
  if (stage + 1 == contents.size())
    for (Value result : getYielded(function.getBody()))
      if (Operation *op = result.getDefiningOp(); op && !owners.contains(op))
        need(result);

  SymbolTableCollection symbols;
  for (size_t next = 0; next < own.ops.size(); ++next)
    own.ops[next]->walk([&](Operation *op) {
      llvm::for_each(op->getOperands(), need);
      for (const BufferUse &use : getBufferUses(op, symbols))
        if (use.writes())
          own.written.insert(getRootBuffer(use.buffer));
    });
}

EntryCutter::EntryCutter(Entry fused)
    : entry(std::move(fused)), function(entry.function),
      body(function.getBody().front()), graph{entry.signature} {
  for (Value argument : body.getArguments())
    getId(argument);
  graph.sizes.resize(function.getNamedSizes().size());
  for (auto [id, parameter] : llvm::enumerate(graph.signature.parameters)) {
    graph.data[id].name = "%" + parameter.name;
    for (auto [axis, size] :
         llvm::enumerate(function.getParameter(id).getShape()))
      if (std::optional<size_t> named = ParameterAttr::decodeNamedSize(size)) {
        graph.sizes[*named] = {id, axis};
        graph.data[ids.at(function.getNamedSizes()[*named])].name =
            "%" + parameter.shape[axis].name;
      }
  }

  divide();
  for (size_t stage = 0; stage < contents.size(); ++stage)
    addDependencies(stage);
  for (Value result : getYielded(function.getBody())) {
    graph.results.push_back(getId(result));
    lastUses[graph.results.back()] = contents.size();
  }
  for (auto [position, stage] : llvm::enumerate(graph.stages))
    stage.ports = getPorts(position, position + 1);
}

Ports EntryCutter::getPorts(size_t first, size_t end) const {
  ArrayRef<Contents> range = ArrayRef(contents).slice(first, end - first);
  Ports ports;
  for (auto [id, value] : llvm::enumerate(values)) {
    Operation *op = value.getDefiningOp();
    auto owner = owners.find(op);
    size_t maker = owner == owners.end() ? contents.size() - 1 : owner->second;
    if (op && maker >= first) {
      if (maker < end && lastUses[id] >= end)
        ports.outputs.push_back(id);
      continue;
    }
    if (llvm::any_of(range, [&](const Contents &stage) {
          return stage.inputs.contains(value);
        }))
      ports.inputs.push_back(id);
    if (llvm::any_of(range, [&](const Contents &stage) {
          return stage.written.contains(value);
        }))
      ports.written.push_back(id);
  }
  return ports;
}

/// The named size of the entry that an axis is known to have, or null.
Value EntryCutter::findDeclaredSize(Value buffer, unsigned axis) const {
  FuncOp original = function;
  if (auto alloc = buffer.getDefiningOp<AllocOp>()) {
    Value size = alloc.getSizes()[axis];
    return llvm::is_contained(original.getNamedSizes(), size) ? size : nullptr;
  }
  std::optional<size_t> named = ParameterAttr::decodeNamedSize(
      original.getParameter(ids.at(buffer)).getShape()[axis]);
  return named ? original.getNamedSizes()[*named] : nullptr;
}

/// The size of an axis if it is a constant, and otherwise `anySize`.
static int64_t findFixedSize(FuncOp function, Value buffer, unsigned axis) {
  if (auto parameter = dyn_cast<BlockArgument>(buffer))
    return function.getParameter(parameter.getArgNumber()).getShape()[axis];
  std::optional<int64_t> size =
      getConstantIndex(buffer.getDefiningOp<AllocOp>().getSizes()[axis]);
  return size ? std::max<int64_t>(*size, 0) : ParameterAttr::anySize;
}

Result<Cutting> EntryCutter::cut(size_t first, size_t end) const {
  FuncOp original = function;
  Ports ports = getPorts(first, end);

  // Buffers keep the names of their sizes, which spare them bounds checks.
  Values sizes;
  llvm::DenseMap<DatumId, SmallVector<int64_t>> shapes;
  for (DatumId id : ports.inputs)
    for (unsigned axis = 0;
         graph.data[id].isBuffer && axis < getRank(values[id]); ++axis) {
      Value size = findDeclaredSize(values[id], axis);
      if (size && !llvm::is_contained(sizes, size))
        sizes.push_back(size);
      shapes[id].push_back(size ? ParameterAttr::encodeNamedSize(
                                      llvm::find(sizes, size) - sizes.begin())
                                : findFixedSize(original, values[id], axis));
    }
  llvm::erase_if(ports.inputs, [&](DatumId id) {
    return llvm::is_contained(sizes, values[id]);
  });

  IrBuilder b(original.getLoc(), original.getContext());
  OwningOpRef<ModuleOp> module = ModuleOp::create(original.getLoc());
  (*module)->setAttrs(original->getParentOp()->getAttrs());
  b.setInsertionPointToEnd(module->getBody());
  // The prefix keeps the entry's names apart from those made up here.
  auto getName = [&](DatumId id) {
    StringRef name = graph.data[id].name;
    return b.getStringAttr(name.consume_front("%") ? "_" + name.str()
                                                   : name.str());
  };
  Values arguments;
  SmallVector<Attribute> parameters;
  for (DatumId id : ports.inputs) {
    const std::vector<Parameter> &declared = graph.signature.parameters;
    BufferAccess access = llvm::is_contained(ports.written, id)
                              ? BufferAccess::ReadWrite
                              : BufferAccess::Read;
    arguments.push_back(values[id]);
    parameters.push_back(ParameterAttr::get(
        b.getContext(), getName(id), static_cast<unsigned>(access),
        id < declared.size() && declared[id].strided,
        b.getDenseI64ArrayAttr(shapes[id]),
        id < declared.size() && declared[id].signless));
  }
  auto sizeNames = llvm::map_to_vector(
      sizes, [&](Value size) -> Attribute { return getName(ids.at(size)); });
  auto resultTypes = llvm::map_to_vector(
      ports.outputs, [&](DatumId id) { return values[id].getType(); });
  auto piece = FuncOp::create(
      b, original.getSymName(), b.getArrayAttr(parameters),
      b.getArrayAttr(sizeNames), b.getTypeArrayAttr(resultTypes));

  Block *block = b.createBlock(&piece.getBody());
  IRMapping copies;
  for (Value argument : concat(arguments, sizes))
    copies.map(argument,
               block->addArgument(argument.getType(), argument.getLoc()));
  llvm::DenseSet<Operation *> needed;
  for (size_t stage = first; stage < end; ++stage)
    needed.insert_range(contents[stage].ops);
  for (Operation &op : body)
    if (needed.contains(&op))
      b.clone(op, copies);
  ReturnOp::create(b, llvm::map_to_vector(ports.outputs, [&](DatumId id) {
                     return copies.lookup(values[id]);
                   }));
  VYRE_LET(program, createProgram(*module));
  return Cutting{std::move(program), std::move(ports)};
}

Result<std::unique_ptr<Cutter>> Cutter::create(const Program &program,
                                               std::string_view entry) {
  DefaultFloatMode floatMode;
  VYRE_LET(prepared, prepareEntry(program, entry));
  {
    PassManager manager(prepared.context.get());
    for (NamedPass &pass : getNeutralPasses())
      manager.addPass(createPass(std::move(pass)));
    DiagnosticCollector diagnostics(prepared.context.get());
    if (failed(manager.run(*prepared.module)))
      return diagnostics.takeError(ErrorCode::Internal);
  }
  return std::make_unique<EntryCutter>(std::move(prepared));
}
