// A language of `f32` numbers and arrays.
//
//   line    [name =] sum
//   sum     product {(+ | -) product}
//   product factor {(* | /) factor}
//   factor  number | name | -factor | (sum) | [sum, ...] | name(sum, ...)
//
// Operators and vyre's scalar functions, such as `exp` and `max`, work element
// by element. There are also `iota(length)`, `sum(array)` and `cumsum(array)`.

#ifndef ARRAYS_TRANSLATE_H
#define ARRAYS_TRANSLATE_H

#include <vyre/Program.h>

namespace arrays {

/// A program with no parameters, which returns the value of the last line.
/// Errors point into `file`.
vyre::Result<vyre::Program> translate(std::string_view text,
                                      const std::string &file);

} // namespace arrays

#endif // ARRAYS_TRANSLATE_H
