#include "conform/cases/ExpressionProgram.h"

#include "dialects/Literal.h"
#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"

using namespace vyre;
using namespace vyre::conform;
using llvm::formatv;
using llvm::StringRef;

using Names = llvm::StringMap<std::string>;

/// Writes the statements for one position, and names their values.
class ExpressionProgram::Writer {
public:
  explicit Writer(ExpressionProgram &program) : program(program) {}

  void add(const Expression &expression, size_t number,
           llvm::ArrayRef<Pins> pins) {
    body += "    // " + expression.name + "\n";
    std::string value = pins.empty() ? evaluate(expression, number, {})
                                     : choose(expression, number, pins);
    Row row{expression.result, program.outputRows[expression.result]++};
    program.results.push_back(row);
    resultValues.push_back(value);
    if (!program.hasScalars)
      body += formatv("    store {0}, %out_{1}[{2}, %i] : {1}\n", value,
                      getName(row.type), constant(DataType::Index, row.number));
  }

  std::string finishWithScalars() {
    std::vector<std::string> parameters;
    for (auto [number, column] : llvm::enumerate(program.columns))
      parameters.push_back(
          formatv("%in{0}: {1}", number, getName(column.row.type)));
    std::vector<StringRef> types;
    types.reserve(program.results.size());
    for (const Row &row : program.results)
      types.emplace_back(getName(row.type));
    return formatv("vyre.func @main({0}) -> ({1}) {{\n{2}{3}"
                   "    return {4} : {1}\n}\n",
                   llvm::join(parameters, ", "), llvm::join(types, ", "),
                   constants, body, llvm::join(resultValues, ", "));
  }

  std::string finishWithLoop(bool isSerial) {
    std::vector<std::string> parameters;
    parameters.reserve(program.inputRows.size() + program.outputRows.size());
    for (auto [type, rows] : program.inputRows)
      parameters.push_back(
          formatv("%in_{0}: {0}[{1}, %n]", getName(type), rows));
    for (auto [type, rows] : program.outputRows)
      parameters.push_back(
          formatv("%out_{0}: write {0}[{1}, %n]", getName(type), rows));
    std::string loop = isSerial
                           ? formatv("  %end = while (%k = {0} : index) {{\n"
                                     "    %more = lt %k, %n : index\n"
                                     "    condition %more, %k : index\n"
                                     "  } do (%i : index) {{\n{2}"
                                     "    %next = add %i, {1} : index\n"
                                     "    yield %next : index\n  }\n",
                                     constant(DataType::Index, 0),
                                     constant(DataType::Index, 1), body)
                                 .str()
                           : "  map (%i) in (%n) {\n" + body + "  }\n";
    return formatv("vyre.func @main({0}) {{\n{1}{2}}\n",
                   llvm::join(parameters, ",\n    "), constants, loop);
  }

private:
  std::string constant(DataType type, uint64_t bits) {
    std::string name = formatv("%{0}_{1:x-}", getName(type), bits);
    if (defined.try_emplace(name).second)
      constants += formatv("  {0} = const {1} : {2}\n", name,
                           formatLiteral(bits, type), getName(type));
    return name;
  }

  /// Expressions with the same operands share the loads.
  std::string input(const Expression &expression, size_t number, StringRef role,
                    std::optional<size_t> operand) {
    auto [entry, isNew] =
        defined.try_emplace(getOperandKey(expression) + "/" + role.str());
    std::string &name = entry->second;
    if (!isNew)
      return name;
    DataType type = operand ? expression.operands[*operand] : DataType::U32;
    Row row{type, program.inputRows[type]++};
    name = formatv("%in{0}", program.columns.size());
    program.columns.push_back({row, number, operand});
    if (!program.hasScalars)
      body += formatv("    {0} = load %in_{1}[{2}, %i] : {1}\n", name,
                      getName(type), constant(DataType::Index, row.number));
    return name;
  }

