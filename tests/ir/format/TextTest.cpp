// Text that would crash, hang or exhaust MLIR's parser or the verifier.

#include "ir/Module.h"
#include "ir/Structure.h"
#include "tests/ir/format/Programs.h"

#include "mlir/Parser/Parser.h"

using namespace vyre;
using namespace vyre::test;
using llvm::formatv;

static std::string inFunction(const std::string &body) {
  return "vyre.func @f(%c: bool, %n: index, %v0: u8[]) {\n" + body + "\n}\n";
}

TEST_CASE("MLIR's general syntax is not program text") {
  const std::pair<const char *, const char *> cases[] = {
      {R"("vyre.for"() ({}) : () -> ())", "generic form"},
      {"\"vyre.const\" // Why not?\n () : () -> i32", "generic form"},
      {R"("vyre.check"( %c) : (i1) -> ())", "generic form"},
      {R"(barrier loc("relu"("m.py":1:1)))", "a named location"},
      {R"(barrier loc("relu"(unknown)))", "a named location"},
      {"scan () in () { ^a: ^b: }", "block labels"},
      {"if %c { yield ^next: barrier }", "block labels"},
      {"barrier {a = affine_map<(d) -> (- - - d)>}", "angle brackets"},
      {"barrier {a = #vyre.order<halving>}", "start with #"},
      {"barrier {a = -1 : ui16777215}", "the type ui16777215"},
      {"return %n#4000000000 : index", "%n has no such result"},
      {"return %n #99999999999999999999 : index", "%n has no such result"},
  };
  for (auto [body, words] : cases)
    expectRefusal(inFunction(body), ErrorCode::SyntaxError, words);
  expectRefusal("!a = f32 !b = (!a) -> !a", ErrorCode::SyntaxError,
                "alias of a function type");
  expectRefusal("#a = [] #b = [#a, #a]", ErrorCode::SyntaxError, "with #");
}

TEST_CASE("the screen leaves strings and comments alone") {
  parseValid("// ^ # < \"(\n vyre.func @\"a<^\"(%c: bool) {"
             "check %c, 1 \"\\\"(#^< i4096\" }");
}

TEST_CASE("a refusal gives the line and column") {
  CHECK(Program::parse("\n\n  ^a", "input").error().location.str() ==
        "input:3:3");
}

TEST_CASE("what a .vyb file could not keep is refused") {
  expectRefusal("module @name {}", ErrorCode::InvalidProgram, "sym_name");
  expectRefusal("module attributes {a.b} {}", ErrorCode::InvalidProgram, "a.b");
  expectRefusal("module attributes {vyre.b} {}", ErrorCode::InvalidProgram,
                "vyre.b");
  expectRefusal(inFunction("barrier {a}"), ErrorCode::InvalidProgram,
                "cannot have the attribute");
  expectRefusal("module { module {} }", ErrorCode::UnknownOp, "builtin.module");
  expectRefusal("%x = vyre.const 1 : u8", ErrorCode::InvalidProgram,
                "must stand in a function");
}

TEST_CASE("a value is defined before it is used") {
  for (const char *body : {
           "%a = pick %a[] : u8[]  %x = load %a[] : u8",
           "%x = not %y : bool  %y = not %x : bool",
           "%r = if %c -> bool { yield %r : bool } else { yield %c : bool }",
           "%x = not %y : bool  if %c { %y = not %c : bool }",
           "if %y { %y = not %c : bool }",
           "%i = const 0 : index  for %j = %i to %k { %k = not %j : index }",
       })
    expectRefusal(inFunction(body), ErrorCode::InvalidProgram,
                  "before its definition");
  expectRefusal(
      "func.func @main() { scf.if %c { %c = arith.constant true } return }",
      ErrorCode::InvalidProgram, "before its definition");
}

TEST_CASE("regions nest to the limit and no further") {
  auto nest = [](size_t depth) {
    return inFunction(repeat("if %c {", depth - 1) + "%x = load %v0[] : u8" +
                      repeat("}", depth - 1));
  };
  Program deepest = parseValid(nest(maxNesting));
  CHECK(parseValid(deepest.print()).encode(false) == deepest.encode(false));
  parseValid(deepest.encode());
  expectRefusal(nest(maxNesting + 1), ErrorCode::LimitExceeded, "regions");
  expectRefusal(nest(100000), ErrorCode::LimitExceeded, "brackets");
  expectRefusal(inFunction("barrier {a = " + repeat("[>", 100000)),
                ErrorCode::LimitExceeded, "brackets");
}

