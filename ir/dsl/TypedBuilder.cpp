// The parts of the typed builder that need no template.

#include <vyre/dsl/Kernel.h>
#include <vyre/dsl/Relations.h>

#include "dialects/Literal.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"

namespace vyre::dsl {

//===----------------------------------------------------------------------===//
// The thread's builder
//===----------------------------------------------------------------------===//

static thread_local dyn::Builder *current = nullptr;

/// Takes the ops that have no function to go to, and so fails on the first.
static thread_local std::optional<dyn::Builder> stray;

dyn::Builder &getBuilder() {
  if (current)
    return *current;
  return stray ? *stray : stray.emplace();
}

Status detail::takeStrayError() {
  if (current || !stray || stray->getStatus())
    return {};
  Status status = stray->getStatus();
  // In place, since a `Located` may refer to it.
  stray.emplace();
  return status;
}

void detail::define(dyn::Builder &builder, std::string name,
                    const std::function<dyn::Values()> &body, Site site) {
  if (current == &builder && name == "main")
    builder.fail("a function named 'main' would be the entry, in place of the "
                 "one that defines it",
                 site);
  // A `Located` around the whole definition applies within it.
  std::optional<Location> outer = getBuilder().setLocation(std::nullopt);
  getBuilder().setLocation(outer);
  std::optional<Location> own = builder.setLocation(outer);
  if (own)
    builder.setLocation(own);
  llvm::scope_exit restore([&, previous = std::exchange(current, &builder)] {
    builder.setLocation(own);
    current = previous;
  });
  builder.beginFunction(std::move(name), site);
  builder.end(body(), site);
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

dyn::Value detail::convertNumber(DataType from, uint64_t bits, DataType to,
                                 Site site) {
  if (from == to)
    return getBuilder().constant(to, bits, site);
  llvm::APInt number(getBitWidth(from), bits);
  if (!isFloat(from))
    return getBuilder().literal(to, llvm::toString(number, 10, isSigned(from)),
                                site);
  // In software, so that the caller's rounding mode has no say.
  llvm::APFloat real(getSemantics(from), number);
  bool losesInfo = false;
  if (real.convert(getSemantics(to), llvm::APFloat::rmNearestTiesToEven,
                   &losesInfo) &
      llvm::APFloat::opOverflow)
    getBuilder().fail("the number is beyond the range of " +
                          dyn::Type{to}.str() + "; write INFINITY for that",
                      site);
  return getBuilder().constant(to, real.bitcastToAPInt().getZExtValue(), site);
}

dyn::Value detail::expect(dyn::Value value, dyn::Type type, Site site) {
  if (value && value.type != type)
    getBuilder().fail(
        "the value is " + value.type.str() + ", not " + type.str(), site);
  return value;
}

dyn::Values detail::join(std::initializer_list<dyn::Values> lists) {
  dyn::Values all;
  for (const dyn::Values &list : lists)
    all.insert(all.end(), list.begin(), list.end());
  return all;
}

//===----------------------------------------------------------------------===//
// Control and forms
//===----------------------------------------------------------------------===//

using IndexArg = detail::Arg<Idx>;

detail::Loop<1> range(IndexArg upper) { return range({0, upper.site}, upper); }

detail::Loop<1> range(IndexArg lower, IndexArg upper) {
  return {Opcode::For, {lower.value, upper.value}, lower.site};
}

detail::Loop<1> range(IndexArg lower, IndexArg upper, IndexArg step) {
  return {Opcode::For, {lower.value, upper.value, step.value}, lower.site};
}

Expr<bool> detail::shortCircuit(Arg<bool> first, bool decisive,
                                const std::function<dyn::Value()> &second) {
  dyn::Builder &builder = getBuilder();
  Site site = first.site;
  dyn::Variable result = builder.declare(first.value, site);
  builder.beginIf(first.value, site);
  if (decisive)
    builder.next({}, site);
  builder.write(result, second(), site);
  builder.end({}, site);
  return Expr<bool>(builder.read(result, site), site);
}

void breakLoop(Site site) { getBuilder().breakLoop(site); }

void continueLoop(Site site) { getBuilder().continueLoop(site); }

void check(detail::Arg<bool> condition, uint32_t code, std::string message) {
  detail::apply<void>(Opcode::Check, {condition.value}, condition.site,
                      {.numbers = {code}, .text = std::move(message)});
}

void barrier(Site site) { detail::apply<void>(Opcode::Barrier, {}, site); }

dyn::Values detail::combineEach(BinOp op, const dyn::Values &both, Site site) {
  size_t count = both.size() / 2;
  dyn::Values combined(count);
  for (size_t i = 0; i < count; ++i)
    combined.at(i) = getBuilder().apply(dyn::getOpcode(op),
                                        {both[i], both[count + i]}, {}, site);
  return combined;
}

void detail::dispatchEach(std::array<int64_t, 3> sizes, IndexArg count,
                          const std::function<void(Index)> &body) {
  Site site = count.site;
  auto number = [&](int64_t value) { return IndexArg(value, site); };
  auto at = [&](const Index &index) { return IndexArg(index, site); };
  std::vector<int64_t> axes(
      std::find_if(sizes.begin(), sizes.end() - 1,
                   [](int64_t size) { return size != 1; }),
      sizes.end());
  int64_t invocations = llvm::product_of(axes);

  // This rounds up without overflow.
  Index total(count.value, site);
  Index groups = total / number(invocations) +
                 at(cast<Idx>(total % number(invocations) > number(0), site));
  dyn::Values ids = getBuilder().beginForm(
      Opcode::Dispatch, {groups.getValue()}, {}, {.numbers = axes}, site);
  dyn::Value flat = ids[0];
  for (auto [axis, size] : llvm::enumerate(axes))
    flat = (Index(flat, site) * number(size) + at(Index(ids[axis + 1], site)))
               .getValue();
  Index index(flat, site);
  when({index < count, site}, [&] { body(index); });
  getBuilder().end({}, site);
}

//===----------------------------------------------------------------------===//
// Relations
//===----------------------------------------------------------------------===//

Partner::Partner(dyn::Value index, dyn::Values updated, Site site)
    : index(index), fields(std::move(updated)) {
  for (dyn::Value field : fields) {
    // Adding -0 changes no float, whereas -0 + 0 is 0.
    DataType type = field.type.element;
    terms.push_back(getBuilder().declare(
        getBuilder().literal(type, isFloat(type) ? "-0.0" : "0", site), site));
  }
}

void Partner::contribute(dyn::Value field, Opcode opcode, dyn::Value term,
                         Site site) const {
  dyn::Builder &builder = getBuilder();
  auto found = llvm::find(fields, field);
  if (found == fields.end())
    return builder.fail("the rule updates a field that its 'into' lacks", site);
  dyn::Variable total = terms[found - fields.begin()];
  builder.write(
      total, builder.apply(opcode, {builder.read(total, site), term}, {}, site),
      site);
}

dyn::Values Partner::getTerms(Site site) const {
  dyn::Values values;
  for (dyn::Variable term : terms)
    values.push_back(getBuilder().read(term, site));
  return values;
}

Index Elements::size(Site site) const {
  if (!anyField)
    getBuilder().fail("'" + name + "' has no field", site);
  return Index(getBuilder().getSize(anyField, 0, site), site);
}

void Elements::self(const std::function<void(Element)> &rule, Site site) const {
  for (Index index : parallel({size(site), site}))
    rule(Element(index, site));
}

void Elements::relate(const dyn::Values &fields,
                      const std::function<void(Partner, Partner)> &rule,
                      Site site) const {
  dyn::Builder &builder = getBuilder();
  // The later of the two would overwrite what the earlier gained.
  for (dyn::Value field : fields)
    if (llvm::count(fields, field) > 1)
      builder.fail("the rule's 'into' names a field twice", site);
  dyn::Values pair = builder.beginForm(
      Opcode::Pairwise, {size(site).getValue()}, fields, {}, site);
  // After an error, the fields may have no types.
  if (!builder.getStatus())
    return;
  Partner lower(pair[0], fields, site);
  Partner higher(pair[1], fields, site);
  rule(lower, higher);
  dyn::Values both = builder.next(
      detail::join({lower.getTerms(site), higher.getTerms(site)}), site);
  builder.end(detail::combineEach(BinOp::Add, both, site), site);
}

} // namespace vyre::dsl
