// What the runner and its workers say to each other, a line of JSON at a time.

#ifndef VYRE_CONFORM_RUNNER_PROTOCOL_H
#define VYRE_CONFORM_RUNNER_PROTOCOL_H

#include "conform/runner/Attempt.h"

namespace vyre::conform {

/// Some cases of one batch. With no cases, it only opens the device.
struct Request {
  size_t batch = 0;
  std::vector<size_t> cases = {};
};

struct Answer {
  std::string device = {};
  std::string driver = {};
  Attempt attempt = {};
};

std::string encode(const Request &request);
Result<Request> decodeRequest(const std::string &line);

/// An error means that the worker could not open its device.
std::string encode(const Result<Answer> &answer);
Result<Answer> decodeAnswer(const std::string &line);

} // namespace vyre::conform

#endif // VYRE_CONFORM_RUNNER_PROTOCOL_H
