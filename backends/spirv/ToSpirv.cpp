#include "backends/schedule/Builder.h"
#include "backends/spirv/Arithmetic.h"
#include "backends/spirv/Spirv.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::spirv;
using namespace vyre;
using Layout = plan::SpirvKernel;

namespace {
class KernelEmitter {
public:
  KernelEmitter(sched::KernelOp kernel, unsigned position, const Target &target)
      : kernel(kernel), position(position), target(target),
        b(kernel, kernel.getSymName()),
        ordersBuffers(hasOp(kernel, [](Operation *op) {
          auto barrier = dyn_cast<sched::BarrierOp>(op);
          auto load = dyn_cast<sched::LoadOp>(op);
          return (barrier && !barrier.getLocal()) ||
                 (load && load.getPolling());
        })) {}

  LogicalResult run();

private:
  Value get(Value value) { return mapping.lookup(value); }
  Values get(ValueRange values) {
    return llvm::map_to_vector(values, [&](Value value) { return get(value); });
  }

  Value createBuffer(Type element, uint32_t binding, bool isWritten);
  Values loadWords(uint32_t count);
  Value loadBuiltIn(StringRef name, Type type);
  Value loadLocalId();
  /// Returns the id of the launch's first workgroup.
  Value bindArguments();
  void detectCutLoops(Value secretZero);

  Values createVariables(TypeRange types);
  Values loadAll(ValueRange variables);
  void storeAll(ValueRange variables, ValueRange values);
  Value getAddress(Value buffer, Value offset);

  Values emitRegion(Region &region, ValueRange arguments);
  Values emitOp(Operation *op);
  Values emitIf(scf::IfOp branch);
  Values emitWhile(scf::WhileOp loop);
  Value emitLocal(sched::LocalOp local);
  Value emitAtomic(sched::AtomicOp atomic);
  void emitBarrier(bool isLocal);
  Value emitSubgroupOp(StringRef name, Capability needs, Type type,
                       ValueRange operands);
  void emitMma(sched::MmaOp mma);

  sched::KernelOp kernel;
  unsigned position;
  const Target &target;
  vulkan::ModuleBuilder b;
  bool ordersBuffers;

  IRMapping mapping;
  Operation *unknown = nullptr;
};
} // namespace

//===----------------------------------------------------------------------===//
// The interface
//===----------------------------------------------------------------------===//

Value KernelEmitter::createBuffer(Type element, uint32_t binding,
                                  bool isWritten) {
  SmallVector<NamedAttribute> decorations{
      {"descriptor_set", b.getI32IntegerAttr(0)},
      {"binding", b.getI32IntegerAttr(static_cast<int32_t>(binding))}};
  // These go on the type. NVIDIA's driver lets one on a variable leak to the
  // other variables of that type, whose loads then miss their own stores.
  SmallVector<StructType::MemberDecorationInfo> access;
  if (!isWritten)
    access.emplace_back(0, Decoration::NonWritable, b.getUnitAttr());
  else if (ordersBuffers && !b.usesVulkanMemoryModel)
    access.emplace_back(0, Decoration::Coherent, b.getUnitAttr());
  Type array =
      RuntimeArrayType::get(element, element.getIntOrFloatBitWidth() / 8);
  return b.createGlobal(StructType::get(array, 0, access),
                        StorageClass::StorageBuffer, decorations);
}

Values KernelEmitter::loadWords(uint32_t count) {
  Type word = b.getI64Type();
  uint32_t pushed = std::min(count, Layout::maxPushWords);
  // Members and not an array, which HLSL's constant buffers cannot lay out.
  SmallVector<StructType::OffsetInfo> offsets(pushed);
  for (uint32_t i = 0; i < pushed; ++i)
    offsets[i] = i * sizeof(uint64_t);
  Value push =
      b.createGlobal(StructType::get(SmallVector<Type>(pushed, word), offsets),
                     StorageClass::PushConstant);
  Value spill = count > pushed ? createBuffer(word, Layout::spillBinding, false)
                               : nullptr;
  Values words;
  for (uint32_t i = 0; i < count; ++i)
    words.push_back(b.load(
        i < pushed ? b.getElement(push, {b.int32(i)})
                   : b.getElement(spill, {b.int32(0), b.int32(i - pushed)})));
  return words;
}

