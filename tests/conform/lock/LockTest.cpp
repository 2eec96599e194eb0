#include "conform/lock/Lock.h"
#include "conform/lock/Composition.h"
#include "conform/lock/Probes.h"
#include "ir/Module.h"
#include "ir/core/File.h"
#include "tests/ir/format/Programs.h"

#include "llvm/ADT/StringExtras.h"

using namespace vyre;
using vyre::test::parseValid;

static std::string describe(const Status &status) {
  return status ? "passes" : status.error().str();
}

TEST_CASE("every op and law is locked, and none has changed") {
  Result<std::vector<LockEntry>> entries = computeLockEntries();
  REQUIRE_MESSAGE(entries, (entries ? "" : entries.error().str()));
  CHECK(describe(checkLock(getLockText(), "spec/ops.lock", *entries)) ==
        "passes");
}

TEST_CASE("the embedded lock is the file") {
  CHECK((*readFile("spec/ops.lock") == getLockText()));
}

static const std::vector<LockEntry> two = {{"op a", "1"}, {"law a b", "x: y"}};

TEST_CASE("a change, a loss and an addition each fail the check") {
  auto check = [](const char *text) {
    return describe(checkLock(text, "lock", two));
  };
  auto has = [](const std::string &text, const char *words) {
    return text.find(words) != std::string::npos;
  };
  CHECK(check("# Any order.\nlaw a b: x: y\n\nop a: 1") == "passes");
  CHECK(has(check("law a b: x: y\nop a: 2\n"),
            "lock:2: note: 'op a' is now '1'"));
  CHECK(has(check("op a: 1\nlaw a b: x: y\nop c: 3\n"),
            "lock:3: note: 'op c' has disappeared"));
  CHECK(has(check("op a: 1\n"), "'law a b' has no line"));
  CHECK(has(check("op a: 1\nop a: 1\n"), "lock:2: error: [E0205"));
  CHECK(has(check("op a\n"), "lock:1: error: [E0205"));
}

TEST_CASE("extending only appends") {
  CHECK(*extendLock("# Kept.\nlaw a b: x: y", "lock", two) ==
        "# Kept.\nlaw a b: x: y\nop a: 1\n");
  std::string whole = *extendLock("", "lock", two);
  CHECK(checkLock(whole, "lock", two));
  CHECK(*extendLock(whole, "lock", two) == whole);
}

TEST_CASE("extending refuses to change or drop a line") {
  for (const char *text : {"op a: 2\n", "op gone: 1\n"}) {
    Result<std::string> extended = extendLock(text, "lock", two);
    REQUIRE_FALSE(extended);
    CHECK(extended.error().code == ErrorCode::ResultMismatch);
  }
}

TEST_CASE("a composition is known by what it does, not by its names") {
  const std::string original = R"(
    vyre.func @main(%x: u8[%n]) -> index {
      %r = call @next(%n) : (index) -> index
      return %r : index
    }
    vyre.func @next(%v: index) -> index {
      %one = const 1 : index
      %r = add %v, %one : index
      return %r : index
    })";
  auto encodeWith = [&](llvm::StringRef from, llvm::StringRef to) {
    Program program = parseValid(llvm::join(llvm::split(original, from), to));
    OwnedModule copy = copyModule(program);
    return lock::encodeWithoutNames(copy.module->lookupSymbol<FuncOp>("main"));
  };
  std::string expected = encodeWith("%x", "%x");
  CHECK(encodeWith("%x", "%bytes") == expected);
  CHECK(encodeWith("%n", "%size") == expected);
  CHECK(encodeWith("%one", "%unit") == expected);
  CHECK(encodeWith("@next", "@after") == expected);
  CHECK(encodeWith("vyre.func @main",
                   "// Why.\n vyre.func @unused() {} vyre.func @main") ==
        expected);
  CHECK(encodeWith("const 1", "const 2") != expected);
  CHECK(encodeWith("add", "sub") != expected);
  CHECK(encodeWith("%v, %one", "%one, %v") != expected);
  CHECK(encodeWith("u8[", "write u8[") != expected);
}

TEST_CASE("a probe holds the op that it locks") {
  for (const OpInfo &info : getRegistry()) {
    DataType type = info.types.empty() ? DataType::I32 : info.types.back();
    for (const lock::Probe &probe : lock::getProbes(info, type)) {
      bool found = false;
      copyModule(parseValid(probe.text)).module->walk([&](mlir::Operation *op) {
        found |= getOpcode(op) == info.opcode;
      });
      CHECK_MESSAGE(found, info.name.str());
    }
  }
}
