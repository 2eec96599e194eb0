#ifndef VYRE_PROGRAM_H
#define VYRE_PROGRAM_H

#include <vyre/Signature.h>
#include <vyre/Spec.h>

namespace vyre {

/// A verified set of functions. It never changes; copies are cheap, and any
/// number of threads may use one.
///
/// Where an `entry` is asked for, an empty name means `main` if there is one,
/// and otherwise the only function that no other calls and that is no variant.
class Program {
public:
  /// Reads text, upstream MLIR or .vyb, by content. Errors call it `name`.
  static Result<Program> parse(std::string_view bytes, std::string_view name);
  /// Reads a program from a file; "-" is standard input.
  static Result<Program> load(const std::string &path);

  /// Text that `parse` reads back.
  std::string print() const;
  /// The .vyb file, which every later release reads. Locations let its errors
  /// name the source; without them the bytes depend on the program alone.
  std::string encode(bool withLocations = true) const;

  /// The same functions, with `permissions` granted as well.
  Result<Program> allow(std::span<const Permission> permissions) const;
  Result<Program> allow(std::initializer_list<Permission> permissions) const {
    return allow(std::span(permissions));
  }

  Result<Signature> getSignature(std::string_view entry = {}) const;

  /// Why the entry may give different bytes on different backends; nothing if
  /// it is deterministic.
  Result<std::optional<Note>>
  findNondeterminism(std::string_view entry = {}) const;

private:
  friend struct ProgramAccess;
  struct Storage;
  explicit Program(std::shared_ptr<const Storage> storage)
      : storage(std::move(storage)) {}

  std::shared_ptr<const Storage> storage;
};

} // namespace vyre

#endif // VYRE_PROGRAM_H
