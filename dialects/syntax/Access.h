// The syntax of an access to one element:  %value, %buffer[%i, %j] : f32

#ifndef VYRE_DIALECTS_SYNTAX_ACCESS_H
#define VYRE_DIALECTS_SYNTAX_ACCESS_H

#include "dialects/syntax/Elements.h"

namespace vyre::syntax {

struct ParsedAccess {
  mlir::Type type;
  llvm::SmallVector<mlir::Value> values;
  /// Exactly one.
  llvm::SmallVector<mlir::Value> buffer;
  llvm::SmallVector<mlir::Value> indices;
};

mlir::ParseResult parseAccess(Parser &parser, unsigned valueCount,
                              ParsedAccess &access);
void printAccess(Printer &printer, mlir::ValueRange values, mlir::Value buffer,
                 mlir::ValueRange indices);

} // namespace vyre::syntax

#endif // VYRE_DIALECTS_SYNTAX_ACCESS_H
