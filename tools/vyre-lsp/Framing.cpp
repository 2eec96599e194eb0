#include "tools/vyre-lsp/Framing.h"

#include "ir/Json.h"
#include "ir/core/File.h"

using namespace vyre;

static constexpr llvm::StringLiteral lengthHeader = "Content-Length:";
/// The rest of a longer line is dropped.
static constexpr size_t maxHeaderLength = 256;

static std::optional<std::string> readLine(std::FILE *stream) {
  std::string line;
  for (int next; (next = std::getc(stream)) != '\n';) {
    if (next == EOF)
      return std::nullopt;
    if (line.size() < maxHeaderLength)
      line += static_cast<char>(next);
  }
  return line;
}

/// Blank lines before the length end nothing.
static std::optional<uint64_t> readHeaders(std::FILE *stream) {
  std::optional<uint64_t> length;
  while (std::optional<std::string> line = readLine(stream)) {
    llvm::StringRef header = llvm::StringRef(*line).trim();
    if (header.empty() && length)
      return length;
    if (uint64_t number = 0; header.consume_front_insensitive(lengthHeader))
      length = header.trim().getAsInteger(10, number) ? 0 : number;
  }
  return std::nullopt;
}

Result<std::optional<std::string>> vyre::readFrame(std::FILE *stream) {
  std::optional<std::string> content;
  std::optional<uint64_t> length = readHeaders(stream);
  if (!length)
    return content;
  if (Status fits = checkFileSize(*length, maxJsonBytes, "<stdin>"); !fits) {
    for (uint64_t left = *length; left != 0 && std::getc(stream) != EOF;)
      --left;
    return fits.error();
  }
  content.emplace(*length, ' ');
  if (std::fread(content->data(), 1, *length, stream) != *length)
    content.reset();
  return content;
}

std::string vyre::frame(const std::string &content) {
  return lengthHeader.str() + " " + std::to_string(content.size()) +
         "\r\n\r\n" + content;
}
