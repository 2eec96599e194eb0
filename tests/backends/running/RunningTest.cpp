// The public interface for running, on every backend that has a device here.

#include "backends/runtime/cuda/Context.h"
#include "ir/core/File.h"
#include "tests/backends/running/Backends.h"
#include "tests/ir/core/Expect.h"
#include "tests/ir/core/Scratch.h"

#include <vyre/Backend.h>

#include <array>
#include <map>
#include <numeric>
#include <thread>

#include <sys/stat.h>

using namespace vyre;
using namespace vyre::test;
using Floats = std::vector<float>;

TEST_CASE("one executable serves every size, from C++ scalars and vectors") {
  forEachBackend([](const Backend &backend) {
    auto scale = compile(backend, "scale");
    for (size_t size : {3, 0, 5000, 1}) {
      CAPTURE(size);
      const Floats x(size, 1.5F);
      Floats y(size);
      expectValue(scale->run({4.0F, x, y}));
      CHECK(y == Floats(size, 6));
    }
  });
}

TEST_CASE("programs chain on the device, and a failed check spoils nothing") {
  forEachBackend([](const Backend &backend) {
    auto scale = compile(backend, "scale");
    auto squares = compile(backend, "squares");
    auto sum = compile(backend, "sum");
    const Floats values{1, 2, 3};
    Buffer x = expectValue(backend.upload(values));
    Buffer y = expectValue(backend.allocate(DataType::F32, {3}));
    for (float a : {1.0F, 2.0F, 3.0F}) {
      CAPTURE(a);
      expectValue(scale->enqueue({a, x, y}));
      Buffer squared = expectValue(squares->enqueue({y}))[0];
      CHECK((squared.getDeviceMemory() != nullptr) ==
            (x.getDeviceMemory() != nullptr));
      CHECK(expectValue(expectValue(sum->run({squared}))[0].get<float>()) ==
            14 * a * a);
      Buffer empty = expectValue(backend.allocate(DataType::F32, {0}));
      CHECK(expectError(sum->enqueue({empty}), ErrorCode::CheckFailed)
                .checkCode == 7);
    }
    expectValue(backend.wait());
    CHECK(expectValue(y.toVector<float>()) == Floats{3, 6, 9});
    expectError(scale->run({1.0F, y, y}), ErrorCode::AliasedArguments);
  });
}

TEST_CASE("slices of a device's buffer are copied, and passed to programs") {
  forEachBackend([](const Backend &backend) {
    const Floats values{1, 2, 3, 4, 5, 6};
    Buffer all = expectValue(backend.upload(values));
    auto getPart = [&](int64_t first) {
      return expectValue(all.slice(0, first, 2));
    };
    auto scale = compile(backend, "scale");
    expectValue(scale->enqueue({10.0F, getPart(1), getPart(3)}));
    expectValue(scale->enqueue({2.0F, getPart(4), getPart(0)}));
    CHECK(expectValue(all.toVector<float>()) == Floats{60, 12, 3, 20, 30, 6});
    expectError(scale->run({1.0F, getPart(1), getPart(2)}),
                ErrorCode::AliasedArguments);

    CHECK(expectValue(getPart(3).get<float>(1)) == 30);
    Buffer column =
        expectValue(expectValue(all.reshape({2, 3})).slice(1, 2, 1));
    expectValue(column.copyFrom(expectValue(getPart(3).reshape({2, 1}))));
    CHECK(expectValue(all.toVector<float>()) == Floats{60, 12, 20, 20, 30, 30});
  });
}

TEST_CASE("a replayed step gives the reference's bytes at each position") {
  auto reference = compile(*open("reference"), "step");
  forEachBackend([&](const Backend &backend) {
    auto step = compile(backend, "step");
    for (auto [layers, size] : {std::pair<int64_t, size_t>{2, 700}, {50, 9}}) {
      std::vector<int64_t> expected(size);
      std::iota(expected.begin(), expected.end(), 1);
      Buffer state = expectValue(backend.upload(expected));
      for (int64_t position : {0, 1, 2, 2, 3}) {
        INFO(layers, " layers, at position ", position);
        expectValue(reference->run({layers, position, expected}));
        expectValue(step->enqueue({layers, position, state}));
        // Other runs stay in flight while the next is updated.
        if (position % 3 == 0)
          REQUIRE(expectValue(state.toVector<int64_t>()) == expected);
      }
    }
  });
}

TEST_CASE("many threads run one executable, each with a size of its own") {
  forEachBackend([](const Backend &backend) {
    auto sum = compile(backend, "sum");
    std::array<std::string, 6> outcomes;
    std::vector<std::jthread> threads;
    threads.reserve(outcomes.size());
    for (size_t i = 0; i < outcomes.size(); ++i)
      threads.emplace_back([&, i] {
        const Floats ones(300 * i + 1, 1);
        for (int run = 0; run < 5; ++run) {
          auto results = sum->run({ones});
          if (!results)
            outcomes[i] += results.error().str();
          else if (*(*results)[0].get<float>() != ones.size())
            outcomes[i] += "a wrong sum; ";
        }
      });
    threads.clear();
    for (const std::string &outcome : outcomes)
      CHECK(outcome == "");
  });
}

TEST_CASE("each backend refuses memory and streams that are not its own") {
  Floats values{1, 2};
  auto wrap = [&](const char *name) {
    return open(name)->wrap(DataType::F32, {2}, values.data());
  };
  CHECK(expectValue(wrap("cpu")).getBytes().data() ==
        static_cast<void *>(values.data()));
  expectError(openBackend("cpu", {.cuda = CudaQueue()}),
              ErrorCode::InvalidArgument, "CUDA stream");
  if (std::unique_ptr<Backend> vulkan = open("spirv")) {
    expectError(wrap("spirv"), ErrorCode::UnsupportedByBackend, "no address");
    Buffer resident = expectValue(vulkan->upload(values));
    expectError(compile(*open("reference"), "sum")->run({resident}),
                ErrorCode::InvalidArgument, "expects host memory");
  }
}

