#ifndef VYRE_COMPOSE_H
#define VYRE_COMPOSE_H

#include <vyre/Program.h>

namespace vyre {

/// Hands something of one program to a parameter of the next.
struct Link {
  /// A parameter of the first program, or the position of one of its results,
  /// such as "0".
  std::string from;
  /// A parameter of the second program.
  std::string to;
  /// Whether the caller still sees it. Otherwise a `write` parameter becomes a
  /// zeroed temporary, which fusion may remove, and a result is not returned.
  /// Any other parameter is always kept.
  bool keep = false;
};

/// A program whose `main` runs the default entry of `first` and then that of
/// `second`. Compiling it fuses the two. Each keeps its own permissions, and so
/// its bytes.
///
/// The parameters are those of `first` and then the unlinked ones of `second`,
/// and likewise the results. Linked axes share a size. A name of `second` that
/// is taken gets a suffix, starting with "_2".
///
/// Fails with `TypeMismatch` or `ShapeMismatch` if the ends of a link differ,
/// with `AliasedArguments` if `second` would write a buffer that has two names,
/// and with `InvalidArgument` if a link names nothing, a parameter is linked to
/// twice, no parameter gives the size of a temporary, or just one of the
/// programs allows `flush`.
Result<Program> compose(const Program &first, const Program &second,
                        const std::vector<Link> &links);

} // namespace vyre

#endif // VYRE_COMPOSE_H
