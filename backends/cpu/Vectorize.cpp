// Runs independent iterations in vector lanes, whatever their body holds, in
// the manner of ispc. A value that all lanes agree on stays a scalar. Control
// flow on which they differ runs under a mask, and only while some lane is
// active, so that scalar accesses inside it are safe. Only `sched.permute`
// joins lanes, and so each keeps its own order of operations.

#include "backends/cpu/Cpu.h"
#include "backends/cpu/VectorAccess.h"
#include "backends/cpu/VectorDivision.h"
#include "backends/schedule/Builder.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace vyre;

namespace {
using cpu::Progression;

/// Emits copies of one body, each for `width` iterations.
class Widener {
public:
  Widener(LoopBuilder &b, Region &body, unsigned width)
      : b(b), body(body), width(width), varying(cpu::findVarying(body)) {}

  /// The iterations from `first` on; if `end` is given, only those below it.
  void emit(Value first, Value end = nullptr);
  /// A loop over whole vectors, whose `store` lags one trip behind.
  void emitLagging(Value count, sched::StoreOp store);

private:
  VectorType getVectorType(Type element) {
    return VectorType::get(width, element);
  }
  Value getSplat(Type element, Attribute value);
  Value getSeries(Value base);
  /// A scalar in every lane, or a vector as it is.
  Value widen(Value value);
  /// The emitted values, widened where those of `like` vary.
  Values get(ValueRange values, ValueRange like);
  Value get(Value value) { return mapping.lookupOrDefault(value); }
  SmallVector<Type> getTypes(ValueRange values);
  Values getZeros(TypeRange types);
  std::optional<Progression> getProgression(Value emitted);

  /// The active lanes for which `condition` holds.
  Value narrow(Value condition);
  Value isAnySet(Value lanes);

  /// Emits a region under a mask, and returns its terminator's operands.
  ValueRange emitRegion(Region &region, ValueRange arguments, Value lanes);
  Values emitOp(Operation *op);
  Values emitElementwise(Operation *op);
  Values emitIf(scf::IfOp branch);
  Values emitWhile(scf::WhileOp loop);
  Value getOffset(Value buffer, Value offset);
  cpu::VectorAccess getAccess(Value buffer, Value offset);
  Value emitAtomic(sched::AtomicOp atomic);

  LoopBuilder &b;
  Region &body;
  int64_t width;
  llvm::DenseSet<Value> varying;
  IRMapping mapping;
  llvm::DenseMap<Value, Progression> progressions;
  /// The active lanes; null when all are.
  Value mask;
  /// The store that lags, and the offset and vector that it has yet to store.
  sched::StoreOp lagging;
  Values held;
};
} // namespace

Value Widener::getSplat(Type element, Attribute value) {
  return arith::ConstantOp::create(
      b, DenseElementsAttr::get(getVectorType(element), value));
}

Value Widener::getSeries(Value base) {
  Value series = cpu::createSeries(b, base, width);
  progressions[series] = {base, 1};
  return series;
}

Value Widener::widen(Value value) {
  return isa<VectorType>(value.getType()) ? value
                                          : cpu::broadcast(b, value, width);
}

Values Widener::get(ValueRange values, ValueRange like) {
  Values emitted;
  for (auto [value, model] : llvm::zip_equal(values, like))
    emitted.push_back(varying.contains(model) ? widen(get(value)) : get(value));
  return emitted;
}

SmallVector<Type> Widener::getTypes(ValueRange values) {
  return llvm::map_to_vector(values, [&](Value value) -> Type {
    return varying.contains(value) ? getVectorType(value.getType())
                                   : value.getType();
  });
}

Values Widener::getZeros(TypeRange types) {
  return llvm::map_to_vector(
      types, [&](Type type) -> Value { return LLVM::ZeroOp::create(b, type); });
}

std::optional<Progression> Widener::getProgression(Value emitted) {
  if (!isa<VectorType>(emitted.getType()))
    return Progression{emitted, 0};
  auto found = progressions.find(emitted);
  return found == progressions.end() ? std::nullopt
                                     : std::optional(found->second);
}

Value Widener::narrow(Value condition) {
  return mask ? arith::AndIOp::create(b, mask, condition) : condition;
}

Value Widener::isAnySet(Value lanes) {
  return LLVM::vector_reduce_or::create(b, b.getI1Type(), lanes);
}

