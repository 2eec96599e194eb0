// What the tests of the two stored forms share.

#ifndef VYRE_TESTS_IR_FORMAT_PROGRAMS_H
#define VYRE_TESTS_IR_FORMAT_PROGRAMS_H

#include <vyre/Program.h>

#include <doctest/doctest.h>

namespace vyre::test {

inline Program expectValid(const Result<Program> &program) {
  REQUIRE_MESSAGE(program, (program ? "" : program.error().str()));
  return *program;
}

inline Program parseValid(std::string_view bytes) {
  return expectValid(Program::parse(bytes, "input"));
}

inline void expectRefusal(std::string_view bytes, ErrorCode code,
                          std::string_view words) {
  Result<Program> program = Program::parse(bytes, "input");
  REQUIRE_FALSE(program);
  INFO(program.error().str());
  CHECK(program.error().code == code);
  CHECK(program.error().message.find(words) != std::string::npos);
  CHECK(program.error().location.file == "input");
}

inline std::string repeat(std::string_view text, size_t count) {
  std::string repeated;
  for (size_t done = 0; done < count; ++done)
    repeated += text;
  return repeated;
}

} // namespace vyre::test

#endif // VYRE_TESTS_IR_FORMAT_PROGRAMS_H
