#include "backends/spirv/ModuleBuilder.h"

using namespace mlir;
using namespace mlir::spirv;
using vyre::vulkan::ModuleBuilder;

Operation *ModuleBuilder::createWithRegion(StringRef opName,
                                           Attributes attributes) {
  OperationState state(getLoc(), ("spirv." + opName).str(), {}, {}, attributes);
  state.addRegion();
  Operation *op = OpBuilder::create(state);
  createBlock(&op->getRegion(0));
  return op;
}

ModuleBuilder::ModuleBuilder(Operation *anchor, StringRef entry)
    : ImplicitLocOpBuilder(anchor->getLoc(), anchor),
      name(getStringAttr(entry)) {
  module = createWithRegion(
      "module", {{"sym_name", name},
                 {"addressing_model",
                  getAttr<AddressingModelAttr>(AddressingModel::Logical)}});
  function = createWithRegion(
      "func", {{"sym_name", name},
               {"function_type", TypeAttr::get(getFunctionType({}, {}))},
               {"function_control",
                getAttr<FunctionControlAttr>(FunctionControl::None)}});
  for (Capability capability :
       {Capability::Shader, Capability::Int8, Capability::Int16,
        Capability::Int64, Capability::Float64,
        Capability::StorageBuffer8BitAccess,
        Capability::StorageBuffer16BitAccess})
    require(capability);
}

void ModuleBuilder::finish(uint32_t workgroupSize, const DeviceInfo &device) {
  make("Return", nullptr, {});
  setInsertionPointAfter(function);
  auto entry = FlatSymbolRefAttr::get(name);
  make("EntryPoint", nullptr, {},
       {{"execution_model",
         getAttr<ExecutionModelAttr>(ExecutionModel::GLCompute)},
        {"fn", entry},
        {"interface", getArrayAttr(globals)}});
  auto setMode = [&](spirv::ExecutionMode mode, ArrayRef<int32_t> values) {
    make("ExecutionMode", nullptr, {},
         {{"fn", entry},
          {"execution_mode", getAttr<ExecutionModeAttr>(mode)},
          {"values", getI32ArrayAttr(values)}});
  };
  setMode(spirv::ExecutionMode::LocalSize,
          {static_cast<int32_t>(workgroupSize), 1, 1});
  for (int32_t width : {32, 64}) {
    if (device.canPreserveSignedZeroInfNan) {
      require(Capability::SignedZeroInfNanPreserve);
      setMode(spirv::ExecutionMode::SignedZeroInfNanPreserve, width);
    }
    if (device.canRoundToNearestEven) {
      require(Capability::RoundingModeRTE);
      setMode(spirv::ExecutionMode::RoundingModeRTE, width);
    }
  }

  if (usesVulkanMemoryModel)
    require(Capability::VulkanMemoryModel);
  module->setAttr("memory_model",
                  getAttr<MemoryModelAttr>(usesVulkanMemoryModel
                                               ? MemoryModel::Vulkan
                                               : MemoryModel::GLSL450));
  module->setAttr("vce_triple",
                  VerCapExtAttr::get(Version::V_1_5, capabilities.getArrayRef(),
                                     extensions.getArrayRef(), getContext()));
}

Value ModuleBuilder::make(StringRef opName, Type type, ValueRange operands,
                          Attributes attributes) {
  OperationState state(getLoc(), ("spirv." + opName).str(), operands, {},
                       attributes);
  if (type)
    state.addTypes(type);
  Operation *op = OpBuilder::create(state);
  return type ? op->getResult(0) : Value();
}

Value ModuleBuilder::constant(TypedAttr value) {
  return make("Constant", value.getType(), {}, {{"value", value}});
}

Value ModuleBuilder::constant(Type type, int64_t value) {
  return constant(getIntegerAttr(type, value));
}

Value ModuleBuilder::resize(Value value, unsigned width) {
  Type type = getIntegerType(width);
  return value.getType() == type ? value : make("UConvert", type, value);
}

Value ModuleBuilder::extract(Value vector, int32_t position) {
  return make("CompositeExtract",
              cast<VectorType>(vector.getType()).getElementType(), vector,
              {{"indices", getI32ArrayAttr(position)}});
}

