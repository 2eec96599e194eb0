#ifndef VYRE_DIALECTS_SOURCELIBRARY_H
#define VYRE_DIALECTS_SOURCELIBRARY_H

#include "dialects/Ops.h"

#include <map>

namespace vyre {

/// Functions written in vyre text and built into the compiler.
///
/// A file is parsed once for each type at which it is asked for, with four
/// aliases: `!T` is that type, `!U` the unsigned type of its width, `!A` the
/// type to compute in (`f32` for `f16` and `bf16`, else `!T`), and `!W` the
/// unsigned type of that one's width.
///
/// A call to a `@name` that the file lacks goes to `@name.<A>` or, failing
/// that, to `@name.float` or `@name.integer`. So one algorithm can serve
/// several types, each with constants of its own. A line `// include Name`
/// brings in the functions of another file.
///
/// The library owns what it parses. One thread uses it at a time.
class SourceLibrary {
public:
  struct File {
    llvm::StringRef name;
    llvm::StringRef text;
  };

  SourceLibrary(mlir::MLIRContext *context, llvm::ArrayRef<File> files)
      : context(context), files(files) {}

  /// The library of the compositions in `dialects/compositions`.
  static SourceLibrary getCompositions(mlir::MLIRContext *context);

  /// The first that a file has of `@name.<type>`, `@name.narrow` (for `f16` and
  /// `bf16`) and `@name`. If there is none, or the file is
  /// invalid, emits an error and returns null.
  FuncOp lookup(llvm::StringRef file, llvm::StringRef name, DataType type);

  /// The function that defines an op whose record names a composition.
  FuncOp lookup(const OpInfo &info, DataType type) {
    return lookup(info.composition, info.name, type);
  }

private:
  mlir::MLIRContext *context;
  llvm::ArrayRef<File> files;
  std::map<std::pair<const File *, DataType>, mlir::OwningOpRef<mlir::ModuleOp>>
      modules;
};

/// The unsigned integer type of the same width as a number.
DataType getUnsignedType(DataType type);

} // namespace vyre

#endif // VYRE_DIALECTS_SOURCELIBRARY_H
