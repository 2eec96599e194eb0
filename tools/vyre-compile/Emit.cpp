#include "tools/vyre-compile/Emit.h"

#include "backends/AheadOfTime.h"
#include "backends/spirv/Spirv.h"
#include "backends/spirv/Translate.h"
#include "ir/core/OutputFiles.h"
#include "ir/core/Try.h"
#include "tools/vyre-compile/Header.h"

#include <vyre/Capabilities.h>

#include "llvm/ADT/StringExtras.h"

#include <filesystem>

using namespace vyre;
using Text = Result<std::string>;

namespace {
/// The options that only some forms read.
enum Uses : uint8_t { Targets = 1, Stage = 2, Several = 4 };

struct Form {
  const char *name;
  unsigned uses;
  Text (*emit)(const Program &, const EmitOptions &);
};
} // namespace

static Result<std::shared_ptr<const BackendKind>>
getKind(const EmitOptions &options) {
  return findBackendKind(options.backends[0], options.processors[0]);
}

static Result<plan::Plan> compileFor(const BackendKind &kind,
                                     const Program &program,
                                     const EmitOptions &options) {
  return kind.compile(program, options.entries[0], kind.getNominalTarget());
}

static Text emitArtefact(const Program &program, const EmitOptions &options) {
  VYRE_LET(artefact,
           compileArtefact(program, {options.entries, options.backends,
                                     options.processors}));
  return artefact.encode();
}

static Text emitStageNames(const Program &, const EmitOptions &options) {
  VYRE_LET(kind, getKind(options));
  return llvm::join(getStageNames(*kind), "\n") + "\n";
}

static Text emitStage(const Program &program, const EmitOptions &options) {
  VYRE_LET(kind, getKind(options));
  return printStage(*kind, program, options.entries[0],
                    options.stage.empty() ? getStageNames(*kind).back()
                                          : options.stage);
}

static Text emitPlan(const Program &program, const EmitOptions &options) {
  VYRE_LET(kind, getKind(options));
  VYRE_LET(plan, compileFor(*kind, program, options));
  return plan::print(plan);
}

static Text emitPtx(const Program &program, const EmitOptions &options) {
  VYRE_LET(artefact,
           compileArtefact(program, {options.entries, {"nvvm"}, {"native"}}));
  std::string text;
  for (const plan::Plan &plan : artefact.plans) {
    const char *suffix =
        &plan == &artefact.plans.back() ? ".ptx\n" : ".sm_90a.ptx\n";
    for (const plan::Kernel &kernel : plan.kernels)
      text += "//--- " + kernel.name + suffix +
              std::get<plan::PtxKernel>(kernel.code).text;
  }
  return text;
}

static Text emitSpirvText(const Program &program, const EmitOptions &options) {
  VYRE_LET(plan, compileFor(getSpirvKind(), program, options));
  std::string text;
  for (const plan::Kernel &kernel : plan.kernels) {
    VYRE_LET(listing,
             vulkan::disassemble(std::get<plan::SpirvKernel>(kernel.code)));
    text += "; " + kernel.name + "\n" + listing;
  }
  return text;
}

/// Each kernel is a source of its own, under a line that LLVM's split-file
/// reads.
template <vulkan::Language Language>
static Text emitSource(const Program &program, const EmitOptions &options) {
  Target target = getSpirvKind().getNominalTarget();
  // The sequences that trust a driver with nothing work on the bits of f64,
  // which only GLSL can.
  if (Language != vulkan::Language::Glsl)
    target.floats = FloatTraits::ieee();
  VYRE_LET(plan, getSpirvKind().compile(program, options.entries[0], target));
  std::string text;
  for (const plan::Kernel &kernel : plan.kernels) {
    VYRE_LET(source, vulkan::translate(kernel, Language));
    text += "//--- " + kernel.name + "." + options.form + "\n" + source;
  }
  return text;
}

static Text emitNeeds(const Program &program, const EmitOptions &options) {
  const std::string &entry = options.entries[0];
  if (!entry.empty())
    VYRE_TRY(program.getSignature(entry));
  VYRE_LET(functions, inferNeeds(program));
  std::string text;
  for (const RegionNeeds &function : functions)
    if (entry.empty() || function.name == "@" + entry)
      text += function.str();
  return text;
}

static Text emitMatches(const Program &program, const EmitOptions &options) {
  if (options.tailoring.rulesFile.empty())
    return Error{ErrorCode::InvalidArgument, "--emit matches needs --rules"};
  VYRE_LET(rules, options.tailoring.loadRules());
  VYRE_LET(matches, queryRules(rules, program, options.entries[0]));
  std::string text;
  for (const RuleMatch &match : matches)
    text += match.str() + "\n";
  return text;
}

