#include <vyre/Npy.h>

#include "ir/core/File.h"
#include "ir/core/NpyHeader.h"
#include "ir/core/OutputFiles.h"
#include "ir/core/Shape.h"
#include "ir/core/Try.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>

using namespace vyre;

static_assert(std::endian::native == std::endian::little,
              "buffers are little-endian, and are used in place");

static constexpr std::string_view magic = "\x93NUMPY";
/// An array of the highest rank needs under a thousand.
static constexpr uint32_t maxHeaderBytes = 1 << 20;

namespace {
/// A file's bytes, in order. Reading straight into the buffer avoids holding a
/// large array twice, and refuses a wrong file by its first bytes.
struct Source {
  std::function<Result<size_t>(std::span<std::byte>)> readSome;
  /// The bytes not yet read, or an upper bound on them.
  uint64_t remaining;
  /// Whether later bytes are another reader's, which nothing may take or await.
  bool isShared = false;

  Status require(uint64_t size, const char *part) const {
    if (size <= remaining)
      return {};
    return Error{ErrorCode::InvalidFile,
                 std::string("the file is truncated: its ") + part + " needs " +
                     std::to_string(size) + " bytes, and " +
                     std::to_string(remaining) + " are left"};
  }

  template <typename T>
  Status read(std::span<T> into, const char *part) {
    VYRE_LET(count, readSome(std::as_writable_bytes(into)));
    if (count < into.size_bytes()) {
      remaining = count;
      return require(into.size_bytes(), part);
    }
    remaining -= count;
    return {};
  }
};
} // namespace

static Result<NpyHeader> readHeader(Source &source) {
  std::array<char, magic.size() + 2> start{};
  Status started = source.read<char>(start, "signature");
  if (!started && started.error().code == ErrorCode::IoError)
    return started.error();
  std::string_view signature(start.data(), magic.size());
  if (signature != magic) {
    Error error{ErrorCode::InvalidFile, "this is not a .npy file"};
    if (!started && source.remaining == 0)
      error.message += ": it is empty";
    if (signature.starts_with("PK"))
      error.notes.push_back({"if it is a .npz archive, unzip it first"});
    return error;
  }
  VYRE_TRY(started);
  unsigned major = static_cast<uint8_t>(start[magic.size()]);
  unsigned minor = static_cast<uint8_t>(start[magic.size() + 1]);
  if (major < 1 || major > 3 || minor != 0)
    return Error{ErrorCode::InvalidFile,
                 "the .npy version is " + std::to_string(major) + "." +
                     std::to_string(minor) + ", not 1.0, 2.0 or 3.0"};

  uint32_t size = 0;
  VYRE_TRY(source.read(
      std::span(reinterpret_cast<std::byte *>(&size), major == 1 ? 2 : 4),
      "header's length"));
  if (size > maxHeaderBytes)
    return Error{ErrorCode::LimitExceeded, "the .npy header has " +
                                               std::to_string(size) +
                                               " bytes, above the limit of " +
                                               std::to_string(maxHeaderBytes)};
  std::string text(size, ' ');
  VYRE_TRY(source.read<char>(text, "header"));
  return NpyHeader::parse(text);
}

/// NumPy can save several arrays in a row, and loads the first. Any other bytes
/// mean a damaged shape, or line ends that a transfer has changed.
static Status checkEnd(Source &source) {
  if (source.isShared)
    return {};
  std::array<char, magic.size()> next{};
  VYRE_LET(count, source.readSome(std::as_writable_bytes(std::span(next))));
  if (count == 0 || std::string_view(next.data(), count) == magic)
    return {};
  return Error{ErrorCode::InvalidFile,
               "the file has more data than its header's shape holds",
               {},
               {{"it is damaged, or was transferred as text"}}};
}

static void swapBytes(const Buffer &buffer) {
  std::span<std::byte> bytes = buffer.getBytes();
  size_t size = getByteSize(buffer.getType());
  for (size_t offset = 0; offset < bytes.size(); offset += size)
    std::ranges::reverse(bytes.subspan(offset, size));
}