ValueRange Widener::emitRegion(Region &region, ValueRange arguments,
                               Value lanes) {
  Value outer = std::exchange(mask, lanes);
  mapping.map(region.getArguments(), arguments);
  for (Operation &op : region.front().without_terminator()) {
    b.setLoc(op.getLoc());
    mapping.map(op.getResults(), emitOp(&op));
  }
  mask = outer;
  return getYielded(region);
}

Values Widener::emitElementwise(Operation *op) {
  Values operands = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return widen(get(operand)); });
  if (isa<arith::DivSIOp, arith::DivUIOp>(op))
    return {
        cpu::divideLanes(b, operands[0], operands[1], isa<arith::DivSIOp>(op))};
  Value result =
      b.copyOp(op, operands, getTypes(op->getResults()))->getResult(0);
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op))
    return {result};

  std::optional<Progression> x = getProgression(get(op->getOperand(0)));
  std::optional<Progression> y = getProgression(get(op->getOperand(1)));
  APInt factor;
  if (!x || !y ||
      (isa<arith::MulIOp>(op) &&
       (y->stride != 0 || !matchPattern(y->base, m_ConstantInt(&factor)))))
    return {result};
  APInt stride(64, x->stride, /*isSigned=*/true);
  if (isa<arith::MulIOp>(op))
    stride *= factor;
  else
    stride = isa<arith::AddIOp>(op) ? stride + y->stride : stride - y->stride;
  progressions[result] = {
      b.copyOp(op, {x->base, y->base}, op->getResultTypes())->getResult(0),
      stride.getSExtValue()};
  return {result};
}

Values Widener::emitIf(scf::IfOp branch) {
  SmallVector<Type> types = getTypes(branch.getResults());
  auto emitBranch = [&](Region &region, Value lanes) {
    return get(emitRegion(region, {}, lanes), branch.getResults());
  };
  Value condition = get(branch.getCondition());
  if (!varying.contains(branch.getCondition()))
    return b.createIf(
        condition, types,
        [&] { return emitBranch(branch.getThenRegion(), mask); },
        [&] { return emitBranch(branch.getElseRegion(), mask); });

  // A few masked ops cost less than a test for whether any lane wants them.
  auto isMaskable = [&](Operation &op) {
    if (!isa<sched::LoadOp, sched::StoreOp>(op))
      return op.getNumRegions() == 0 && !isa<sched::AtomicOp>(op);
    return llvm::any_of(op.getOperands(), [&](Value operand) {
      return varying.contains(operand);
    });
  };
  auto emitMasked = [&](Region &region, Value lanes) {
    if (llvm::hasNItemsOrLess(region.front(), 6) &&
        llvm::all_of(region.front(), isMaskable))
      return emitBranch(region, lanes);
    return b.createIf(
        isAnySet(lanes), types, [&] { return emitBranch(region, lanes); },
        [&] { return getZeros(types); });
  };
  Value opposite = arith::XOrIOp::create(
      b, condition, getSplat(b.getI1Type(), b.getBoolAttr(true)));
  Values results = emitMasked(branch.getThenRegion(), narrow(condition));
  Values others = emitMasked(branch.getElseRegion(), narrow(opposite));
  for (auto [result, other] : llvm::zip_equal(results, others))
    result = arith::SelectOp::create(b, condition, result, other);
  return results;
}

Values Widener::emitWhile(scf::WhileOp loop) {
  ValueRange carried = loop.getBeforeArguments();
  ValueRange passed = loop.getAfterArguments();
  Values inits = get(loop.getInits(), carried);
  if (!varying.contains(loop.getConditionOp().getCondition()))
    return b.createWhile(
        inits,
        [&](ValueRange now) {
          ValueRange tested = emitRegion(loop.getBefore(), now, mask);
          return concat(get(tested[0]), get(tested.drop_front(), passed));
        },
        [&](ValueRange now) {
          return get(emitRegion(loop.getAfter(), now, mask), carried);
        });

  // The loop also carries its active lanes, and each lane's last passed values.
  size_t extra = 1 + passed.size();
  Value entering = mask ? mask : getSplat(b.getI1Type(), b.getBoolAttr(true));
  Values state = b.createWhile(
      concat(concat(entering, getZeros(getTypes(loop.getResults()))), inits),
      [&](ValueRange now) {
        ValueRange tested =
            emitRegion(loop.getBefore(), now.drop_front(extra), now[0]);
        Value staying = arith::AndIOp::create(b, now[0], get(tested[0]));
        Values next{isAnySet(staying), staying};
        for (auto [value, last] :
             llvm::zip(tested.drop_front(), now.drop_front()))
          next.push_back(
              arith::SelectOp::create(b, now[0], widen(get(value)), last));
        return concat(next, get(tested.drop_front(), passed));
      },
      [&](ValueRange now) {
        ValueRange next =
            emitRegion(loop.getAfter(), now.drop_front(extra), now[0]);
        return concat(now.take_front(extra), get(next, carried));
      });
  return ValueRange(state).slice(1, passed.size());
}

