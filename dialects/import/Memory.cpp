// The ops of `memref`. A memref is the array that its indices reach, so its
// layout and its memory space leave no trace.

#include "dialects/import/Importer.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace vyre;
using namespace vyre::upstream;

static BufferType getViewType(Value source, size_t rank) {
  return BufferType::get(cast<BufferType>(source.getType()).getElementType(),
                         rank);
}

static Value reshape(IrBuilder &builder, Value source, ValueRange sizes) {
  return ReshapeOp::create(builder, getViewType(source, sizes.size()), source,
                           sizes);
}

static Value slice(IrBuilder &builder, Value source, ValueRange offsets,
                   ValueRange sizes, ValueRange steps = {}) {
  bool isDense = llvm::all_of(
      steps, [](Value step) { return getConstantIndex(step) == 1; });
  return SliceOp::create(builder, source.getType(), source, offsets, sizes,
                         isDense ? ValueRange() : steps);
}

static Value transpose(IrBuilder &builder, Value source,
                       ArrayRef<int64_t> axes) {
  if (llvm::is_sorted(axes))
    return source;
  return TransposeOp::create(builder, source.getType(), source, axes);
}

/// Fixes the first `count` indices at 0.
static Value dropAxes(IrBuilder &builder, Value source, unsigned count) {
  if (count == 0)
    return source;
  return PickOp::create(builder, getViewType(source, getRank(source) - count),
                        source, Values(count, builder.index(0)));
}

static Value multiply(IrBuilder &builder, ValueRange factors) {
  if (factors.empty())
    return builder.index(1);
  Value product = factors.front();
  for (Value factor : factors.drop_front())
    product = builder.apply(Opcode::Mul, {product, factor});
  return product;
}

//===----------------------------------------------------------------------===//
// Buffers
//===----------------------------------------------------------------------===//

/// Null unless `value` holds all its elements.
static DenseElementsAttr getElements(Attribute value) {
  auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(value);
  if (!resource)
    return dyn_cast_if_present<DenseElementsAttr>(value);
  // A blob holds a byte for an `i1`, and a raw buffer a bit.
  bool isSplat = false;
  if (resource.getElementType().isInteger(1) ||
      !DenseElementsAttr::isValidRawBuffer(resource.getType(),
                                           resource.getData(), isSplat))
    return {};
  return DenseElementsAttr::getFromRawBuffer(resource.getType(),
                                             resource.getData());
}

static uint64_t getBits(Attribute scalar) {
  auto real = dyn_cast<FloatAttr>(scalar);
  return (real ? real.getValue().bitcastToAPInt()
               : cast<IntegerAttr>(scalar).getValue())
      .getZExtValue();
}

Value upstream::importConstant(Importer &importer, Attribute value) {
  IrBuilder &builder = importer.builder;
  if (isa_and_present<IntegerAttr, FloatAttr>(value))
    return builder.constant(
        getDataType(importType(cast<TypedAttr>(value).getType())),
        getBits(value));
  DenseElementsAttr elements = getElements(value);
  if (!isa_and_present<DenseIntOrFPElementsAttr>(elements)) {
    importer.refuse("has no dense constant value",
                    "pass the array as an argument");
    return {};
  }

  SmallVector<int64_t> bits;
  if (elements.isSplat())
    bits.push_back(getBits(elements.getSplatValue<Attribute>()));
  else if (isa<FloatType>(elements.getElementType()))
    for (const APFloat &real : elements.getValues<APFloat>())
      bits.push_back(real.bitcastToAPInt().getZExtValue());
  else
    for (const APInt &integer : elements.getValues<APInt>())
      bits.push_back(integer.getZExtValue());
  Value array = ArrayOp::create(
      builder, BufferType::get(importType(elements.getElementType()), 1), bits);
  Values sizes =
      llvm::map_to_vector(elements.getType().getShape(),
                          [&](int64_t size) { return builder.index(size); });
  if (elements.isSplat())
    return BroadcastOp::create(builder, getViewType(array, sizes.size()),
                               dropAxes(builder, array, 1), ArrayRef<int64_t>(),
                               sizes);
  return sizes.size() == 1 ? array : reshape(builder, array, sizes);
}

static void importGlobal(Importer &importer, memref::GetGlobalOp op) {
  auto global = importer.symbols.lookupNearestSymbolFrom<memref::GlobalOp>(
      op, op.getNameAttr());
  importer.set(op.getResult(),
               importConstant(importer, global.getInitialValueAttr()));
}