Value KernelEmitter::loadBuiltIn(StringRef name, Type type) {
  return b.load(b.createGlobal(type, StorageClass::Input,
                               {{"built_in", b.getStringAttr(name)}}));
}

/// A kernel takes consecutive ids for the lanes of a subgroup. Vulkan does not
/// promise that of its own ids, so full subgroups number themselves.
Value KernelEmitter::loadLocalId() {
  Type word = b.getI32Type();
  uint32_t subgroupSize = target.device.subgroupSize;
  if (target.isForSource ||
      !hasOp(kernel,
             llvm::IsaPred<sched::ShuffleOp, sched::BallotOp, sched::MmaOp>) ||
      kernel.getSize() % subgroupSize != 0)
    return loadBuiltIn("LocalInvocationIndex", word);
  b.require(Capability::GroupNonUniform);
  Value first =
      b.apply("IMul", {loadBuiltIn("SubgroupId", word), b.int32(subgroupSize)});
  return b.apply("IAdd",
                 {first, loadBuiltIn("SubgroupLocalInvocationId", word)});
}

Value KernelEmitter::bindArguments() {
  uint32_t binding = Layout::firstBufferBinding;
  Values scalars;
  for (Value parameter : kernel.getParameters()) {
    auto buffer = dyn_cast<BufferType>(parameter.getType());
    if (!buffer) {
      scalars.push_back(parameter);
      continue;
    }
    bool isWritten =
        !llvm::all_of(parameter.getUsers(), llvm::IsaPred<sched::LoadOp>);
    mapping.map(parameter,
                createBuffer(buffer.getElementType(), binding++, isWritten));
  }
  Values words = loadWords(scalars.size() + 1);
  mapping.map(scalars, ValueRange(words).drop_front());

  Value group = b.extract(
      loadBuiltIn("WorkgroupId", VectorType::get(3, b.getI32Type())), 0);
  mapping.map(kernel.getGroupId(),
              b.apply("IAdd", {words[0], b.resize(group, 64)}));
  mapping.map(kernel.getLocalId(), b.resize(loadLocalId(), 64));
  return words[0];
}

/// Mesa's software driver gives a shader a budget of trips. Once that is spent,
/// every loop silently ends after one trip. So the kernel ends with a loop of
/// two, whose count and result the driver's compiler cannot work out.
void KernelEmitter::detectCutLoops(Value secretZero) {
  Value zero = b.resize(secretZero, 32);
  Value left = b.createVariable(b.getI32Type());
  Value product = b.createVariable(b.getI32Type());
  b.store(left, b.apply("IAdd", {zero, b.int32(2)}));
  b.store(product, b.int32(1));
  auto differs = [&](Value variable, int64_t value) {
    return b.make("INotEqual", b.getI1Type(),
                  {b.load(variable), b.int32(value)});
  };
  b.createLoop([&] { return differs(left, 0); },
               [&] {
                 b.store(left, b.apply("ISub", {b.load(left), b.int32(1)}));
                 b.store(product,
                         b.apply("IMul", {b.load(product), b.int32(3)}));
               });
  Value fault = createBuffer(b.getI32Type(), Layout::faultBinding, true);
  b.createSelection(
      differs(product, 9),
      [&] {
        b.store(b.getElement(fault, {b.int32(0), b.int32(0)}),
                b.int32(position + 1));
      },
      [] {});
}

