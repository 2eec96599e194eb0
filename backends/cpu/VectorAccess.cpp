#include "backends/cpu/VectorAccess.h"

#include "backends/schedule/Sched.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::cpu;

/// Up to this stride, whole vectors and a shuffle beat a gather.
static constexpr int64_t widestStride = 4;

Value cpu::broadcast(LoopBuilder &b, Value scalar, int64_t width) {
  auto type = VectorType::get(width, scalar.getType());
  if (auto constant = scalar.getDefiningOp<arith::ConstantOp>())
    return arith::ConstantOp::create(
        b, DenseElementsAttr::get(type, constant.getValue()));
  Value poison = LLVM::PoisonOp::create(b, type);
  Value first = LLVM::InsertElementOp::create(b, poison, scalar, b.getInt64(0));
  return LLVM::ShuffleVectorOp::create(b, first, poison,
                                       SmallVector<int32_t>(width, 0));
}

Value cpu::createSeries(LoopBuilder &b, Value first, int64_t width) {
  return b.add(broadcast(b, first, width),
               arith::ConstantOp::create(
                   b, b.getI64VectorAttr(llvm::to_vector(llvm::seq(width)))));
}

static int64_t getWidth(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

static Value getAllLanes(LoopBuilder &b, int64_t width) {
  return broadcast(b, arith::ConstantOp::create(b, b.getBoolAttr(true)), width);
}

/// `getSource` counts the lanes of `first`, and then those of `second`.
static Value shuffle(LoopBuilder &b, Value first, Value second, int64_t width,
                     function_ref<int64_t(int64_t)> getSource) {
  return LLVM::ShuffleVectorOp::create(
      b, first, second,
      SmallVector<int32_t>(llvm::map_range(llvm::seq(width), getSource)));
}

/// Puts the lanes `stride` apart, with zeros between them.
static Value spread(LoopBuilder &b, Value vector, int64_t stride) {
  int64_t width = getWidth(vector);
  return shuffle(
      b, vector, LLVM::ZeroOp::create(b, vector.getType()), width * stride,
      [&](int64_t lane) { return lane % stride == 0 ? lane / stride : width; });
}

Value VectorAccess::load(VectorType type) const {
  int64_t width = type.getNumElements();
  auto emit = [&](int64_t count, Value offset, Value lanes) -> Value {
    return sched::LoadOp::create(
        b, VectorType::get(count, type.getElementType()), buffer, offset, lanes,
        /*polling=*/false, nullptr);
  };
  int64_t stride = linear ? linear->stride : 0;
  if (stride == 1)
    return emit(width, linear->base, mask);
  if (stride == -1 && !mask) {
    Value all =
        emit(width, b.add(linear->base, b.getInt64(1 - width)), nullptr);
    return shuffle(b, all, all, width,
                   [&](int64_t lane) { return width - 1 - lane; });
  }
  if (stride > 1 && stride <= widestStride && width > 2) {
    if (mask) {
      Value all = emit(width * stride, linear->base, spread(b, mask, stride));
      return shuffle(b, all, all, width,
                     [&](int64_t lane) { return lane * stride; });
    }
    // The two halves overlap, so as not to read past the last element.
    int64_t half = width * stride / 2, overlap = stride - 1;
    Value low = emit(half, linear->base, nullptr);
    Value high =
        emit(half, b.add(linear->base, b.getInt64(half - overlap)), nullptr);
    return shuffle(b, low, high, width, [&](int64_t lane) {
      return lane * stride + (lane * stride < half ? 0 : overlap);
    });
  }

  Value lanes = mask ? mask : getAllLanes(b, width);
  // On most processors a gather is slower than a load for each lane, and on
  // some it also waits for all earlier stores. It is kept for the masks.
  auto gather = [&] {
    if (mask || width > 16)
      return emit(width, offsets, lanes);
    Value all = LLVM::PoisonOp::create(b, type);
    for (int64_t lane = 0; lane < width; ++lane) {
      Value position = b.getInt64(lane);
      Value offset = LLVM::ExtractElementOp::create(b, offsets, position);
      Value element =
          sched::LoadOp::create(b, type.getElementType(), buffer, offset,
                                nullptr, /*polling=*/false, nullptr);
      all = LLVM::InsertElementOp::create(b, all, element, position);
    }
    return all;
  };
  if (linear)
    return gather();
  // Offsets that are clamped at an edge, or have a stride that is a parameter,
  // mostly turn out to be neighbours.
  Value first = LLVM::ExtractElementOp::create(b, offsets, b.getInt64(0));
  Value astray = arith::AndIOp::create(
      b, lanes,
      arith::CmpIOp::create(b, arith::CmpIPredicate::ne, offsets,
                            createSeries(b, first, width)));
  return b.createIf(
      LLVM::vector_reduce_or::create(b, b.getI1Type(), astray), type,
      [&] { return Values{gather()}; },
      [&] { return Values{emit(width, first, mask)}; })[0];
}

void VectorAccess::store(Value value, bool isStreaming) const {
  auto emit = [&](Value stored, Value offset, Value lanes) {
    sched::StoreOp::create(b, stored, buffer, offset, lanes, nullptr,
                           isStreaming && !lanes);
  };
  int64_t stride = linear ? linear->stride : 0;
  if (stride == 1)
    return emit(value, linear->base, mask);
  Value lanes = mask ? mask : getAllLanes(b, getWidth(value));
  if (stride > 1 && stride <= widestStride)
    return emit(spread(b, value, stride), linear->base,
                spread(b, lanes, stride));
  emit(value, offsets, lanes);
}
