#ifndef VYRE_ERROR_H
#define VYRE_ERROR_H

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace vyre {

/// What went wrong; `docs/errors.md` explains each. The hundreds give the
/// family, and the family gives a tool's exit status. Non-exhaustive.
enum class ErrorCode : uint16_t {
  // The program is invalid.
  SyntaxError = 101,
  InvalidProgram = 102,
  DataRace = 103,
  DivergentBarrier = 104,
  LimitExceeded = 105,
  NewerSpec = 106,
  UnknownOp = 107,
  // An argument, option or file is invalid.
  InvalidArgument = 201,
  TypeMismatch = 202,
  ShapeMismatch = 203,
  AliasedArguments = 204,
  InvalidFile = 205,
  IoError = 206,
  // The backend cannot run a valid program.
  UnsupportedByBackend = 301,
  StepLimitExceeded = 302,
  TimeLimitExceeded = 303,
  // The device is missing or failed.
  NoDevice = 401,
  DeviceFault = 402,
  OutOfMemory = 403,
  // A check failed.
  CheckFailed = 501,
  ResultMismatch = 502,
  NotLifted = 503,
  // A fault in vyre itself.
  Internal = 901,
  NonExhaustive = 65535,
};

/// The enumerator's name, such as "DataRace".
std::string_view getName(ErrorCode code);
/// The status with which a tool exits on this error.
int getExitStatus(ErrorCode code);

/// A place in a source or data file. Any part may be missing (empty or 0).
struct Location {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  /// "file:line:column", less the missing parts.
  std::string str() const;
  bool operator==(const Location &) const = default;
};

/// A remark, or a supplement to an error: a second place, or the fix.
struct Note {
  std::string message;
  Location location = {};
};

struct Error {
  ErrorCode code = ErrorCode::Internal;
  std::string message;
  Location location = {};
  std::vector<Note> notes = {};
  /// For `CheckFailed`, the code that the program gave its `check`.
  uint32_t checkCode = 0;

  /// "file:1:2: error: [E0102 InvalidProgram] message", then a line per note.
  std::string str() const;

private:
  template <typename T>
  friend class Result;
  /// With the error that stands where a value was asked for, or else null.
  [[noreturn]] static void throwBadAccess(const Error *error);
};

/// A value, or the error that prevented it. Asking for the one that it lacks
/// throws `std::logic_error`, which has the error's text.
template <typename T>
class [[nodiscard]] Result {
public:
  template <typename U = T>
    requires std::is_convertible_v<U &&, T>
  Result(U &&value) : state(std::in_place_index<0>, std::forward<U>(value)) {}
  Result(Error error) : state(std::in_place_index<1>, std::move(error)) {}

  explicit operator bool() const { return state.index() == 0; }
  T &operator*() & { return const_cast<T &>(*std::as_const(*this)); }
  const T &operator*() const & {
    if (!*this)
      Error::throwBadAccess(&error());
    return *std::get_if<0>(&state);
  }
  /// By value, so that `for (auto &x : *f())` does not dangle.
  T operator*() && { return std::move(**this); }
  T *operator->() { return &**this; }
  const T *operator->() const { return &**this; }
  const Error &error() const {
    if (*this)
      Error::throwBadAccess(nullptr);
    return *std::get_if<1>(&state);
  }

private:
  std::variant<T, Error> state;
};

/// Success, or an error. `return {};` is success.
template <>
class [[nodiscard]] Result<void> {
public:
  Result() = default;
  Result(Error error) : failure(std::make_shared<Error>(std::move(error))) {}

  explicit operator bool() const { return !failure; }
  const Error &error() const {
    if (!failure)
      Error::throwBadAccess(nullptr);
    return *failure;
  }

private:
  std::shared_ptr<const Error> failure;
};

using Status = Result<void>;

} // namespace vyre

#endif // VYRE_ERROR_H
