#include "backends/spirv/Translate.h"

#include <spirv_cross/spirv_cross_c.h>

#include <algorithm>
#include <cstring>

using namespace vyre;

namespace {
struct Dialect {
  const char *name;
  spvc_backend backend;
  std::vector<std::pair<spvc_compiler_option, unsigned>> options;
};
} // namespace

/// The oldest versions that have 64-bit and 16-bit integers, and subgroups.
static Dialect getDialect(vulkan::Language language) {
  switch (language) {
  case vulkan::Language::Hlsl:
    return {"HLSL",
            SPVC_BACKEND_HLSL,
            {{SPVC_COMPILER_OPTION_HLSL_SHADER_MODEL, 62},
             {SPVC_COMPILER_OPTION_HLSL_ENABLE_16BIT_TYPES, 1}}};
  case vulkan::Language::Msl:
    return {
        "MSL",
        SPVC_BACKEND_MSL,
        {{SPVC_COMPILER_OPTION_MSL_VERSION, SPVC_MAKE_MSL_VERSION(2, 3, 0)}}};
  case vulkan::Language::Glsl:
    break;
  }
  return {"GLSL",
          SPVC_BACKEND_GLSL,
          {{SPVC_COMPILER_OPTION_GLSL_VERSION, 450},
           {SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS, 1}}};
}

Result<std::string> vulkan::translate(const plan::Kernel &kernel,
                                      Language language) {
  spvc_context context = nullptr;
  if (spvc_context_create(&context) != SPVC_SUCCESS)
    return Error{ErrorCode::OutOfMemory, "cannot start SPIRV-Cross"};
  std::unique_ptr<spvc_context_s, void (*)(spvc_context)> owner(
      context, spvc_context_destroy);

  Dialect dialect = getDialect(language);
  const std::vector<uint32_t> &words =
      std::get<plan::SpirvKernel>(kernel.code).words;
  spvc_parsed_ir parsed = nullptr;
  spvc_compiler compiler = nullptr;
  spvc_compiler_options options = nullptr;
  const char *source = nullptr;
  if (spvc_context_parse_spirv(context, words.data(), words.size(), &parsed) ||
      spvc_context_create_compiler(context, dialect.backend, parsed,
                                   SPVC_CAPTURE_MODE_TAKE_OWNERSHIP,
                                   &compiler) ||
      spvc_compiler_create_compiler_options(compiler, &options) ||
      std::ranges::any_of(dialect.options,
                          [&](const auto &option) {
                            return spvc_compiler_options_set_uint(
                                       options, option.first, option.second) !=
                                   SPVC_SUCCESS;
                          }) ||
      spvc_compiler_install_compiler_options(compiler, options) ||
      spvc_compiler_compile(compiler, &source))
    return Error{ErrorCode::UnsupportedByBackend,
                 std::string("SPIRV-Cross cannot write this kernel in ") +
                     dialect.name + ": " +
                     spvc_context_get_last_error_string(context),
                 kernel.location};
  // SPIRV-Cross refuses it only in a buffer.
  if (language == Language::Msl && std::strstr(source, "double"))
    return Error{ErrorCode::UnsupportedByBackend,
                 "this kernel uses f64, which MSL lacks", kernel.location};
  return std::string(source);
}
