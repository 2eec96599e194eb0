#ifndef VYRE_BACKENDS_SPIRV_MODULEBUILDER_H
#define VYRE_BACKENDS_SPIRV_MODULEBUILDER_H

#include "backends/runtime/DeviceInfo.h"
#include "dialects/Builder.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVTypes.h"

namespace vyre::vulkan {

/// Builds a `spirv.module` with one compute entry point.
///
/// Ops are named by strings, which suits the lowering's tables and spares the
/// build the dialect's op header, the slowest in MLIR. Values cross control
/// flow through function variables, which every driver promotes to registers.
class ModuleBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using Value = mlir::Value;
  using ValueRange = mlir::ValueRange;
  using Type = mlir::Type;
  using Attributes = llvm::ArrayRef<mlir::NamedAttribute>;

  /// Creates the module before `anchor`, and moves into its function.
  ModuleBuilder(mlir::Operation *anchor, llvm::StringRef name);
  /// Ends the function, and declares the entry point and the capabilities.
  void finish(uint32_t workgroupSize, const DeviceInfo &device);

  /// `spirv.<name>`; a null type means no result.
  Value make(llvm::StringRef name, Type type, ValueRange operands,
             Attributes attributes = {});
  /// The same, with the type of the last operand.
  Value apply(llvm::StringRef name, ValueRange operands) {
    return make(name, operands.back().getType(), operands);
  }
  Value constant(mlir::TypedAttr value);
  Value constant(Type type, int64_t value);
  Value int32(int64_t value) { return constant(getI32Type(), value); }
  /// Truncates or zero-extends an integer.
  Value resize(Value value, unsigned width);
  Value extract(Value vector, int32_t position);

  /// These return a pointer to the new variable.
  Value createGlobal(Type type, mlir::spirv::StorageClass storage,
                     Attributes decorations = {});
  Value createVariable(Type type);
  Value getElement(Value pointer, ValueRange indices);
  Value load(Value pointer);
  void store(Value pointer, Value value);

  void createSelection(Value condition, llvm::function_ref<void()> whenTrue,
                       llvm::function_ref<void()> whenFalse);
  /// Runs `test`, and while that gives true, `body`.
  void createLoop(llvm::function_ref<Value()> test,
                  llvm::function_ref<void()> body);

  void require(mlir::spirv::Capability capability) {
    capabilities.insert(capability);
  }
  void require(mlir::spirv::Extension extension) {
    extensions.insert(extension);
  }

  /// Cooperative matrices need the Vulkan memory model. Under it, only accesses
  /// that say so are ordered by barriers. Set it before emitting any.
  bool usesVulkanMemoryModel = false;
  llvm::SmallVector<mlir::NamedAttribute, 1>
  getMemoryOperands(Value pointer, llvm::StringRef name = "memory_access");

private:
  mlir::Operation *createWithRegion(llvm::StringRef name,
                                    Attributes attributes);
  void branch(mlir::Block *target);
  void branch(Value condition, mlir::Block *whenTrue, mlir::Block *whenFalse);

  mlir::StringAttr name;
  mlir::Operation *module, *function;
  llvm::SmallVector<mlir::Attribute> globals;
  llvm::SetVector<mlir::spirv::Capability> capabilities;
  llvm::SetVector<mlir::spirv::Extension> extensions;
};

} // namespace vyre::vulkan

#endif // VYRE_BACKENDS_SPIRV_MODULEBUILDER_H
