#ifndef ARRAYS_LEXER_H
#define ARRAYS_LEXER_H

#include <vyre/Error.h>

namespace arrays {

struct Token {
  enum Kind : uint8_t { Number, Name, Symbol, EndOfLine, EndOfFile };

  Kind kind;
  std::string text;
  vyre::Location location;
};

/// The last token is `EndOfFile`. Any character that starts no number or name
/// is a symbol, and `#` starts a comment.
std::vector<Token> tokenize(std::string_view text, const std::string &file);

} // namespace arrays

#endif // ARRAYS_LEXER_H
