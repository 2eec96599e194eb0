#ifndef VYRE_BACKENDS_SPIRV_TRANSLATE_H
#define VYRE_BACKENDS_SPIRV_TRANSLATE_H

#include "backends/runtime/Plan.h"

namespace vyre::vulkan {

enum class Language : uint8_t { Glsl, Hlsl, Msl };

/// A SPIR-V kernel as source text, by SPIRV-Cross. Nothing certifies what
/// another compiler makes of it. Fails with `UnsupportedByBackend`, at the
/// kernel's place, if the language cannot say what the kernel does.
Result<std::string> translate(const plan::Kernel &kernel, Language language);

} // namespace vyre::vulkan

#endif // VYRE_BACKENDS_SPIRV_TRANSLATE_H
