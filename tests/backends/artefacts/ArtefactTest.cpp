// The format, and the C interface, on Plans made by hand.

#include "backends/runtime/Artefact.h"

#include "backends/runtime/cpu/Processor.h"
#include "backends/runtime/vulkan/Needs.h"
#include "ir/core/Envelope.h"
#include "tests/ir/core/Expect.h"

#include <vyre/runtime.h>

#include <array>

using namespace vyre;
using namespace vyre::plan;
using namespace vyre::test;

/// describe(x: strided f32[n, 4], k: index) returns n + k and a constant array.
static Plan makePlan() {
  Plan plan;
  plan.backend = "cpu";
  plan.signature = {"describe",
                    {{.name = "x",
                      .type = DataType::F32,
                      .isBuffer = true,
                      .shape = {{.name = "n"}, {4}},
                      .strided = true},
                     {"k", DataType::Index}},
                    {{DataType::Index}, {DataType::U8, true, 1}}};
  plan.registerCount = 3;
  plan.slotCount = 4;
  plan.constants = {{2, makeBuffer(DataType::U8, {2}, {7, 9})}};
  plan.failures = {
      {ErrorCode::CheckFailed, "k is 0", {"a.mlir", 3, 1}, {}, 42}};
  plan.steps = {{Inspect{Inspect::Property::Size, 0, 0}},
                {Inspect{Inspect::Property::Scalar, 1, 1}},
                {Branch{1, {}, {{Set{2, 1}}, {Raise{2}}}}},
                {Compute{Operator::Add, 0, {0, 1}}}};
  plan.results = {0, 2};
  return plan;
}

/// With every kind of step and of kernel.
static Artefact makeFullArtefact() {
  Plan plan = makePlan();
  plan.steps.push_back(
      {Loop{{{Allocate{3, DataType::I64, {0}, true, {}}}, {Read{2, 3, 1}}},
            2,
            {{Set{2, -1}}, {Dispatch{0, 0, 1, {3}, {2}}}, {Release{3}}}}});
  plan.kernels = {{"a", 1, 0, {}, MachineKernel{16}},
                  {"b", 64, 32, {}, PtxKernel{"p", 5}},
                  {"c", 8, 0, {}, SpirvKernel{{300}, {2}, 8}}};
  plan.machineCode = {"x86_64", {"fma"}, "m", {{8, "memset"}}};
  plan.remarks = {{"r"}};
  return {"test", {plan}};
}

static std::string toHex(std::string_view bytes) {
  std::string text;
  for (uint8_t byte : bytes)
    text += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
  return text;
}

TEST_CASE("the bytes of format 1.0 never change, and read back whole") {
  std::string file = expectValue(makeFullArtefact().encode());
  CHECK(
      toHex(file) ==
      "895659410d0a1a0a01000000f70000000000000004746573740103637075086465736372"
      "6962650201780c010200016e010400010100000000016b0e0000010000000000020e0000"
      "030101010100000003040102030102020709050201000000020001010008010002000201"
      "090201010002000107020303080100010000000602030102030002ffffffffffffffffff"
      "010500000101030102040302000201f503066b206973203006612e6d6c69720301002a03"
      "0161010000000001100162402000000002017005016308000000000301ac020102080678"
      "38365f36340103666d61016d0108066d656d7365740101720000004615992a");
  CHECK(expectValue(expectValue(Artefact::decode(file, "f")).encode()) == file);
}

TEST_CASE("any damage is refused, and so is a newer format") {
  std::string file = expectValue(makeFullArtefact().encode());
  for (size_t i = 0; i < file.size(); ++i) {
    std::string damaged = file;
    damaged[i] ^= 0x10;
    expectError(Artefact::decode(damaged, "f"), ErrorCode::InvalidFile, "f: ");
    expectError(Artefact::decode(file.substr(0, i), "f"),
                ErrorCode::InvalidFile);
  }
  expectError(Artefact::decode(artefactFile.seal({{1, 1}, "?"}), "f"),
              ErrorCode::NewerSpec, "format 1.1");
}

