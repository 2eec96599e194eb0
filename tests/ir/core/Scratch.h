#ifndef VYRE_TESTS_IR_CORE_SCRATCH_H
#define VYRE_TESTS_IR_CORE_SCRATCH_H

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>

namespace vyre::test {

/// A new folder, with a space in its name, that is removed with this object.
class Scratch {
public:
  Scratch() : folder(std::filesystem::temp_directory_path() / "vyre XXXXXX") {
    REQUIRE(mkdtemp(folder.data()) != nullptr);
  }
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }

  std::string getPath(const char *name) const { return folder + "/" + name; }
  ptrdiff_t countFiles() const {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  }

private:
  std::string folder;
};

} // namespace vyre::test

#endif // VYRE_TESTS_IR_CORE_SCRATCH_H
