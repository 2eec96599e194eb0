#include <vyre/Error.h>

#include <stdexcept>

using namespace vyre;

static constexpr std::pair<ErrorCode, std::string_view> names[] = {
    {ErrorCode::SyntaxError, "SyntaxError"},
    {ErrorCode::InvalidProgram, "InvalidProgram"},
    {ErrorCode::DataRace, "DataRace"},
    {ErrorCode::DivergentBarrier, "DivergentBarrier"},
    {ErrorCode::LimitExceeded, "LimitExceeded"},
    {ErrorCode::NewerSpec, "NewerSpec"},
    {ErrorCode::UnknownOp, "UnknownOp"},
    {ErrorCode::InvalidArgument, "InvalidArgument"},
    {ErrorCode::TypeMismatch, "TypeMismatch"},
    {ErrorCode::ShapeMismatch, "ShapeMismatch"},
    {ErrorCode::AliasedArguments, "AliasedArguments"},
    {ErrorCode::InvalidFile, "InvalidFile"},
    {ErrorCode::IoError, "IoError"},
    {ErrorCode::UnsupportedByBackend, "UnsupportedByBackend"},
    {ErrorCode::StepLimitExceeded, "StepLimitExceeded"},
    {ErrorCode::TimeLimitExceeded, "TimeLimitExceeded"},
    {ErrorCode::NoDevice, "NoDevice"},
    {ErrorCode::DeviceFault, "DeviceFault"},
    {ErrorCode::OutOfMemory, "OutOfMemory"},
    {ErrorCode::CheckFailed, "CheckFailed"},
    {ErrorCode::ResultMismatch, "ResultMismatch"},
    {ErrorCode::NotLifted, "NotLifted"},
    {ErrorCode::Internal, "Internal"},
};

std::string_view vyre::getName(ErrorCode code) {
  for (auto [known, name] : names)
    if (known == code)
      return name;
  return "Unknown";
}

int vyre::getExitStatus(ErrorCode code) {
  switch (static_cast<int>(code) / 100) {
  case 1:
  case 2:
    return 2;
  case 3:
    return 3;
  case 5:
    return 1;
  default:
    return 4;
  }
}

std::string Location::str() const {
  std::string text = file;
  if (line != 0)
    text += ":" + std::to_string(line);
  if (line != 0 && column != 0)
    text += ":" + std::to_string(column);
  return text;
}

static std::string getPrefix(const Location &location) {
  std::string text = location.str();
  return text.empty() ? text : text + ": ";
}

std::string Error::str() const {
  std::string text = getPrefix(location) + "error: [E0" +
                     std::to_string(static_cast<int>(code)) + " " +
                     std::string(getName(code)) + "] " + message;
  for (const Note &note : notes)
    text += "\n  " + getPrefix(note.location) + "note: " + note.message;
  return text;
}

void Error::throwBadAccess(const Error *error) {
  throw std::logic_error(error ? "vyre: a Result has no value: " + error->str()
                               : "vyre: a Result has no error");
}
