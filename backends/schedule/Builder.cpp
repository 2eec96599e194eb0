#include "backends/schedule/Builder.h"

#include "dialects/Sizes.h"
#include "dialects/SourceLibrary.h"

using namespace mlir;
using namespace vyre;

Value SchedBuilder::ceilDiv(Value x, Value y) {
  return add(div(x, y), min(rem(x, y), 1));
}

Values SchedBuilder::select(Value condition, const Values &x, ValueRange y) {
  Values chosen(x);
  for (auto [value, other] : llvm::zip_equal(chosen, y))
    value = select(condition, value, other);
  return chosen;
}

Value SchedBuilder::isWithin(Value x, Value size) {
  return lt(cast(x, DataType::U64), cast(size, DataType::U64));
}

Values SchedBuilder::getZeros(TypeRange types) {
  return llvm::map_to_vector(
      types, [&](Type type) { return constant(getDataType(type), 0); });
}

Value SchedBuilder::getVolume(ValueRange extents) {
  if (extents.empty())
    return index(1);
  Value volume = clampSize(*this, extents[0]);
  for (Value extent : extents.drop_front()) {
    Value size = clampSize(*this, extent);
    Value ceiling = index(int64_t{1} << 62);
    volume = select(gt(volume, div(ceiling, max(size, 1))),
                    select(eq(size, 0), size, ceiling), mul(volume, size));
  }
  return volume;
}

Value SchedBuilder::linearize(ValueRange indices, ValueRange extents) {
  Value position;
  for (auto [each, extent] : llvm::zip_equal(indices, extents))
    position = position ? add(mul(position, extent), each) : each;
  return position ? position : index(0);
}

Values SchedBuilder::delinearize(Value position, ValueRange extents) {
  Values indices(extents.size());
  for (size_t axis = extents.size(); axis-- > 1;) {
    indices[axis] = rem(position, extents[axis]);
    position = div(position, extents[axis]);
  }
  if (!indices.empty())
    indices[0] = position;
  return indices;
}

/// A box's first extent, or none if another is empty, so that no long loop goes
/// round nothing.
static Value getFirstTrips(SchedBuilder &b, ValueRange extents) {
  Values doubtful =
      llvm::filter_to_vector(extents.drop_front(), [](Value extent) {
        return getConstantIndex(extent).value_or(0) <= 0;
      });
  if (doubtful.empty() ||
      getConstantIndex(extents[0]).value_or(INT64_MAX) <= UINT16_MAX)
    return extents[0];
  // Schedules look for loops whose bounds are outside their form.
  OpBuilder::InsertionGuard guard(b);
  for (Operation *op = b.getInsertionBlock()->getParentOp();
       op && (isControlFlow(op) || isParallelForm(op)) &&
       llvm::none_of(extents, [&](Value x) { return isInside(x, op); });
       op = op->getParentOp())
    b.setInsertionPoint(op);
  Value trips = extents[0];
  for (Value extent : doubtful)
    trips = b.select(b.gt(extent, 0), trips, b.index(0));
  // The `min` shows that the counter stays below the extent.
  return b.min(extents[0], trips);
}

Values
SchedBuilder::createLoopNest(ValueRange extents, ValueRange inits,
                             Callback<Values(ValueRange, ValueRange)> body) {
  if (extents.empty())
    return body({}, inits);
  return createFor(index(0), getFirstTrips(*this, extents), {}, inits,
                   [&](Value counter, ValueRange carried) {
                     return createLoopNest(
                         extents.drop_front(), carried,
                         [&](ValueRange rest, ValueRange inner) {
                           return body(concat(counter, rest), inner);
                         });
                   });
}

Values SchedBuilder::createIfOr(Value condition, Callback<Values()> whenTrue,
                                ValueRange otherwise) {
  return createIf(condition, whenTrue, [&] { return Values(otherwise); });
}

Value SchedBuilder::toWord(Value scalar) {
  DataType type = getDataType(scalar);
  return cast(isFloat(type) ? bitcast(scalar, getUnsignedType(type)) : scalar,
              DataType::U64);
}

