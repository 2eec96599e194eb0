// Names each write, from the last to the first. A kind that may span several
// loops is tried again as the writes that it reads are forwarded into it, the
// latest first; those that it then needed are part of it, and get no record.

#include "dialects/patterns/Patterns.h"

#include "dialects/Diagnostics.h"
#include "dialects/Literal.h"
#include "dialects/patterns/Match.h"

#include "llvm/ADT/StringExtras.h"

using llvm::SmallVector, llvm::StringRef;
using mlir::BlockArgument, mlir::Value;
using namespace vyre;
using namespace vyre::patterns;
using Kind = Node::Kind;

/// The most writes that one pattern is searched across.
static constexpr unsigned maxForwarded = 12;
/// A formula with folds nested deeper is none of the kinds.
static constexpr unsigned maxHeight = 5;

/// The richest first.
static constexpr Matcher *spanningMatchers[] = {
    matchAttention, matchKMeans, matchLayerNorm,  matchRmsNorm, matchSoftmax,
    matchSwiGlu,    matchScan,   matchLastRecord, matchAllPairs};

namespace {
/// A write with some of its sources forwarded, and the name that it then has.
struct Reading {
  Formula value, guard;
  SmallVector<const Write *> parts = {};
  std::optional<Match> match = std::nullopt;
  /// Greater is better, and 0 is no match.
  unsigned merit = 0;
};

class Namer {
public:
  explicit Namer(FuncOp function)
      : function(function), writes(findWrites(function, pool)) {}
  std::vector<Pattern> run();

private:
  Reading judge(const Write &write, Reading reading);
  Reading extend(const Write &write, Reading reading, const Write &source);
  Reading findSpanning(const Write &write);
  Reading name(const Write &write);

  std::string getName(Value value);
  std::string format(Formula formula);
  std::string format(const Product &product);
  PatternOperand describe(StringRef role, Value buffer);
  Pattern describe(const Write &write, const Reading &reading);

  FuncOp function;
  Pool pool;
  std::deque<Write> writes;
};
} // namespace

//===----------------------------------------------------------------------===//
// Search
//===----------------------------------------------------------------------===//

/// The writes that a reading loads from, the latest first.
static SmallVector<const Write *> getSources(const Reading &reading) {
  llvm::SetVector<const Write *> found;
  for (Formula formula : {reading.value, reading.guard})
    if (formula)
      walk(formula, [&](Formula node) {
        if (node->source && node->source->value)
          found.insert(node->source);
        return true;
      });
  SmallVector<const Write *> sources(found.takeVector());
  llvm::sort(sources, [](const Write *x, const Write *y) {
    return x->number > y->number;
  });
  return sources;
}

Reading Namer::judge(const Write &write, Reading reading) {
  reading.merit = 0;
  if (reading.value->isMurky)
    return reading;
  for (auto [i, matcher] : llvm::enumerate(spanningMatchers)) {
    reading.match = matcher({pool, write, reading.value, reading.guard});
    if (reading.match) {
      reading.merit = 2 * (std::size(spanningMatchers) - i) +
                      reading.match->has("residual");
      break;
    }
  }
  return reading;
}

Reading Namer::extend(const Write &write, Reading reading,
                      const Write &source) {
  Formula value = forward(pool, reading.value, source);
  Formula guard =
      reading.guard ? forward(pool, reading.guard, source) : nullptr;
  if (value == reading.value && guard == reading.guard)
    return reading;
  reading.parts.push_back(&source);
  return judge(write, {value, guard, reading.parts});
}

Reading Namer::findSpanning(const Write &write) {
  Reading current = judge(write, {write.value, write.guard}), best = current;
  unsigned horizon = write.number;
  for (unsigned step = 0;
       step < maxForwarded && current.value->height <= maxHeight; ++step) {
    SmallVector<const Write *> sources = getSources(current);
    auto *next = llvm::find_if(
        sources, [&](const Write *source) { return source->number < horizon; });
    if (next == sources.end())
      break;
    horizon = (*next)->number;
    current = extend(write, current, **next);
    if (current.merit > best.merit)
      best = current;
  }

  // It may still read a value that is no operand, such as each row's maximum.
  for (unsigned step = 0; best.merit != 0 && step < maxForwarded; ++step) {
    size_t before = best.parts.size();
    for (const Write *source : getSources(best)) {
      if (llvm::any_of(best.match->operands, [&](auto operand) {
            return operand.second->source == source;
          }))
        continue;
      Reading wider = extend(write, best, *source);
      if (wider.merit == best.merit &&
          wider.match->operands.size() == best.match->operands.size())
        best = wider;
    }
    if (best.parts.size() == before)
      break;
  }
  return best;
}

Reading Namer::name(const Write &write) {
  Subject subject{pool, write, write.value, write.guard};
  Reading reading{write.value, write.guard};
  bool hasOwnElement = subject.getPlace().isBox() &&
                       without(write.axes, subject.getAxes()).empty();
  if (write.combiner) {
    reading.match = nameScatter(subject);
  } else if (!hasOwnElement || write.value->isMurky) {
    reading.match = namePlain(PatternKind::Map, subject);
  } else if (write.isSerial) {
    reading.match =
        matchScan(subject).value_or(namePlain(PatternKind::Map, subject));
  } else if (Reading spanning = findSpanning(write); spanning.merit != 0) {
    return spanning;
  } else {
    reading.match = write.value->height || write.axes.empty()
                        ? nameFold(subject)
                        : nameMap(subject);
  }
  if (reading.match->partner)
    reading.parts.push_back(reading.match->partner);
  return reading;
}

