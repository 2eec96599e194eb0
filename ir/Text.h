#ifndef VYRE_IR_TEXT_H
#define VYRE_IR_TEXT_H

#include <vyre/Program.h>

namespace vyre {

/// The deepest that brackets or regions may nest in a program.
inline constexpr unsigned maxNesting = 256;

/// Reads program text, which errors call `name`.
Result<Program> parseText(std::string_view text, std::string_view name);

} // namespace vyre

#endif // VYRE_IR_TEXT_H
