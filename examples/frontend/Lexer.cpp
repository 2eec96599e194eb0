#include "Lexer.h"

#include <algorithm>
#include <cctype>

using namespace arrays;

static bool isInWord(unsigned char c) {
  return std::isalnum(c) != 0 || c == '_' || c == '.';
}

/// The length of the name or number at the start, such as that of "1e-3".
static size_t measureWord(std::string_view text) {
  size_t length = std::ranges::find_if_not(text, isInWord) - text.begin();
  std::string_view joint = text.substr(length - 1, 2);
  if (std::isdigit(static_cast<unsigned char>(text.front())) != 0 &&
      (joint == "e-" || joint == "e+"))
    return std::find_if_not(text.begin() + length + 1, text.end(), isInWord) -
           text.begin();
  return length;
}

std::vector<Token> arrays::tokenize(std::string_view text,
                                    const std::string &file) {
  std::vector<Token> tokens;
  vyre::Location here{file, 1, 1};
  while (!text.empty()) {
    unsigned char first = text.front();
    size_t length = 1;
    if (first == '#') {
      length = std::min(text.find('\n'), text.size());
    } else if (first == '\n') {
      tokens.push_back({Token::EndOfLine, "the end of the line", here});
      here = {file, here.line + 1, 0};
    } else if (isInWord(first)) {
      length = measureWord(text);
      tokens.push_back({std::isdigit(first) != 0 ? Token::Number : Token::Name,
                        std::string(text.substr(0, length)), here});
    } else if (std::isspace(first) == 0) {
      tokens.push_back({Token::Symbol, {text.front()}, here});
    }
    text.remove_prefix(length);
    here.column += length;
  }
  tokens.push_back({Token::EndOfFile, "the end of the file", here});
  return tokens;
}
