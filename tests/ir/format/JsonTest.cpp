#include "ir/Json.h"

#include "tests/ir/core/Expect.h"

using namespace vyre;
using namespace vyre::test;
using namespace std::string_literals;
namespace json = llvm::json;

TEST_CASE("JSON may have a byte-order mark, CRLF and comments") {
  std::string text = "\xEF\xBB\xBF// \xE4\xB8\x80 \" [\r\n"
                     "[\"//\\\"/*\", /* \xFF\r\n*/ 2]\r\n// end";
  bool isSame =
      expectValue(parseJsonValue(text, "f")) == json::Array{"//\"/*", 2};
  CHECK(isSame);
}

TEST_CASE("broken JSON is refused at its line, or with its cause") {
  const std::pair<std::string, const char *> cases[] = {
      {"/*\n*/[1,\n  ?]", "f:3:3: error"},
      {"[1] /* open", "f:1:"},
      {"\"\\", "not JSON"},
      {"\xEF\xBB\xBF\r\n", "it is empty"},
      {"\xFF\xFE[\0]\0"s, "other than UTF-8"}};
  for (const auto &[text, words] : cases)
    expectError(parseJsonValue(text, "f"), ErrorCode::InvalidFile, words);
}

TEST_CASE("JSON nests to the limit and no further") {
  std::string deepest =
      std::string(maxJsonDepth, '[') + "\"[\"" + std::string(maxJsonDepth, ']');
  expectValue(parseJsonValue(deepest, "f"));
  expectError(parseJsonValue("[\n" + deepest + "]", "f"),
              ErrorCode::LimitExceeded, "f:2: ");
}

TEST_CASE("a key may recur, but not in one object") {
  expectValue(parseJsonValue(
      R"({"a": {"a": "a", "b": "}"}, "b": [{"a": 1}, {"a": 2}] /* "a": */})",
      "f"));
  const std::pair<const char *, const char *> cases[] = {
      {R"({"a": 1, "a": 1})", "f:1:10: error"},
      {"[{\"a\": {\"b\": 1},\n \"a\" /**/ : 2}]", "f:2:2: error"},
      {R"({"v": {"a": 1, "\u0061": 2}})", "occurs twice"}};
  for (const auto &[text, words] : cases)
    expectError(parseJsonValue(text, "f"), ErrorCode::InvalidFile, words);
}
