#include "ir/Module.h"
#include "ir/Structure.h"
#include "ir/core/Envelope.h"
#include "tests/ir/format/Programs.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace vyre;
using namespace vyre::test;
using llvm::formatv;

/// Uses every op that has a syntax of its own.
static Program loadStructuralOps() {
  return expectValid(Program::load("tests/dialects/syntax.mlir"));
}

/// A function that holds one op of a family at one type.
static std::string formatUse(const OpInfo &info, DataType type) {
  llvm::StringRef t = getName(type);
  std::string header = formatv("vyre.func @{0}.{1}", info.name, t);
  if (!info.hasSignature)
    return formatv(
        "{0}(%v: {2}, %b: read_write {2}[]) {{ {1} {3}%b[] : {2} }\n", header,
        info.name, t, repeat("%v, ", AtomicAccess::getValueCount(info.opcode)));

  std::vector<std::string> parameters, operands;
  for (const SlotInfo &slot : info.inputs) {
    operands.push_back("%" + slot.name.str());
    parameters.push_back(formatv(
        "%{0}: {1}{2}", slot.name, slot.rank ? "read_write " : "",
        getName(slot.variable == TypeVariable::None ? slot.type : type)));
    if (slot.rank)
      parameters.back() +=
          "[" + llvm::join(std::vector<std::string>(*slot.rank, "?"), ",") +
          "]";
  }
  std::string use =
      formatv("{0}{1} {2} : {3}", info.name, info.hasWidth ? "<4>" : "",
              llvm::join(operands, ", "), t);
  if (info.isConversion())
    use += " to " + t.str();
  if (info.hasWidth)
    use = "%n = const 1 : index dispatch (%g) in (%n) local (%l) in (8) {" +
          use + "}";
  return header + "(" + llvm::join(parameters, ", ") + ") {" + use + "}\n";
}

static Program buildFamilyOps() {
  std::string text;
  for (const OpInfo &info : getRegistry())
    if (info.hasSignature || info.name.starts_with("atomic_"))
      for (DataType type : info.types)
        text += formatUse(info, type);
  return parseValid(text);
}

static std::string getBody(const std::string &file) {
  return std::string(vybFile.unseal(file, "input")->body);
}

static std::string seal(const std::string &body, SpecVersion version = {1, 0}) {
  return vybFile.seal({version, body});
}

static std::string fromHex(std::string digits) {
  llvm::erase(digits, ' ');
  return llvm::fromHex(digits);
}

/// The example of spec/vyb.md, and its parts.
static const char *const twice = "vyre.func @twice(%x: u32) -> u32 {\n"
                                 "  %y = add %x, %x : u32\n"
                                 "  return %y : u32\n"
                                 "}\n";
static std::string getTwiceBody(const char *add = "64 02 00 00 01 07 00",
                                const char *ops = "03 01 04 66756e63"
                                                  "02 06 72657475726e"
                                                  "64 03 616464") {
  return fromHex(std::string(ops) + "00 00 01" +
                 "01 00 00 05 7477696365 01 01 78 01 00 00 00 01 07" +
                 "01 01 07 02" + add + "02 01 00 00 00");
}

TEST_CASE("the bytes are those that the specification spells out") {
  std::string expected =
      fromHex("89 565942 0d0a1a0a 0100 0000 5100000000000000") +
      getTwiceBody() + fromHex("c0473950");
  CHECK(llvm::toHex(parseValid(twice).encode(false)) == llvm::toHex(expected));
}

TEST_CASE("every op survives a round trip, with and without locations") {
  std::set<Opcode> seen;
  for (const Program &program : {loadStructuralOps(), buildFamilyOps()}) {
    for (bool withLocations : {false, true}) {
      std::string file = program.encode(withLocations);
      Program read = parseValid(file);
      CHECK(read.print() == program.print());
      CHECK(read.encode(true) == file);
    }
    copyModule(program).module->walk(
        [&](mlir::Operation *op) { seen.insert(getOpcode(op)); });
  }
  for (const OpInfo &info : getRegistry())
    CHECK_MESSAGE(seen.contains(info.opcode), info.name.str());
}

TEST_CASE("names of values, comments and spelling do not reach the file") {
  Program respelled = parseValid(
      "!T = ui32 // Doubles.\n module { vyre.func @\"twice\"(%x: read !T) -> "
      "(u32) { %0 = vyre.add %x, %x : !T return %0 : u32 } }");
  CHECK(respelled.encode(false) == parseValid(twice).encode(false));
}

TEST_CASE("permissions are kept, in one order") {
  auto withPermissions = [](const std::string &list) {
    return parseValid("module attributes {vyre.allow = [" + list + "]} {" +
                      twice + "}")
        .encode(false);
  };
  std::string file = withPermissions(R"("flush", "reassociate", "flush")");
  CHECK(file == withPermissions(R"("reassociate", "flush")"));
  CHECK(parseValid(file).print().find(R"(["reassociate", "flush"])") !=
        std::string::npos);
  CHECK(withPermissions("") == parseValid(twice).encode(false));
}

TEST_CASE("errors name the source if locations were kept, else the file") {
  Program program = expectValid(Program::parse(twice, "twice.mlir"));
  auto locate = [](const std::string &file) {
    return parseValid(file).getSignature()->parameters[0].location.str();
  };
  CHECK(locate(program.encode(true)) == "twice.mlir:1:18");
  CHECK(locate(program.encode(false)) == "input");
}

