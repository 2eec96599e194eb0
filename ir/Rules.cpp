// A rule is a finite automaton, which reads the ops from the entry down. A
// function is walked once for each state in which a call reaches it, and not
// once for each chain of calls, of which there may be exponentially many.

#include <vyre/Rules.h>

#include "dialects/Diagnostics.h"
#include "dialects/analysis/Accesses.h"
#include "dialects/verifier/OpNeeds.h"
#include "ir/Module.h"
#include "ir/core/File.h"
#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace vyre;
using llvm::StringRef;
using mlir::Operation;

/// A path can still be written that has exponentially many states.
static constexpr uint64_t maxRepeatedSteps = 100'000'000;
static constexpr size_t maxListedRejections = 20;

namespace {
/// One of a step's alternatives. Each part that is set must hold.
struct Test {
  Opcode opcode = Opcode::None;
  StringRef function = {};
  Needs needs = {};
};

/// An op as a test sees it.
struct Subject {
  Opcode opcode;
  /// The entry's own name, or a call's callee.
  StringRef function;
  Needs needs;

  bool passes(const Test &test) const {
    Needs joined = needs;
    joined.join(test.needs);
    return (test.opcode == Opcode::None || test.opcode == opcode) &&
           (test.function.empty() || test.function == function) &&
           joined == needs;
  }
};

struct Step {
  /// `**`, which is any number of ops.
  bool isGap = false;
  bool isNegated = false;
  std::vector<Test> tests = {};
};

using Path = std::vector<Step>;
} // namespace

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

static bool addNeed(StringRef name, Needs &needs) {
  auto addIfNamed = [&](auto what) {
    bool isNamed = StringRef(getName(what)) == name;
    if (isNamed)
      needs.add(what);
    return isNamed;
  };
  return llvm::any_of(getDataTypes(), addIfNamed) ||
         llvm::any_of(getCapabilities(), addIfNamed);
}

/// The result refers to the arm's text.
static Result<Path> parsePath(const ShapeRule::Arm &arm, ErrorCode code) {
  auto refuse = [&](const llvm::Twine &reason) {
    return Error{code, ("in the path '" + arm.path + "', " + reason).str(),
                 arm.location};
  };
  Path path;
  for (StringRef text : llvm::split(arm.path, '/')) {
    Step &step = path.emplace_back(Step{text == "**"});
    if (step.isGap)
      continue;
    step.isNegated = text.consume_front("!");
    for (StringRef alternative : llvm::split(text, '|')) {
      llvm::SmallVector<StringRef> parts;
      alternative.split(parts, ':');
      Test &test = step.tests.emplace_back();
      if (parts[0].empty() || parts[0] == "@")
        return refuse("a name is missing");
      if (parts[0].starts_with("@"))
        test.function = parts[0].drop_front();
      else if (const OpInfo *info = lookupOp(parts[0]))
        test.opcode = info->opcode;
      else if (parts[0] != "*")
        return refuse("there is no op '" + parts[0] + "'");
      for (StringRef name : llvm::drop_begin(parts))
        if (!addNeed(name, test.needs))
          return refuse("'" + name + "' is neither a type nor a capability");
    }
  }
  return path;
}

static StringRef takeWord(StringRef &line) {
  StringRef word = line.take_until(llvm::isSpace);
  line = line.drop_front(word.size()).ltrim();
  return word;
}

static bool isBlank(StringRef rest) {
  return rest.empty() || rest.starts_with("//");
}

/// Escapes what cannot be seen, such as a no-break space.
static std::string quote(StringRef text) {
  std::string quoted = "'";
  llvm::raw_string_ostream stream(quoted);
  for (char letter : text.take_front(40))
    if (llvm::isPrint(letter))
      stream << letter;
    else
      stream << "\\x" << llvm::toHex(StringRef(&letter, 1));
  return quoted + "'";
}

