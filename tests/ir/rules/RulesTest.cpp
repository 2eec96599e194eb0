// Capabilities, shape rules and variants, through the C++ API.

#include "tests/ir/dsl/Run.h"

#include <vyre/vyre.h>

using namespace vyre;
using namespace vyre::test;

using Strings = std::vector<std::string>;

static Program parse(const std::string &text) {
  return expectValue(Program::parse(text, "p"));
}

static std::vector<unsigned> getLines(const std::vector<Note> &notes) {
  std::vector<unsigned> lines;
  lines.reserve(notes.size());
  for (const Note &note : notes)
    lines.push_back(note.location.line);
  return lines;
}

/// @f0 calls @f1 twice, and so on: 2^depth chains of calls reach `last`.
static std::string makeLadder(int depth, const std::string &last) {
  std::string text;
  for (int i = 0; i < depth; ++i) {
    std::string call = "call @f" + std::to_string(i + 1) + "(%c) : (bool) ";
    text.append("vyre.func @f" + std::to_string(i) + "(%c: bool) { ")
        .append(call)
        .append("if %c { ")
        .append(call)
        .append("} }\n");
  }
  return text + "vyre.func @f" + std::to_string(depth) + "(%c: bool) { " +
         last + " }";
}

//===----------------------------------------------------------------------===//
// Capabilities
//===----------------------------------------------------------------------===//

