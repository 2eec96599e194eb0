// replay-corpus BACKEND ARTEFACTS CORPUS: runs ARTEFACTS/NAME.vya on the inputs
// of each entry CORPUS/NAME, and compares the bytes with its frozen outputs. It
// needs only the runtime, so it can be built for another processor.

#include "ir/core/File.h"
#include "ir/core/Try.h"

#include <vyre/Npy.h>
#include <vyre/runtime.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <set>

using namespace vyre;
namespace fs = std::filesystem;

static Status toStatus(vyre_error *error) {
  if (!error)
    return {};
  Error copy{static_cast<ErrorCode>(vyre_error_code(error)),
             vyre_error_message(error)};
  vyre_error_free(error);
  return copy;
}

static Result<Buffer> loadArray(const fs::path &path) {
  VYRE_LET(bytes, readFile(path));
  return decodeNpy(bytes);
}

static Status compare(const vyre_array &actual, const fs::path &path) {
  VYRE_LET(expected, loadArray(path));
  std::span<std::byte> bytes = expected.getBytes();
  if (std::ranges::equal(std::span(actual.shape, actual.rank),
                         expected.getShape()) &&
      getByteSize(static_cast<DataType>(actual.type)) ==
          getByteSize(expected.getType()) &&
      std::equal(bytes.begin(), bytes.end(),
                 static_cast<const std::byte *>(actual.data)))
    return {};
  return Error{ErrorCode::ResultMismatch, "the output differs", {path}};
}

static Status replay(const char *backend, const fs::path &file,
                     const fs::path &folder) {
  vyre_artefact *artefact = nullptr;
  VYRE_TRY(toStatus(vyre_artefact_load_file(file.c_str(), &artefact)));
  std::shared_ptr<vyre_artefact> ownedArtefact(artefact, vyre_artefact_free);
  vyre_module *module = nullptr;
  vyre_options options{sizeof options, backend, 0, 0};
  VYRE_TRY(toStatus(vyre_module_open(artefact, &options, &module)));
  std::shared_ptr<vyre_module> ownedModule(module, vyre_module_free);

  const vyre_signature &signature = *vyre_artefact_signature(artefact, 0);
  size_t count = signature.parameter_count;
  auto getPath = [&](const char *prefix, size_t position) {
    return folder / (prefix + std::to_string(position) + ".npy");
  };
  std::vector<Buffer> inputs;
  vyre_array blank{};
  blank.size = sizeof blank;
  std::vector<vyre_array> arrays(count + signature.result_count, blank);
  for (size_t i = 0; i < count; ++i) {
    VYRE_LET(input, loadArray(getPath("in-", i)));
    inputs.push_back(input);
    arrays[i].type = static_cast<uint32_t>(input.getType());
    arrays[i].rank = input.getRank();
    arrays[i].shape = input.getShape().data();
    arrays[i].strides = input.getStrides().data();
    arrays[i].data = input.getBytes().data();
  }
  VYRE_TRY(
      toStatus(vyre_module_run(module, nullptr, arrays.data(), count,
                               arrays.data() + count, signature.result_count)));
  Status status;
  for (size_t i = 0; i < arrays.size(); ++i) {
    if (status && (i >= count || signature.parameters[i]->flags & VYRE_WRITTEN))
      status = compare(arrays[i], getPath("out-", i));
    vyre_array_free(&arrays[i]);
  }
  return status;
}

int main(int argc, char **argv) {
  std::error_code unreadable;
  std::set<fs::path> files;
  if (argc == 4)
    for (const auto &file : fs::directory_iterator(argv[2], unreadable))
      if (file.path().extension() == ".vya")
        files.insert(file);
  if (files.empty()) {
    std::fputs("usage: replay-corpus BACKEND ARTEFACTS CORPUS\n", stderr);
    return 2;
  }
  size_t same = 0;
  for (const fs::path &file : files) {
    Status status = replay(argv[1], file, argv[3] / file.stem());
    if (status)
      ++same;
    else
      std::printf("%s: %s\n", file.c_str(), status.error().str().c_str());
  }
  std::printf("%zu of %zu entries give the frozen bytes\n", same, files.size());
  return same == files.size() ? 0 : 1;
}
