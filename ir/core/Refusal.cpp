#include <vyre/Refusal.h>

using namespace vyre;

static constexpr std::pair<RefusalKind, std::string_view> names[] = {
    {RefusalKind::UncountedLoop, "UncountedLoop"},
    {RefusalKind::SerialOp, "SerialOp"},
    {RefusalKind::TooComplex, "TooComplex"},
    {RefusalKind::CarriedValue, "CarriedValue"},
    {RefusalKind::CarriedDependence, "CarriedDependence"},
    {RefusalKind::InPlaceUpdate, "InPlaceUpdate"},
    {RefusalKind::RepeatedWrite, "RepeatedWrite"},
    {RefusalKind::UnknownIndex, "UnknownIndex"},
    {RefusalKind::UnboundedAllocation, "UnboundedAllocation"},
    {RefusalKind::NotAssociative, "NotAssociative"},
    {RefusalKind::NeedsReassociate, "NeedsReassociate"},
};

std::string_view vyre::getName(RefusalKind kind) {
  for (auto [known, name] : names)
    if (known == kind)
      return name;
  return "Unknown";
}

static std::string getPrefix(const Location &location) {
  std::string place = location.str();
  return place.empty() ? place : place + ": ";
}

std::string Refusal::str() const {
  return getPrefix(location) + "refused: [" + std::string(getName(kind)) +
         "] " + message + "\n  " + getPrefix(fix.location) +
         "fix: " + fix.message;
}

Error Refusal::toError() const {
  return {ErrorCode::NotLifted,
          "this loop stays serial (" + std::string(getName(kind)) +
              "): " + message,
          location,
          {fix}};
}