/// Private memory is interleaved, so that a uniform offset is one vector.
Value Widener::getOffset(Value buffer, Value offset) {
  offset = get(offset);
  if (!varying.contains(buffer))
    return widen(offset);
  if (!isa<VectorType>(offset.getType()))
    return getSeries(arith::MulIOp::create(b, offset, b.getInt64(width)));
  return b.add(arith::MulIOp::create(b, offset, widen(b.getInt64(width))),
               getSeries(b.getInt64(0)));
}

cpu::VectorAccess Widener::getAccess(Value buffer, Value offset) {
  Value offsets = getOffset(buffer, offset);
  return {b, get(buffer), offsets, getProgression(offsets), mask};
}

/// One active lane at a time.
Value Widener::emitAtomic(sched::AtomicOp atomic) {
  Type type = getVectorType(atomic.getType());
  auto emitLane = [&](Value lane, ValueRange results) {
    auto extract = [&](Value value) -> Value {
      return isa<VectorType>(value.getType())
                 ? LLVM::ExtractElementOp::create(b, value, lane)
                 : value;
    };
    auto update = [&] {
      Values operands =
          llvm::map_to_vector(atomic->getOperands(), [&](Value operand) {
            return extract(get(operand));
          });
      Value old = b.copyOp(atomic, operands, atomic.getType())->getResult(0);
      return Values{LLVM::InsertElementOp::create(b, results[0], old, lane)};
    };
    return mask ? b.createIf(extract(mask), type, update,
                             [&] { return Values(results); })
                : update();
  };
  return b.createCountedLoop(b.getInt64(0), b.getInt64(width), 1,
                             getZeros(type), emitLane)[0];
}

Values Widener::emitOp(Operation *op) {
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return emitIf(branch);
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return emitWhile(loop);
  if (auto atomic = dyn_cast<sched::AtomicOp>(op))
    return {emitAtomic(atomic)};
  if (auto permute = dyn_cast<sched::PermuteOp>(op))
    return {LLVM::ShuffleVectorOp::create(b, widen(get(permute.getFirst())),
                                          widen(get(permute.getSecond())),
                                          permute.getFrom())};
  if (auto local = dyn_cast<sched::LocalOp>(op))
    return {sched::LocalOp::create(b, local.getType(), local.getCount() * width,
                                   false)};
  if (llvm::none_of(op->getOperands(),
                    [&](Value operand) { return varying.contains(operand); }))
    return b.clone(*op, mapping)->getResults();
  if (auto load = dyn_cast<sched::LoadOp>(op))
    return {getAccess(load.getBuffer(), load.getOffset())
                .load(getVectorType(load.getType()))};
  if (isa<sched::PrefetchOp>(op)) {
    if (auto linear = getProgression(get(op->getOperand(1))))
      b.copyOp(op, {op->getOperand(0), linear->base}, {});
    return {};
  }
  if (auto store = dyn_cast<sched::StoreOp>(op)) {
    cpu::VectorAccess access = getAccess(store.getBuffer(), store.getOffset());
    Value value = widen(get(store.getValue()));
    if (store == lagging && access.linear && access.linear->stride == 1)
      held = {access.linear->base, value};
    else
      access.store(value, store.getStreaming());
    return {};
  }
  return emitElementwise(op);
}

void Widener::emit(Value first, Value end) {
  Value wanted;
  if (end) {
    // Narrow lanes need fewer registers than the 64-bit indices.
    Value left = arith::MinSIOp::create(b, arith::SubIOp::create(b, end, first),
                                        b.getInt64(width));
    Value numbers = arith::ConstantOp::create(
        b, b.getI32VectorAttr(llvm::to_vector(llvm::seq<int32_t>(width))));
    wanted = b.isLess(numbers,
                      widen(arith::TruncIOp::create(b, b.getI32Type(), left)));
  }
  emitRegion(body, getSeries(first), wanted);
}

