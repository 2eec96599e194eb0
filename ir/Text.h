#ifndef VYRE_IR_TEXT_H
#define VYRE_IR_TEXT_H

#include <vyre/Program.h>

namespace vyre {

/// Reads the text of spec/text.md or of spec/import.md, which errors call
/// `name`.
Result<Program> parseText(std::string_view text, std::string_view name);

} // namespace vyre

#endif // VYRE_IR_TEXT_H
