// The program that evaluates a list of expressions.

#ifndef VYRE_CONFORM_CASES_EXPRESSIONPROGRAM_H
#define VYRE_CONFORM_CASES_EXPRESSIONPROGRAM_H

#include "conform/cases/Operands.h"

namespace vyre::conform {

/// Takes one tuple for each expression at each of `n` positions. Values of one
/// type are rows of one buffer, since a device may limit a kernel's buffers.
/// In the `Parameters` variant they are scalars instead, and `n` is 1.
class ExpressionProgram {
public:
  /// One table for each expression.
  using Tables = llvm::ArrayRef<std::shared_ptr<const OperandTable>>;

  /// Only the pins of `tables` matter to the text.
  ExpressionProgram(llvm::ArrayRef<const Expression *> expressions,
                    Tables tables, Variant variant);

  const std::string &getText() const { return text; }

  /// Arguments for `count` tuples from `start`. Shorter tables repeat.
  Result<Arguments> makeArguments(Tables tables, size_t start,
                                  size_t count) const;

  /// What an expression gave at one position of a run.
  uint64_t getResult(Outputs outputs, size_t expression, size_t position) const;
  /// Where that is, such as "out_f32[2, 17]".
  std::string describePlace(size_t expression, size_t position) const;

private:
  struct Row {
    DataType type;
    size_t number;
  };
  /// A row of input, and where its values come from.
  struct Column {
    Row row;
    size_t table;
    /// Unset for the row that chooses among the pins.
    std::optional<size_t> operand;
  };
  class Writer;

  bool hasScalars;
  std::vector<Column> columns;
  std::vector<Row> results;
  std::map<DataType, size_t> inputRows, outputRows;
  std::string text;
};

} // namespace vyre::conform

#endif // VYRE_CONFORM_CASES_EXPRESSIONPROGRAM_H