static constexpr Form forms[] = {
    {"artefact", Targets | Several, emitArtefact},
    {"glsl", 0, emitSource<vulkan::Language::Glsl>},
    {"hlsl", 0, emitSource<vulkan::Language::Hlsl>},
    {"ir", Targets | Stage, emitStage},
    {"matches", 0, emitMatches},
    {"msl", 0, emitSource<vulkan::Language::Msl>},
    {"needs", 0, emitNeeds},
    {"plan", Targets, emitPlan},
    {"ptx", 0, emitPtx},
    {"spirv-text", 0, emitSpirvText},
    {"stages", Targets, emitStageNames},
    {"text", 0,
     [](const Program &program, const EmitOptions &) -> Text {
       return program.print();
     }},
    {"vyb", 0,
     [](const Program &program, const EmitOptions &options) -> Text {
       return program.encode(!options.stripLocations);
     }},
};

std::vector<std::string> vyre::getFormNames() {
  std::vector<std::string> names;
  for (const Form &form : forms)
    names.emplace_back(form.name);
  return names;
}

/// An option that would be ignored is a mistake.
static Status checkUse(const Form &form, const EmitOptions &options) {
  bool isSingle = !(form.uses & Several);
  const std::pair<bool, const char *> misuses[] = {
      {!(form.uses & Targets) && !options.backends.empty(), "no --backend"},
      {!(form.uses & Targets) && !options.processors.empty(), "no --cpu"},
      {!(form.uses & Stage) && !options.stage.empty(), "no --stage"},
      {isSingle && !options.header.empty(), "no --header"},
      {isSingle && options.entries.size() > 1, "one --entry"},
      {isSingle && options.backends.size() > 1, "one --backend"},
      {isSingle && options.processors.size() > 1, "one --cpu"},
  };
  for (auto [isMisused, what] : misuses)
    if (isMisused)
      return Error{ErrorCode::InvalidArgument,
                   llvm::formatv("--emit {0} takes {1}", form.name, what)};
  return {};
}

static Status checkPaths(const EmitOptions &options) {
  namespace fs = std::filesystem;
  std::error_code missing;
  // No output keeps the source's comments and names.
  const std::pair<const std::string &, std::string> inputs[] = {
      {options.input, "the program"},
      {options.tailoring.variantsFile, "the choice of variants"},
      {options.tailoring.rulesFile, "the rules"}};
  for (const std::string &path : {options.output, options.header})
    for (const auto &[input, what] : inputs)
      if (fs::is_regular_file(path, missing) &&
          fs::equivalent(input, path, missing))
        return Error{ErrorCode::InvalidArgument,
                     "the output would replace " + what + "; name another file",
                     {path}};
  auto resolve = [&](const std::string &path) {
    return fs::weakly_canonical(fs::absolute(path, missing), missing);
  };
  if (!options.header.empty() &&
      resolve(options.header) == resolve(options.output))
    return Error{ErrorCode::InvalidArgument,
                 "the header would replace the artefact; name another file",
                 {options.header}};
  return {};
}

static Text emitHeader(const Program &program, const EmitOptions &options) {
  std::vector<Signature> signatures;
  for (const std::string &entry : options.entries) {
    VYRE_LET(signature, program.getSignature(entry));
    signatures.push_back(std::move(signature));
  }
  return writeHeader(signatures,
                     std::filesystem::path(options.header).stem().string());
}

Status vyre::emit(EmitOptions options) {
  if (options.form.empty() && !options.stage.empty())
    options.form = "ir";
  if (options.form.empty())
    options.form = options.output.ends_with(".vya") ? "artefact" : "vyb";
  const Form &form = *std::ranges::find(forms, options.form, &Form::name);
  VYRE_TRY(checkUse(form, options));
  VYRE_TRY(checkPaths(options));
  if (options.entries.empty())
    options.entries = {""};
  if (options.backends.empty())
    for (const BackendKind *kind : getBackendKinds())
      options.backends.push_back(kind->getName());
  if (options.processors.empty())
    options.processors = {"native"};

  VYRE_LET(loaded, Program::load(options.input));
  VYRE_LET(allowed, loaded.allow(options.permissions));
  VYRE_LET(program, options.tailoring.select(allowed));
  if (form.emit != emitMatches)
    VYRE_TRY(options.tailoring.enforce(program, options.entries));
  VYRE_LET(bytes, form.emit(program, options));
  VYRE_LET(header,
           options.header.empty() ? Text("") : emitHeader(program, options));
  OutputFiles files;
  VYRE_TRY(files.add(options.output, bytes));
  if (!options.header.empty())
    VYRE_TRY(files.add(options.header, header));
  return files.commit();
}
