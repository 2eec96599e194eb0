// The reference streams its accumulations. These tests hold it to the records'
// words, taken literally, with a combiner that shows any change of order.

#include "conform/reference/Reference.h"

#include "llvm/ADT/ArrayRef.h"

#include <doctest/doctest.h>

using namespace vyre;
using List = std::vector<uint64_t>;

static constexpr const char *mixer = R"(
  combine (%a, %b) {
    %k = const 0x9e3779b97f4a7c15 : index
    %p = mul %a, %k : index
    %q = rotl %p, %k : index
    %r = add %q, %b : index
    yield %r : index
  })";

static uint64_t mix(uint64_t a, uint64_t b) {
  return std::rotl(a * 0x9e3779b97f4a7c15, 0x15) + b;
}

static uint64_t adjacent(List x) {
  while (x.size() > 1) {
    List up;
    for (size_t i = 0; i < x.size(); i += 2)
      up.push_back(i + 1 < x.size() ? mix(x[i], x[i + 1]) : x[i]);
    x = up;
  }
  return x[0];
}

static uint64_t halving(List x) {
  List blocks;
  for (size_t start = 0; start < x.size(); start += 256) {
    for (size_t h = 128; h != 0; h /= 2)
      for (size_t i = start; i < start + h && i + h < x.size(); ++i)
        x[i] = mix(x[i], x[i + h]);
    blocks.push_back(x[start]);
  }
  return blocks.size() == 1 ? blocks[0] : halving(blocks);
}

static uint64_t sequential(uint64_t init, llvm::ArrayRef<uint64_t> x) {
  return std::accumulate(x.begin(), x.end(), init, mix);
}

/// Each term is its own source index.
static uint64_t blocked(uint64_t init, const List &x) {
  std::map<uint64_t, uint64_t> sums;
  for (uint64_t term : x)
    if (auto [sum, isNew] = sums.try_emplace(term / 1024, term); !isNew)
      sum->second = mix(sum->second, term);
  auto blocks = llvm::make_second_range(sums);
  return x.empty() ? init : mix(init, adjacent({blocks.begin(), blocks.end()}));
}

static List range(uint64_t from, uint64_t to) {
  List x(to - from);
  std::iota(x.begin(), x.end(), from);
  return x;
}

static Result<std::vector<Buffer>> runText(const std::string &text,
                                           std::span<const Buffer> arguments) {
  registerReferenceBackend();
  Result<Program> program = Program::parse(text, "test");
  REQUIRE_MESSAGE(program, program.error().str());
  return (*(*openBackend("reference"))->compile(*program, {}))->run(arguments);
}

/// Runs `body` with `%y`, of `%n` elements that each hold 7, and returns `%y`.
static List run(const std::string &body, int64_t n) {
  Buffer y = *Buffer::allocate(DataType::Index, {n});
  for (int64_t i = 0; i < n; ++i)
    y.setBits(i, 7);
  REQUIRE(runText("vyre.func @f(%y: read_write index[%n]) {"
                  "%zero = const 0 : index " +
                      body + "}",
                  {&y, 1}));
  List values(n);
  for (int64_t i = 0; i < n; ++i)
    values[i] = y.getBits(i);
  return values;
}

static uint64_t accumulate(const std::string &form, int64_t n) {
  return run("%t = " + form +
                 " (%i) in (%n) init(%n : index) { yield %i : index }" + mixer +
                 " store %t, %y[%zero] : index",
             n)[0];
}

TEST_CASE("reduce and contract follow their orders") {
  for (int64_t n :
       {1, 2, 3, 7, 255, 256, 257, 1024, 1025, 7000, 65536, 65537, 66000}) {
    INFO(n);
    List x = range(0, n);
    CHECK(accumulate("reduce adjacent", n) == mix(n, adjacent(x)));
    CHECK(accumulate("reduce halving", n) == mix(n, halving(x)));
    CHECK(accumulate("contract sequential", n) == sequential(n, x));
    CHECK(accumulate("contract blocked", n) == blocked(n, x));
  }
}

TEST_CASE("scan combines each tile's prefix with the last before it") {
  List y = run("scan (%i) in (%n) { yield %i : index }" + std::string(mixer) +
                   " then (%i, %p) { store %p, %y[%i] : index }",
               8300);
  for (uint64_t i : {0, 1, 2, 6, 100, 4095, 4096, 4098, 8191, 8192, 8299}) {
    uint64_t start = i / 4096 * 4096;
    uint64_t prefix = adjacent(range(start, i + 1));
    CHECK(y[i] == (start == 0 ? prefix : mix(y[start - 1], prefix)));
  }
}

TEST_CASE("scatter skips the blocks that have no term for an element") {
  constexpr uint64_t n = 9000;
  std::string rest = R"( (%i) in (%n) into(%y : index[?]) {
    %width = const 700 : index
    %bins = const 3 : index
    %run = div %i, %width : index
    %key = rem %run, %bins : index
    yield %key, %i : index, index })" +
                     std::string(mixer);
  List inOrder = run("scatter sequential" + rest, n);
  List inBlocks = run("scatter blocked" + rest, n);
  for (uint64_t key = 0; key < 4; ++key) {
    List terms = range(0, n);
    std::erase_if(terms, [&](uint64_t i) { return i / 700 % 3 != key; });
    CHECK(inOrder[key] == sequential(7, terms));
    CHECK(inBlocks[key] == blocked(7, terms));
  }
}

TEST_CASE("pairwise sees old values, and folds partners in ascending order") {
  List y = run(R"(pairwise (%i, %j) in (%n) into(%y : index[?]) {
    %old = load %y[%i] : index
    %up = add %j, %old : index
    yield %up, %i : index, index })" +
                   std::string(mixer),
               4);
  CHECK(y[0] == sequential(7, {8, 9, 10}));
  CHECK(y[2] == sequential(7, {0, 1, 10}));
}

TEST_CASE("a deep chain of calls fits on the stack") {
  std::string text = "vyre.func @f0() {}\n";
  for (int i = 1; i <= 250; ++i)
    text +=
        llvm::formatv("vyre.func @f{0}() {{ call @f{1}() : () }\n", i, i - 1);
  CHECK(runText(text, {}));
}
