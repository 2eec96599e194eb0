#include "conform/runner/Protocol.h"

#include "conform/runner/Json.h"
#include "ir/core/Try.h"

namespace vyre::conform {

namespace {
struct NumberedVerdict {
  size_t id = 0;
  CaseVerdict verdict;
};

struct WireAnswer {
  int errorCode = 0;
  std::string error;
  std::vector<std::string> notes;
  Answer answer;
  std::vector<NumberedVerdict> verdicts;
};

bool fromJSON(const json::Value &value, NumberedVerdict &out, json::Path path) {
  json::ObjectMapper in(value, path);
  int outcome = 0;
  CaseVerdict &verdict = out.verdict;
  bool isRead =
      in && in.map("id", out.id) && in.map("outcome", outcome) &&
      in.map("checked", verdict.checked) && in.map("hash", verdict.hash) &&
      in.map("message", verdict.message) && in.map("run", verdict.run);
  verdict.outcome = static_cast<CaseOutcome>(outcome);
  return isRead;
}

bool fromJSON(const json::Value &value, WireAnswer &out, json::Path path) {
  json::ObjectMapper in(value, path);
  if (!in || !in.mapOptional("code", out.errorCode))
    return false;
  if (out.errorCode != 0)
    return in.map("error", out.error) && in.map("notes", out.notes);
  Attempt &attempt = out.answer.attempt;
  return in.map("device", out.answer.device) &&
         in.map("driver", out.answer.driver) &&
         in.map("verdicts", out.verdicts) &&
         in.map("suspicion", attempt.suspicion) &&
         in.map("run", attempt.suspectRun) && in.map("fault", attempt.hasFault);
}
} // namespace

static bool fromJSON(const json::Value &value, Request &out, json::Path path) {
  json::ObjectMapper in(value, path);
  return in && in.map("batch", out.batch) && in.map("cases", out.cases);
}

std::string encode(const Request &request) {
  return formatJson(
      json::Object{{"batch", request.batch}, {"cases", request.cases}});
}

Result<Request> decodeRequest(const std::string &line) {
  return parseJson<Request>(line);
}

std::string encode(const Result<Answer> &answer) {
  if (!answer) {
    json::Array notes;
    for (const Note &note : answer.error().notes)
      notes.push_back(toJsonText(note.message));
    return formatJson(
        json::Object{{"code", static_cast<int>(answer.error().code)},
                     {"error", toJsonText(answer.error().message)},
                     {"notes", std::move(notes)}});
  }
  const Attempt &attempt = answer->attempt;
  json::Array verdicts;
  for (const auto &[id, verdict] : attempt.verdicts)
    verdicts.push_back(
        json::Object{{"id", id},
                     {"outcome", static_cast<int>(verdict.outcome)},
                     {"checked", verdict.checked},
                     {"hash", verdict.hash},
                     {"message", toJsonText(verdict.message)},
                     {"run", verdict.run}});
  return formatJson(json::Object{{"device", toJsonText(answer->device)},
                                 {"driver", toJsonText(answer->driver)},
                                 {"verdicts", std::move(verdicts)},
                                 {"suspicion", toJsonText(attempt.suspicion)},
                                 {"run", attempt.suspectRun},
                                 {"fault", attempt.hasFault}});
}

Result<Answer> decodeAnswer(const std::string &line) {
  VYRE_LET(wire, parseJson<WireAnswer>(line));
  if (wire.errorCode != 0) {
    Error error{static_cast<ErrorCode>(wire.errorCode), wire.error};
    for (const std::string &note : wire.notes)
      error.notes.push_back({note});
    return error;
  }
  for (NumberedVerdict &each : wire.verdicts)
    wire.answer.attempt.verdicts.emplace(each.id, std::move(each.verdict));
  return std::move(wire.answer);
}

} // namespace vyre::conform