TEST_CASE("a region needs the join of its ops, its regions and its callees") {
  std::vector<RegionNeeds> functions = expectValue(inferNeeds(parse(R"(
    vyre.func @main(%y: read_write u64[%n], %v: u64) {
      dispatch (%g) in (%n) local (%l) in (8) {
        %a = workgroup_alloc [4] : u32
        %b = workgroup_alloc [2, 3] : u8
        %s = subgroup_add<8> %v : u64
        %t = subgroup_add<2> %v : u64
      }
      dispatch (%g) in (%n) local (%l) in (8) {
        %a = workgroup_alloc [5] : u32
        call @bump(%y, %v) : (u64[?], u64)
      }
      %scratch = alloc [%n] : bool
    }
    vyre.func @bump(%y: read_write u64[%n], %v: u64) {
      atomic_add %v, %y[%n] : u64
    }
    vyre.func @idle() {})")));
  CHECK(functions[0].str() ==
        "@main at p:2:5 needs bool, u8, u32, u64, index, parallelism, launch, "
        "allocation, workgroup_memory(22), checks, atomics, atomics_64, "
        "subgroups(8)\n"
        "  dispatch at p:3:7 needs u8, u32, u64, index, workgroup_memory(22), "
        "subgroups(8)\n"
        "  dispatch at p:9:7 needs u32, u64, index, workgroup_memory(20), "
        "checks, atomics, atomics_64\n");
  CHECK_FALSE(functions[0].needs.isGpuLegal());
  CHECK(functions[1].needs.isGpuLegal());
  CHECK(functions[2].needs == Needs());
}

TEST_CASE("a composition needs what its definition does") {
  Needs needs = expectValue(inferNeeds(parse(R"(
    vyre.func @f(%x: f16) { %y = exp %x : f16 })")))[0]
                    .needs;
  CHECK(needs.has(DataType::F32));
  CHECK(needs.isGpuLegal());
}

TEST_CASE("inference visits a function once, however many chains reach it") {
  Program ladder = parse(makeLadder(60, "check %c, 1 \"no\""));
  CHECK(expectValue(inferNeeds(ladder))[0].needs.has(Capability::Checks));
}

TEST_CASE("what a kernel cannot hold is shown with every call down to it") {
  for (const char *top :
       {"vyre.func @top(%n: index) gpu_legal { call @a(%n) : (index) }",
        "vyre.func @top(%n: index) { map (%i) in (%n) { call @a(%n) : (index) "
        "} }"}) {
    Error error = expectError(Program::parse(std::string(top) + R"(
      vyre.func @b(%n: index) { call @c(%n) : (index) }
      vyre.func @c(%n: index) { %t = alloc [%n] : u8 }
      vyre.func @a(%n: index) { call @harmless() : ()
                                call @b(%n) : (index) }
      vyre.func @harmless() {})",
                                             "p"),
                              ErrorCode::InvalidProgram, "not a 'const'");
    CHECK(error.location.line == 3);
    CHECK(getLines(error.notes) == std::vector<unsigned>{1, 5, 2});
  }
}

//===----------------------------------------------------------------------===//
// Shape rules
//===----------------------------------------------------------------------===//

static Program getNest() {
  return parse(R"(
    vyre.func @main(%n: index, %c: bool) {
      for %i = %n to %n { call @leaf(%n) : (index) }
      map (%i) in (%n) { if %c { call @leaf(%n) : (index) } }
    }
    vyre.func @leaf(%n: index) {
      for %j = %n to %n { %x = cast %j : index to f64 }
    })");
}

static Strings findPaths(const std::string &path) {
  Strings paths;
  for (const RuleMatch &match :
       expectValue(queryRules({{"r", {{true, path}}}}, getNest())))
    paths.push_back(match.path);
  return paths;
}

TEST_CASE("a path matches the end of the ops from the entry down") {
  CHECK(findPaths("for") == Strings{"@main/for", "@main/for/@leaf/for"});
  CHECK(findPaths("func/for") == Strings{"@main/for"});
  CHECK(findPaths("@main/for|map") == Strings{"@main/for", "@main/map"});
  CHECK(findPaths("map/for").empty());
  CHECK(findPaths("map/**/for") == Strings{"@main/map/if/@leaf/for"});
  CHECK(findPaths("map/**/if") == Strings{"@main/map/if"});
  CHECK(findPaths("map/*/call") == Strings{"@main/map/if/@leaf"});
  CHECK(findPaths("!for|func/@leaf") == Strings{"@main/map/if/@leaf"});
  CHECK(findPaths("*:f64") == Strings{"@main/for/@leaf/for/cast"});
  CHECK(findPaths("*:f64:bool").empty());
  CHECK(findPaths("*:parallelism") == Strings{"@main/map"});
}

TEST_CASE("the first arm that matches decides, on each path by itself") {
  std::vector<ShapeRule> rules = expectValue(parseRules(R"(// A comment.
    rule precise
      accept map/**/cast  // It needs no message.
      reject cast "keep // doubles out"
    rule loops
      accept for "fine"
      reject for "never reached")",
                                                        "r"));
  std::vector<RuleMatch> matches = expectValue(queryRules(rules, getNest()));
  REQUIRE(matches.size() == 4);
  CHECK(matches[1].str() ==
        "p:7:32: precise accepts @main/map/if/@leaf/for/cast");
  Error error = expectError(
      enforceRules(rules, getNest()), ErrorCode::InvalidProgram,
      "rule 'precise' rejects @main/for/@leaf/for/cast: keep // doubles out");
  CHECK(error.location.line == 7);
  CHECK(getLines(error.notes) == std::vector<unsigned>{3, 4});
  expectValue(enforceRules({rules[1]}, getNest()));
}

TEST_CASE("rules see the program as written, and not what permissions make") {
  Program program = parse(R"(module attributes {vyre.allow = ["contract"]} {
    vyre.func @f(%x: f32) -> f32 {
      %p = mul %x, %x : f32
      %s = add %p, %x : f32
      return %s : f32
    }})");
  expectValue(enforceRules({{"r", {{false, "fma", "no"}}}}, program));
}

TEST_CASE("a rule follows exponentially many chains of calls at once") {
  Program ladder = parse(makeLadder(60, "%x = not %c : bool"));
  CHECK(expectValue(queryRules({{"r", {{true, "if/**/if/call/not"}}}}, ladder))
            .size() == 1);
}

TEST_CASE("a file of rules that could not mean what it says is refused") {
  for (auto [text, words] : std::vector<std::pair<const char *, const char *>>{
           {"", "no rule"},
           {"rule a", "has no arm"},
           {"rule a b", "one name"},
           {"accept for", "must follow"},
           {"rule a\naccept for\nrule a", "r:3:1: "},
           {"rule a\n  deny for", "r:2:3: "},
           {"rule a\nreject for", "\"message\""},
           {"rule a\nreject for \"open", "\"message\""},
           {"rule a\naccept map / for", "no spaces"},
           {"rule a\naccept", "a name is missing"},
           {"rule a\naccept map/", "a name is missing"},
           {"rule a\naccept whlie", "there is no op 'whlie'"},
           {"rule a\naccept *:f65", "neither a type nor a capability"}})
    expectError(parseRules(text, "r"), ErrorCode::InvalidFile, words);
  expectError(queryRules({{"r", {{true, "!**"}}}}, getNest()),
              ErrorCode::InvalidArgument, "no op '**'");
}

//===----------------------------------------------------------------------===//
// Variants
//===----------------------------------------------------------------------===//

/// Each variant gives another answer, so a run shows which one it was.
static Program buildChoices() {
  using namespace dsl;
  using Word = Expr<uint32_t>;
  return expectValue(build("top", [](Word x) {
    auto helper = define(getBuilder(), "helper", [](Word y) { return y + 1; });
    auto f = define(getBuilder(), "f", [&](Word y) {
      declareGpuLegal();
      return helper(y);
    });
    defineVariant(getBuilder(), f, "two", [](Word y) { return y + 2; });
    defineVariant(getBuilder(), f, "three",
                  [](Return<Word> leave, Word y) { leave(y + 3); });
    defineVariant(getBuilder(), f, "host", [](Word y) {
      alloc<float>(cast<Idx>(y));
      return y;
    });
    defineVariant(getBuilder(), f, "circular", [&](Word y) { return f(y); });
    return f(x) * 10;
  }));
}

static Program select(const Program &program, const std::string &variant) {
  return expectValue(selectVariants(program, {{"f", variant}}));
}

static uint64_t runOn4(const Program &program) {
  return run(program, {uint32_t{4}})[0].getBits();
}

TEST_CASE("a call runs the selected variant, and a choice can be undone") {
  Program program = buildChoices();
  CHECK(runOn4(program) == 50);
  CHECK(getVariantChoices(program) == VariantChoices{{"f", "default"}});
  Program two = select(program, "two");
  CHECK(runOn4(two) == 60);
  CHECK(getVariantChoices(two) == VariantChoices{{"f", "two"}});
  CHECK(runOn4(select(two, "three")) == 70);
  CHECK(select(two, "default").encode() == program.encode());
  CHECK(expectValue(two.getSignature("f")).name == "f");
  CHECK(runOn4(expectValue(compose(two, program, {{"0", "arg0"}}))) == 610);
}

TEST_CASE("declarations and choices survive text, .vyb and the tree") {
  Program two = select(buildChoices(), "two");
  std::string text = two.print();
  CHECK(text.find("-> u32 gpu_legal {") != std::string::npos);
  CHECK(text.find("selected variant two of @f {") != std::string::npos);
  for (const Program &copy : {parse(text), parse(two.encode()),
                              expectValue(dyn::assemble(dyn::inspect(two)))}) {
    CHECK(copy.print() == text);
    CHECK(copy.encode(false) == two.encode(false));
    CHECK(runOn4(copy) == 60);
  }
}

TEST_CASE("a tree keeps a signless parameter") {
  Program program = parse("vyre.func @f(%x: signless i32) {}");
  CHECK(expectValue(dyn::assemble(dyn::inspect(program))).print() ==
        program.print());
}

TEST_CASE("a variant is refused where its function's rules forbid it") {
  Program program = buildChoices();
  expectError(selectVariants(program, {{"f", "host"}}),
              ErrorCode::InvalidProgram, "@f, which is gpu_legal");
  expectError(selectVariants(program, {{"f", "circular"}}),
              ErrorCode::InvalidProgram, "is recursive");
  expectError(selectVariants(program, {{"f", "four"}}),
              ErrorCode::InvalidArgument,
              "default, circular, host, three, two");
  expectError(selectVariants(program, {{"top", "default"}}),
              ErrorCode::InvalidArgument, "choose from: f");
}

TEST_CASE("a wrong declaration is refused") {
  for (auto [text, words] : std::vector<std::pair<const char *, const char *>>{
           {"@g(%x: u8) variant a of @h {}", "names no function"},
           {"@g(%x: u8) variant a of @g {}", "a variant itself"},
           {"@g(%x: i8) variant a of @f {}", "parameters and results"},
           {"@g(%y: u8) variant a of @f {}", "the same names"},
           {"@g(%x: u8) variant default of @f {}", "not be 'default'"},
           {"@g(%x: u8) variant first of @f {}", "declared twice"},
           {"@g(%x: u8) selected variant a of @f {}", "and so is another"}})
    expectError(Program::parse(std::string(R"(vyre.func @f(%x: u8) {}
      vyre.func @e(%x: u8) selected variant first of @f {}
      vyre.func )") + text,
                               "p"),
                ErrorCode::InvalidProgram, words);
}

TEST_CASE("choices are read from JSON, whatever else it holds") {
  CHECK(expectValue(parseVariantChoices(R"({"a": 1, "variants": {"f": "v"}})",
                                        "j")) == VariantChoices{{"f", "v"}});
  for (const std::string &text :
       Strings{"", "[]", R"({"f": "v"})", R"({"variants": {"f": 1}})"})
    expectError(parseVariantChoices(text, "j"), ErrorCode::InvalidFile, "j: ");
  expectError(parseVariantChoices(std::string(100'000, '['), "j"),
              ErrorCode::LimitExceeded, "j:1: ");
}
