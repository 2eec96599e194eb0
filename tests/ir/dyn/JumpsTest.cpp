// Random programs of variables, loops and jumps, against a direct interpreter.

#include "tests/ir/dsl/Run.h"

#include <vyre/dyn/Builder.h>

#include <array>
#include <random>

using namespace vyre;
using namespace vyre::dyn;
using namespace vyre::test;

namespace {
enum class Kind { Mix, Store, If, For, While, Break, Continue, Return };

/// Works on the variables `x` and `y`.
struct Statement {
  Kind kind;
  unsigned x, y;
  std::vector<Statement> body, otherwise;
};
using Block = std::vector<Statement>;

constexpr unsigned variableCount = 4;
/// The test of each `while` counts itself, and is false every third time. In
/// the end it stays false, since an inner loop could take all of those.
constexpr uint64_t testPeriod = 3;
constexpr uint64_t testLimit = 50;

struct Interpreter {
  std::array<uint64_t, variableCount> v;
  uint64_t tests = 0, trace = 0, result = 0;

  /// Gives the jump that left the block, or `Mix` if none did.
  Kind run(const Block &block) {
    for (const Statement &s : block)
      if (Kind jump = run(s); jump != Kind::Mix)
        return jump;
    return Kind::Mix;
  }

  Kind run(const Statement &s) {
    if (s.kind == Kind::If)
      return run(v[s.x] % 3 == 0 ? s.body : s.otherwise);
    if (s.kind == Kind::Mix)
      v[s.x] = v[s.x] * 5 + v[s.y];
    if (s.kind == Kind::Store)
      trace = trace * 5 + v[s.x];
    if (s.kind == Kind::Return)
      result = v[s.x];
    auto test = [&] {
      ++tests;
      return tests % testPeriod != 0 && tests < testLimit;
    };
    for (uint64_t i = 0;
         s.kind == Kind::For ? i < 4 : s.kind == Kind::While && test();
         i += 1 + s.y % 2) {
      if (s.kind == Kind::For)
        v[s.x] += i;
      Kind jump = run(s.body);
      if (jump == Kind::Return)
        return jump;
      if (jump == Kind::Break)
        break;
    }
    return s.kind >= Kind::Break ? s.kind : Kind::Mix;
  }
};

struct Emitter {
  Builder b;
  std::array<Variable, variableCount> v;
  /// In memory, so that every effect shows, whatever is returned.
  Value tests, trace;

  Value number(uint64_t n) { return b.constant(DataType::U64, n); }
  Value index(uint64_t n) { return b.constant(DataType::Index, n); }
  Value add(Value x, Value y) { return b.apply(Opcode::Add, {x, y}); }
  Value mix(Value x, Value y) {
    return add(b.apply(Opcode::Mul, {x, number(5)}), y);
  }
  Value compareRemainder(Opcode op, Value x, uint64_t n) {
    return b.apply(op, {b.apply(Opcode::Rem, {x, number(n)}), number(0)});
  }

  void emit(const Block &block) {
    for (const Statement &s : block)
      emit(s);
  }

  void emit(const Statement &s) {
    Value x = b.read(v[s.x]);
    switch (s.kind) {
    case Kind::Mix:
      return b.write(v[s.x], mix(x, b.read(v[s.y])));
    case Kind::Store:
      b.apply(Opcode::Store, {mix(b.apply(Opcode::Load, {trace}), x), trace});
      return;
    case Kind::Break:
      return b.breakLoop();
    case Kind::Continue:
      return b.continueLoop();
    case Kind::Return:
      return b.returnEarly({x});
    case Kind::If:
      b.beginIf(compareRemainder(Opcode::Eq, x, 3));
      emit(s.body);
      b.next();
      emit(s.otherwise);
      b.end();
      return;
    case Kind::For: {
      Value i = b.beginFor(index(0), index(4),
                           s.y % 2 ? std::optional(index(2)) : std::nullopt);
      b.write(v[s.x],
              add(b.read(v[s.x]), b.apply(Opcode::Cast, {i}, {DataType::U64})));
      break;
    }
    case Kind::While: {
      b.beginWhile();
      Value counted = add(b.apply(Opcode::Load, {tests}), number(1));
      b.apply(Opcode::Store, {counted, tests});
      b.next({b.apply(Opcode::And,
                      {compareRemainder(Opcode::Ne, counted, testPeriod),
                       b.apply(Opcode::Lt, {counted, number(testLimit)})})});
      break;
    }
    }
    emit(s.body);
    b.end();
  }
};
} // namespace

static Block generate(std::mt19937 &random, unsigned depth, bool inLoop) {
  using enum Kind;
  constexpr Kind kinds[] = {Mix, Mix, Mix,   Store,    If,    If,    If,
                            For, For, While, Continue, Break, Return};
  Block block;
  for (unsigned count = random() % 5 + (depth == 0 ? 3 : 0); count > 0;
       --count) {
    Kind kind = kinds[random() % std::size(kinds)];
    bool nests = kind == If || kind == For || kind == While;
    if ((nests && depth == 4) || (kind >= Break && depth == 0) ||
        (!inLoop && (kind == Break || kind == Continue)))
      kind = Mix;
    Statement s{kind,
                static_cast<unsigned>(random() % variableCount),
                static_cast<unsigned>(random() % variableCount),
                {},
                {}};
    if (nests && kind != Mix)
      s.body = generate(random, depth + 1, inLoop || kind != If);
    if (kind == If)
      s.otherwise = generate(random, depth + 1, inLoop);
    block.push_back(std::move(s));
  }
  return block;
}

TEST_CASE("variables and jumps mean what they do in C++") {
  for (unsigned seed = 0; seed < 300; ++seed) {
    INFO("seed ", seed);
    std::mt19937 random(seed);
    Block block = generate(random, 0, false);
    Interpreter direct{{random(), random(), random(), random()}};

    Emitter e;
    e.b.beginFunction("f");
    auto addCell = [&](const char *name) {
      return e.b.addParameter(
          {name, DataType::U64, true, {}, BufferAccess::ReadWrite});
    };
    e.tests = addCell("tests");
    e.trace = addCell("trace");
    for (unsigned i = 0; i < variableCount; ++i)
      e.v[i] = e.b.declare(e.number(direct.v[i]));
    e.emit(block);
    e.b.end({e.b.read(e.v[0])});

    Buffer tests = makeBuffer(DataType::U64, {});
    Buffer trace = makeBuffer(DataType::U64, {});
    uint64_t result = run(e.b.finish(), {tests, trace})[0].getBits();
    bool returned = direct.run(block) == Kind::Return;
    CHECK(result == (returned ? direct.result : direct.v[0]));
    CHECK(tests.getBits() == direct.tests);
    CHECK(trace.getBits() == direct.trace);
  }
}
