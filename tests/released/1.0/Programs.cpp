// Programs, what can be asked of them, and the backends that run them.

#include "Check.h"

#include <vyre/Backend.h>
#include <vyre/Capabilities.h>
#include <vyre/Compose.h>
#include <vyre/Executable.h>
#include <vyre/Lifting.h>
#include <vyre/Placement.h>
#include <vyre/Plugin.h>
#include <vyre/Program.h>
#include <vyre/Rules.h>
#include <vyre/Variants.h>

#include <algorithm>
#include <fstream>

using namespace vyre;
using Floats = std::vector<float>;

static const char *const text =
    R"(vyre.func @main(%x: f32[%n], %y: write f32[%n]) -> index {
  map (%i) in (%n) {
    %v = load %x[%i] : f32
    %w = call @change(%v) : (f32) -> f32
    store %w, %y[%i] : f32
  }
  return %n : index
}
vyre.func @change(%v: f32) -> f32 {
  %w = add %v, %v : f32
  return %w : f32
}
vyre.func @square(%v: f32) -> f32 variant square of @change {
  %w = mul %v, %v : f32
  return %w : f32
})";

static Floats runOnThree(const Program &program) {
  Floats x{3}, y{0};
  CHECK((*(*openBackend("reference"))->compile(program))->run({x, y}));
  return y;
}

static void checkProgram(const Program &program) {
  CHECK(failsWith(Program::parse("vyre.func", "bad"), ErrorCode::SyntaxError));
  CHECK(Program::parse(program.print(), "printed")->encode(false) ==
        program.encode(false));
  std::ofstream("released.vyb", std::ios::binary) << program.encode();
  CHECK(runOnThree(*Program::load("released.vyb")) == Floats{6});
  CHECK(program.getSignature()->name == "main");
  CHECK(program.getSignature("change")->parameters.size() == 1);
  std::vector permissions{Permission::Contract};
  CHECK(!*program.allow(permissions)->findNondeterminism());
  CHECK(*program.allow({Permission::Flush})->findNondeterminism("main"));
}

static void checkVariants(const Program &program) {
  static_assert(
      std::is_same_v<VariantChoices, std::map<std::string, std::string>>);
  CHECK(getVariantChoices(program) == VariantChoices{{"change", "default"}});
  VariantChoices choices =
      *parseVariantChoices(R"({"variants": {"change": "square"}})", "choices");
  CHECK(runOnThree(*selectVariants(program, choices)) == Floats{9});
}

static void checkCompose(const Program &program) {
  Link link{"y", "x", false};
  CHECK(link.from == "y" && link.to == "x" && !link.keep);
  CHECK(runOnThree(*compose(program, program, {link})) == Floats{12});
}

static void checkQuestions(const Program &program) {
  RegionNeeds entry = inferNeeds(program)->at(0);
  CHECK(entry.name == "@main" && entry.location.line == 1 &&
        entry.needs.has(DataType::F32));
  CHECK(entry.regions.at(0).name == "map");
  CHECK(RegionNeeds{entry.name, entry.location, entry.needs, entry.regions}
            .str() == entry.str());

  // Which loops are lifted is free to change.
  Lifting lifting = *explainLifting(program);
  CHECK(bool(lifting.requireAll()) == lifting.refused.empty());
  CHECK(explainLifting(program, "change")->lifted.empty());
  Lifting serial{{}, {{RefusalKind::SerialOp, {}, "why", {"how"}}}};
  CHECK(failsWith(serial.requireAll(), ErrorCode::NotLifted) &&
        !serial.str().empty());

  ShapeRule::Arm arm{false, "map/**/add", "no sums", {"rules", 2}};
  CHECK(!arm.accepts && arm.path == "map/**/add" && arm.message == "no sums" &&
        arm.location.line == 2);
  ShapeRule rule{"plain", {arm}};
  CHECK(rule.name == "plain" && rule.arms.size() == 1);
  CHECK(failsWith(enforceRules({rule}, program), ErrorCode::InvalidProgram));
  CHECK(enforceRules({rule}, program, "change") &&
        queryRules({rule}, program, "change")->empty());
  RuleMatch match =
      queryRules(*parseRules("rule sums\naccept add", "rules"), program)->at(0);
  CHECK(match.rule == "sums" && match.arm.accepts && match.location.line == 10);
  CHECK(match.path == "@main/map/@change/add" && match.calls.size() == 1);
  CHECK(
      RuleMatch{match.rule, match.arm, match.location, match.path, match.calls}
          .str() == match.str());
}

static void checkOptions() {
  int context = 0, stream = 0;
  DeviceOptions device{1, 2, 3, CudaQueue{&context, &stream}};
  CHECK(device.ordinal == 1 && device.threads == 2 && device.stepLimit == 3);
  CHECK(device.cuda->context == &context && device.cuda->stream == &stream);
  CompileOptions options{"f", "cache"};
  CHECK(options.entry == "f" && options.cacheDirectory == "cache");
  OpQuery query{"subgroup_add", DataType::U32, 8};
  CHECK(query.op == "subgroup_add" && query.type == DataType::U32 &&
        query.width == 8);
  PlaceOptions place{Taps::Counts, true};
  CHECK(place.taps == Taps::Counts && place.stageByStage);
}

