#include "conform/cases/Expression.h"

#include "conform/cases/ExpressionProgram.h"
#include "conform/cases/Values.h"

#include "llvm/ADT/StringExtras.h"

using namespace vyre;
using namespace vyre::conform;

namespace {
struct VariantInfo {
  Variant variant;
  llvm::StringRef name;
  /// Variants with the same program share one compile.
  Variant program;
  /// How many tuples each run takes, repeated as needed.
  std::vector<size_t> runLengths;
};

/// One case: an expression of the batch, in one variant.
struct Member {
  size_t expression;
  const VariantInfo *variant;
};

/// What the runs of one variant share.
struct Pass {
  std::shared_ptr<const ExpressionProgram> program;
  std::vector<const Expression *> expressions;
  std::vector<std::shared_ptr<const OperandTable>> tables;
  /// The selected cases, each with its position in `expressions`.
  std::vector<std::pair<size_t, size_t>> cases;
};

class ExpressionBatch : public Batch {
public:
  void add(const Expression &expression,
           llvm::ArrayRef<const VariantInfo *> variants);
  Result<Trial> build(Selection selection, uint64_t seed) const override;
  bool hasOneProgram() const override { return false; }

private:
  std::vector<Expression> expressions;
  std::vector<Member> members;
};
} // namespace

static llvm::ArrayRef<VariantInfo> getVariantInfos() {
  // Serial runs are short because a driver may cap an invocation's loop trips.
  static const VariantInfo infos[] = {
      {Variant::Vector, "vector", Variant::Vector, {SIZE_MAX}},
      {Variant::Tail, "tail", Variant::Vector, {3, 7, 1, 11, 15, 2, 31, 63}},
      {Variant::CallerMode, "caller-mode", Variant::Vector, {SIZE_MAX}},
      {Variant::Serial, "serial", Variant::Serial, {20}},
      {Variant::Parameters, "parameters", Variant::Parameters, {1}},
      {Variant::Constants, "constants", Variant::Constants, {SIZE_MAX}},
      {Variant::OneConstant, "one-constant", Variant::OneConstant, {SIZE_MAX}},
      {Variant::Law, "law", Variant::Law, {SIZE_MAX}},
  };
  return infos;
}

static Track getTrack(const Expression &expression) {
  return llvm::any_of(expression.operands, isFloat)
             ? Track::Float
             : getTrack(expression.result);
}

static bool suits(const Expression &expression, Variant variant) {
  switch (variant) {
  case Variant::CallerMode:
    return getTrack(expression) == Track::Float;
  case Variant::OneConstant:
    return expression.operands.size() > 1;
  case Variant::Parameters:
    return !expression.isLarge;
  default:
    return true;
  }
}

static std::string describeOperands(const Expression &expression,
                                    const OperandTable &table, size_t tuple) {
  std::vector<std::string> parts;
  for (auto [position, type] : llvm::enumerate(expression.operands)) {
    bool isConstant =
        !table.pins.empty() && table.pins[tuple % table.pins.size()][position];
    parts.push_back((isConstant ? "const " : "") +
                    describeValue(type, table.tuples[tuple][position]));
  }
  return llvm::join(parts, ", ");
}

/// Says what is wrong with one result, or nothing.
static std::optional<std::string> findFault(const Expression &expression,
                                            const OperandTable &table,
                                            size_t tuple, uint64_t actual,
                                            uint64_t reference) {
  auto describe = [&](uint64_t bits) {
    return describeValue(expression.result, bits);
  };
  if (expression.bound) {
    std::optional<std::string> excess = expression.bound(
        toDouble(expression.operands[0], table.tuples[tuple][0]),
        toDouble(expression.result, actual));
    if (excess)
      return "got " + describe(actual) + ", " + *excess;
    return std::nullopt;
  }
  llvm::ArrayRef<uint64_t> known = expression.expected;
  uint64_t expected = known.empty() ? reference : known[tuple % known.size()];
  if (reference != expected)
    return "expected " + describe(expected) + ", but the REFERENCE gives " +
           describe(reference);
  if (actual != expected)
    return "expected " + describe(expected) + ", got " + describe(actual);
  return std::nullopt;
}