LogicalResult KernelEmitter::run() {
  b.usesVulkanMemoryModel = hasOp(kernel, llvm::IsaPred<sched::MmaOp>);
  // No launch has 2^62 workgroups, but the driver does not know that.
  Value secretZero = b.apply("ShiftRightLogical",
                             {bindArguments(), b.constant(b.getI64Type(), 62)});

  emitRegion(kernel.getBody(), {});
  if (hasOp(kernel, llvm::IsaPred<scf::WhileOp>))
    detectCutLoops(secretZero);
  b.finish(kernel.getSize(), target.device);
  return unknown ? unknown->emitOpError("has no SPIR-V lowering") : success();
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

Values KernelEmitter::createVariables(TypeRange types) {
  return llvm::map_to_vector(types,
                             [&](Type type) { return b.createVariable(type); });
}

Values KernelEmitter::loadAll(ValueRange variables) {
  return llvm::map_to_vector(variables,
                             [&](Value variable) { return b.load(variable); });
}

void KernelEmitter::storeAll(ValueRange variables, ValueRange values) {
  for (auto [variable, value] : llvm::zip_equal(variables, values))
    b.store(variable, value);
}

Values KernelEmitter::emitRegion(Region &region, ValueRange arguments) {
  mapping.map(region.getArguments(), arguments);
  for (Operation &op : region.front().without_terminator()) {
    if (unknown)
      break;
    b.setLoc(op.getLoc());
    mapping.map(op.getResults(), emitOp(&op));
  }
  return unknown ? Values(getYielded(region)) : get(getYielded(region));
}

Values KernelEmitter::emitIf(scf::IfOp branch) {
  Values results = createVariables(branch.getResultTypes());
  b.createSelection(
      get(branch.getCondition()),
      [&] { storeAll(results, emitRegion(branch.getThenRegion(), {})); },
      [&] { storeAll(results, emitRegion(branch.getElseRegion(), {})); });
  return loadAll(results);
}

Values KernelEmitter::emitWhile(scf::WhileOp loop) {
  Values carried = createVariables(loop.getInits().getTypes());
  Values passed = createVariables(loop.getResultTypes());
  storeAll(carried, get(loop.getInits()));
  b.createLoop(
      [&] {
        Values tested = emitRegion(loop.getBefore(), loadAll(carried));
        storeAll(passed, ValueRange(tested).drop_front());
        return tested[0];
      },
      [&] { storeAll(carried, emitRegion(loop.getAfter(), loadAll(passed))); });
  return loadAll(passed);
}

//===----------------------------------------------------------------------===//
// Memory and subgroups
//===----------------------------------------------------------------------===//

/// No Vulkan buffer has 2^32 bytes, so an offset in bounds fits 32 bits. But an
/// index is signed, so that of a byte needs more.
Value KernelEmitter::getAddress(Value buffer, Value offset) {
  Value index = b.resize(offset, 32);
  if (!isa<BlockArgument>(buffer))
    return b.getElement(get(buffer), index);
  if (getByteSize(getDataType(buffer)) == 1 && !target.isForSource)
    index = b.resize(index, 64);
  return b.getElement(get(buffer), {b.int32(0), index});
}

Value KernelEmitter::emitLocal(sched::LocalOp local) {
  Type array = ArrayType::get(local.getType().getElementType(),
                              std::max<uint64_t>(local.getCount(), 1));
  return local.getShared() ? b.createGlobal(array, StorageClass::Workgroup)
                           : b.createVariable(array);
}

Value KernelEmitter::emitAtomic(sched::AtomicOp atomic) {
  struct Row {
    vyre::Opcode opcode;
    StringRef name, onSigned = name;
  };
  static const Row rows[] = {
      {vyre::Opcode::AtomicAdd, "AtomicIAdd"},
      {vyre::Opcode::AtomicMin, "AtomicUMin", "AtomicSMin"},
      {vyre::Opcode::AtomicMax, "AtomicUMax", "AtomicSMax"},
      {vyre::Opcode::AtomicAnd, "AtomicAnd"},
      {vyre::Opcode::AtomicOr, "AtomicOr"},
      {vyre::Opcode::AtomicXor, "AtomicXor"},
      {vyre::Opcode::AtomicExchange, "AtomicExchange"},
      {vyre::Opcode::AtomicCompareExchange, "AtomicCompareExchange"},
      {vyre::Opcode::AtomicFloatAdd, "EXT.AtomicFAdd"}};
  const Row *row = llvm::find_if(
      rows, [&](const Row &each) { return each.opcode == atomic.getKind(); });
  Type type = atomic.getType();
  if (type.isInteger(64))
    b.require(Capability::Int64Atomics);
  if (isa<FloatType>(type)) {
    b.require(Extension::SPV_EXT_shader_atomic_float_add);
    b.require(type.isF32() ? Capability::AtomicFloat32AddEXT
                           : Capability::AtomicFloat64AddEXT);
  }

  Scope scope =
      isa<BlockArgument>(atomic.getBuffer()) ? Scope::Device : Scope::Workgroup;
  Attribute relaxed = b.getAttr<MemorySemanticsAttr>(MemorySemantics::None);
  SmallVector<NamedAttribute> attributes{
      {"memory_scope", b.getAttr<ScopeAttr>(scope)}};
  if (atomic.getKind() == vyre::Opcode::AtomicCompareExchange)
    attributes.append(
        {{"equal_semantics", relaxed}, {"unequal_semantics", relaxed}});
  else
    attributes.emplace_back("semantics", relaxed);
  // SPIR-V names the new value before the expected one.
  Values values = get(atomic.getValues());
  std::ranges::reverse(values);
  return b.make(
      atomic.getIsSigned() ? row->onSigned : row->name, type,
      concat(getAddress(atomic.getBuffer(), get(atomic.getOffset())), values),
      attributes);
}

void KernelEmitter::emitBarrier(bool isLocal) {
  MemorySemantics semantics =
      MemorySemantics::AcquireRelease | MemorySemantics::WorkgroupMemory;
  if (!isLocal)
    semantics = semantics | MemorySemantics::UniformMemory;
  if (b.usesVulkanMemoryModel)
    semantics = semantics | MemorySemantics::MakeAvailable |
                MemorySemantics::MakeVisible;
  Attribute workgroup = b.getAttr<ScopeAttr>(Scope::Workgroup);
  b.make("ControlBarrier", nullptr, {},
         {{"execution_scope", workgroup},
          {"memory_scope", workgroup},
          {"memory_semantics", b.getAttr<MemorySemanticsAttr>(semantics)}});
}

Value KernelEmitter::emitSubgroupOp(StringRef name, Capability needs, Type type,
                                    ValueRange operands) {
  b.require(Capability::GroupNonUniform);
  b.require(needs);
  return b.make(name, type, get(operands),
                {{"execution_scope", b.getAttr<ScopeAttr>(Scope::Subgroup)}});
}

void KernelEmitter::emitMma(sched::MmaOp mma) {
  b.require(Extension::SPV_KHR_cooperative_matrix);
  b.require(Capability::CooperativeMatrixKHR);
  if (mma.getElement().isF16()) {
    b.require(Capability::Float16);
  } else {
    b.require(Extension::SPV_KHR_bfloat16);
    b.require(Capability::BFloat16TypeKHR);
    b.require(Capability::BFloat16CooperativeMatrixKHR);
  }

  constexpr int64_t tile = sched::MmaOp::tileSize;
  auto transfer = [&](StringRef name, Type type, Value first,
                      ValueRange stored) {
    auto attributes = b.getMemoryOperands(first, "memory_operand");
    attributes.emplace_back("matrix_layout",
                            b.getAttr<CooperativeMatrixLayoutKHRAttr>(
                                CooperativeMatrixLayoutKHR::RowMajor));
    return b.make(name, type, concat(concat(first, stored), b.int32(tile)),
                  attributes);
  };
  auto locate = [&](Value buffer, Value offset, int64_t tiles) {
    return getAddress(buffer, b.apply("IAdd", {b.resize(get(offset), 32),
                                               b.int32(tiles * tile * tile)}));
  };
  auto load = [&](Value first, Type element, CooperativeMatrixUseKHR use) {
    return transfer(
        "KHR.CooperativeMatrixLoad",
        CooperativeMatrixType::get(element, tile, tile, Scope::Subgroup, use),
        first, {});
  };
  Value place = locate(mma.getC(), mma.getCOffset(), 0);
  Value sum = load(place, b.getF32Type(), CooperativeMatrixUseKHR::MatrixAcc);
  for (int64_t i : llvm::seq<int64_t>(mma.getCount()))
    sum = b.apply("KHR.CooperativeMatrixMulAdd",
                  {load(locate(mma.getA(), mma.getAOffset(), i),
                        mma.getElement(), CooperativeMatrixUseKHR::MatrixA),
                   load(locate(mma.getB(), mma.getBOffset(), i),
                        mma.getElement(), CooperativeMatrixUseKHR::MatrixB),
                   sum});
  transfer("KHR.CooperativeMatrixStore", nullptr, place, sum);
}

Values KernelEmitter::emitOp(Operation *op) {
  Values results;
  TypeSwitch<Operation *>(op)
      .Case([&](scf::IfOp branch) { results = emitIf(branch); })
      .Case([&](scf::WhileOp loop) { results = emitWhile(loop); })
      .Case([&](sched::LocalOp local) { results = {emitLocal(local)}; })
      .Case([&](sched::LoadOp load) {
        Value address = getAddress(load.getBuffer(), get(load.getOffset()));
        results = {load.getPolling() ? b.make("Load", load.getType(), address,
                                              {{"memory_access",
                                                b.getAttr<MemoryAccessAttr>(
                                                    MemoryAccess::Volatile)}})
                                     : b.load(address)};
      })
      .Case([&](sched::StoreOp store) {
        b.store(getAddress(store.getBuffer(), get(store.getOffset())),
                get(store.getValue()));
      })
      .Case([&](sched::AtomicOp atomic) { results = {emitAtomic(atomic)}; })
      .Case([&](sched::BarrierOp barrier) { emitBarrier(barrier.getLocal()); })
      .Case([&](sched::MmaOp mma) { emitMma(mma); })
      .Case([&](sched::ShuffleOp shuffle) {
        results = {emitSubgroupOp(
            "GroupNonUniformShuffle", Capability::GroupNonUniformShuffle,
            b.getI32Type(), {shuffle.getValue(), shuffle.getLane()})};
      })
      .Case([&](sched::BallotOp ballot) {
        Value words = emitSubgroupOp(
            "GroupNonUniformBallot", Capability::GroupNonUniformBallot,
            VectorType::get(4, b.getI32Type()), ballot.getValue());
        Value high =
            b.apply("ShiftLeftLogical", {b.resize(b.extract(words, 1), 64),
                                         b.constant(b.getI64Type(), 32)});
        results = {
            b.apply("BitwiseOr", {high, b.resize(b.extract(words, 0), 64)})};
      })
      .Default([&](Operation *) {
        if (Value result =
                vulkan::emitArithmetic(b, op, get(op->getOperands())))
          results = {result};
        else
          unknown = op;
      });
  return results;
}

LogicalResult vulkan::lowerToSpirv(mlir::ModuleOp module,
                                   const Target &target) {
  unsigned position = 0;
  for (sched::KernelOp kernel :
       llvm::make_early_inc_range(module.getOps<sched::KernelOp>())) {
    if (failed(KernelEmitter(kernel, position++, target).run()))
      return failure();
    kernel.erase();
  }
  return success();
}