TEST_CASE("a wrong body under a right checksum is refused or read, safely") {
  std::string file = expectValue(makeFullArtefact().encode());
  std::string body(expectValue(artefactFile.unseal(file, "f")).body);
  auto decode = [](const std::string &bytes) {
    return Artefact::decode(artefactFile.seal({artefactVersion, bytes}), "f");
  };
  for (size_t i = 0; i < body.size(); ++i) {
    expectError(decode(body.substr(0, i)), ErrorCode::InvalidFile, "malformed");
    for (char byte : {'\0', '\x7F', '\xFF'}) {
      std::string wrong = body;
      wrong[i] = byte;
      if (Result<Artefact> read = decode(wrong); !read)
        CHECK(read.error().code == ErrorCode::InvalidFile);
    }
  }
  Artefact deep{"", {makePlan()}};
  Steps &steps = deep.plans[0].steps;
  for (int depth = 0; depth < 1000; ++depth) {
    Step branch{Branch{0, std::move(steps), {}}};
    steps.clear();
    steps.push_back(std::move(branch));
  }
  expectError(Artefact::decode(expectValue(deep.encode()), "f"),
              ErrorCode::InvalidFile);
}

TEST_CASE("a small artefact cannot ask for large tables") {
  for (uint32_t Plan::*count : {&Plan::registerCount, &Plan::slotCount}) {
    Plan plan = makePlan();
    plan.*count = UINT32_MAX;
    expectError(
        Artefact::decode(expectValue(Artefact{"", {plan}}.encode()), "f"),
        ErrorCode::InvalidFile, "malformed");
  }
}

static Status toStatus(vyre_error *error) {
  if (!error)
    return {};
  Error copy{.code = static_cast<ErrorCode>(vyre_error_code(error)),
             .message = vyre_error_message(error),
             .checkCode = vyre_error_check_code(error)};
  vyre_error_free(error);
  return copy;
}

static std::shared_ptr<vyre_artefact> load(std::vector<Plan> plans) {
  std::string file = expectValue(Artefact{"test", std::move(plans)}.encode());
  vyre_artefact *artefact = nullptr;
  expectValue(
      toStatus(vyre_artefact_load_memory(file.data(), file.size(), &artefact)));
  return {artefact, vyre_artefact_free};
}

static Result<std::shared_ptr<vyre_module>>
open(std::vector<Plan> plans, const vyre_options *options = nullptr) {
  vyre_module *module = nullptr;
  if (Status status = toStatus(
          vyre_module_open(load(std::move(plans)).get(), options, &module));
      !status)
    return status.error();
  return std::shared_ptr<vyre_module>(module, vyre_module_free);
}

TEST_CASE("C lists each entry's signature once") {
  auto artefact = load({makePlan(), makePlan()});
  CHECK(vyre_artefact_signature(artefact.get(), 1) == nullptr);
  const vyre_signature &signature = *vyre_artefact_signature(artefact.get(), 0);
  CHECK(std::string(signature.name) == "describe");
  REQUIRE(signature.parameter_count == 2);
  REQUIRE(signature.result_count == 2);
  const vyre_parameter &x = *signature.parameters[0];
  CHECK(x.type == VYRE_F32);
  CHECK(x.flags == (VYRE_BUFFER | VYRE_READ | VYRE_STRIDED));
  CHECK(std::vector(x.shape, x.shape + x.rank) == std::vector<int64_t>{-1, 4});
  CHECK(std::string(x.size_names[0]) == "n");
  CHECK(signature.results[1]->rank == 1);
}