static void judge(const Pass &pass, size_t row, size_t start, size_t count,
                  Outputs actual, Outputs reference, Evidence &evidence) {
  const Expression &expression = *pass.expressions[row];
  const OperandTable &table = *pass.tables[row];
  std::vector<uint64_t> results;
  for (size_t i = 0; i < count && start + i < table.tuples.size(); ++i) {
    results.push_back(pass.program->getResult(actual, row, i));
    if (std::optional<std::string> fault =
            findFault(expression, table, start + i, results.back(),
                      pass.program->getResult(reference, row, i)))
      evidence.addWrong([&] {
        return llvm::formatv("of {0}: {1}, at {2} with n = {3}",
                             describeOperands(expression, table, start + i),
                             *fault, pass.program->describePlace(row, i), count)
            .str();
      });
  }
  evidence.checked += results.size();
  if (!expression.bound && !results.empty())
    evidence.addToHash(std::as_bytes(std::span(results)));
}

static void addRuns(Trial &trial, const std::shared_ptr<const Pass> &pass,
                    const VariantInfo &variant) {
  size_t total = 0;
  for (auto [id, row] : pass->cases)
    total = std::max(total, pass->tables[row]->tuples.size());
  for (size_t start = 0, turn = 0; start < total; ++turn) {
    size_t count = std::min(
        variant.runLengths[turn % variant.runLengths.size()], total - start);
    Run &run = trial.runs.emplace_back();
    llvm::append_range(run.cases, llvm::make_first_range(pass->cases));
    run.hasOddFloatMode = variant.variant == Variant::CallerMode;
    run.makeArguments = [=] {
      return pass->program->makeArguments(pass->tables, start, count);
    };
    run.judge = [=](Outputs actual, Outputs reference,
                    std::map<size_t, Evidence> &evidence) {
      for (auto [id, row] : pass->cases)
        judge(*pass, row, start, count, actual, reference, evidence[id]);
    };
    start += count;
  }
}

void ExpressionBatch::add(const Expression &expression,
                          llvm::ArrayRef<const VariantInfo *> variants) {
  for (const VariantInfo *variant : variants) {
    members.push_back({expressions.size(), variant});
    cases.push_back({expression.name + "/" + variant->name.str(),
                     {expression.subject},
                     expression.level,
                     getTrack(expression)});
  }
  expressions.push_back(expression);
}

Result<Trial> ExpressionBatch::build(Selection selection, uint64_t seed) const {
  std::vector<const Expression *> rows;
  std::map<const VariantInfo *, Pass> passes;
  for (size_t id : selection) {
    const Expression *expression = &expressions[members[id].expression];
    if (rows.empty() || rows.back() != expression)
      rows.push_back(expression);
    passes[members[id].variant].cases.emplace_back(id, rows.size() - 1);
  }

  Trial trial;
  std::shared_ptr<const ExpressionProgram> program;
  for (auto &[variant, pass] : passes) {
    llvm::StringMap<std::shared_ptr<const OperandTable>> tables;
    for (const Expression *expression : rows) {
      auto &table = tables[getOperandKey(*expression)];
      if (!table)
        table = std::make_shared<OperandTable>(
            makeOperands(*expression, variant->variant, seed));
      pass.tables.push_back(table);
    }
    if (!program)
      program = std::make_shared<ExpressionProgram>(rows, pass.tables,
                                                    variant->program);
    pass.program = program;
    pass.expressions = rows;
    addRuns(trial, std::make_shared<Pass>(std::move(pass)), *variant);
  }
  trial.program = program->getText();
  return trial;
}

void conform::addExpressions(Suite &suite,
                             llvm::ArrayRef<Expression> expressions,
                             llvm::ArrayRef<Variant> variants) {
  std::map<std::pair<Variant, bool>, std::unique_ptr<ExpressionBatch>> batches;
  for (const Expression &expression : expressions) {
    std::map<Variant, std::vector<const VariantInfo *>> byProgram;
    for (const VariantInfo &info : getVariantInfos())
      if (llvm::is_contained(variants, info.variant) &&
          suits(expression, info.variant))
        byProgram[info.program].push_back(&info);
    for (const auto &[program, infos] : byProgram) {
      auto &batch = batches[{program, program == Variant::Vector &&
                                          hasLongTable(expression)}];
      if (!batch)
        batch = std::make_unique<ExpressionBatch>();
      batch->add(expression, infos);
    }
  }
  for (auto &[key, batch] : batches)
    suite.push_back(std::move(batch));
}