  /// Copies the expression's body, with names of its own.
  std::string evaluate(const Expression &expression, size_t number,
                       const Pins &pins) {
    Names names;
    for (auto [position, type] : llvm::enumerate(expression.operands))
      for (char copy : StringRef(expression.hasCopies ? "xy" : "x")) {
        std::string role = copy + std::to_string(position);
        std::optional<uint64_t> pin =
            pins.empty() ? std::nullopt : pins[position];
        names[role] = pin ? constant(type, *pin)
                          : input(expression, number, role, position);
      }
    std::string prefix = formatv("%e{0}_", counter++);
    for (StringRef line :
         llvm::split(StringRef(expression.body).trim(), '\n')) {
      body += "    ";
      for (line = line.trim(); line.contains('%');) {
        auto [before, after] = line.split('%');
        StringRef name = after.take_while(
            [](char c) { return llvm::isAlnum(c) || c == '_'; });
        body += before;
        body += names.try_emplace(name, prefix + name.str()).first->second;
        line = after.drop_front(name.size());
      }
      body += line.str() + "\n";
    }
    return prefix + "r";
  }

  /// A chain of selects, since some drivers are slow to compile many stores.
  std::string choose(const Expression &expression, size_t number,
                     llvm::ArrayRef<Pins> pins) {
    std::string choice = input(expression, number, "choice", std::nullopt);
    std::string value = evaluate(expression, number, pins.front());
    for (size_t k : llvm::seq<size_t>(1, pins.size())) {
      std::string test = formatv("{0}_is{1}", choice, k);
      if (defined.try_emplace(test).second)
        body += formatv("    {0} = eq {1}, {2} : u32\n", test, choice,
                        constant(DataType::U32, k));
      std::string next = evaluate(expression, number, pins[k]);
      body += formatv("    {0}_or = select {1}, {0}, {2} : {3}\n", next, test,
                      value, getName(expression.result));
      value = next + "_or";
    }
    return value;
  }

  ExpressionProgram &program;
  std::string constants, body;
  std::vector<std::string> resultValues;
  Names defined;
  size_t counter = 0;
};

ExpressionProgram::ExpressionProgram(
    llvm::ArrayRef<const Expression *> expressions, Tables tables,
    Variant variant)
    : hasScalars(variant == Variant::Parameters) {
  Writer writer(*this);
  for (auto [number, expression] : llvm::enumerate(expressions))
    writer.add(*expression, number, tables[number]->pins);
  text = hasScalars ? writer.finishWithScalars()
                    : writer.finishWithLoop(variant == Variant::Serial);
}

Result<Arguments> ExpressionProgram::makeArguments(Tables tables, size_t start,
                                                   size_t count) const {
  auto getValue = [&](const Column &column, size_t position) -> uint64_t {
    const OperandTable &table = *tables[column.table];
    size_t tuple = (start + position) % table.tuples.size();
    return column.operand ? table.tuples[tuple][*column.operand]
                          : tuple % table.pins.size();
  };
  Arguments arguments;
  if (hasScalars) {
    for (const Column &column : columns)
      arguments.addScalar(column.row.type, getValue(column, 0));
    return arguments;
  }
  auto add = [&](DataType type, size_t rows) {
    return arguments.add(
        type, {static_cast<int64_t>(rows), static_cast<int64_t>(count)});
  };
  for (auto [type, rows] : inputRows) {
    VYRE_LET(buffer, add(type, rows));
    for (const Column &column : columns)
      if (column.row.type == type)
        for (size_t i : llvm::seq(count))
          buffer.setBits(static_cast<int64_t>(column.row.number * count + i),
                         getValue(column, i));
  }
  for (auto [type, rows] : outputRows)
    VYRE_TRY(add(type, rows));
  return arguments;
}

uint64_t ExpressionProgram::getResult(Outputs outputs, size_t expression,
                                      size_t position) const {
  if (hasScalars)
    return outputs[columns.size() + expression].getBits();
  const Row &row = results[expression];
  const Buffer &buffer =
      outputs[inputRows.size() +
              std::distance(outputRows.begin(), outputRows.find(row.type))];
  return buffer.getBits(
      static_cast<int64_t>(row.number * buffer.getShape()[1] + position));
}

std::string ExpressionProgram::describePlace(size_t expression,
                                             size_t position) const {
  if (hasScalars)
    return formatv("result {0}", expression);
  const Row &row = results[expression];
  return formatv("out_{0}[{1}, {2}]", getName(row.type), row.number, position);
}
