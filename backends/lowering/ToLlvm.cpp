#include "backends/lowering/ToLlvm.h"

#include "backends/schedule/Builder.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Rewrite/PatternApplicator.h"

using namespace mlir;
using namespace vyre;

namespace {
/// The element or elements that an access names. Its operands are read by
/// position, since the buffer is by now a pointer.
struct Place {
  Place(ImplicitLocOpBuilder &b, Value pointer, Value offset, Type accessed)
      : alignment(getElementTypeOrSelf(accessed).getIntOrFloatBitWidth() / 8) {
    Type type = pointer.getType();
    if (auto offsets = dyn_cast<VectorType>(offset.getType()))
      type = offsets.clone(type);
    address = LLVM::GEPOp::create(b, type, getElementTypeOrSelf(accessed),
                                  pointer, ValueRange(offset));
  }
  bool isScattered() const { return isa<VectorType>(address.getType()); }

  Value address;
  unsigned alignment;
};
} // namespace

static Value lowerLoad(ImplicitLocOpBuilder &b, sched::LoadOp load,
                       StringRef scope) {
  Type type = load.getType();
  Place place(b, load->getOperand(0), load.getOffset(), type);
  if (!load.getMask()) {
    auto plain = LLVM::LoadOp::create(
        b, type, place.address, load.getAlignment().value_or(place.alignment));
    if (load.getPolling()) {
      plain.setOrdering(LLVM::AtomicOrdering::monotonic);
      plain.setSyncscope(scope);
    }
    return plain;
  }
  Value zeros = LLVM::ZeroOp::create(b, type);
  if (place.isScattered())
    return LLVM::masked_gather::create(b, type, place.address, load.getMask(),
                                       zeros, place.alignment);
  return LLVM::MaskedLoadOp::create(b, type, place.address, load.getMask(),
                                    zeros, place.alignment);
}

static void lowerStore(ImplicitLocOpBuilder &b, sched::StoreOp store) {
  Value value = store.getValue();
  Place place(b, store->getOperand(1), store.getOffset(), value.getType());
  if (auto vector = dyn_cast<VectorType>(value.getType());
      vector && store.getStreaming())
    LLVM::StoreOp::create(
        b, value, place.address,
        std::min<unsigned>(vector.getNumElements() * place.alignment, 64),
        /*isVolatile=*/false, /*isNonTemporal=*/true);
  else if (!store.getMask())
    LLVM::StoreOp::create(b, value, place.address,
                          store.getAlignment().value_or(place.alignment));
  else if (place.isScattered())
    LLVM::masked_scatter::create(b, value, place.address, store.getMask(),
                                 place.alignment);
  else
    LLVM::MaskedStoreOp::create(b, value, place.address, store.getMask(),
                                place.alignment);
}

static Value lowerAtomic(ImplicitLocOpBuilder &b, sched::AtomicOp atomic,
                         StringRef scope) {
  using Kind = LLVM::AtomicBinOp;
  struct Row {
    Opcode opcode;
    Kind onSigned, otherwise;
  };
  static constexpr Row rows[] = {
      {Opcode::AtomicAdd, Kind::add, Kind::add},
      {Opcode::AtomicMin, Kind::min, Kind::umin},
      {Opcode::AtomicMax, Kind::max, Kind::umax},
      {Opcode::AtomicAnd, Kind::_and, Kind::_and},
      {Opcode::AtomicOr, Kind::_or, Kind::_or},
      {Opcode::AtomicXor, Kind::_xor, Kind::_xor},
      {Opcode::AtomicExchange, Kind::xchg, Kind::xchg},
      {Opcode::AtomicFloatAdd, Kind::fadd, Kind::fadd}};
  constexpr auto relaxed = LLVM::AtomicOrdering::monotonic;

  Place place(b, atomic->getOperand(0), atomic.getOffset(), atomic.getType());
  ValueRange values = atomic.getValues();
  for (const Row &row : rows)
    if (row.opcode == atomic.getKind())
      return LLVM::AtomicRMWOp::create(
          b, atomic.getIsSigned() ? row.onSigned : row.otherwise, place.address,
          values[0], relaxed, scope);
  Value pair = LLVM::AtomicCmpXchgOp::create(
      b, place.address, values[0], values[1], relaxed, relaxed, scope);
  return LLVM::ExtractValueOp::create(b, pair, ArrayRef<int64_t>{0});
}

Value LlvmLowering::lowerLocal(Builder &b, sched::LocalOp local, Block &entry) {
  auto type = LLVM::LLVMArrayType::get(local.getType().getElementType(),
                                       std::max<uint64_t>(local.getCount(), 1));
  b.setInsertionPointToStart(&entry);
  if (Value shared = local.getShared() ? createShared(b, type) : nullptr)
    return shared;
  Value one = LLVM::ConstantOp::create(b, b.getI32IntegerAttr(1));
  return LLVM::AllocaOp::create(b, b.getType<LLVM::LLVMPointerType>(), type,
                                one, /*alignment=*/localAlignment);
}

