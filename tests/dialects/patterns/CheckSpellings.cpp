// check-spellings FILE [BACKEND]
//
// Checks each case of a file, with and without `reassociate` and `contract`: it
// has the patterns and refusals that it states, and after lifting and fusion it
// gives the bytes of its loops as written. With no backend, the reference runs
// the transformed program, and so finds any race too.
//
// `// -----` ends a case. Its comments state:
//   CASE:     its name
//   KINDS:    the kinds of its patterns, in order
//   EXACT:    those with no permission, if they differ
//   SAYS:     part of what its patterns print; may be repeated
//   REFUSED:  the kinds of its refusals, other than for want of a permission

#include "conform/outputs/Outputs.h"
#include "conform/reference/NumberFormat.h"
#include "conform/reference/Reference.h"
#include "dialects/Diagnostics.h"
#include "dialects/transforms/Passes.h"
#include "ir/Module.h"
#include "ir/core/File.h"
#include "ir/core/Try.h"

#include <vyre/Lifting.h>

#include "llvm/ADT/StringExtras.h"

#include <random>
#include <set>

using namespace vyre;
using llvm::StringRef;

static std::vector<StringRef> getStated(StringRef text,
                                        const std::string &key) {
  std::vector<StringRef> values;
  std::string marker = "// " + key + ":";
  for (StringRef rest : llvm::drop_begin(llvm::split(text, marker)))
    values.push_back(rest.split('\n').first.trim());
  return values;
}

/// Sizes differ from each other, and integers are small enough to be indices.
/// A flat buffer is long enough for any three sizes.
static Result<std::vector<Buffer>> makeArguments(const Signature &signature) {
  auto getSize = [](StringRef name) -> int64_t {
    return llvm::StringSwitch<int64_t>(name)
        .Case("g", 2)
        .Case("k", 3)
        .Cases({"h", "m"}, 4)
        .Default(name == "d" ? 6 : 5);
  };
  std::mt19937_64 engine;
  std::vector<Buffer> arguments;
  for (const Parameter &parameter : signature.parameters) {
    std::vector<int64_t> shape;
    shape.reserve(parameter.shape.size());
    for (const Dimension &axis : parameter.shape)
      shape.push_back(axis.size.value_or(
          !axis.name.empty() ? getSize(axis.name)
          : parameter.shape.size() == 1 &&
                  !llvm::any_of(signature.parameters,
                                [](const Parameter &other) {
                                  return other.shape.size() > 1;
                                })
              ? 120
              : 4));
    VYRE_LET(buffer, Buffer::allocate(parameter.type, shape));
    const auto &format = reference::NumberFormat::get(parameter.type);
    for (int64_t i = 0; i < buffer.getElementCount(); ++i)
      buffer.setBits(i,
                     format.isFloat()
                         ? format.round(std::ldexp(engine() % 2001, -10) - 0.7)
                     : parameter.isBuffer ? engine() % 5
                                          : getSize(parameter.name));
    arguments.push_back(buffer);
  }
  return arguments;
}

static conform::Outcome interpret(const Program &program, bool transforms,
                                  std::span<const Buffer> arguments) {
  VYRE_LET(entry, prepareEntry(program, ""));
  DiagnosticCollector diagnostics(entry.context.get());
  if (transforms)
    for (const NamedPass &pass : getNeutralPasses())
      if (failed(pass.run(*entry.module)))
        return diagnostics.takeError(ErrorCode::Internal);
  VYRE_LET(copies, conform::copyBuffers(arguments));
  VYRE_LET(results, interpret(entry.function, copies));
  return conform::getOutputs(entry.signature, copies, results);
}

static Status checkBytes(const Program &program, const Backend *backend) {
  VYRE_LET(signature, program.getSignature());
  VYRE_LET(arguments, makeArguments(signature));
  conform::Outcome expected = interpret(program, false, arguments);
  VYRE_TRY(expected);
  if (!backend)
    return conform::compareOutcomes(interpret(program, true, arguments),
                                    expected, "the lifted program");
  VYRE_LET(executable, backend->compile(program));
  return conform::compareOutcomes(conform::runOnCopies(*executable, arguments),
                                  expected, backend->getName());
}

static Status checkNames(StringRef text, const Program &program, bool isExact) {
  VYRE_LET(lifting, explainLifting(program));
  std::vector<StringRef> kinds;
  std::string said;
  for (const Pattern &pattern : lifting.lifted) {
    kinds.emplace_back(getName(pattern.kind));
    said += "\n  " + pattern.location.str() + " " + pattern.str();
  }
  std::set<StringRef> refused;
  for (const Refusal &refusal : lifting.refused) {
    if (!isExact || refusal.kind != RefusalKind::NeedsReassociate)
      refused.emplace(getName(refusal.kind));
    said += "\n  " + refusal.str();
  }

  auto expect = [&](bool holds, const llvm::Twine &what) -> Status {
    if (holds)
      return {};
    return Error{ErrorCode::CheckFailed,
                 "expected " + what.str() + ", but got:" + said};
  };
  std::string stated = llvm::join(getStated(text, "REFUSED"), " ");
  VYRE_TRY(expect(llvm::join(refused, " ") == stated,
                  "the refusals '" + stated + "'"));
  bool differs = isExact && !getStated(text, "EXACT").empty();
  stated = llvm::join(getStated(text, differs ? "EXACT" : "KINDS"), " ");
  VYRE_TRY(
      expect(llvm::join(kinds, " ") == stated, "the kinds '" + stated + "'"));
  for (StringRef words : getStated(text, "SAYS"))
    VYRE_TRY(
        expect(differs || StringRef(said).contains(words), "'" + words + "'"));
  return {};
}

static Status checkCase(StringRef text, StringRef name, bool isExact,
                        const Backend *backend) {
  static constexpr Permission both[] = {Permission::Reassociate,
                                        Permission::Contract};
  VYRE_LET(parsed, Program::parse(text, name));
  VYRE_LET(program, parsed.allow(std::span(both).first(isExact ? 0 : 2)));
  VYRE_TRY(checkBytes(program, backend));
  return checkNames(text, program, isExact);
}

static Status checkFile(const char *path, const char *backendName) {
  VYRE_LET(file, readFile(path));
  std::unique_ptr<Backend> backend;
  if (backendName) {
    VYRE_LET(opened, openBackend(backendName));
    backend = std::move(opened);
  }
  size_t count = 0, failures = 0;
  for (StringRef text : llvm::split(file, "// -----\n")) {
    if (text.empty())
      continue;
    std::string name = llvm::join(getStated(text, "CASE"), " ");
    for (bool isExact : {false, true}) {
      ++count;
      if (Status status = checkCase(text, name, isExact, backend.get());
          !status) {
        ++failures;
        llvm::outs() << "FAIL " << name
                     << (isExact ? ", exact: " : ", permitted: ")
                     << status.error().str() << '\n';
      }
    }
  }
  llvm::outs() << count - failures << " of " << count << " passed\n";
  if (failures != 0 || count == 0)
    return Error{ErrorCode::CheckFailed, "not every case passed", {path}};
  return {};
}

int main(int argc, char **argv) {
  Status status = argc < 2 ? Error{ErrorCode::InvalidArgument,
                                   "usage: check-spellings FILE [BACKEND]"}
                           : checkFile(argv[1], argv[2]);
  if (!status)
    llvm::errs() << status.error().str() << '\n';
  return status ? 0 : 1;
}