TEST_CASE("C runs an entry, from this header's structures or a later one's") {
  struct Later {
    vyre_array known;
    uint64_t added;
  };
  auto module = expectValue(open({makePlan()}));
  std::array<float, 4> row{};
  std::array<int64_t, 2> shape{5, 4};
  std::array<int64_t, 2> strides{0, 1};
  int64_t k = 10;
  std::array<Later, 2> arguments{
      {{{sizeof(Later), VYRE_F32, 2, shape.data(), strides.data(), row.data(),
         0, nullptr},
        0},
       {{sizeof(Later), VYRE_I64, 0, nullptr, nullptr, &k, 0, nullptr}, 0}}};
  std::array<vyre_array, 2> results{};
  auto run = [&](const char *entry = nullptr, size_t resultCount = 2) {
    return toStatus(vyre_module_run(module.get(), entry, &arguments[0].known, 2,
                                    results.data(), resultCount));
  };
  expectError(run(), ErrorCode::InvalidArgument, "size is not set");
  results[0].size = results[1].size = sizeof(vyre_array);
  expectError(run("other"), ErrorCode::InvalidArgument, "from: describe");
  expectError(run(nullptr, 1), ErrorCode::InvalidArgument, "has 2 results");
  arguments[1].added = 1;
  expectError(run(), ErrorCode::InvalidArgument, "newer than this runtime");
  arguments[1].added = 0;
  k = 0;
  CHECK(expectError(run(), ErrorCode::CheckFailed, "a.mlir:3:1").checkCode ==
        42);

  k = 10;
  expectValue(run("describe"));
  module.reset();
  CHECK(*static_cast<int64_t *>(results[0].data) == 15);
  CHECK(results[1].shape[0] == 2);
  CHECK(static_cast<uint8_t *>(results[1].data)[1] == 9);
  for (vyre_array &result : results)
    vyre_array_free(&result);
}

TEST_CASE("code for instructions that the host lacks is passed over") {
  Plan newer = makePlan();
  newer.machineCode = {
      std::string(cpu::getHostArchitecture()), {"avx4096"}, "code", {}};
  Plan foreign = makePlan();
  foreign.machineCode = {"vax", {}, "code", {}};
  expectError(open({newer}), ErrorCode::UnsupportedByBackend, "lacks: avx4096");
  expectError(open({foreign}), ErrorCode::UnsupportedByBackend, "lacks: vax");
  expectValue(open({newer, makePlan(), foreign}));

  vyre_options options{sizeof options, "spirv", 0, 0};
  expectError(open({makePlan()}, &options), ErrorCode::UnsupportedByBackend,
              "no code of 'describe' for backend 'spirv'");
  options.backend = "abacus";
  expectError(open({makePlan()}, &options), ErrorCode::InvalidArgument);
}

TEST_CASE("SPIR-V that needs more than the device has is found out") {
  const std::vector<uint32_t> words{
      0,
      0,
      0,
      0,
      0, // The header.
      2 << 16 | 17,
      4467, // Capability RoundingModeRTE
      4 << 16 | 21,
      1,
      64,
      0, // %1 = i64
      4 << 16 | 43,
      1,
      2,
      1000, // %2 = 1000
      4 << 16 | 28,
      3,
      1,
      2, // %3 = %1[%2]
      4 << 16 | 32,
      4,
      4,
      3, // %4 = pointer to Workgroup %3
      4 << 16 | 59,
      4,
      5,
      4, // %5 = variable
      5 << 16 | 65,
      9,
      6,
      5,
      2, // %6 = &%5[%2]
      7 << 16 | 234,
      1,
      7,
      6,
      2,
      2,
      2 // AtomicIAdd on %6
  };
  DeviceInfo device;
  device.hasAtomics64 = true;
  auto getNeed = [&] {
    return vulkan::findUnmetNeed(words, device).value_or("nothing");
  };
  CHECK(getNeed() == "rounding to nearest-even");
  device.canRoundToNearestEven = true;
  CHECK(getNeed() == "atomics on 64-bit integers");
  device.hasWorkgroupAtomics64 = true;
  device.maxWorkgroupBytes = 7999;
  CHECK(getNeed() == "8000 bytes of workgroup memory");
  device.maxWorkgroupBytes = 8000;
  CHECK(getNeed() == "nothing");
}
