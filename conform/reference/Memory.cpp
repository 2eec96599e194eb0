// records/Memory.td: allocations, views, accesses and atomics.

#include "conform/reference/Machine.h"

#include "dialects/Diagnostics.h"
#include "ir/core/Try.h"

using namespace vyre;
using namespace vyre::reference;

void Machine::remarkOutside(Op op, const View &view,
                            llvm::ArrayRef<int64_t> index, bool isSource) {
  uint32_t site = getSite(op);
  if (isRemarked[site])
    return;
  isRemarked[site] = true;
  remarks.push_back(
      {llvm::formatv("'{0}' is out of bounds: index {1} is outside {2}{3}",
                     code.sites[site]->getName().getStringRef(),
                     formatIndices(index),
                     isSource ? "a view's source, of sizes " : "the sizes ",
                     formatIndices(view.sizes)),
       toLocation(locate(op))});
}

Machine::Place Machine::findElement(Op op, const View &view, Indices index) {
  for (const View *level = &view;; level = level->source) {
    if (!level->contains(index)) {
      remarkOutside(op, *level, index, level != &view);
      return {};
    }
    if (!level->source)
      break;
    if (!level->mapToSource(index)) {
      remarkOutside(op, *level->source, index, /*isSource=*/true);
      return {};
    }
  }
  Place place{view.memory.get()};
  const Buffer &buffer = view.memory->buffer;
  for (size_t axis = 0; axis < index.size(); ++axis) {
    place.offset += index[axis] * buffer.getStrides()[axis];
    place.position = place.position * buffer.getShape()[axis] + index[axis];
  }
  return place;
}

static Error describeRace(const Code &code, const Memory &memory,
                          int64_t position, Access now, Access earlier) {
  auto describe = [&](Access access) -> std::string {
    static constexpr const char *verbs[] = {"reads", "writes",
                                            "atomically updates"};
    return llvm::formatv("'{0}' {1}",
                         code.sites[access.site]->getName().getStringRef(),
                         verbs[static_cast<size_t>(access.kind)]);
  };
  std::span<const int64_t> shape = memory.buffer.getShape();
  Error error{
      ErrorCode::DataRace,
      llvm::formatv(
          "{0} element {1} of {2} in a race", describe(now),
          formatIndices(delinearize(position, {shape.data(), shape.size()})),
          memory.origin ? "a local buffer" : "'" + memory.name.str() + "'"),
      toLocation(code.sites[now.site]->getLoc()),
      {{describe(earlier) + " it here, and nothing orders the two",
        toLocation(code.sites[earlier.site]->getLoc())}}};
  if (memory.origin)
    error.notes.push_back(
        {"the buffer is allocated here", toLocation(memory.origin->getLoc())});
  return error;
}

Status Machine::access(Op op, const Place &place, AccessKind kind) {
  Memory *memory = place.memory;
  if (!memory || memory->isReadOnly || races.getDepth() <= memory->depth)
    return {};
  if (!memory->history.hasRoom(kind))
    if (Status reserved =
            memory->history.reserve(kind, memory->buffer.getElementCount());
        !reserved)
      return fail(op, reserved.error().code,
                  "cannot look for races: " + reserved.error().message);
  Access now{kind, getSite(op)};
  if (std::optional<Access> earlier =
          races.record(memory->history, place.position, now))
    return describeRace(code, *memory, place.position, now, *earlier);
  return {};
}

Status Machine::store(Op op, const Place &place, uint64_t bits) {
  VYRE_TRY(access(op, place, AccessKind::Write));
  if (place.memory)
    place.memory->write(place.offset, bits);
  return {};
}

Result<View> Machine::allocate(mlir::Operation *origin, DataType type,
                               llvm::ArrayRef<int64_t> sizes) {
  if (userOp)
    origin = userOp->op;
  Result<Buffer> buffer = Buffer::allocate(type, sizes.vec());
  if (!buffer)
    return Error{ErrorCode::OutOfMemory, buffer.error().message,
                 toLocation(origin->getLoc())};
  return View::of({.buffer = std::move(*buffer),
                   .origin = origin,
                   .depth = races.getDepth()});
}

Status Machine::runAlloc(Frame &frame, Op op) {
  View &result = frame.views[op.results[0]];
  result.memory.reset();
  VYRE_LET(view, allocate(op.op, getDataType(op.op->getResult(0)),
                          frame.getSizes(op.operands)));
  result = std::move(view);
  return {};
}

Status Machine::runLoad(Frame &frame, Op op) {
  llvm::ArrayRef<Slot> operands = op.operands;
  Place place = findElement(op, frame.views[operands[0]],
                            frame.get<Indices>(operands.drop_front()));
  frame.scalars[op.results[0]] = place.read();
  return access(op, place, AccessKind::Read);
}

Status Machine::runStore(Frame &frame, Op op) {
  llvm::ArrayRef<Slot> operands = op.operands;
  Place place = findElement(op, frame.views[operands[1]],
                            frame.get<Indices>(operands.drop_front(2)));
  return store(op, place, frame.scalars[operands[0]]);
}

Status Machine::runAtomic(Frame &frame, Op op) {
  llvm::ArrayRef<Slot> rest = llvm::ArrayRef(op.operands).drop_front();
  unsigned count = AtomicAccess::getValueCount(op.opcode);
  Element values = frame.get(rest.take_front(count));
  Place place = findElement(op, frame.views[op.operands[0]],
                            frame.get<Indices>(rest.drop_front(count)));
  VYRE_TRY(access(op, place, AccessKind::Atomic));
  uint64_t old = place.read();
  frame.scalars[op.results[0]] = old;
  if (!place.memory ||
      (op.opcode == Opcode::AtomicCompareExchange && old != values.front()))
    return {};
  place.memory->write(place.offset, op.scalar ? op.scalar(old, values.back())
                                              : values.back());
  return {};
}

void Machine::runView(Frame &frame, Op op) {
  const View &source = frame.views[op.operands[0]];
  llvm::ArrayRef<Slot> rest = llvm::ArrayRef(op.operands).drop_front();
  size_t rank = source.sizes.size();
  View view{source.memory, {}, op.opcode, &source};
  switch (op.opcode) {
  case Opcode::Slice:
    view.offsets = frame.get<Indices>(rest.take_front(rank));
    view.sizes = frame.getSizes(rest.slice(rank, rank));
    view.steps = frame.get<Indices>(rest.drop_front(2 * rank));
    view.steps.resize(rank, 1);
    break;
  case Opcode::Transpose:
    view.axes = llvm::cast<TransposeOp>(op.op).getAxes();
    for (int64_t axis : view.axes)
      view.sizes.push_back(source.sizes[axis]);
    break;
  case Opcode::Broadcast:
    view.axes = llvm::cast<BroadcastOp>(op.op).getAxes();
    view.sizes = frame.getSizes(rest);
    break;
  case Opcode::Pick:
    view.offsets = frame.get<Indices>(rest);
    view.sizes.assign(source.sizes.begin() + rest.size(), source.sizes.end());
    break;
  default:
    view.sizes = frame.getSizes(rest);
  }
  frame.views[op.results[0]] = std::move(view);
}