Value ModuleBuilder::createGlobal(Type type, StorageClass storage,
                                  Attributes decorations) {
  Type pointer = PointerType::get(type, storage);
  StringAttr symbol = getStringAttr("global" + Twine(globals.size()));
  globals.push_back(FlatSymbolRefAttr::get(symbol));
  {
    InsertionGuard guard(*this);
    setInsertionPoint(function);
    SmallVector<NamedAttribute> attributes{{"sym_name", symbol},
                                           {"type", TypeAttr::get(pointer)}};
    llvm::append_range(attributes, decorations);
    make("GlobalVariable", nullptr, {}, attributes);
  }
  return make("mlir.addressof", pointer, {}, {{"variable", globals.back()}});
}

Value ModuleBuilder::createVariable(Type type) {
  InsertionGuard guard(*this);
  setInsertionPointToStart(&function->getRegion(0).front());
  return make(
      "Variable", PointerType::get(type, StorageClass::Function), {},
      {{"storage_class", getAttr<StorageClassAttr>(StorageClass::Function)}});
}

Value ModuleBuilder::getElement(Value pointer, ValueRange indices) {
  auto base = cast<PointerType>(pointer.getType());
  Type element = base.getPointeeType();
  // The members of every struct here share one type.
  for (size_t level = 0; level < indices.size(); ++level)
    element = cast<CompositeType>(element).getElementType(0);
  return make("AccessChain", PointerType::get(element, base.getStorageClass()),
              concat(pointer, indices));
}

SmallVector<NamedAttribute, 1> ModuleBuilder::getMemoryOperands(Value pointer,
                                                                StringRef key) {
  if (!usesVulkanMemoryModel ||
      cast<PointerType>(pointer.getType()).getStorageClass() !=
          StorageClass::Workgroup)
    return {};
  return {{key, getAttr<MemoryAccessAttr>(MemoryAccess::NonPrivatePointer)}};
}

Value ModuleBuilder::load(Value pointer) {
  return make("Load", cast<PointerType>(pointer.getType()).getPointeeType(),
              pointer, getMemoryOperands(pointer));
}

void ModuleBuilder::store(Value pointer, Value value) {
  make("Store", nullptr, {pointer, value}, getMemoryOperands(pointer));
}

void ModuleBuilder::branch(Block *target) {
  OperationState state(getLoc(), "spirv.Branch");
  state.addSuccessors(target);
  OpBuilder::create(state);
}

void ModuleBuilder::branch(Value condition, Block *whenTrue, Block *whenFalse) {
  OperationState state(getLoc(), "spirv.BranchConditional", condition, {});
  state.addAttribute("operandSegmentSizes", getDenseI32ArrayAttr({1, 0, 0}));
  state.addSuccessors({whenTrue, whenFalse});
  OpBuilder::create(state);
}

void ModuleBuilder::createSelection(Value condition,
                                    function_ref<void()> whenTrue,
                                    function_ref<void()> whenFalse) {
  InsertionGuard guard(*this);
  Region &region =
      createWithRegion("mlir.selection",
                       {{"selection_control", getAttr<SelectionControlAttr>(
                                                  SelectionControl::None)}})
          ->getRegion(0);
  Block *first = &region.emplaceBlock();
  Block *second = &region.emplaceBlock();
  Block *merge = &region.emplaceBlock();
  branch(condition, first, second);
  for (auto [block, emit] : {std::pair(first, whenTrue), {second, whenFalse}}) {
    setInsertionPointToEnd(block);
    emit();
    branch(merge);
  }
  setInsertionPointToEnd(merge);
  make("mlir.merge", nullptr, {});
}

void ModuleBuilder::createLoop(function_ref<Value()> test,
                               function_ref<void()> body) {
  InsertionGuard guard(*this);
  Region &region =
      createWithRegion(
          "mlir.loop",
          {{"loop_control", getAttr<LoopControlAttr>(LoopControl::None)}})
          ->getRegion(0);
  // The header stays empty, since it may hold no nested control flow.
  Block *header = &region.emplaceBlock();
  Block *testing = &region.emplaceBlock();
  Block *running = &region.emplaceBlock();
  Block *latch = &region.emplaceBlock();
  Block *merge = &region.emplaceBlock();
  branch(header);
  setInsertionPointToEnd(header);
  branch(testing);
  setInsertionPointToEnd(testing);
  branch(test(), running, merge);
  setInsertionPointToEnd(running);
  body();
  branch(latch);
  setInsertionPointToEnd(latch);
  branch(header);
  setInsertionPointToEnd(merge);
  make("mlir.merge", nullptr, {});
}
