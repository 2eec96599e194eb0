#include "conform/reference/Code.h"

#include "dialects/Diagnostics.h"
#include "dialects/analysis/Accesses.h"
#include "ir/core/Try.h"

using namespace vyre;
using namespace vyre::reference;
using mlir::Operation;
using mlir::Region;
using mlir::Value;
using mlir::ValueRange;

namespace {
class Decoder {
public:
  explicit Decoder(Code &code) : code(code) {}

  /// The place of a function, which `decodePending` then decodes.
  uint32_t require(FuncOp source);
  Status decodePending();

private:
  Slot addScalar(uint64_t bits = 0);
  Slot getSlot(Value value);
  Slots getSlots(ValueRange values);
  void share(ValueRange values, ValueRange owners);

  uint32_t getPosition() const { return function->instructions.size(); }
  Instruction &emit(Action action, Operation *op, Slots operands = {},
                    Slots results = {});
  void emitMove(Operation *op, ValueRange from, ValueRange to);
  uint32_t emitBranch(Operation *op, Slot condition);
  void land(uint32_t jump);
  void beginLoop(Operation *loop);
  void endLoop(Operation *loop, uint32_t head, uint32_t exit);

  Result<Body> decodeBody(Region &region);
  Status decodeOps(Region &region);
  Status decodeOp(Operation *op);
  Status decodeIf(IfOp op);
  Status decodeFor(ForOp op);
  Status decodeWhile(WhileOp op);
  Status decodeForm(Operation *op);

  Code &code;
  mlir::SymbolTableCollection symbols;
  llvm::DenseMap<Operation *, uint32_t> places;
  Function *function = nullptr;
  llvm::DenseMap<Value, Slot> slots;
  Slots trips;
};
} // namespace

static bool contains(Operation *op,
                     llvm::function_ref<bool(const OpInfo &)> predicate) {
  return op
      ->walk([&](Operation *nested) {
        const OpInfo *info = lookupOp(nested);
        return info && predicate(*info) ? mlir::WalkResult::interrupt()
                                        : mlir::WalkResult::advance();
      })
      .wasInterrupted();
}

static bool hasSubgroupOp(Operation *op) {
  return contains(op, [](const OpInfo &info) { return info.hasWidth; });
}

uint32_t Decoder::require(FuncOp source) {
  auto [place, isNew] = places.try_emplace(source, code.functions.size());
  if (isNew)
    code.functions.push_back({source});
  return place->second;
}

Status Decoder::decodePending() {
  // Decoding a call lengthens the list.
  for (size_t next = 0; next != code.functions.size();) {
    function = &code.functions[next++];
    VYRE_LET(body, decodeBody(function->source.getBody()));
    function->body = std::move(body);
  }
  if (code.sites.size() >> siteBits != 0)
    return Error{ErrorCode::LimitExceeded,
                 "the program has more ops than the reference can number",
                 toLocation(code.functions.front().source.getLoc())};
  return {};
}

Slot Decoder::addScalar(uint64_t bits) {
  function->scalars.push_back(bits);
  return function->scalars.size() - 1;
}

Slot Decoder::getSlot(Value value) {
  auto [slot, isNew] = slots.try_emplace(value);
  if (isNew)
    slot->second = llvm::isa<BufferType>(value.getType())
                       ? function->viewCount++
                       : addScalar(getConstantBits(value).value_or(0));
  return slot->second;
}

Slots Decoder::getSlots(ValueRange values) {
  Slots found;
  for (Value value : values)
    found.push_back(getSlot(value));
  return found;
}

/// Gives `values` the slots of `owners`.
void Decoder::share(ValueRange values, ValueRange owners) {
  for (auto [value, slot] : llvm::zip_equal(values, getSlots(owners)))
    slots[value] = slot;
}

Instruction &Decoder::emit(Action action, Operation *op, Slots operands,
                           Slots results) {
  code.sites.push_back(op);
  return function->instructions.emplace_back(
      Instruction{.action = action,
                  .opcode = getOpcode(op),
                  .site = static_cast<uint32_t>(code.sites.size() - 1),
                  .operands = std::move(operands),
                  .results = std::move(results),
                  .op = op});
}