//===----------------------------------------------------------------------===//
// Records
//===----------------------------------------------------------------------===//

/// The name of a parameter or a named size, or nothing.
std::string Namer::getName(Value value) {
  auto argument = llvm::dyn_cast_if_present<BlockArgument>(value);
  if (!argument || argument.getOwner()->getParentOp() != function)
    return {};
  size_t position = argument.getArgNumber();
  size_t count = function.getParameters().size();
  return position < count
             ? function.getParameter(position).getParameterName().str()
             : llvm::cast<mlir::StringAttr>(
                   function.getSizeNames()[position - count])
                   .str();
}

std::string Namer::format(Formula formula) {
  if (formula->is(Kind::Constant))
    return formatLiteral(formula->number, formula->type);
  if (formula->applies(Opcode::Cast))
    return format(formula->operands[0]);
  if (formula->is(Kind::Opaque) && formula->value) {
    auto size = formula->value.getDefiningOp<DimOp>();
    std::string name = getName(size ? size.getBuffer() : formula->value);
    if (!name.empty())
      return size ? llvm::formatv("dim({0}, {1})", name, size.getAxis()) : name;
  }
  if (!formula->is(Kind::Apply) || formula->varies() || formula->depth > 4 ||
      formula->opcode == Opcode::None)
    return "?";
  SmallVector<std::string> parts = llvm::map_to_vector(
      formula->operands, [&](Formula operand) { return format(operand); });
  if (formula->opcode != Opcode::Add)
    return llvm::formatv("{0}({1})", lookupOp(formula->opcode)->name,
                         llvm::join(parts, ", "));
  if (formula->operands[0]->is(Kind::Constant))
    std::swap(parts[0], parts[1]);
  return parts[0] + (parts[1].starts_with('-') ? " - " + parts[1].substr(1)
                                               : " + " + parts[1]);
}

std::string Namer::format(const Product &product) {
  std::string above, below;
  for (auto [factor, halves] : product.factors) {
    std::string text = format(factor);
    if (halves % 2 != 0)
      text = "sqrt(" + text + ")";
    else if (factor->applies(Opcode::Add))
      text = "(" + text + ")";
    for (int i = std::abs(halves % 2 != 0 ? halves : halves / 2); i > 0; --i)
      if (halves < 0)
        below += " / " + text;
      else
        above += above.empty() ? text : " * " + text;
  }
  return (product.isNegated ? "-" : "") + (above.empty() ? "1" : above) + below;
}

PatternOperand Namer::describe(StringRef role, Value buffer) {
  Value root = getRootBuffer(buffer);
  return {role.str(), getName(root), getDataType(root),
          toLocation(root.getLoc())};
}

template <typename T>
static void addOnce(std::vector<T> &list, const T &item) {
  if (!llvm::is_contained(list, item))
    list.push_back(item);
}

Pattern Namer::describe(const Write &write, const Reading &reading) {
  const Write *first = &write;
  for (const Write *part : reading.parts)
    if (part->nest && part->value->height + part->value->varies() != 0 &&
        part->number < first->number)
      first = part;
  const Match &match = *reading.match;
  Pattern pattern{match.kind, toLocation(first->nest->getLoc())};
  for (auto [role, load] : match.operands)
    addOnce(pattern.operands, describe(role, load->value));
  if (write.buffer)
    pattern.operands.push_back(describe("output", write.buffer));
  for (auto [role, axis] : match.sizes) {
    Formula extent = pool.getSpan(axis).extent;
    pattern.sizes.push_back(
        {role.str(), format(extent), pool.expand(extent).getConstant()});
  }
  for (const auto &[name, value] : match.parameters) {
    const auto *word = std::get_if<StringRef>(&value);
    pattern.parameters.push_back(
        {name.str(), word ? word->str() : format(std::get<Product>(value))});
  }
  return pattern;
}

/// Whether two stores of one nest can be one record: no operand has a part to
/// play that would then be unclear.
static bool canMerge(const Pattern &first, const Pattern &second) {
  return first.kind == second.kind && first.sizes == second.sizes &&
         first.parameters == second.parameters &&
         llvm::all_of(first.operands, [](const PatternOperand &operand) {
           return operand.role == "input" || operand.role == "output";
         });
}

std::vector<Pattern> Namer::run() {
  std::vector<std::pair<mlir::Operation *, Pattern>> found;
  llvm::DenseSet<const Write *> taken;
  for (const Write &write : llvm::reverse(writes)) {
    if (!write.isParallel || taken.contains(&write))
      continue;
    Reading reading = name(write);
    taken.insert_range(reading.parts);
    Pattern pattern = describe(write, reading);
    if (found.empty() || found.back().first != write.nest ||
        !canMerge(pattern, found.back().second)) {
      found.emplace_back(write.nest, std::move(pattern));
      continue;
    }
    for (const PatternOperand &operand : found.back().second.operands)
      addOnce(pattern.operands, operand);
    found.back().second = std::move(pattern);
  }

  // What is left over from a loop that has a name gets none.
  std::vector<Pattern> patterns;
  for (const Pattern &pattern : llvm::make_second_range(llvm::reverse(found)))
    if (pattern.kind != PatternKind::Map || pattern.location.line == 0 ||
        llvm::none_of(found, [&](const auto &other) {
          return other.second.location == pattern.location &&
                 other.second.kind > PatternKind::Fill;
        }))
      patterns.push_back(pattern);
  return patterns;
}

std::vector<Pattern> vyre::findPatterns(FuncOp function) {
  return Namer(function).run();
}