void LlvmLowering::lowerKernel(sched::KernelOp kernel, ModuleOp into) {
  auto b = Builder::atBlockEnd(kernel.getLoc(), into.getBody());
  SmallVector<Type> inputs{b.getI64Type()};
  for (Value parameter : kernel.getParameters())
    inputs.push_back(isa<BufferType>(parameter.getType())
                         ? b.getType<LLVM::LLVMPointerType>(bufferAddressSpace)
                         : parameter.getType());
  auto function = LLVM::LLVMFuncOp::create(
      b, kernel.getSymName(),
      LLVM::LLVMFunctionType::get(b.getType<LLVM::LLVMVoidType>(), inputs));
  Block *entry = function.addEntryBlock(b);

  // Buffers share no written byte. But LLVM also takes `noalias` to mean that
  // nothing changes a buffer during a barrier.
  bool hasBarrier = hasOp(kernel, llvm::IsaPred<sched::BarrierOp>);
  for (auto [position, parameter] : llvm::enumerate(kernel.getParameters()))
    if (isa<BufferType>(parameter.getType()) &&
        (!hasBarrier ||
         llvm::all_of(parameter.getUsers(), llvm::IsaPred<sched::LoadOp>)))
      function.setArgAttr(position + 1, LLVM::LLVMDialect::getNoAliasAttrName(),
                          b.getUnitAttr());

  b.setInsertionPointToStart(entry);
  auto [group, id] = enter(b, function, kernel);
  Block &body = kernel.getBody().front();
  for (auto [from, to] :
       llvm::zip_equal(body.getArguments(),
                       concat({group, id}, entry->getArguments().drop_front())))
    from.replaceAllUsesWith(to);
  body.getTerminator()->erase();
  entry->getOperations().splice(entry->end(), body.getOperations());
  LLVM::ReturnOp::create(b, ValueRange());
  kernel.erase();

  function.walk([&](Operation *op) {
    b.setLoc(op->getLoc());
    b.setInsertionPoint(op);
    Values results;
    if (auto local = dyn_cast<sched::LocalOp>(op))
      results = {lowerLocal(b, local, *entry)};
    else if (auto load = dyn_cast<sched::LoadOp>(op))
      results = {lowerLoad(b, load, atomicScope)};
    else if (auto atomic = dyn_cast<sched::AtomicOp>(op))
      results = {lowerAtomic(b, atomic, atomicScope)};
    else if (auto store = dyn_cast<sched::StoreOp>(op))
      lowerStore(b, store);
    else if (!lowerOwnOp(b, op, results))
      return;
    replaceOp(op, results);
  });
}

/// Lowering a loop or a branch moves all that follows it to a new block. From
/// the last to the first, each op moves once.
static LogicalResult lowerControlFlow(ModuleOp kernels) {
  SmallVector<Operation *> ops;
  kernels.walk<WalkOrder::PreOrder, ReverseIterator>([&](Operation *op) {
    if (isa<scf::IfOp, scf::WhileOp>(op))
      ops.push_back(op);
  });
  RewritePatternSet patterns(kernels.getContext());
  populateSCFToControlFlowConversionPatterns(patterns);
  FrozenRewritePatternSet frozen(std::move(patterns));
  PatternApplicator applicator(frozen);
  applicator.applyDefaultCostModel();
  PatternRewriter rewriter(kernels.getContext());
  return success(llvm::all_of(ops, [&](Operation *op) {
    return succeeded(applicator.matchAndRewrite(op, rewriter));
  }));
}

LogicalResult LlvmLowering::run(ModuleOp module) {
  MLIRContext *context = module.getContext();
  auto b = Builder::atBlockEnd(module.getLoc(), module.getBody());
  auto kernels = ModuleOp::create(b, "kernels");
  for (sched::KernelOp kernel :
       llvm::make_early_inc_range(module.getOps<sched::KernelOp>()))
    lowerKernel(kernel, kernels);

  if (failed(lowerControlFlow(kernels)))
    return kernels.emitError("cannot lower the control flow of the kernels");

  LLVMTypeConverter types(context);
  RewritePatternSet patterns(context);
  arith::populateArithToLLVMConversionPatterns(types, patterns);
  populateMathToLLVMConversionPatterns(types, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(types, patterns);
  ConversionTarget target(*context);
  target.addIllegalDialect("vyre", "sched", "arith", "math", "scf", "cf");
  target.addLegalDialect<LLVM::LLVMDialect>();
  // The folders of `arith` do not know vyre's rules for NaNs and signed zeros.
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyPartialConversion(kernels, target, std::move(patterns), config);
}

void vyre::addLlvmDialects(DialectRegistry &registry) {
  registry.insert<LLVM::LLVMDialect, cf::ControlFlowDialect>();
}
