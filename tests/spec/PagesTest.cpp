// The examples in the pages of spec/.

#include "ir/core/File.h"

#include <vyre/Program.h>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <doctest/doctest.h>

#include <filesystem>

using namespace vyre;
using llvm::StringRef;
namespace fs = std::filesystem;

/// Calls `visit` with each page, and each text in it between `open` and
/// `close`.
static size_t
forEachPiece(StringRef open, StringRef close,
             llvm::function_ref<void(const fs::path &, StringRef)> visit) {
  size_t count = 0;
  for (const fs::path &path : fs::recursive_directory_iterator("spec")) {
    if (path.extension() != ".md")
      continue;
    std::string page = *readFile(path);
    for (StringRef rest : llvm::drop_begin(llvm::split(page, open))) {
      visit(path, rest.split(close).first);
      ++count;
    }
  }
  return count;
}

static StringRef getValueAt(StringRef text, const Location &place) {
  for (unsigned line = 1; line < place.line; ++line)
    text = text.split('\n').second;
  return text.substr(place.column).take_while([](char c) {
    return llvm::isAlnum(c) || c == '_';
  });
}

/// The type that the parser wanted where it found a `bool`, as a parameter's.
static std::optional<std::string> getWantedType(StringRef message) {
  llvm::SmallVector<StringRef> parts;
  llvm::Regex pattern(
      "is used as (a rank-([0-9]+) buffer of )?([a-z0-9]+), but is bool");
  if (!pattern.match(message, &parts))
    return std::nullopt;
  std::string type = parts[3].str();
  size_t rank = 0;
  if (!llvm::to_integer(parts[2], rank))
    return type;
  return "read_write " + type + "[" +
         llvm::join(std::vector<StringRef>(rank, "?"), ", ") + "]";
}

/// Makes a function of a fragment. Its parameters are the values that the
/// fragment leaves undefined, at the types that the parser asks for.
static Result<Program> parseFragment(StringRef fragment,
                                     const std::string &functions) {
  std::string body = fragment.str();
  if (fragment.contains("workgroup_alloc") && !fragment.contains("dispatch"))
    body = "dispatch (%g) in (%groups) local (%id) in (1) {" + body + "}";
  std::map<std::string, std::string> parameters;
  while (true) {
    auto declare = [](auto &each) {
      return "%" + each.first + ": " + each.second;
    };
    std::string text = functions + "vyre.func @example(" +
                       llvm::join(llvm::map_range(parameters, declare), ", ") +
                       ") {\n" + body + "}";
    Result<Program> program = Program::parse(text, "example");
    if (program)
      return program;
    const Error &error = program.error();
    std::string value = getValueAt(text, error.location).str();
    std::optional<std::string> wanted = getWantedType(error.message);
    if (StringRef(error.message).contains("not defined here"))
      wanted = "bool";
    if (!wanted || parameters[value] == *wanted)
      return program;
    parameters[value] = *wanted;
  }
}

TEST_CASE("every example is a valid program, or a valid part of a function") {
  // A fragment may call the functions that its page has shown.
  std::map<fs::path, std::string> functions;
  size_t count = forEachPiece(
      "```mlir\n", "```", [&](const fs::path &page, StringRef example) {
        // An outline that leaves ops out is not meant to be parsed.
        if (example.contains("  ...\n"))
          return;
        bool isWhole = example.contains("vyre.func");
        Result<Program> program = isWhole
                                      ? Program::parse(example, "example")
                                      : parseFragment(example, functions[page]);
        CHECK_MESSAGE(program, page.string(), "\n", example.str(),
                      (program ? "" : program.error().str()));
        if (example.starts_with("vyre.func"))
          functions[page] += example;
      });
  CHECK(count > 20);
}

TEST_CASE("a fragment that is wrong is not made right") {
  CHECK(parseFragment("%s = add %a, %b : u32  store %s, %y[%i] : u32", ""));
  CHECK_FALSE(parseFragment("%s = add %a, %b : u32  %t = not %a : u8", ""));
  CHECK_FALSE(parseFragment("%s = sqrt %a : u32", ""));
}
