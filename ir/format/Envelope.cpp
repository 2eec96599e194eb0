#include "ir/format/Envelope.h"

#include "ir/format/Vyb.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FormatVariadic.h"

using namespace vyre;
using namespace vyre::vyb;
namespace endian = llvm::support::endian;

static uint32_t getChecksum(std::string_view bytes) {
  return llvm::crc32(llvm::arrayRefFromStringRef(bytes));
}

bool vyre::isVyb(std::string_view bytes) {
  // The rest of the magic is there to be changed by a transfer as text.
  return !bytes.empty() && magic.starts_with(bytes.substr(0, 4));
}

std::string vyb::seal(const Envelope &envelope) {
  std::string file(magic);
  llvm::raw_string_ostream stream(file);
  endian::Writer writer(stream, llvm::endianness::little);
  writer.write(envelope.version.major);
  writer.write(envelope.version.minor);
  writer.write<uint64_t>(headerSize + envelope.body.size() + checksumSize);
  stream << envelope.body;
  writer.write(getChecksum(file));
  return file;
}

Result<Envelope> vyb::unseal(std::string_view file, std::string_view name) {
  auto refuse = [&](std::string why) {
    return Error{ErrorCode::InvalidFile, std::move(why), {std::string(name)}};
  };
  if (file.size() < headerSize + checksumSize)
    return refuse("this .vyb file is cut short within its envelope");
  if (!file.starts_with(magic))
    return refuse("this .vyb file has a damaged magic number; it may have "
                  "been transferred as text");

  const char *next = file.data() + magic.size();
  SpecVersion version{
      endian::readNext<uint16_t, llvm::endianness::little>(next),
      endian::readNext<uint16_t, llvm::endianness::little>(next)};
  uint64_t length = endian::read64le(next);
  if (length != file.size())
    return refuse(
        llvm::formatv("this .vyb file has {0} bytes, but its header says {1}",
                      file.size(), length));
  std::string_view checked = file.substr(0, file.size() - checksumSize);
  if (endian::read32le(file.data() + checked.size()) != getChecksum(checked))
    return refuse("this .vyb file is damaged: its checksum does not match");
  return Envelope{version, checked.substr(headerSize)};
}
