#include "ir/core/File.h"

#include "ir/core/OutputFiles.h"
#include "tests/ir/core/Expect.h"
#include "tests/ir/core/Scratch.h"

#include <csignal>
#include <thread>

#include <sys/resource.h>
#include <sys/stat.h>

using namespace vyre;
using namespace vyre::test;
namespace fs = std::filesystem;

TEST_CASE("a file is replaced through a link, and keeps its permissions") {
  Scratch scratch;
  std::string path = scratch.getPath("file");
  std::string link = scratch.getPath("link");
  fs::create_symlink("file", link);
  expectValue(writeFileAtomically(link, "old, and longer"));
  fs::permissions(path, fs::perms::owner_all);
  expectValue(writeFileAtomically(link, "new"));
  CHECK(expectValue(readFile(path)) == "new");
  CHECK(fs::is_symlink(link));
  CHECK(fs::status(path).permissions() == fs::perms::owner_all);
  CHECK(scratch.countFiles() == 2);
}

TEST_CASE("a write that runs out of room leaves the old file and no litter") {
  Scratch scratch;
  std::string path = scratch.getPath("file");
  expectValue(writeFileAtomically(path, "old"));

  rlimit original{};
  REQUIRE(getrlimit(RLIMIT_FSIZE, &original) == 0);
  rlimit small{16, original.rlim_max};
  auto *handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  Status written = writeFileAtomically(path, std::string(100, 'x'));
  setrlimit(RLIMIT_FSIZE, &original);
  std::signal(SIGXFSZ, handler);

  CHECK(expectError(written, ErrorCode::IoError).location.file == path);
  CHECK(expectValue(readFile(path)) == "old");
  CHECK(scratch.countFiles() == 1);
}

TEST_CASE("several files are replaced at the commit, or not at all") {
  Scratch scratch;
  std::string first = scratch.getPath("first");
  std::string second = scratch.getPath("second");
  expectValue(writeFileAtomically(first, "old"));
  bool commits = false;
  SUBCASE("abandoned") {}
  SUBCASE("committed") { commits = true; }
  {
    OutputFiles files;
    expectValue(files.add(first, "new"));
    expectValue(files.add(second, "new"));
    CHECK(expectValue(readFile(first)) == "old");
    CHECK(!fs::exists(second));
    if (commits)
      expectValue(files.commit());
  }
  CHECK(expectValue(readFile(first)) == (commits ? "new" : "old"));
  CHECK(scratch.countFiles() == (commits ? 2 : 1));
}

TEST_CASE("a file or a stream is read up to the limit and no further") {
  constexpr size_t limit = 1 << 20;
  Scratch scratch;
  std::string path = scratch.getPath("file");
  expectValue(writeFileAtomically(path, std::string(limit, 'x')));
  CHECK(expectValue(readFile(path, limit)).size() == limit);
  fs::resize_file(path, limit + 1);
  expectError(readFile(path, limit), ErrorCode::LimitExceeded, "1 MiB");
  expectError(readFile("/dev/zero", limit), ErrorCode::LimitExceeded, "1 MiB");
}

TEST_CASE("a pipe is written in place and read to its end") {
  Scratch scratch;
  std::string path = scratch.getPath("pipe");
  REQUIRE(mkfifo(path.c_str(), 0600) == 0);
  std::string contents(100000, 'x');
  Status written;
  std::thread writer([&] { written = writeFileAtomically(path, contents); });
  Result<std::string> read = readFile(path);
  writer.join();
  expectValue(written);
  CHECK(expectValue(read) == contents);
  CHECK(fs::is_fifo(path));
}

TEST_CASE("a dash is standard input") {
  Scratch scratch;
  expectValue(writeFileAtomically(scratch.getPath("input"), "typed"));
  REQUIRE(std::freopen(scratch.getPath("input").c_str(), "r", stdin));
  CHECK(expectValue(readFile("-")) == "typed");
}

TEST_CASE("a missing file and a folder are errors at their path") {
  Scratch scratch;
  for (const char *name : {"no/such", "."}) {
    std::string path = scratch.getPath(name);
    expectError(readFile(path), ErrorCode::IoError, path);
    expectError(checkWritable(path), ErrorCode::IoError, path);
    expectError(writeFileAtomically(path, "x"), ErrorCode::IoError, path);
  }
}
