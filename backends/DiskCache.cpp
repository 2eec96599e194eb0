#include "backends/DiskCache.h"

#include "backends/runtime/Artefact.h"
#include "ir/Module.h"
#include "ir/core/File.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"

#include <cstring>

#include <link.h>

using namespace vyre;

static std::string findBuildId(const dl_phdr_info &file) {
  for (const ElfW(Phdr) &segment : std::span(file.dlpi_phdr, file.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE)
      continue;
    const auto *start =
        reinterpret_cast<const char *>(file.dlpi_addr + segment.p_vaddr);
    uint64_t alignment = std::max<uint64_t>(segment.p_align, 4);
    for (size_t next = 0; next + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
      ElfW(Nhdr) note{};
      std::memcpy(&note, start + next, sizeof note);
      std::string_view owner(start + next + sizeof note, note.n_namesz);
      next = llvm::alignTo(next + sizeof note + note.n_namesz, alignment);
      if (note.n_type == NT_GNU_BUILD_ID && owner.starts_with("GNU"))
        return {start + next, note.n_descsz};
      next = llvm::alignTo(next + note.n_descsz, alignment);
    }
  }
  return {};
}

/// The linker's hash of a loaded file or, failing that, its size and date.
static std::string identify(const dl_phdr_info &file) {
  if (std::string id = findBuildId(file); !id.empty())
    return id;
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(*file.dlpi_name ? file.dlpi_name : "/proc/self/exe",
                            status))
    return {};
  return llvm::formatv(
      "{0} {1}", status.getSize(),
      status.getLastModificationTime().time_since_epoch().count());
}

const std::string &vyre::getCompilerIdentity() {
  static const std::string identity = [] {
    std::vector<std::string> parts;
    dl_iterate_phdr(
        [](dl_phdr_info *file, size_t, void *found) {
          auto here = reinterpret_cast<uintptr_t>(&findBuildId);
          bool holdsVyre =
              llvm::any_of(std::span(file->dlpi_phdr, file->dlpi_phnum),
                           [&](const ElfW(Phdr) & segment) {
                             return here - file->dlpi_addr - segment.p_vaddr <
                                    segment.p_memsz;
                           });
          // A Vulkan driver may bring an LLVM of its own.
          llvm::StringRef name = file->dlpi_name;
          if (holdsVyre || name.contains("libMLIR") ||
              name.contains("libLLVM.so." + std::to_string(LLVM_VERSION_MAJOR)))
            static_cast<decltype(parts) *>(found)->push_back(identify(*file));
          return 0;
        },
        &parts);
    return llvm::is_contained(parts, "") ? "" : llvm::join(parts, "\n");
  }();
  return identity;
}

std::optional<CacheEntry> CacheEntry::find(const Program &program,
                                           const CompileOptions &options,
                                           std::string_view device) {
  // A new option does not compile until it is part of the key.
  const auto &[entry, directory] = options;
  const char *setting = std::getenv("VYRE_CACHE_DIR");
  std::string folder = directory.empty() && setting ? setting : directory;
  if (folder.empty() || getCompilerIdentity().empty())
    return std::nullopt;

  llvm::BLAKE3 hash;
  for (std::string_view part : std::initializer_list<std::string_view>{
           getCompilerIdentity(), device, entry, getContents(program)}) {
    hash.update(std::to_string(part.size()) + ":");
    hash.update(part);
  }
  return CacheEntry(std::move(folder),
                    llvm::toHex(hash.final(), /*LowerCase=*/true));
}

std::optional<plan::Plan> CacheEntry::load() const {
  Result<std::string> bytes = readFile(getPath());
  if (!bytes)
    return std::nullopt;
  Result<Artefact> artefact = Artefact::decode(*bytes, key);
  if (!artefact || artefact->origin != key || artefact->plans.size() != 1)
    return std::nullopt;
  return std::move(artefact->plans.front());
}

void CacheEntry::store(const plan::Plan &plan) const {
  // Whoever can write an entry can run code in this process.
  if (llvm::sys::fs::create_directories(folder, /*IgnoreExisting=*/true,
                                        llvm::sys::fs::owner_all))
    return;
  if (Result<std::string> bytes = Artefact{key, {plan}}.encode())
    std::ignore = writeFileAtomically(getPath(), *bytes);
}
