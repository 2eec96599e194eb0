// arrays [--backend NAME] [--explain] FILE
//
// Prints the value of the file's last line, and a hash of its bytes that is the
// same on every backend.

#include "Translate.h"

#include <vyre/Backend.h>

#include <algorithm>
#include <bit>
#include <cinttypes>
#include <cstdio>
#include <fstream>
#include <sstream>

using namespace vyre;

static int report(const Error &error) {
  std::fprintf(stderr, "%s\n", error.str().c_str());
  return getExitStatus(error.code);
}

static void print(const Buffer &result) {
  int64_t count = result.getElementCount();
  if (result.getRank() != 0)
    std::printf("%" PRId64 " values: ", count);
  for (int64_t i = 0; i < std::min<int64_t>(count, 8); ++i)
    std::printf("%s%.9g", i == 0 ? "" : " ",
                std::bit_cast<float>(static_cast<uint32_t>(result.getBits(i))));
  // FNV-1a.
  uint64_t hash = 0xcbf29ce484222325;
  for (std::byte byte : result.getBytes())
    hash = (hash ^ std::to_integer<uint64_t>(byte)) * 0x100000001b3;
  std::printf("%s\nhash %016" PRIx64 "\n", count > 8 ? " ..." : "", hash);
}

int main(int argc, char **argv) {
  std::string backendName = "cpu";
  bool explains = false;
  std::vector<std::string> files;
  for (int i = 1; i < argc; ++i) {
    std::string word = argv[i];
    if (word == "--backend" && i + 1 < argc)
      backendName = argv[++i];
    else if (word == "--explain")
      explains = true;
    else
      files.push_back(word);
  }
  if (files.size() != 1)
    return report({ErrorCode::InvalidArgument,
                   "usage: arrays [--backend NAME] [--explain] FILE"});
  std::ifstream file(files[0]);
  if (!file)
    return report({ErrorCode::IoError, "cannot open it", {files[0]}});
  std::ostringstream text;
  text << file.rdbuf();

  Result<Program> program = arrays::translate(text.str(), files[0]);
  if (!program)
    return report(program.error());
  Result<std::unique_ptr<Backend>> backend = openBackend(backendName);
  if (!backend)
    return report(backend.error());
  Result<std::unique_ptr<Executable>> executable =
      (*backend)->compile(*program);
  if (!executable)
    return report(executable.error());
  if (explains)
    std::fputs((*executable)->explain().c_str(), stdout);
  Result<std::vector<Buffer>> results = (*executable)->run({});
  if (!results)
    return report(results.error());
  print(results->front());
  return 0;
}