static Status parseLine(StringRef line, const Location &place,
                        std::vector<ShapeRule> &rules,
                        std::set<StringRef> &names) {
  auto refuse = [&](const llvm::Twine &message) {
    return Error{ErrorCode::InvalidFile, message.str(), place};
  };
  StringRef keyword = takeWord(line);
  StringRef word = takeWord(line);
  if (keyword == "rule") {
    if (word.empty() || !isBlank(line) || !llvm::all_of(word, [](char c) {
          return llvm::isAlnum(c) || c == '_' || c == '-';
        }))
      return refuse("a rule has one name, of letters, digits, _ and -");
    if (!names.insert(word).second)
      return refuse("there is a rule '" + word + "' already");
    rules.push_back({word.str(), {}});
    return {};
  }
  if (keyword != "accept" && keyword != "reject")
    return refuse("expected 'rule', 'accept' or 'reject', but found " +
                  quote(keyword));
  if (rules.empty())
    return refuse("an arm must follow a line 'rule NAME'");

  ShapeRule::Arm arm{keyword == "accept", word.str(), {}, place};
  VYRE_TRY(parsePath(arm, ErrorCode::InvalidFile));
  if (line.starts_with("\"") && line.count('"') >= 2) {
    auto [message, rest] = line.drop_front().split('"');
    arm.message = message;
    line = rest.ltrim();
  }
  if (!isBlank(line) || (!arm.accepts && arm.message.empty()))
    return refuse("expected a path with no spaces, and then a \"message\"" +
                  (isBlank(line) ? "" : ", but found " + quote(line)));
  rules.back().arms.push_back(std::move(arm));
  return {};
}

Result<std::vector<ShapeRule>> vyre::parseRules(std::string_view text,
                                                std::string_view name) {
  StringRef source = skipByteOrderMark(text);
  Location place{std::string(name)};
  if (source.contains('\0'))
    return Error{ErrorCode::InvalidFile,
                 "this is not a file of rules: it is binary, or is text in an "
                 "encoding other than UTF-8",
                 place};
  std::vector<ShapeRule> rules;
  std::set<StringRef> names;
  while (!source.empty()) {
    StringRef line = source.substr(0, source.find_first_of("\r\n"));
    source = source.drop_front(line.size());
    source = source.substr(source.starts_with("\r\n") ? 2 : 1);
    ++place.line;
    place.column = line.size() - line.ltrim().size() + 1;
    if (!isBlank(line.trim()))
      VYRE_TRY(parseLine(line.trim(), place, rules, names));
  }
  // Either would pass every program.
  auto empty = llvm::find_if(
      rules, [](const ShapeRule &rule) { return rule.arms.empty(); });
  if (!rules.empty() && empty == rules.end())
    return rules;
  return Error{ErrorCode::InvalidFile,
               rules.empty() ? "there is no rule in this file"
                             : "rule '" + empty->name + "' has no arm",
               {std::string(name)}};
}

//===----------------------------------------------------------------------===//
// Matching
//===----------------------------------------------------------------------===//

namespace {
/// A `Program` bounds the depth of regions and calls, and so this recursion.
class Matcher {
public:
  /// For each arm, and each number of its steps from none to all, whether so
  /// many match the end of the path so far.
  using State = std::vector<std::vector<bool>>;

  Matcher(const ShapeRule &rule, std::vector<Path> paths,
          std::vector<RuleMatch> &matches)
      : rule(rule), paths(std::move(paths)), matches(matches) {}

  Status run(FuncOp entry);

private:
  void visit(Operation *op, const State &before, bool isRepeated);
  void record(size_t arm);

  const ShapeRule &rule;
  std::vector<Path> paths;
  std::vector<RuleMatch> &matches;
  mlir::SymbolTableCollection symbols;
  std::vector<Operation *> open;
  std::map<Operation *, std::set<State>> walked;
  llvm::DenseSet<std::pair<Operation *, size_t>> recorded;
  uint64_t repeatedSteps = 0;
};
} // namespace

static StringRef getFunctionName(Operation *op) {
  if (auto function = mlir::dyn_cast<FuncOp>(op))
    return function.getSymName();
  auto call = mlir::dyn_cast<CallOp>(op);
  return call ? call.getCallee() : "";
}

/// A match may start at any op, and a gap may be empty.
static void close(const Path &path, std::vector<bool> &matched) {
  matched[0] = true;
  for (auto [position, step] : llvm::enumerate(path))
    if (step.isGap && matched[position])
      matched[position + 1] = true;
}

static std::vector<bool> advance(const Path &path,
                                 const std::vector<bool> &before,
                                 const Subject &subject) {
  std::vector<bool> after(before.size());
  for (auto [position, step] : llvm::enumerate(path)) {
    if (!before[position])
      continue;
    if (step.isGap)
      after[position] = true;
    else if (step.isNegated != llvm::any_of(step.tests, [&](const Test &test) {
               return subject.passes(test);
             }))
      after[position + 1] = true;
  }
  close(path, after);
  return after;
}

