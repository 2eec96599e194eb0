// The one file that includes the NVVM dialect, whose header is slow to compile.

#include "backends/lowering/ToLlvm.h"
#include "backends/nvvm/Nvvm.h"
#include "backends/nvvm/TensorCores.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"

using namespace mlir;
using namespace vyre;

static constexpr unsigned globalSpace = 1;
static constexpr unsigned sharedSpace = 3;

namespace {
class NvvmLowering : public LlvmLowering {
public:
  NvvmLowering() {
    bufferAddressSpace = globalSpace;
    localAlignment = 8;
    atomicScope = "device";
  }

private:
  std::pair<Value, Value> enter(Builder &b, LLVM::LLVMFuncOp function,
                                sched::KernelOp kernel) override;
  Value createShared(Builder &b, LLVM::LLVMArrayType type) override;
  bool lowerOwnOp(Builder &b, Operation *op,
                  SmallVectorImpl<Value> &results) override;
  Value lowerArena(Builder &b, sched::ArenaOp arena);

  unsigned sharedCount = 0;
};
} // namespace

std::pair<Value, Value> NvvmLowering::enter(Builder &b,
                                            LLVM::LLVMFuncOp function,
                                            sched::KernelOp kernel) {
  function->setAttr(NVVM::NVVMDialect::getKernelFuncAttrName(),
                    b.getUnitAttr());
  function->setAttr(
      NVVM::NVVMDialect::getMaxntidAttrName(),
      b.getDenseI32ArrayAttr(static_cast<int32_t>(kernel.getSize())));
  if (IntegerAttr resident = kernel.getResidentAttr())
    function->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(), resident);
  auto widen = [&](Value id) {
    return LLVM::ZExtOp::create(b, b.getI64Type(), id);
  };
  Value group =
      LLVM::AddOp::create(b, function.getArgument(0),
                          widen(NVVM::BlockIdXOp::create(b, b.getI32Type())));
  return {group, widen(NVVM::ThreadIdXOp::create(b, b.getI32Type()))};
}

Value NvvmLowering::createShared(Builder &b, LLVM::LLVMArrayType type) {
  Builder outside(b.getLoc(), b.getInsertionBlock()->getParentOp());
  // Tensor cores need their tiles aligned to 32 bytes.
  auto global = LLVM::GlobalOp::create(
      outside, type, /*isConstant=*/false, LLVM::Linkage::Internal,
      "shared" + std::to_string(sharedCount++), Attribute(), 32, sharedSpace);
  return LLVM::AddressOfOp::create(b, global);
}

/// An external array of no size is the memory that the launch asks for.
Value NvvmLowering::lowerArena(Builder &b, sched::ArenaOp arena) {
  auto function = arena->getParentOfType<LLVM::LLVMFuncOp>();
  Type element = arena.getType().getElementType();
  function->setDiscardableAttr(
      nvvm::arenaAttrName,
      b.getIndexAttr(static_cast<int64_t>(arena.getCount()) *
                     element.getIntOrFloatBitWidth() / 8));
  Builder outside(b.getLoc(), function);
  auto global = LLVM::GlobalOp::create(
      outside, LLVM::LLVMArrayType::get(element, 0), /*isConstant=*/false,
      LLVM::Linkage::External, "shared" + std::to_string(sharedCount++),
      Attribute(), 1024, sharedSpace);
  return LLVM::AddressOfOp::create(b, global);
}

static void lowerCopy(ImplicitLocOpBuilder &b, sched::CopyOp copy) {
  auto getAddress = [&](unsigned operand) {
    Value pointer = copy->getOperand(operand);
    return LLVM::GEPOp::create(
        b, pointer.getType(), b.getIntegerType(8 * copy.getElementBytes()),
        pointer, ValueRange(copy->getOperand(operand + 1)));
  };
  uint32_t bytes = copy.getCount() * copy.getElementBytes();
  // Only the widest copy may go round L1.
  NVVM::CpAsyncOp::create(b, getAddress(2), getAddress(0), bytes,
                          bytes == 16 ? NVVM::LoadCacheModifierKind::CG
                                      : NVVM::LoadCacheModifierKind::CA,
                          Value());
}

bool NvvmLowering::lowerOwnOp(Builder &b, Operation *op,
                              SmallVectorImpl<Value> &results) {
  static constexpr std::pair<Opcode, llvm::StringLiteral> approximations[] = {
      {Opcode::ApproxExp2, "ex2.approx.ftz.f32 $0, $1;"},
      {Opcode::ApproxLog2, "lg2.approx.ftz.f32 $0, $1;"},
      {Opcode::ApproxRsqrt, "rsqrt.approx.ftz.f32 $0, $1;"},
      {Opcode::ApproxReciprocal, "rcp.approx.ftz.f32 $0, $1;"}};
  auto giveInstruction = [&](StringRef text, StringRef constraints) {
    results.push_back(LLVM::InlineAsmOp::create(
                          b, op->getResultTypes()[0], op->getOperands(), text,
                          constraints, /*has_side_effects=*/false, false,
                          LLVM::TailCallKind::None, nullptr, nullptr)
                          .getRes());
    return true;
  };
  for (auto [opcode, text] : approximations)
    if (opcode == getOpcode(op))
      return giveInstruction(text, "=f,f");

  // LLVM would turn the bit operations on a float back into `neg` and `abs`,
  // which in PTX may change a NaN. It cannot see through this move.
  if (isa<arith::BitcastOp>(op) && isa<FloatType>(op->getOperandTypes()[0]) &&
      !op->getOperand(0).getDefiningOp<arith::ConstantOp>())
    return op->getOperandTypes()[0].isF32()
               ? giveInstruction("mov.b32 $0, $1;", "=r,f")
               : giveInstruction("mov.b64 $0, $1;", "=l,d");

  Type word = b.getI32Type();
  if (isa<sched::BarrierOp>(op)) {
    NVVM::Barrier0Op::create(b);
  } else if (auto shuffle = dyn_cast<sched::ShuffleOp>(op)) {
    results.push_back(NVVM::ShflOp::create(
        b, word, LLVM::TruncOp::create(b, word, shuffle.getMembers()),
        shuffle.getValue(), shuffle.getLane(),
        LLVM::ConstantOp::create(b, b.getI32IntegerAttr(31)),
        NVVM::ShflKind::idx, UnitAttr()));
  } else if (auto ballot = dyn_cast<sched::BallotOp>(op)) {
    Value votes = NVVM::VoteSyncOp::create(
        b, word, LLVM::TruncOp::create(b, word, ballot.getMembers()),
        ballot.getValue(), NVVM::VoteSyncKind::ballot);
    results.push_back(LLVM::ZExtOp::create(b, b.getI64Type(), votes));
  } else if (auto copy = dyn_cast<sched::CopyOp>(op)) {
    lowerCopy(b, copy);
  } else if (auto await = dyn_cast<sched::AwaitOp>(op)) {
    NVVM::CpAsyncCommitGroupOp::create(b);
    NVVM::CpAsyncWaitGroupOp::create(b, await.getPending());
    if (await.getWarpgroup())
      nvvm::emitStatement(b, "fence.proxy.async.shared::cta;");
  } else if (auto arena = dyn_cast<sched::ArenaOp>(op)) {
    results.push_back(lowerArena(b, arena));
  } else {
    return nvvm::lowerTensorOp(b, op, results);
  }
  return true;
}

LogicalResult nvvm::lowerToNvvm(ModuleOp module) {
  return NvvmLowering().run(module);
}

void nvvm::addDialects(DialectRegistry &registry) {
  addLlvmDialects(registry);
  registerNVVMDialectTranslation(registry);
}
