#ifndef VYRE_IR_SCREEN_H
#define VYRE_IR_SCREEN_H

#include <vyre/Error.h>

namespace vyre {

enum class TextKind : uint8_t { Vyre, Upstream };

/// Refuses UTF-16, MLIR's bytecode and other binary files.
Status checkIsText(std::string_view text, std::string_view name);

/// Upstream if the first function is a `func.func`.
TextKind getTextKind(std::string_view text);

/// Refuses the text that MLIR's parser must not see, with an error located in
/// `name`.
///
/// That parser recurses at each bracket, sizes tables by numbers in the text,
/// and has a general syntax for ops, types and attributes that can build things
/// of any depth and size. spec/text.md uses none of that syntax, whose names
/// are not permanent. Upstream text needs it, and is held to limits instead,
/// and to the guards of ir/ScreenFaults.h.
Status screenText(std::string_view text, std::string_view name, TextKind kind);

/// The same for upstream text that a tool parses in parts. A part starts right
/// after each `marker`, even in a comment or a string.
Status screenParts(std::string_view text, std::string_view name,
                   std::string_view marker);

} // namespace vyre

#endif // VYRE_IR_SCREEN_H
