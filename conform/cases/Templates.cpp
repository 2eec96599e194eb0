// A template gives a batch for each of its types and instances, and the batch
// has a case for each run.

#include "conform/cases/Bounds.h"
#include "conform/cases/Compare.h"
#include "conform/cases/Notation.h"
#include "conform/cases/Sources.h"
#include "conform/cases/TemplateArguments.h"
#include "dialects/Registry.h"
#include "ir/core/Try.h"

#include <vyre/Program.h>

using namespace vyre;
using namespace vyre::conform;
using llvm::StringRef;

static const EmbeddedFile files[] = {
#include "conform/Templates.inc"
};

namespace {
/// An output with a literal right value.
struct KnownOutput {
  size_t position;
  std::vector<uint64_t> pattern;
};

class TemplateBatch : public Batch {
public:
  TemplateBatch(const Template &source, DataType type, const Bindings &instance,
                llvm::ArrayRef<Template> all, bool hasLarge);
  Result<Trial> build(Selection selection, uint64_t seed) const override;
  bool hasOneProgram() const override { return true; }

private:
  Result<Run> makeRun(size_t id, const Signature &signature,
                      uint64_t seed) const;

  Trial prototype;
  std::vector<TemplateRun> runs;
  bool isApproximate = false;
};
} // namespace

static std::string instantiate(StringRef text, DataType type,
                               const Bindings &instance) {
  std::string result = substituteType(text, type);
  for (const auto &[name, value] : instance)
    result = replaceAll(result, "$" + name, value);
  return result;
}

static std::string describe(const TemplateRun &run) {
  std::string text;
  for (const auto &[name, value] : run.inputs)
    text += (text.empty() ? "/" : ",") + name + "=" + value;
  return run.hasOddFloatMode ? text + "/odd-mode" : text;
}

TemplateBatch::TemplateBatch(const Template &source, DataType type,
                             const Bindings &instance,
                             llvm::ArrayRef<Template> all, bool hasLarge) {
  std::string text = source.text;
  // A helper may call those that are listed before it.
  for (const Template &helper : llvm::reverse(all))
    if (helper.isHelper && llvm::is_contained(helper.types, type) &&
        StringRef(text).contains("@" + helper.name + "("))
      text += helper.text;
  prototype.program = instantiate(text, type, instance);
  prototype.permissions = source.permissions;
  if (source.hasDivergentBarrier)
    prototype.rejection = ErrorCode::DivergentBarrier;

  std::vector<Subject> subjects;
  for (const std::string &covered : source.covers) {
    std::string name = instantiate(covered, type, instance);
    const OpInfo *op = lookupOp(name);
    subjects.push_back(op ? getSubject(*op, type, type)
                          : Subject{name, std::string(getName(type))});
    isApproximate |= op && op->opcode == Opcode::TensorMatmul;
  }
  std::string name = source.name;
  for (const auto &[variable, value] : instance)
    name += "-" + value;
  name.append("/").append(getName(type));
  for (const TemplateRun &run : source.runs)
    if (hasLarge || !run.isLarge) {
      runs.push_back(run);
      cases.push_back({name + describe(run), subjects, run.level,
                       getTrack(type), run.mayExceedLimit});
    }
}

/// A parameter's name, or a result's number.
static std::vector<std::string> listOutputNames(const Signature &signature) {
  std::vector<std::string> names;
  names.reserve(signature.parameters.size() + signature.results.size());
  for (const Parameter &parameter : signature.parameters)
    names.push_back(parameter.name);
  for (size_t number : llvm::seq(signature.results.size()))
    names.push_back("result" + std::to_string(number));
  return names;
}

static Result<std::vector<KnownOutput>>
listKnownOutputs(const TemplateRun &run, const Signature &signature) {
  std::vector<std::string> names = listOutputNames(signature);
  size_t count = signature.parameters.size();
  std::vector<KnownOutput> known;
  for (const auto &[name, text] : run.outputs) {
    size_t position = llvm::find(names, name) - names.begin();
    if (position == names.size())
      return makeNotationError("'" + name + "' is no parameter or result");
    DataType type = position < count ? signature.parameters[position].type
                                     : signature.results[position - count].type;
    VYRE_LET(pattern, parsePattern(text, type, run.inputs));
    known.push_back({position, pattern});
  }
  return known;
}

Result<Run> TemplateBatch::makeRun(size_t id, const Signature &signature,
                                   uint64_t seed) const {
  const TemplateRun &source = runs[id];
  VYRE_LET(known, listKnownOutputs(source, signature));
  Run run{.cases = {id},
          .makeArguments =
              [signature, inputs = source.inputs, seed, name = cases[id].name] {
                return makeTemplateArguments(signature, inputs,
                                             Random(seed, name));
              },
          .judge = nullptr,
          .usesReference = !source.isLarge && !isApproximate,
          .hasOddFloatMode = source.hasOddFloatMode,
          .checkCode = source.checkCode};
  run.judge = [id, known, names = listOutputNames(signature),
               isApproximate =
                   isApproximate](Outputs actual, Outputs reference,
                                  std::map<size_t, Evidence> &evidence) {
    Evidence &found = evidence[id];
    if (isApproximate)
      return judgeTensorMatmul(actual, found);
    for (const auto &[position, pattern] : known)
      if (reference.empty())
        compareWithPattern(names[position], actual[position], pattern, found);
      else
        compareWithPattern("in the REFERENCE, " + names[position],
                           reference[position], pattern, found);
    for (auto [name, got, expected] : llvm::zip(names, actual, reference))
      compareBuffers(name, got, expected, found);
    for (const Buffer &output : actual)
      hashElements(output, found);
  };
  return run;
}

Result<Trial> TemplateBatch::build(Selection selection, uint64_t seed) const {
  Trial trial = prototype;
  if (trial.rejection)
    return trial;
  VYRE_LET(program, Program::parse(trial.program, "program.mlir"));
  VYRE_LET(signature, program.getSignature());
  for (size_t id : selection) {
    VYRE_LET(run, makeRun(id, signature, seed));
    trial.runs.push_back(std::move(run));
  }
  return trial;
}

Status conform::addTemplates(Suite &suite, const SuiteOptions &options) {
  std::vector<Template> all;
  for (const EmbeddedFile &file : files) {
    VYRE_LET(templates, parseTemplates(file.name.str() + ".mlir", file.text));
    llvm::append_range(all, templates);
  }
  for (const Template &each : all)
    if (!each.isHelper)
      for (const Bindings &instance : each.instances)
        for (DataType type : each.types)
          suite.push_back(std::make_unique<TemplateBatch>(each, type, instance,
                                                          all, options.large));
  return {};
}