TEST_CASE("a newer specification is refused by version and by op") {
  expectRefusal(seal(getTwiceBody(), {1, 999}), ErrorCode::NewerSpec,
                "needs specification 1.999, but");
  expectRefusal(seal(fromHex("01 e707 03 6e6577 ffff"), {7, 0}),
                ErrorCode::NewerSpec, "7.0 and uses 'new' (id 999)");
  expectRefusal(seal("", {7, 0}), ErrorCode::NewerSpec, "7.0");
}

TEST_CASE("an unknown op is refused by name") {
  expectRefusal(seal(fromHex("02 e707 03 6e6577 e807 01 1b")),
                ErrorCode::UnknownOp, "'new' (id 999), '\\1B' (id 1000)");
  expectRefusal(seal(fromHex("01 65 03 616464")), ErrorCode::UnknownOp,
                "'add' (id 101)");
}

TEST_CASE("a program has one encoding") {
  parseValid(seal(getTwiceBody()));
  const char *add = "64 02 00 00 01 07 00";
  for (const std::string &file : {
           seal(getTwiceBody("e400 02 00 00 01 07 00")), // A padded number.
           seal(getTwiceBody(add, "00")),                // No table.
           seal(getTwiceBody(
               add, "03 64 03 616464 01 04 66756e63 02 06 72657475726e")),
           seal(getTwiceBody() + fromHex("00 01 00 01")), // Declared twice.
           seal(getTwiceBody(), {0, 9}),
       })
    expectRefusal(file, ErrorCode::InvalidFile, "not the one encoding");
}

TEST_CASE("declarations follow the last function") {
  std::string text = twice;
  CHECK(parseValid(text.insert(text.find('{'), "gpu_legal ")).encode(false) ==
        seal(getTwiceBody() + fromHex("00 01")));
  auto refuse = [](const char *tail, ErrorCode code, const char *words) {
    expectRefusal(seal(getTwiceBody() + fromHex(tail)), code, words);
  };
  refuse("00", ErrorCode::InvalidFile, "");
  refuse("01 01", ErrorCode::InvalidFile, "names no function");
  refuse("00 04", ErrorCode::InvalidFile, "no kind of declaration 4");
  refuse("00 02 01 66 01 61", ErrorCode::InvalidProgram, "variant 'a' of @f");
}

TEST_CASE("a malformed op is refused before it is built") {
  auto expectMalformed = [](const char *add, const char *words) {
    expectRefusal(seal(getTwiceBody(add)), ErrorCode::InvalidFile, words);
  };
  expectMalformed("64 02 00 01 01 07 00", "not in scope");
  expectMalformed("64 ffffffffffffffff7f", "exceeds the bytes that remain");
  expectMalformed("64 ffffffffffffffffff7f", "more than 64 bits");
  expectMalformed("64 02 00 00 01 3f 00", "there is no type 63");
  expectMalformed("64 02 00 00 01 47 21 00", "33 stands where the most is 32");
  expectMalformed("e707 00 00 00", "op 999 is not in the table");
}

TEST_CASE("a well-formed file is still verified") {
  auto expectInvalid = [](const char *add, const char *words) {
    expectRefusal(seal(getTwiceBody(add)), ErrorCode::InvalidProgram, words);
  };
  expectInvalid("64 01 00 01 07 00", "has 1 operands, but needs 2");
  expectInvalid("64 02 00 00 01 07 01 00 00", "zero regions");
  // A `for` with no bounds, and a `slice` with no source.
  expectInvalid("05 00 00 00 00 00 01 00 00", "0 operands where it needs one");
  expectInvalid("19 00 00 00 00 01 47 00 00", "0 operands where it needs one");
}

TEST_CASE("regions nested beyond the limit are refused") {
  // Each `map` has no operand or result, and one region that holds the next.
  std::string body =
      fromHex("00 00 00 01" + repeat("3c 00 00 01 00 01", 50000));
  expectRefusal(seal(body), ErrorCode::LimitExceeded, "more than 256 deep");
}

TEST_CASE("every truncation is refused, with or without a new envelope") {
  std::string file = loadStructuralOps().encode(false);
  for (size_t size = 1; size < file.size(); ++size)
    expectRefusal(file.substr(0, size), ErrorCode::InvalidFile, ".vyb file");
  std::string body = getBody(file);
  for (size_t size = 0; size < body.size(); ++size)
    expectRefusal(seal(body.substr(0, size)), ErrorCode::InvalidFile,
                  "malformed");
}

TEST_CASE("the envelope catches every flipped bit") {
  std::string file = parseValid(twice).encode(true);
  for (size_t bit = 0; bit < 8 * file.size(); ++bit) {
    std::string damaged = file;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    expectRefusal(damaged, ErrorCode::InvalidFile, "");
  }
}

TEST_CASE(
    "damage under a repaired checksum gives an error or a sound program") {
  const std::string body = getBody(loadStructuralOps().encode(false));
  const std::string located = getBody(parseValid(twice).encode(true));
  std::set<ErrorCode> codes;
  size_t accepted = 0;
  for (const std::string &sound : {body, located})
    for (size_t at = 0; at < sound.size(); ++at)
      for (int byte :
           {0, sound[at] + 1, sound[at] - 1, sound[at] ^ 0x40, 255}) {
        std::string damaged = sound;
        damaged[at] = static_cast<char>(byte);
        if (damaged == sound)
          continue;
        Result<Program> read = Program::parse(seal(damaged), "input");
        if (!read) {
          codes.insert(read.error().code);
          continue;
        }
        ++accepted;
        INFO("byte ", at, " set to ", byte);
        CHECK(read->encode() == seal(damaged));
        CHECK(parseValid(read->print()).encode(false) == read->encode(false));
      }
  CHECK(accepted > 0);
  CHECK(codes == std::set{ErrorCode::InvalidProgram, ErrorCode::UnknownOp,
                          ErrorCode::InvalidFile});
}