TEST_CASE("calls nest to the limit and no further") {
  auto chain = [](size_t length) {
    std::string text = "vyre.func @f1() {}\n";
    for (size_t at = 2; at <= length; ++at)
      text += formatv("vyre.func @f{0}() {{ call @f{1}() : () }\n", at, at - 1);
    return text;
  };
  CHECK(parseValid(chain(maxNesting)).findNondeterminism());
  expectRefusal(chain(maxNesting + 1), ErrorCode::LimitExceeded, "calls");
  expectRefusal(chain(20000), ErrorCode::LimitExceeded, "calls");
  expectRefusal("vyre.func @a() { call @b() : () }"
                "vyre.func @b() { call @a() : () }",
                ErrorCode::InvalidProgram, "recursive");
}

TEST_CASE("a wide call graph is verified, down to its last leaf") {
  // Walking all that each call reaches would take minutes.
  constexpr size_t width = 10000;
  std::string calls, leaves;
  for (size_t at = 0; at < width; ++at) {
    calls += formatv("call @leaf{0}() : ()\n", at).str();
    leaves += formatv("vyre.func @leaf{0}() {{}\n", at).str();
  }
  auto build = [&](const std::string &last) {
    return inFunction("map (%i) in (%n) { call @hub() : () }" +
                      repeat("call @hub() : ()\n", width)) +
           "vyre.func @hub() {" + calls + "call @last() : () }" + leaves +
           "vyre.func @last() {" + last + "}";
  };
  parseValid(build(""));
  expectRefusal(build("%a = const 1 : index %n = add %a, %a : index "
                      "alloc [%n] : u8"),
                ErrorCode::InvalidProgram, "cannot stand in a parallel form");
}

TEST_CASE("views chain to the limit and no further, even through a call") {
  auto chain = [](size_t length) {
    std::string text;
    for (size_t at = 1; at <= length; ++at)
      text += formatv("%v{0} = pick %v{1}[] : u8[]\n", at, at - 1).str();
    return text;
  };
  parseValid(inFunction(chain(maxNesting)));
  expectRefusal(inFunction(chain(maxNesting + 1)), ErrorCode::LimitExceeded,
                "views");
  expectRefusal("vyre.func @g(%v0: u8[]) {" + chain(200) + "}" +
                    inFunction(chain(57) + "call @g(%v57) : (u8[])"),
                ErrorCode::LimitExceeded, "views");
}

TEST_CASE("a number of unbounded length is refused") {
  expectRefusal(inFunction("%x = const 0." + repeat("3", 100000) + " : f32"),
                ErrorCode::LimitExceeded, "digits");
}

TEST_CASE("a module that no text spells is refused, not trusted") {
  const std::pair<const char *, const char *> cases[] = {
      {R"("vyre.if"(%c) ({ ^a: ^b: vyre.yield }, {}) : (i1) -> ())",
       "several blocks"},
      {R"("vyre.if"(%c) ({}, {}) : (i1) -> ())", "region with 1 blocks"},
      {R"("vyre.if"(%c) : (i1) -> ())", "2 regions"},
      {R"("vyre.for"() ({ vyre.yield }) : () -> ())", "needs one"},
      {R"("vyre.call"() : () -> ())", "requires attribute"},
      {R"(%x = "vyre.const"() : () -> i32)", "requires attribute"},
      {R"(%x = "vyre.subgroup_add"(%n) {width = "8"} : (index) -> index)",
       "needs a width"},
  };
  for (auto [body, words] : cases) {
    OwnedModule built;
    built.module = mlir::parseSourceString<mlir::ModuleOp>(
        inFunction(body),
        mlir::ParserConfig(built.context.get(), /*verifyAfterParse=*/false));
    REQUIRE(built.module.get() != nullptr);
    Result<Program> program = createProgram(*built.module);
    REQUIRE_FALSE(program);
    CHECK_MESSAGE(program.error().message.find(words) != std::string::npos,
                  program.error().str());
  }
}

TEST_CASE("text with any one token dropped gives an error or a sound program") {
  std::string text =
      expectValid(Program::load("tests/dialects/syntax.mlir")).print();
  size_t refused = 0;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    end = std::max(at + 1, text.find_first_of(" \n,:()[]{}<>", at));
    if (text[at] == ' ' || text[at] == '\n')
      continue;
    Result<Program> program =
        Program::parse(text.substr(0, at) + text.substr(end), "input");
    if (program)
      CHECK(parseValid(program->encode()).print() == program->print());
    else
      CHECK(program.error().location.file == "input");
    refused += !program;
  }
  CHECK(refused > 0);
}
