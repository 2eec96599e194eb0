#include "tools/vyre-run/Report.h"

#include "dialects/Literal.h"

#include "llvm/ADT/StringExtras.h"

#include <nlohmann/json.hpp>

using namespace vyre;
using namespace vyre::run;
using Json = nlohmann::ordered_json;

static std::string formatValue(const conform::Output &output) {
  constexpr int64_t mostShown = 8;
  int64_t count = output.buffer.getElementCount();
  std::vector<std::string> shown;
  shown.reserve(mostShown);
  for (int64_t i = 0; i < std::min(count, mostShown); ++i)
    shown.push_back(formatLiteral(output.buffer.getBits(i), output.type));
  if (!output.isBuffer)
    return shown.front();
  if (count > mostShown)
    shown.emplace_back("...");
  return "[" + llvm::join(shown, ", ") + "]\n  sha256 " + output.getHash();
}

std::string run::formatForPeople(const Report &report) {
  std::string text;
  for (const conform::Output &output : report.outputs)
    text += output.name + ": " + output.formatType() + " = " +
            formatValue(output) + "\n";
  if (report.matchesReference == true)
    text += "the outputs match the reference\n";
  if (report.medianMilliseconds)
    text += llvm::formatv("median {0:f4} ms on {1} ({2})\n",
                          *report.medianMilliseconds, report.backend,
                          report.device);
  return text;
}

static Json toJson(const Pattern &pattern) {
  Json json = {{"kind", getName(pattern.kind)},
               {"location", pattern.location.str()},
               {"operands", Json::array()},
               {"sizes", Json::array()},
               {"parameters", Json::object()}};
  for (const PatternOperand &operand : pattern.operands)
    json["operands"].push_back({{"role", operand.role},
                                {"name", operand.name},
                                {"type", getName(operand.type)}});
  for (const PatternSize &size : pattern.sizes)
    json["sizes"].push_back(
        {{"role", size.role}, {"expression", size.expression}});
  for (const PatternParameter &parameter : pattern.parameters)
    json["parameters"][parameter.name] = parameter.value;
  return json;
}

static Json toJson(const Refusal &refusal) {
  return {{"kind", getName(refusal.kind)},
          {"location", refusal.location.str()},
          {"message", refusal.message},
          {"fix", refusal.fix.message}};
}

template <typename T>
static Json toJson(const std::vector<T> &records) {
  Json list = Json::array();
  for (const T &record : records)
    list.push_back(toJson(record));
  return list;
}

std::string run::formatAsJson(const Report &report) {
  Json json = {{"backend", report.backend},
               {"device", report.device},
               {"deterministic", report.isDeterministic},
               {"compile_ms", report.compileMilliseconds},
               {"dispatches", report.dispatches},
               {"lifted", toJson(report.lifting.lifted)},
               {"refused", toJson(report.lifting.refused)},
               {"outputs_sha256", conform::hashOutputs(report.outputs)}};
  if (report.matchesReference)
    json["matches_reference"] = *report.matchesReference;
  if (report.medianMilliseconds)
    json["median_ms"] = *report.medianMilliseconds;
  // A driver may name its device in any encoding.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}