static void checkRunning(const Program &program) {
  std::vector<std::string> names = getBackendNames();
  for (const char *name : {"reference", "cpu", "spirv", "nvvm"})
    CHECK(std::count(names.begin(), names.end(), name) == 1);
  CHECK(failsWith(openBackend("no backend"), ErrorCode::InvalidArgument));
  std::unique_ptr<Backend> cpu = *openBackend("cpu", {.threads = 1});
  CHECK(cpu->getName() == "cpu" && cpu->supports({"add", DataType::F32}));

  std::unique_ptr<Executable> twice = *cpu->compile(program, {.entry = "main"});
  CHECK(twice->getSignature().name == "main" && !twice->explain().empty());
  Floats values{1, 2}, out(2);
  Buffer x = *cpu->upload(values), y = *cpu->allocate(DataType::F32, {2});
  std::vector<Buffer> arguments{x, y};
  CHECK(*twice->run(arguments)->at(0).get<int64_t>() == 2);
  CHECK(twice->enqueue({y, *cpu->wrap(DataType::F32, {2}, out.data())}));
  CHECK(twice->enqueue(arguments) && cpu->wait() && out == Floats{4, 8});
  CHECK(failsWith(twice->run({x, x}), ErrorCode::AliasedArguments));
  CHECK(failsWith(twice->bind({x}), ErrorCode::InvalidArgument));
  std::unique_ptr<Invocation> invocation = *twice->bind(arguments);
  CHECK(invocation->run() && invocation->collect()->size() == 1);
}

static void checkPlacement(const Program &program) {
  CHECK(Placer::create(program));
  std::unique_ptr<Placer> placer =
      *Placer::create(program, {}, {"cpu"}, {.threads = 1});
  Floats x{1, 2}, y(2);
  CHECK(placer->measure(std::vector<Buffer>{x, y}) && y == Floats{0, 0});
  CHECK(placer->addProfile(placer->getProfile(), "own"));
  CHECK(failsWith(placer->addProfile("{", "damaged"), ErrorCode::InvalidFile));
  std::unique_ptr<PlacedExecutable> placed = *placer->place({Taps::Times});
  CHECK(placed->run({x, y}) && y == Floats{2, 4});
  CHECK(placed->getBackends().at(0)->getName() == "cpu");
  CHECK(placed->getTrace().find("traceEvents") != std::string::npos);
}

static void checkPlugin(const std::string &path) {
  CHECK(loadPlugin(path));
  BackendFactory factory = [](const DeviceOptions &options) {
    return openBackend("released-least", options);
  };
  CHECK(registerBackend("released-alias", factory) &&
        !registerBackend("cpu", factory));
  Program program =
      *Program::parse("vyre.func @f(%ok: bool) { check %ok, 7 }", "f");

  std::unique_ptr<Backend> least = *openBackend("released-alias");
  CHECK(least->getDeviceName() == "device" &&
        least->getDriverVersion() == "driver");
  CHECK(least->wait() &&
        !least->allocate(DataType::U8, {1})->getDeviceMemory());
  std::unique_ptr<Executable> executable = *least->compile(program);
  CHECK(executable->run({false}).error().checkCode == 7);
  CHECK(failsWith(executable->enqueue({false}), ErrorCode::CheckFailed));
  std::unique_ptr<Invocation> invocation = *executable->bind({false});
  CHECK(invocation->getDispatchCount() == 0 &&
        invocation->getRemarks().empty());

  std::unique_ptr<Backend> most = *openBackend("released-most");
  CHECK(failsWith(most->wait(), ErrorCode::DeviceFault));
  executable = *most->compile(program);
  CHECK(executable->run({false})->at(0).getBits() == 1);
  CHECK(executable->enqueue({false})->at(0).getBits() == 2);
  invocation = *executable->bind({false});
  CHECK(invocation->getDispatchCount() == 5 &&
        invocation->getRemarks().size() == 1);

  Floats values{1, 2, 3};
  Buffer tail = *most->upload(values)->slice(0, 1, 2);
  CHECK(tail.getDeviceOffset() == 4 && *tail.toVector<float>() == Floats{2, 3});
  const DeviceMemory &memory = *tail.getDeviceMemory();
  std::byte byte[1];
  CHECK(memory.getSize() == 64 && memory.getAddress() == 4096 &&
        memory.read(0, byte) && memory.write(0, byte));
  CHECK(most->wrap(DataType::U8, {2}, nullptr, {2}, nullptr)
            ->getDeviceMemory()
            ->getAddress() == 0);
}

void checkPrograms(const std::string &plugin) {
  Program program = *Program::parse(text, "text");
  checkProgram(program);
  checkVariants(program);
  checkCompose(program);
  checkQuestions(program);
  checkOptions();
  checkRunning(program);
  checkPlacement(program);
  checkPlugin(plugin);
}
