#include "tools/vyre-compile/Emit.h"

#include "backends/AheadOfTime.h"
#include "backends/spirv/Spirv.h"
#include "backends/spirv/Translate.h"
#include "ir/Module.h"
#include "ir/core/Try.h"
#include "tools/Outputs.h"
#include "tools/vyre-compile/Header.h"

#include <vyre/Capabilities.h>

#include "llvm/ADT/StringExtras.h"

#include <filesystem>

using namespace vyre;
using Text = Result<std::string>;

namespace {
/// The options that only some forms read.
enum Uses : uint8_t {
  Entries = 1,
  Targets = 2,
  Stage = 4,
  Several = 8,
  Locations = 16
};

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
  target.isForSource = true;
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
    {"artefact", Entries | Targets | Several, emitArtefact},
    {"glsl", Entries, emitSource<vulkan::Language::Glsl>},
    {"hlsl", Entries, emitSource<vulkan::Language::Hlsl>},
    {"ir", Entries | Targets | Stage, emitStage},
    {"matches", Entries, emitMatches},
    {"msl", Entries, emitSource<vulkan::Language::Msl>},
    {"needs", Entries, emitNeeds},
    {"plan", Entries | Targets, emitPlan},
    {"ptx", Entries, emitPtx},
    {"spirv-text", Entries, emitSpirvText},
    {"stages", Targets, emitStageNames},
    {"text", 0,
     [](const Program &program, const EmitOptions &) -> Text {
       return program.print();
     }},
    {"vyb", Locations,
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
      {!(form.uses & Locations) && options.stripLocations,
       "no --strip-locations"},
      {!(form.uses & Entries) && !options.entries.empty() &&
           options.tailoring.rulesFile.empty(),
       "no --entry, except for --rules"},
      {!options.processors.empty() && !options.backends.empty() &&
           !llvm::is_contained(options.backends, "cpu"),
       "no --cpu without the backend cpu"},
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

/// The form that the output's suffix promises, if any.
static const char *findNamedForm(const EmitOptions &options) {
  if (options.output.ends_with(".vya"))
    return "artefact";
  return options.output.ends_with(".vyb") ? "vyb" : nullptr;
}

static Result<std::string> findDefaultForm(const EmitOptions &options) {
  if (!options.stage.empty())
    return "ir";
  if (const char *named = findNamedForm(options))
    return named;
  return Error{ErrorCode::InvalidArgument,
               "--emit is required, unless the output ends in .vyb or .vya",
               {},
               {{"choose from: " + llvm::join(getFormNames(), ", ")}}};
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
  // No output keeps the source's comments and names.
  VYRE_TRY(
      checkOutputs({options.output, options.header},
                   {{options.input, "the program"},
                    {options.tailoring.variantsFile, "the choice of variants"},
                    {options.tailoring.rulesFile, "the rules"}}));
  if (options.form.empty()) {
    VYRE_LET(name, findDefaultForm(options));
    options.form = name;
  }
  const Form &form = *std::ranges::find(forms, options.form, &Form::name);
  VYRE_TRY(checkUse(form, options));
  if (const char *named = findNamedForm(options);
      named && options.form != named)
    return Error{
        ErrorCode::InvalidArgument,
        llvm::formatv(
            "this suffix is for --emit {0}, not {1}; name another file", named,
            form.name),
        {options.output}};
  if (options.entries.empty())
    options.entries = {""};
  if (options.backends.empty())
    for (const BackendKind *kind : getBackendKinds())
      options.backends.push_back(kind->getName());
  if (options.processors.empty())
    options.processors = {"native"};

  VYRE_LET(loaded, Program::load(options.input));
  // An empty file is a valid program, but more likely an export that failed.
  if (copyModule(loaded).module->getBody()->empty())
    return Error{ErrorCode::InvalidProgram,
                 "the program has no function",
                 {getInputName(options.input)}};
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