void Decoder::emitMove(Operation *op, ValueRange from, ValueRange to) {
  if (!from.empty())
    emit(Action::Move, op, getSlots(from), getSlots(to));
}

uint32_t Decoder::emitBranch(Operation *op, Slot condition) {
  bool hasBarrier = contains(
      op, [](const OpInfo &info) { return info.opcode == Opcode::Barrier; });
  emit(hasBarrier ? Action::UniformBranch : Action::Branch, op, {condition});
  return getPosition() - 1;
}

/// Aims an earlier jump at the next instruction.
void Decoder::land(uint32_t jump) {
  function->instructions[jump].target = getPosition();
}

/// Lanes reach a subgroup op together only if they do so in the same trip, so a
/// loop around one counts its trips.
void Decoder::beginLoop(Operation *loop) {
  if (!hasSubgroupOp(loop))
    return;
  trips.push_back(addScalar());
  emit(Action::Move, loop, {addScalar(0)}, {trips.back()});
}

void Decoder::endLoop(Operation *loop, uint32_t head, uint32_t exit) {
  if (hasSubgroupOp(loop)) {
    Slot count = trips.pop_back_val();
    emit(Action::Scalar, loop, {count, addScalar(1), count}, {count}).scalar = {
        Opcode::Add, DataType::U64};
  }
  emit(Action::Jump, loop).target = head;
  land(exit);
}

Result<Body> Decoder::decodeBody(Region &region) {
  Body body{getPosition(), getSlots(region.getArguments()), {}};
  VYRE_TRY(decodeOps(region));
  body.yielded = getSlots(getYielded(region));
  emit(Action::Stop, region.getParentOp());
  return body;
}

Status Decoder::decodeOps(Region &region) {
  for (Operation &op : region.front().without_terminator())
    VYRE_TRY(decodeOp(&op));
  return {};
}

Status Decoder::decodeIf(IfOp op) {
  uint32_t toElse = emitBranch(op, getSlot(op.getCondition()));
  VYRE_TRY(decodeOps(op.getThenRegion()));
  emitMove(op, getYielded(op.getThenRegion()), op.getResults());
  uint32_t toEnd = getPosition();
  emit(Action::Jump, op);
  land(toElse);
  VYRE_TRY(decodeOps(op.getElseRegion()));
  emitMove(op, getYielded(op.getElseRegion()), op.getResults());
  land(toEnd);
  return {};
}

Status Decoder::decodeFor(ForOp op) {
  Slot counter = getSlot(op.getCounter());
  Slot upper = getSlot(op.getUpper());
  Slot step = op.getStep() ? getSlot(op.getStep()) : addScalar(1);
  Slot proceed = addScalar();
  share(op.getResults(), op.getCarried());

  beginLoop(op);
  emitMove(op, op.getInits(), op.getCarried());
  emit(Action::FirstTrip, op, {getSlot(op.getLower()), upper, step},
       {counter, proceed});
  uint32_t head = emitBranch(op, proceed);
  VYRE_TRY(decodeOps(op.getBody()));
  emitMove(op, getYielded(op.getBody()), op.getCarried());
  emit(Action::NextTrip, op, {counter, upper, step}, {counter, proceed});
  endLoop(op, head, head);
  return {};
}

Status Decoder::decodeWhile(WhileOp op) {
  ValueRange condition = getYielded(op.getBefore());
  share(op.getAfter().getArguments(), op.getResults());

  beginLoop(op);
  emitMove(op, op.getInits(), op.getBefore().getArguments());
  uint32_t head = getPosition();
  VYRE_TRY(decodeOps(op.getBefore()));
  emitMove(op, condition.drop_front(), op.getResults());
  uint32_t exit = emitBranch(op, getSlot(condition.front()));
  VYRE_TRY(decodeOps(op.getAfter()));
  emitMove(op, getYielded(op.getAfter()), op.getBefore().getArguments());
  endLoop(op, head, exit);
  return {};
}

