#ifndef VYRE_IR_CORE_TRY_H
#define VYRE_IR_CORE_TRY_H

#include <vyre/Error.h>

/// Returns the error of a `Result` or `Status`, if it holds one.
#define VYRE_TRY(...)                                                          \
  do {                                                                         \
    if (auto &&tried = (__VA_ARGS__); !tried)                                  \
      return tried.error();                                                    \
  } while (false)

/// Declares `name` as the value of a `Result`, or returns its error.
#define VYRE_LET(name, ...)                                                    \
  auto name##OrError = (__VA_ARGS__);                                          \
  if (!name##OrError)                                                          \
    return name##OrError.error();                                              \
  auto &name = *name##OrError

#endif // VYRE_IR_CORE_TRY_H
