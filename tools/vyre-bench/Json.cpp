#include "tools/vyre-bench/Board.h"

#include "llvm/Support/FormatVariadic.h"

#include <nlohmann/json.hpp>

using namespace vyre;
using namespace vyre::bench;

using Json = nlohmann::ordered_json;

static Json toJson(std::optional<double> number, double factor = 1) {
  return number ? Json(*number * factor) : Json();
}

static Json describePeer(const Entry &entry) {
  return {{"name", entry.name},
          {"outcome", getName(entry.outcome)},
          {"ms", toJson(entry.milliseconds)},
          {"error", entry.milliseconds ? Json(entry.error) : Json()},
          {"message", entry.message}};
}

static Json describeEntry(const Entry &entry) {
  Json json = describePeer(entry);
  json["mode"] = getName(entry.mode);
  json["compile_ms"] = toJson(entry.compileMilliseconds);
  json["dispatches"] = entry.dispatches;
  json["memory_bytes"] = toJson(entry.memoryBytes);
  json["hash"] =
      entry.hash ? Json(llvm::formatv("{0:x-16}", *entry.hash).str()) : Json();
  return json;
}

template <typename T, typename Describe>
static Json describeEach(const std::vector<T> &items,
                         const Describe &describe) {
  Json json = Json::array();
  for (const T &item : items)
    json.push_back(describe(item));
  return json;
}

static Json describeLine(const Board &board, const Line &line) {
  const Entry *fastest = line.findFastestPeer();
  return {{"name", line.row.name},
          {"program", line.row.example->name},
          {"scale", line.scale},
          {"sizes", line.sizes},
          {"bytes", line.cost.bytes},
          {"operations", line.cost.operations},
          {"tolerance", line.tolerance},
          {"share_of_limit", toJson(board.getShareOfLimit(line))},
          {"fastest_peer", fastest ? Json(fastest->name) : Json()},
          {"speed", toJson(line.getSpeed())},
          {"target", line.row.target},
          {"verdict", getName(judge(line))},
          {"entries", describeEach(line.entries, describeEntry)},
          {"peers", describeEach(line.peers, describePeer)}};
}

static Json describeMean(const Mean &mean) {
  return {{"name", mean.name},
          {"scale", mean.scale},
          {"rows", mean.rowCount},
          {"speed", mean.value},
          {"target", toJson(mean.target)},
          {"verdict", mean.target ? Json(getName(mean.verdict)) : Json()}};
}

static Json describeDispatch(const DispatchCost &cost) {
  std::optional<Verdict> verdict = cost.judge();
  return {{"backend", cost.backend},
          {"outcome", getName(cost.bound.outcome)},
          {"run_us", toJson(cost.bound.milliseconds, 1000)},
          {"bind_and_run_us", toJson(cost.unboundMilliseconds, 1000)},
          {"raw_launch_us", toJson(cost.rawMilliseconds, 1000)},
          {"verdict", verdict ? Json(getName(*verdict)) : Json()}};
}

static Json describeDevice(const DeviceDescription &device) {
  return {{"backend", device.backend},
          {"present", device.isPresent},
          {"description", device.text}};
}

std::string bench::formatJson(const Board &board) {
  Json limits{{"bytes", toJson(board.limits.bytes)}};
  for (auto [unit, rate] : board.limits.operations)
    limits[unit == Unit::F32 ? "f32" : "tensor"] = rate;
  Json json{{"command", board.command},
            {"processor", board.processor},
            {"threads", board.threads},
            {"load", board.load},
            {"runs", board.runs},
            {"devices", describeEach(board.devices, describeDevice)},
            {"versions", board.versions},
            {"limits", limits},
            {"rows", describeEach(board.lines,
                                  [&](const Line &line) {
                                    return describeLine(board, line);
                                  })},
            {"means", describeEach(board.getMeans(), describeMean)},
            {"dispatch", describeEach(board.dispatchCosts, describeDispatch)}};
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}
