// The pieces that the ops' parsers and printers share.

#ifndef VYRE_DIALECTS_SYNTAX_ELEMENTS_H
#define VYRE_DIALECTS_SYNTAX_ELEMENTS_H

#include "dialects/Ops.h"

namespace vyre::syntax {

using Parser = mlir::OpAsmParser;
using Printer = mlir::OpAsmPrinter;
using Operands = llvm::SmallVector<Parser::UnresolvedOperand>;
using Arguments = llvm::SmallVector<Parser::Argument>;
using Types = llvm::SmallVector<mlir::Type>;

/// `u32`, or an alias of a scalar type.
mlir::ParseResult parseScalarType(Parser &parser, mlir::Type &type);
/// `: u32`
mlir::ParseResult parseColonScalarType(Parser &parser, mlir::Type &type);
/// `u32` or `u32[?, ?]`
mlir::ParseResult parseType(Parser &parser, mlir::Type &type);
/// `: u32[?, ?]`
mlir::ParseResult parseColonBufferType(Parser &parser, BufferType &type);
/// Fails with a located error if the rank is above the limit.
mlir::ParseResult getBufferType(Parser &parser, mlir::Type element, size_t rank,
                                mlir::Type &type);
void printTypes(Printer &printer, mlir::TypeRange types);

/// Nothing, `-> f32` or `-> (f32, u32)`
mlir::ParseResult parseResultTypes(Parser &parser, Types &types);
void printResultTypes(Printer &printer, mlir::TypeRange types);

/// Nothing, or `%a, %b : f32, u32`; appends to the op's operands.
mlir::ParseResult parseTypedOperands(Parser &parser,
                                     mlir::OperationState &state, Types &types);
void printTypedOperands(Printer &printer, mlir::ValueRange values);

/// A delimited list of `index` operands; appends to the op's operands.
mlir::ParseResult
parseIndices(Parser &parser, mlir::OperationState &state, int32_t &count,
             Parser::Delimiter delimiter = Parser::Delimiter::Square);

/// `[1, 0]`, or with another delimiter.
mlir::ParseResult
parseIntegers(Parser &parser, mlir::DenseI64ArrayAttr &integers,
              Parser::Delimiter delimiter = Parser::Delimiter::Square);

/// Consumes a literal of `const`, whose type is not yet known. `text` points
/// into the source.
mlir::ParseResult parseLiteralText(Parser &parser, llvm::StringRef &text);
mlir::ParseResult convertLiteral(Parser &parser, llvm::StringRef text,
                                 mlir::Type type, uint64_t &bits);

/// `(%a, %b)`, which must name one argument for each of `types`; appends.
mlir::ParseResult parseArguments(Parser &parser, mlir::TypeRange types,
                                 Arguments &arguments);
void printArguments(Printer &printer, mlir::ValueRange arguments);

/// Adds a region to the op, and ends it with an empty `yield` if it has no
/// terminator.
mlir::ParseResult parseBody(Parser &parser, mlir::OperationState &state,
                            const Arguments &arguments = {});
void printBody(Printer &printer, mlir::Region &region);

/// Records how many operands each of the op's groups has.
void setOperandSegments(mlir::OperationState &state,
                        llvm::ArrayRef<int32_t> sizes);

} // namespace vyre::syntax

#endif // VYRE_DIALECTS_SYNTAX_ELEMENTS_H