template <typename Op>
static void importAlloc(Importer &importer, Op op) {
  importer.set(op.getResult(),
               AllocOp::create(importer.builder, importType(op.getType()),
                               importer.getIndices(op.getMixedSizes()))
                   .getResult());
}

static void importScope(Importer &importer, memref::AllocaScopeOp op) {
  importer.set(op.getResults(),
               importer.importBlock(op.getBodyRegion().front()));
}

static void importDim(Importer &importer, memref::DimOp op) {
  IrBuilder &builder = importer.builder;
  Value axis = importer.get(op.getIndex());
  std::optional<int64_t> known = getConstantIndex(axis);
  int64_t rank = cast<MemRefType>(op.getSource().getType()).getRank();
  if (known && *known >= 0 && *known < rank)
    return importer.set(op.getResult(),
                        importer.getSize(op.getSource(), *known));
  Value size = builder.index(0);
  for (int64_t i = 0; i < rank; ++i)
    size = builder.apply(Opcode::Select,
                         {builder.apply(Opcode::Eq, axis, i),
                          importer.getSize(op.getSource(), i), size});
  importer.set(op.getResult(), size);
}

static void importRank(Importer &importer, memref::RankOp op) {
  importer.set(op.getResult(),
               importer.builder.index(getRank(importer.get(op.getMemref()))));
}

//===----------------------------------------------------------------------===//
// Accesses. Imported code is sequential, so a load and a store are atomic.
//===----------------------------------------------------------------------===//

static void importLoad(Importer &importer, memref::LoadOp op) {
  importer.set(op.getResult(), importer.load(importer.get(op.getMemref()),
                                             importer.get(op.getIndices())));
}

static void importStore(Importer &importer, memref::StoreOp op) {
  importer.store(importer.get(op.getValue()), importer.get(op.getMemref()),
                 importer.get(op.getIndices()));
}

static void importCopy(Importer &importer, memref::CopyOp op) {
  importer.copy(importer.get(op.getSource()), importer.get(op.getTarget()),
                importer.getSizes(op.getSource()));
}

template <typename Op>
static void importUpdate(Importer &importer, Op op,
                         function_ref<Value(Value)> update) {
  Value buffer = importer.get(op.getMemref());
  Values indices = importer.get(op.getIndices());
  Value old = importer.load(buffer, indices);
  importer.store(update(old), buffer, indices);
  importer.set(op.getResult(), old);
}

static void importAtomic(Importer &importer, memref::AtomicRMWOp op) {
  importUpdate(importer, op, [&](Value old) {
    return applyKind(importer.builder, arith::stringifyEnum(op.getKind()), old,
                     importer.get(op.getValue()));
  });
}

static void importGenericAtomic(Importer &importer,
                                memref::GenericAtomicRMWOp op) {
  importUpdate(importer, op, [&](Value old) {
    return importer.importBlock(op.getRegion().front(), old).front();
  });
}

//===----------------------------------------------------------------------===//
// Views
//===----------------------------------------------------------------------===//

template <typename Op>
static void importSame(Importer &importer, Op op) {
  importer.set(op->getResults(), importer.get(op->getOperands()));
}

static void importSubView(Importer &importer, memref::SubViewOp op) {
  IrBuilder &builder = importer.builder;
  Values offsets = importer.getIndices(op.getMixedOffsets());
  Values sizes = importer.getIndices(op.getMixedSizes());
  Values steps = importer.getIndices(op.getMixedStrides());
  Value view =
      slice(builder, importer.get(op.getSource()), offsets, sizes, steps);
  llvm::SmallBitVector dropped = op.getDroppedDims();
  SmallVector<int64_t> axes;
  for (bool isDropped : {true, false})
    for (unsigned axis = 0; axis < dropped.size(); ++axis)
      if (dropped[axis] == isDropped)
        axes.push_back(axis);
  importer.set(op.getResult(), dropAxes(builder, transpose(builder, view, axes),
                                        dropped.count()));
}

static void importTranspose(Importer &importer, memref::TransposeOp op) {
  SmallVector<int64_t> axes = llvm::map_to_vector(
      op.getPermutation().getResults(), [](AffineExpr axis) -> int64_t {
        return cast<AffineDimExpr>(axis).getPosition();
      });
  importer.set(op.getResult(),
               transpose(importer.builder, importer.get(op.getIn()), axes));
}

