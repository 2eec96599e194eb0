#include "backends/BackendKind.h"
#include "backends/spirv/Spirv.h"
#include "dialects/Diagnostics.h"
#include "ir/core/Try.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Target/SPIRV/Serialization.h"

#include <spirv-tools/libspirv.hpp>
#include <spirv_cross/spirv_cross_c.h>

using namespace vyre;

/// Runs `use` with SPIRV-Tools, and turns its failure into an error.
static Status withTools(llvm::function_ref<bool(spvtools::SpirvTools &)> use) {
  std::string messages;
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_2);
  tools.SetMessageConsumer([&](spv_message_level_t, const char *,
                               const spv_position_t &,
                               const char *message) { messages += message; });
  if (use(tools))
    return {};
  return Error{ErrorCode::Internal, "invalid SPIR-V: " + messages};
}

Result<std::string> vulkan::disassemble(const plan::SpirvKernel &kernel) {
  std::string text;
  VYRE_TRY(withTools([&](spvtools::SpirvTools &tools) {
    return tools.Disassemble(kernel.words, &text);
  }));
  return text;
}

/// Reads the pipeline layout from a module, so that the two cannot differ.
static Status reflect(llvm::ArrayRef<uint32_t> words,
                      plan::SpirvKernel &kernel) {
  spvc_context context = nullptr;
  if (spvc_context_create(&context) != SPVC_SUCCESS)
    return Error{ErrorCode::OutOfMemory, "cannot start SPIRV-Cross"};
  std::unique_ptr<spvc_context_s, void (*)(spvc_context)> owner(
      context, spvc_context_destroy);
  spvc_parsed_ir parsed = nullptr;
  spvc_compiler compiler = nullptr;
  spvc_resources resources = nullptr;
  const spvc_reflected_resource *buffers = nullptr, *push = nullptr;
  size_t bufferCount = 0, pushCount = 0, pushBytes = 0;
  if (spvc_context_parse_spirv(context, words.data(), words.size(), &parsed) ||
      spvc_context_create_compiler(context, SPVC_BACKEND_NONE, parsed,
                                   SPVC_CAPTURE_MODE_TAKE_OWNERSHIP,
                                   &compiler) ||
      spvc_compiler_create_shader_resources(compiler, &resources) ||
      spvc_resources_get_resource_list_for_type(
          resources, SPVC_RESOURCE_TYPE_STORAGE_BUFFER, &buffers,
          &bufferCount) ||
      spvc_resources_get_resource_list_for_type(
          resources, SPVC_RESOURCE_TYPE_PUSH_CONSTANT, &push, &pushCount) ||
      (pushCount != 0 &&
       spvc_compiler_get_declared_struct_size(
           compiler,
           spvc_compiler_get_type_handle(compiler, push->base_type_id),
           &pushBytes)))
    return Error{ErrorCode::Internal,
                 std::string("SPIRV-Cross: ") +
                     spvc_context_get_last_error_string(context)};

  for (const spvc_reflected_resource &buffer : std::span(buffers, bufferCount))
    kernel.bindings.push_back(spvc_compiler_get_decoration(
        compiler, buffer.id, SpvDecorationBinding));
  kernel.pushBytes = static_cast<uint32_t>(pushBytes);
  return {};
}

static Result<std::vector<uint32_t>>
serializeModule(mlir::spirv::ModuleOp code) {
  DiagnosticCollector diagnostics(code.getContext());
  llvm::SmallVector<uint32_t> words;
  if (failed(mlir::spirv::serialize(code, words, {.emitSymbolName = false})))
    return diagnostics.takeError(ErrorCode::Internal);
  return std::vector(words.begin(), words.end());
}

Status vulkan::serializeKernels(mlir::ModuleOp module, plan::Plan &plan) {
  for (auto [kernel, code] :
       llvm::zip_equal(plan.kernels, module.getOps<mlir::spirv::ModuleOp>())) {
    VYRE_LET(words, serializeModule(code));
    // Debian 12's SPIRV-Tools and SPIRV-Cross predate cooperative matrices.
    if (shouldVerifyStages() &&
        !llvm::is_contained(code.getVceTriple()->getCapabilities(),
                            mlir::spirv::Capability::CooperativeMatrixKHR))
      VYRE_TRY(withTools(
          [&](spvtools::SpirvTools &tools) { return tools.Validate(words); }));

    // Reflection needs only the declarations, and is quicker without the code.
    mlir::Block &body = (*code.getOps<mlir::spirv::FuncOp>().begin()).front();
    while (mlir::Operation *last = body.back().getPrevNode())
      last->erase();
    VYRE_LET(declarations, serializeModule(code));
    plan::SpirvKernel result{std::move(words), {}};
    VYRE_TRY(reflect(declarations, result));
    kernel.code = std::move(result);
  }
  return {};
}
