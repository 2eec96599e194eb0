#include "ir/core/Envelope.h"

#include <array>

using namespace vyre;

/// CRC-32, as in zlib. The runtime may not link LLVM for it.
static uint32_t getChecksum(std::string_view bytes) {
  static constexpr auto table = [] {
    constexpr uint32_t polynomial = 0xEDB88320;
    std::array<uint32_t, 256> remainders{};
    for (uint32_t byte = 0; byte < remainders.size(); ++byte) {
      uint32_t remainder = byte;
      for (int bit = 0; bit < 8; ++bit)
        remainder = (remainder >> 1) ^ (remainder & 1 ? polynomial : 0);
      remainders[byte] = remainder;
    }
    return remainders;
  }();
  uint32_t sum = UINT32_MAX;
  for (char byte : bytes)
    sum = (sum >> 8) ^ table[static_cast<uint8_t>(sum ^ byte)];
  return ~sum;
}

template <typename T>
static void append(std::string &file, T value) {
  for (size_t byte = 0; byte < sizeof value; ++byte)
    file += static_cast<char>(value >> 8 * byte);
}

template <typename T>
static T readAt(std::string_view file, size_t offset) {
  uint64_t value = 0;
  for (size_t byte = 0; byte < sizeof(T); ++byte)
    value |= uint64_t{static_cast<uint8_t>(file[offset + byte])} << 8 * byte;
  return static_cast<T>(value);
}

std::string FileKind::seal(const Envelope &envelope) const {
  std::string file(magic);
  append(file, envelope.version.major);
  append(file, envelope.version.minor);
  append<uint64_t>(file, Envelope::headerSize + envelope.body.size() +
                             Envelope::checksumSize);
  file += envelope.body;
  append(file, getChecksum(file));
  return file;
}

Result<Envelope> FileKind::unseal(std::string_view file,
                                  std::string_view name) const {
  auto refuse = [&](const std::string &why) {
    return Error{ErrorCode::InvalidFile,
                 "this " + std::string(noun) + " " + why,
                 {std::string(name)}};
  };
  if (file.size() < Envelope::headerSize + Envelope::checksumSize)
    return refuse("is cut short within its envelope");
  if (!file.starts_with(magic))
    return refuse("has a damaged magic number; it may have been transferred "
                  "as text");

  SpecVersion version{readAt<uint16_t>(file, 8), readAt<uint16_t>(file, 10)};
  if (auto length = readAt<uint64_t>(file, 12); length != file.size())
    return refuse("has " + std::to_string(file.size()) +
                  " bytes, but its header says " + std::to_string(length));
  std::string_view checked =
      file.substr(0, file.size() - Envelope::checksumSize);
  if (readAt<uint32_t>(file, checked.size()) != getChecksum(checked))
    return refuse("is damaged: its checksum does not match");
  return Envelope{version, checked.substr(Envelope::headerSize)};
}
