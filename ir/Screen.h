#ifndef VYRE_IR_SCREEN_H
#define VYRE_IR_SCREEN_H

#include <vyre/Error.h>

namespace vyre {

/// Refuses the text that MLIR's parser must not see, with an error located in
/// `name`.
///
/// That parser recurses at each bracket, sizes tables by numbers in the text,
/// and has a general syntax for ops, types and attributes that can build things
/// of any depth and size. spec/text.md uses none of that syntax, whose names
/// are not permanent.
Status screenText(std::string_view text, std::string_view name);

} // namespace vyre

#endif // VYRE_IR_SCREEN_H
