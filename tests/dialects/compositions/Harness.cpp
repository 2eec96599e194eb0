#include "tests/dialects/compositions/Harness.h"

#include "conform/reference/Reference.h"
#include "ir/core/Try.h"

#include <random>

using namespace vyre;

static Result<std::vector<Buffer>> runOn(std::string_view name,
                                         const Program &program,
                                         const std::vector<Buffer> &arguments) {
  VYRE_LET(backend, openBackend(name));
  VYRE_LET(executable, backend->compile(program, {}));
  return executable->run(arguments);
}

static bool haveSameBytes(const std::vector<Buffer> &a,
                          const std::vector<Buffer> &b) {
  return std::ranges::equal(a, b, std::ranges::equal, &Buffer::getBytes,
                            &Buffer::getBytes);
}

Result<std::vector<Buffer>> test::tryRun(DataType type, const std::string &text,
                                         const std::vector<Buffer> &arguments) {
  std::string source = text;
  for (size_t at = 0; (at = source.find("!T", at)) != std::string::npos;)
    source.replace(at, 2, getName(type));
  VYRE_LET(program, Program::parse(source, "test"));
  std::vector<Buffer> copies;
  for (const Buffer &argument : arguments) {
    VYRE_LET(copy, argument.clone());
    copies.push_back(copy);
  }

  registerReferenceBackend();
  VYRE_LET(results, runOn("reference", program, arguments));
  Result<std::vector<Buffer>> compiled = runOn("cpu", program, copies);
  REQUIRE_MESSAGE(compiled, compiled.error().str());
  CHECK(haveSameBytes(results, *compiled));
  CHECK(haveSameBytes(arguments, copies));
  return results;
}

std::vector<Buffer> test::run(DataType type, const std::string &text,
                              const std::vector<Buffer> &arguments) {
  Result<std::vector<Buffer>> results = tryRun(type, text, arguments);
  REQUIRE_MESSAGE(results, results.error().str());
  return *results;
}

std::vector<float> test::drawFloats(size_t count, unsigned seed) {
  std::mt19937 engine(seed);
  std::vector<float> values(count);
  for (float &value : values)
    value = static_cast<float>(static_cast<int32_t>(engine())) * 0x1p-29F;
  return values;
}