/// A load waits for any earlier store whose address has the same low 12 bits,
/// and a store that goes round the caches is slow to leave. With aligned
/// arrays, a stencil's left neighbour would so wait in every trip.
void Widener::emitLagging(Value count, sched::StoreOp store) {
  lagging = store;
  held = {b.getInt64(-1),
          getZeros(getVectorType(store.getValue().getType()))[0]};
  auto flush = [&](ValueRange last) {
    b.createIf(
        b.isLess(b.getInt64(-1), last[0]), {},
        [&] {
          cpu::VectorAccess{
              b, store.getBuffer(), {}, Progression{last[0], 1}, {}}
              .store(last[1], /*isStreaming=*/true);
          return Values();
        },
        [] { return Values(); });
  };
  flush(b.createCountedLoop(b.getInt64(0), count, width, Values(held),
                            [&](Value first, ValueRange last) {
                              emit(first);
                              flush(last);
                              return held;
                            }));
}

static void vectorizeLanes(sched::LanesOp lanes, int64_t width) {
  Region &body = lanes.getBody();
  uint64_t opCount = 0, privateCount = 0;
  bool hasLoop = false;
  body.walk([&](Operation *op) {
    ++opCount;
    hasLoop |= isa<scf::WhileOp>(op);

    if (auto local = dyn_cast<sched::LocalOp>(op))
      privateCount += local.getCount();
  });

  width = lanes.getWidth().value_or(width);
  Value count = lanes.getCount();
  APInt known;
  bool isKnown = matchPattern(count, m_ConstantInt(&known));
  if (isKnown)
    width = std::min<int64_t>(width, llvm::PowerOf2Ceil(known.getZExtValue()));

  LoopBuilder b(lanes.getLoc(), lanes);
  auto loop = [&](Value end, int64_t step, function_ref<void(Value)> emit) {
    b.createCountedLoop(b.getInt64(0), end, step, {},
                        [&](Value first, ValueRange) {
                          emit(first);
                          return Values();
                        });
  };
  // Each lane needs its own private memory, all of it on the thread's stack.
  if (lanes.getSerial() || width <= 1 || privateCount > 2048) {
    auto runOne = [&](Value iteration) {
      IRMapping mapping;
      mapping.map(body.getArgument(0), iteration);
      for (Operation &op : body.front().without_terminator())
        b.clone(op, mapping);
    };
    // A short body would spend as long on counting as on its work.
    constexpr int64_t copies = 4;
    Value done = b.getInt64(0);
    if (!hasLoop && opCount <= 32 && !isKnown) {
      done = arith::AndIOp::create(b, count, b.getInt64(-copies));
      loop(done, copies, [&](Value first) {
        for (int64_t copy = 0; copy < copies; ++copy)
          runOne(b.add(first, b.getInt64(copy)));
      });
    }
    b.createCountedLoop(done, count, 1, {}, [&](Value iteration, ValueRange) {
      runOne(iteration);
      return Values();
    });
    return lanes.erase();
  }

  Widener widener(b, body, width);
  auto emitFull = [&](Value first) { widener.emit(first); };
  int64_t trips = isKnown ? known.getSExtValue() / width : 0;
  if (isKnown && known.getSExtValue() % width == 0) {
    // Constant offsets let arrays between such loops become registers.
    if (trips == 1 || (!hasLoop && trips * opCount <= 1024))
      for (int64_t trip = 0; trip < trips; ++trip)
        emitFull(b.getInt64(trip * width));
    else
      loop(count, width, emitFull);
  } else if (lanes.getWhole()) {
    auto stores = body.getOps<sched::StoreOp>();
    auto streamed = llvm::find_if(
        stores, [](sched::StoreOp store) { return store.getStreaming(); });
    if (streamed == stores.end())
      loop(count, width, emitFull);
    else
      widener.emitLagging(count, *streamed);
  } else if (hasLoop || opCount > 64) {
    // Masks cost little beside a long body, and halve the code.
    loop(count, width, [&](Value first) { widener.emit(first, count); });
  } else {
    Value full = arith::AndIOp::create(b, count, b.getInt64(-width));
    loop(full, width, emitFull);
    b.createIf(
        b.isLess(full, count), {},
        [&] {
          widener.emit(full, count);
          return Values();
        },
        [] { return Values(); });
  }
  lanes.erase();
}

LogicalResult cpu::vectorize(ModuleOp module, unsigned width) {
  module.walk([&](sched::LanesOp lanes) { vectorizeLanes(lanes, width); });
  return success();
}