TEST_CASE("nvvm works on the caller's stream, in the caller's memory") {
  using cuda::Driver;
  if (!open("nvvm"))
    return;
  cuda::Context own{expectValue(Driver::open())};
  expectValue(own.driver.check(
      own.driver.devicePrimaryCtxRetain(&own.handle, 0), "retain"));
  expectValue(own.require("create", &Driver::streamCreate, &own.stream, 0U));
  Floats values{1, 2, 3, 0, 0, 0, 0};
  size_t size = values.size() * sizeof(float);
  cuda::Address address = 0;
  expectValue(own.require("allocate", &Driver::memAlloc, &address, size));
  {
    auto backend = expectValue(
        openBackend("nvvm", {.cuda = CudaQueue{own.handle, own.stream}}));
    auto scale = compile(*backend, "scale");
    auto wrap = [&](size_t first) {
      return expectValue(backend->wrap(
          DataType::F32, {3},
          reinterpret_cast<void *>(address + first * sizeof(float))));
    };
    expectError(scale->run({2.0F, wrap(0), wrap(2)}),
                ErrorCode::AliasedArguments);
    expectValue(own.require("copy", &Driver::memcpyHtoDAsync, address,
                            values.data(), size, own.stream));
    expectValue(scale->enqueue({2.0F, wrap(0), wrap(3)}));
    expectValue(own.require("copy", &Driver::memcpyDtoHAsync, values.data(),
                            address, size, own.stream));
    expectValue(own.wait());
    CHECK(values == Floats{1, 2, 3, 2, 4, 6, 0});
  }
  expectValue(own.require("free", &Driver::memFree, address));
  expectValue(own.require("destroy", &Driver::streamDestroy, own.stream));
  own.driver.devicePrimaryCtxRelease(0);
}

namespace {
struct Cache {
  /// Compiles `sum` or its like through the cache, and runs it on 1, 2 and 3.
  float run(const Backend &backend, const Program &program = getProgram()) {
    auto sum = expectValue(backend.compile(program, {"sum", folder}));
    const Floats values{1, 2, 3};
    return expectValue(expectValue(sum->run({values}))[0].get<float>());
  }

  /// Each file's inode, which a new write changes.
  std::map<std::string, ino_t> list() const {
    std::map<std::string, ino_t> files;
    for (const auto &file : std::filesystem::directory_iterator(folder)) {
      struct stat status{};
      REQUIRE(stat(file.path().c_str(), &status) == 0);
      files[file.path()] = status.st_ino;
    }
    return files;
  }

  Scratch scratch;
  std::string folder = scratch.getPath("new/cache");
};
} // namespace

static Program edit(std::string_view from, std::string_view to) {
  std::string text(runningPrograms);
  text.replace(text.find(from), from.size(), to);
  return expectValue(Program::parse(text, "running.mlir"));
}

TEST_CASE_FIXTURE(Cache,
                  "a second opening of a device finds the first's code") {
  for (const char *name : {"cpu", "spirv", "nvvm"}) {
    INFO(std::string(name));
    std::unique_ptr<Backend> first = open(name);
    if (!first)
      continue;
    size_t before = std::filesystem::exists(folder) ? list().size() : 0;
    CHECK(run(*first) == 6);
    auto files = list();
    CHECK(files.size() == before + 1);

    auto cached =
        expectValue(open(name)->compile(edit("", ""), {"sum", folder}));
    CHECK(list() == files);
    CHECK(cached->explain() == compile(*first, "sum")->explain());
    const Floats none;
    CHECK(expectError(cached->run({none}), ErrorCode::CheckFailed)
              .location.file == "running.mlir");
    CHECK(run(*open(name)) == 6);
  }
}

TEST_CASE_FIXTURE(Cache,
                  "the program, its permissions and the entry are keys") {
  auto cpu = open("cpu");
  CHECK(run(*cpu) == 6);
  CHECK(run(*cpu, edit("const 0.0", "const 1.0")) == 7);
  CHECK(run(*cpu, expectValue(getProgram().allow({Permission::Flush}))) == 6);
  expectValue(cpu->compile(getProgram(), {"scale", folder}));
  CHECK(list().size() == 4);
}

TEST_CASE_FIXTURE(Cache, "a damaged or misplaced entry is replaced") {
  auto cpu = open("cpu");
  run(*cpu, edit("const 0.0", "const 1.0"));
  std::string path = list().begin()->first;
  std::string other = expectValue(readFile(path));
  std::filesystem::remove(path);
  run(*cpu);
  path = list().begin()->first;
  std::string good = expectValue(readFile(path));
  std::string flipped = good;
  flipped[good.size() / 2] ^= 1;
  for (const std::string &bad :
       {std::string(), good.substr(0, good.size() - 1), flipped, other}) {
    expectValue(writeFileAtomically(path, bad));
    CHECK(run(*cpu) == 6);
    CHECK((expectValue(readFile(path)) == good));
  }
}

TEST_CASE_FIXTURE(Cache, "a cache that cannot be written costs only time") {
  expectValue(writeFileAtomically(scratch.getPath("new"), "a file"));
  CHECK(run(*open("cpu")) == 6);
}

TEST_CASE("a backend cannot be registered without a factory") {
  expectError(registerBackend("hollow", nullptr), ErrorCode::InvalidArgument,
              "has no factory");
}