Value SchedBuilder::fromWord(Value word, DataType type) {
  return isFloat(type) ? bitcast(cast(word, getUnsignedType(type)), type)
                       : cast(word, type);
}

Values SchedBuilder::createScratch(TypeRange types, Value count) {
  return llvm::map_to_vector(types, [&](Type type) -> Value {
    return sched::ScratchOp::create(*this, BufferType::get(type, 1), count);
  });
}

Values SchedBuilder::createLocal(TypeRange types, int64_t count, bool shared) {
  return llvm::map_to_vector(types, [&](Type type) -> Value {
    return sched::LocalOp::create(*this, BufferType::get(type, 1), count,
                                  shared);
  });
}

Value SchedBuilder::load(Value buffer, Value offset) {
  return sched::LoadOp::create(*this, getType(getDataType(buffer)), buffer,
                               offset, Value(), /*polling=*/false, nullptr);
}

Values SchedBuilder::loadTuple(ValueRange buffers, Value offset) {
  return llvm::map_to_vector(
      buffers, [&](Value buffer) { return load(buffer, offset); });
}

void SchedBuilder::storeTuple(ValueRange values, ValueRange buffers,
                              Value offset) {
  for (auto [value, buffer] : llvm::zip_equal(values, buffers))
    sched::StoreOp::create(*this, value, buffer, offset, Value(), nullptr,
                           /*streaming=*/false);
}

Value SchedBuilder::update(Opcode atomic, Value buffer, Value offset,
                           ValueRange values) {
  return sched::AtomicOp::create(*this, values[0].getType(),
                                 static_cast<uint16_t>(atomic), buffer, offset,
                                 values, isSigned(getDataType(buffer)));
}

sched::LaunchOp SchedBuilder::createLaunch(Value groups, Value grain,
                                           int64_t size,
                                           Callback<void(Value, Value)> body) {
  auto launch = sched::LaunchOp::create(
      *this, groups, grain, static_cast<uint32_t>(size), 0, nullptr);
  fillRegion(launch.getBody(), {getIndexType(), getIndexType()},
             [&](ValueRange ids) {
               body(ids[0], ids[1]);
               return Values();
             });
  return launch;
}

sched::LanesOp SchedBuilder::createLanes(Value count,
                                         Callback<void(Value)> body) {
  auto lanes = sched::LanesOp::create(*this, count, /*serial=*/false, nullptr,
                                      /*whole=*/false);
  fillRegion(lanes.getBody(), getIndexType(), [&](ValueRange lane) {
    body(lane[0]);
    return Values();
  });
  return lanes;
}

Values SchedBuilder::permute(ValueRange first, ValueRange second, int64_t lanes,
                             Callback<int64_t(int64_t)> getSource) {
  SmallVector<int32_t> from(llvm::map_range(llvm::seq(lanes), getSource));
  Values moved(first);
  for (auto [value, other] : llvm::zip_equal(moved, second))
    value =
        sched::PermuteOp::create(*this, value.getType(), value, other, from);
  return moved;
}

Value SchedBuilder::shuffle(Value x, Value lane, Value members) {
  auto move = [&](Value half) {
    Value moved = sched::ShuffleOp::create(
        *this, getI32Type(), cast(half, DataType::I32), lane, members);
    return cast(cast(moved, DataType::U32), DataType::U64);
  };
  Value word = toWord(x);
  Value result = move(word);
  if (getByteSize(getDataType(x)) == 8)
    result = bitOr(result, shl(move(shr(word, 32)), 32));
  return fromWord(result, getDataType(x));
}

Values vyre::lookUp(const IRMapping &mapping, ValueRange values) {
  return llvm::map_to_vector(
      values, [&](Value value) { return mapping.lookupOrDefault(value); });
}

bool vyre::isOutermost(Operation *op) {
  Operation *parent = op->getParentOp();
  while (isControlFlow(parent))
    parent = parent->getParentOp();
  return isa_and_nonnull<FuncOp>(parent);
}

void vyre::replaceOp(Operation *op, ValueRange values) {
  op->replaceAllUsesWith(values);
  op->erase();
}