void Matcher::record(size_t arm) {
  if (!recorded.insert({open.back(), arm}).second)
    return;
  RuleMatch match{
      rule.name, rule.arms[arm], toLocation(open.back()->getLoc()), {}, {}};
  for (Operation *op : open) {
    StringRef function = getFunctionName(op);
    match.path += match.path.empty() ? "" : "/";
    match.path +=
        function.empty() ? lookupOp(op)->name.str() : "@" + function.str();
    if (mlir::isa<CallOp>(op) && op != open.back())
      match.calls.push_back({"reached through this call of @" + function.str(),
                             toLocation(op->getLoc())});
  }
  matches.push_back(std::move(match));
}

void Matcher::visit(Operation *op, const State &before, bool isRepeated) {
  if (repeatedSteps > maxRepeatedSteps)
    return;
  open.push_back(op);
  Subject subject{getOpcode(op), getFunctionName(op), getOwnNeeds(op)};
  State state;
  state.reserve(paths.size());
  bool isDecided = false;
  for (auto [arm, path] : llvm::enumerate(paths)) {
    state.push_back(advance(path, before[arm], subject));
    // An op's fixed cost is about that of a hundred steps.
    repeatedSteps += isRepeated ? path.size() + 100 : 0;
    if (state.back().back() && !std::exchange(isDecided, true))
      record(arm);
  }

  Operation *owner = op;
  if (auto call = mlir::dyn_cast<CallOp>(op)) {
    FuncOp callee = getCallee(call, symbols);
    std::set<State> &states = walked[callee];
    isRepeated = !states.empty();
    if (states.insert(state).second)
      owner = callee;
  }
  for (mlir::Region &region : owner->getRegions())
    for (Operation &inner : region.getOps())
      visit(&inner, state, isRepeated);
  open.pop_back();
}

Status Matcher::run(FuncOp entry) {
  State start;
  start.reserve(paths.size());
  for (const Path &path : paths)
    close(path, start.emplace_back(path.size() + 1));
  visit(entry, start, /*isRepeated=*/false);
  if (repeatedSteps <= maxRepeatedSteps)
    return {};
  return Error{ErrorCode::LimitExceeded,
               "rule '" + rule.name + "' tells too many chains of calls apart",
               rule.arms[0].location};
}

std::string RuleMatch::str() const {
  std::string place = location.str();
  return place + (place.empty() ? "" : ": ") + rule +
         (arm.accepts ? " accepts " : " rejects ") + path +
         (arm.message.empty() ? "" : ": " + arm.message);
}

Result<std::vector<RuleMatch>>
vyre::queryRules(const std::vector<ShapeRule> &rules, const Program &program,
                 std::string_view entry) {
  VYRE_LET(written, copyEntry(program, entry));
  std::vector<RuleMatch> matches;
  for (const ShapeRule &rule : rules) {
    std::vector<Path> paths;
    paths.reserve(rule.arms.size());
    for (const ShapeRule::Arm &arm : rule.arms) {
      VYRE_LET(path, parsePath(arm, ErrorCode::InvalidArgument));
      paths.push_back(std::move(path));
    }
    VYRE_TRY(Matcher(rule, std::move(paths), matches).run(written.function));
  }
  return matches;
}

Status vyre::enforceRules(const std::vector<ShapeRule> &rules,
                          const Program &program, std::string_view entry) {
  VYRE_LET(matches, queryRules(rules, program, entry));
  std::erase_if(matches,
                [](const RuleMatch &match) { return match.arm.accepts; });
  if (matches.empty())
    return {};
  auto describe = [](const RuleMatch &match) {
    return "rule '" + match.rule + "' rejects " + match.path + ": " +
           match.arm.message;
  };
  const RuleMatch &first = matches[0];
  Error error{ErrorCode::InvalidProgram, describe(first), first.location,
              first.calls};
  error.notes.push_back(
      {"by the arm '" + first.arm.path + "'", first.arm.location});
  size_t listed = std::min(matches.size(), maxListedRejections);
  for (const RuleMatch &other : llvm::ArrayRef(matches).slice(1, listed - 1))
    error.notes.push_back({describe(other), other.location});
  if (listed != matches.size())
    error.notes.push_back(
        {"and " + std::to_string(matches.size() - listed) + " more"});
  return error;
}