static void importCollapse(Importer &importer, memref::CollapseShapeOp op) {
  Values sizes = importer.getSizes(op.getSrc());
  Values products = llvm::map_to_vector(
      op.getReassociationIndices(), [&](const ReassociationIndices &axes) {
        return multiply(importer.builder,
                        ValueRange(sizes).slice(axes.front(), axes.size()));
      });
  importer.set(op.getResult(),
               reshape(importer.builder, importer.get(op.getSrc()), products));
}

static void importExpand(Importer &importer, memref::ExpandShapeOp op) {
  Values sizes = importer.getIndices(getMixedValues(
      op.getStaticOutputShape(), op.getOutputShape(), op.getContext()));
  importer.set(op.getResult(),
               reshape(importer.builder, importer.get(op.getSrc()), sizes));
}

static void importReshape(Importer &importer, memref::ReshapeOp op) {
  IrBuilder &builder = importer.builder;
  Values sizes = llvm::map_to_vector(
      llvm::seq(cast<MemRefType>(op.getType()).getRank()), [&](int64_t axis) {
        return builder.cast(
            importer.load(importer.get(op.getShape()), builder.index(axis)),
            DataType::Index);
      });
  importer.set(op.getResult(),
               reshape(builder, importer.get(op.getSource()), sizes));
}

/// Views can give an offset and strides only where each axis steps over a whole
/// number of the next one's steps, and over all of that axis.
static void importReinterpret(Importer &importer,
                              memref::ReinterpretCastOp op) {
  IrBuilder &builder = importer.builder;
  if (!cast<MemRefType>(op.getSource().getType()).getLayout().isIdentity())
    return importer.refuse("has a source with a layout of its own",
                           "use memref.subview");
  Values sizes = importer.getIndices(op.getMixedSizes());
  Values strides = importer.getIndices(op.getMixedStrides());
  Value offset = importer.getIndex(op.getMixedOffsets().front());
  Value flat = reshape(builder, importer.get(op.getSource()),
                       multiply(builder, importer.getSizes(op.getSource())));
  if (sizes.empty())
    return importer.set(
        op.getResult(),
        dropAxes(builder, slice(builder, flat, offset, builder.index(1)), 1));

  Values box{sizes.front()};
  Value nests = builder.boolean(true);
  for (size_t axis = 1; axis < sizes.size(); ++axis) {
    Values both{strides[axis - 1], strides[axis]};
    box.push_back(builder.apply(Opcode::Div, both));
    for (Value holds :
         {builder.apply(Opcode::Eq, builder.apply(Opcode::Rem, both), 0),
          builder.apply(Opcode::Le, {sizes[axis], box.back()})})
      nests = builder.apply(Opcode::And, {nests, holds});
  }
  Value view =
      slice(builder, flat, offset, multiply(builder, box), strides.back());
  if (sizes.size() > 1) {
    Value isEmpty = builder.apply(Opcode::Eq, multiply(builder, sizes), 0);
    CheckOp::create(builder, builder.apply(Opcode::Or, {nests, isEmpty}), 0,
                    "the strides of 'memref.reinterpret_cast' must be those "
                    "of a row-major array, with or without gaps");
    view = slice(builder, reshape(builder, view, box),
                 Values(sizes.size(), builder.index(0)), sizes);
  }
  importer.set(op.getResult(), view);
}

void upstream::addMemoryRules(Rules &rules) {
  rules.add(importGlobal);
  rules.add(importAlloc<memref::AllocOp>);
  rules.add(importAlloc<memref::AllocaOp>);
  rules.add(importScope);
  rules.add(importDim);
  rules.add(importRank);
  rules.add(importLoad);
  rules.add(importStore);
  rules.add(importCopy);
  rules.add(importAtomic);
  rules.add(importGenericAtomic);
  rules.add(importSame<memref::CastOp>);
  rules.add(importSame<memref::MemorySpaceCastOp>);
  rules.add(importSame<memref::AssumeAlignmentOp>);
  rules.add(importSame<memref::DistinctObjectsOp>);
  rules.add(importSubView);
  rules.add(importTranspose);
  rules.add(importCollapse);
  rules.add(importExpand);
  rules.add(importReshape);
  rules.add(importReinterpret);
  rules.ignore<memref::GlobalOp, memref::DeallocOp, memref::PrefetchOp,
               memref::AllocaScopeReturnOp, memref::AtomicYieldOp>();
}