/// A parallel form or a dispatch, whose bodies lie out of line.
Status Decoder::decodeForm(Operation *op) {
  uint32_t skip = getPosition();
  emit(Action::Jump, op);
  std::vector<Body> bodies;
  for (Region &region : op->getRegions())
    if (!region.empty()) {
      VYRE_LET(body, decodeBody(region));
      bodies.push_back(std::move(body));
    }
  land(skip);
  Instruction &form = emit(Action::Other, op, getSlots(op->getOperands()),
                           getSlots(op->getResults()));
  form.bodies = std::move(bodies);
  for (auto shared : op->getRegion(0).getOps<WorkgroupAllocOp>())
    form.results.push_back(getSlot(shared.getResult()));
  return {};
}

static Result<Buffer> createArray(ArrayOp op) {
  VYRE_LET(buffer,
           Buffer::allocate(getDataType(op.getResult()),
                            {static_cast<int64_t>(op.getElements().size())}));
  int64_t position = 0;
  for (int64_t bits : op.getElements())
    buffer.setBits(position++, bits);
  return buffer;
}

static Action getAction(const OpInfo &info) {
  if (info.opcode == Opcode::Load)
    return Action::Load;
  if (info.opcode == Opcode::Store)
    return Action::Store;
  if (info.opcode == Opcode::Barrier || info.hasWidth)
    return Action::Stop;
  return info.isScalar() && info.composition.empty() ? Action::Scalar
                                                     : Action::Other;
}

static Opcode getSubgroupCombiner(Opcode opcode) {
  static constexpr std::pair<Opcode, Opcode> combiners[] = {
      {Opcode::SubgroupAdd, Opcode::Add},
      {Opcode::SubgroupMin, Opcode::Min},
      {Opcode::SubgroupMax, Opcode::Max}};
  for (auto [known, combiner] : combiners)
    if (known == opcode)
      return combiner;
  return Opcode::None;
}

static Error describeUnknown(Operation *op) {
  return {ErrorCode::UnknownOp,
          "the reference has no meaning for '" +
              op->getName().getStringRef().str() + "'",
          toLocation(op->getLoc())};
}

Status Decoder::decodeOp(Operation *op) {
  const OpInfo *info = lookupOp(op);
  if (!info)
    return describeUnknown(op);
  // A frame starts with its constants, and a workgroup with its memory.
  if (llvm::isa<ConstOp, WorkgroupAllocOp>(op))
    return {};
  if (auto branch = llvm::dyn_cast<IfOp>(op))
    return decodeIf(branch);
  if (auto loop = llvm::dyn_cast<ForOp>(op))
    return decodeFor(loop);
  if (auto loop = llvm::dyn_cast<WhileOp>(op))
    return decodeWhile(loop);
  if (op->getNumRegions() != 0)
    return decodeForm(op);

  Instruction &next = emit(getAction(*info), op, getSlots(op->getOperands()),
                           getSlots(op->getResults()));
  if (next.action == Action::Scalar) {
    next.operands.resize(3, next.operands.front());
    next.scalar = {info->opcode, getTypeOf(op), getTypeOf(op, TypeVariable::U)};
    if (!next.scalar)
      return describeUnknown(op);
  } else if (AtomicAccess::match(op)) {
    next.scalar = {getAtomicUpdate(info->opcode),
                   getDataType(op->getResult(0))};
  } else if (info->hasWidth) {
    next.scalar = {getSubgroupCombiner(info->opcode), getTypeOf(op)};
    next.trips = trips;
  } else if (auto array = llvm::dyn_cast<ArrayOp>(op)) {
    VYRE_LET(elements, createArray(array));
    next.constant = std::make_shared<Buffer>(std::move(elements));
  } else if (auto call = llvm::dyn_cast<CallOp>(op)) {
    next.target = require(getCallee(call, symbols));
  } else if (!info->composition.empty()) {
    DiagnosticCollector diagnostics(op->getContext());
    FuncOp definition = code.compositions.lookup(*info, getTypeOf(op));
    if (!definition)
      return diagnostics.takeError(ErrorCode::Internal);
    next.opcode = Opcode::Call;
    next.target = require(definition);
  }
  return {};
}

Result<Code> reference::decode(FuncOp entry) {
  Code code{SourceLibrary::getCompositions(entry.getContext())};
  Decoder decoder(code);
  decoder.require(entry);
  VYRE_TRY(decoder.decodePending());
  return code;
}