/// A row-major copy of a buffer whose bytes are in column-major order.
static Result<Buffer> toRowMajor(const Buffer &buffer) {
  std::vector<int64_t> shape(buffer.getShape().rbegin(),
                             buffer.getShape().rend());
  std::vector<int64_t> strides = getDenseStrides(shape);
  std::ranges::reverse(shape);
  std::ranges::reverse(strides);
  VYRE_LET(view, Buffer::wrap(buffer.getType(), shape, buffer.getBytes().data(),
                              strides));
  return view.clone();
}

static Result<Buffer> readArray(Source source) {
  VYRE_LET(header, readHeader(source));
  Result<size_t> size = getDenseByteSize(header.type, header.shape);
  if (!size)
    return Error{header.shape.size() > maxRank ? ErrorCode::LimitExceeded
                                               : ErrorCode::InvalidFile,
                 size.error().message};
  VYRE_TRY(source.require(*size, "data"));
  VYRE_LET(buffer, Buffer::allocate(header.type, header.shape));
  VYRE_TRY(source.read(buffer.getBytes(), "data"));
  VYRE_TRY(checkEnd(source));
  if (header.isBigEndian)
    swapBytes(buffer);
  return header.isFortranOrder ? toRowMajor(buffer) : buffer;
}

Result<Buffer> vyre::decodeNpy(std::string_view bytes) {
  auto readSome = [&](std::span<std::byte> into) -> Result<size_t> {
    size_t count =
        bytes.copy(reinterpret_cast<char *>(into.data()), into.size());
    bytes.remove_prefix(count);
    return count;
  };
  return readArray({readSome, bytes.size()});
}

Result<Buffer> vyre::readNpy(const std::string &path) {
  VYRE_LET(file, InputFile::open(path));
  // A pipe's size is unknown. Its header may lie, but the pages of a new buffer
  // cost nothing until data arrives for them.
  Result<Buffer> buffer =
      readArray({[&](std::span<std::byte> into) { return file.read(into); },
                 file.getSize().value_or(UINT64_MAX), path == "-"});
  if (buffer)
    return buffer;
  Error error = buffer.error();
  error.location = {file.getName()};
  return error;
}

/// All that precedes the data, padded so that the data is aligned.
static std::string encodeHeader(const Buffer &buffer) {
  constexpr size_t alignment = 64;
  std::string text =
      NpyHeader{buffer.getType(),
                {buffer.getShape().begin(), buffer.getShape().end()}}
          .str();
  size_t unpadded = magic.size() + 4 + text.size() + 1;
  text.append(alignment - unpadded % alignment, ' ');
  text += '\n';
  return std::string(magic) +
         std::string{1, 0, static_cast<char>(text.size() & 0xFF),
                     static_cast<char>(text.size() >> 8)} +
         text;
}

static Result<Buffer> makeDense(const Buffer &buffer) {
  return buffer.isDense() ? buffer : buffer.clone();
}

static std::string_view getData(const Buffer &dense) {
  return {reinterpret_cast<const char *>(dense.getBytes().data()),
          dense.getBytes().size()};
}

Result<std::string> vyre::encodeNpy(const Buffer &buffer) {
  VYRE_LET(dense, makeDense(buffer));
  std::string bytes = encodeHeader(dense);
  bytes += getData(dense);
  return bytes;
}

Status OutputFiles::addNpy(const std::string &path, const Buffer &buffer) {
  VYRE_LET(dense, makeDense(buffer));
  std::string header = encodeHeader(dense);
  std::array<std::string_view, 2> pieces{header, getData(dense)};
  return add(path, pieces);
}

Status vyre::writeNpy(const std::string &path, const Buffer &buffer) {
  OutputFiles files;
  VYRE_TRY(files.addNpy(path, buffer));
  return files.commit();
}
