#include "tools/vyre-bench/Board.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <algorithm>
#include <cmath>

using namespace vyre;
using namespace vyre::bench;
using llvm::formatv;

using Cells = std::vector<std::string>;

static std::string formatRow(const Cells &cells) {
  return "| " + llvm::join(cells, " | ") + " |\n";
}

/// A heading that starts with '>' is for a column of numbers.
static std::string formatHeadings(Cells headings) {
  Cells rules;
  for (std::string &heading : headings) {
    bool isNumber = heading.starts_with('>');
    heading.erase(0, isNumber);
    rules.emplace_back(isNumber ? "--:" : "---");
  }
  return "\n" + formatRow(headings) + formatRow(rules);
}

/// To three significant digits, or to the unit.
static std::string formatNumber(std::optional<double> number) {
  if (!number)
    return "";
  int digits =
      *number > 0 ? static_cast<int>(std::floor(std::log10(*number))) : 0;
  return formatv(
      ("{0:F" + std::to_string(std::max(0, 2 - digits)) + "}").c_str(),
      *number);
}

static std::string formatRatio(std::optional<double> ratio) {
  if (!ratio)
    return "";
  return formatv(*ratio < 0.1 ? "{0:F3}" : "{0:F2}", *ratio);
}

static std::string formatTime(const Entry *entry) {
  if (!entry)
    return "";
  if (!entry->milliseconds)
    return std::string(getName(entry->outcome));
  return (entry->outcome == Outcome::Estimated ? "~" : "") +
         formatNumber(entry->milliseconds);
}

static std::string formatPeers(const Line &line) {
  Cells peers;
  for (const Entry &peer : line.peers) {
    std::string text = peer.name + " " + formatTime(&peer);
    bool counts = peers.size() < line.row.peers.size();
    peers.push_back(counts ? text : "(" + text + ")");
  }
  return llvm::join(peers, ", ");
}

static std::string formatSizes(const Sizes &sizes) {
  return formatv("{0:$[ x ]}", llvm::make_range(sizes.begin(), sizes.end()));
}

static std::string formatScale(double scale) {
  std::string text;
  llvm::raw_string_ostream(text) << llvm::format("%g", scale);
  return text;
}

static std::string formatTarget(double target, Verdict verdict) {
  return formatv("{0:F2} {1}", target, getName(verdict));
}

static std::string formatCompileTime(const Entry &entry) {
  bool isSlow = entry.compileMilliseconds >= targets::compileMilliseconds;
  return formatNumber(entry.compileMilliseconds) + (isSlow ? " MISSED" : "");
}

static std::string formatRate(const Board &board, const Line &line) {
  std::optional<double> milliseconds = line.entries[0].milliseconds;
  if (!milliseconds)
    return "";
  if (board.isArithmeticBound(line))
    return formatNumber(line.cost.operations / *milliseconds / 1e6) +
           " GFLOP/s";
  return formatNumber(line.cost.bytes / *milliseconds / 1e6) + " GB/s";
}

static std::string formatMachine(const Board &board) {
  std::string text = formatv("`{0}`\n\n", board.command);
  text += formatv("- Host: {0}, {1} threads, load {2:F2} at the start\n",
                  board.processor, board.threads, board.load);
  for (const DeviceDescription &device : board.devices)
    text += formatv("- `{0}`: {1}{2}\n", device.backend,
                    device.isPresent ? "" : "ABSENT: ", device.text);
  for (const auto &[peer, version] : board.versions)
    text += formatv("- {0}: {1}\n", peer, version);
  Cells limits;
  if (board.limits.bytes)
    limits.push_back(formatNumber(*board.limits.bytes / 1e9) + " GB/s");
  for (auto [unit, rate] : board.limits.operations)
    limits.push_back(formatNumber(rate / 1e9) + " GFLOP/s " +
                     (unit == Unit::F32 ? "in `f32`" : "on tensor cores"));
  if (!limits.empty())
    text += "- Measured limits: " + llvm::join(limits, ", ") + "\n";
  return text + formatv("- Times are the median of {0} runs. Speed is the "
                        "fastest peer's time over vyre's.\n",
                        board.runs)
                    .str();
}

static std::string formatAgainstPeers(const Board &board, double scale) {
  std::string text = formatHeadings(
      {"Work", "Size", ">ms", ">No permissions", ">Rate", ">Of limit",
       "Peers, ms", ">Speed", "Target", ">Compile ms", ">Kernels"});
  for (const Line &line : board.lines) {
    if (line.scale != scale)
      continue;
    const Entry &entry = line.entries[0];
    std::optional<double> share = board.getShareOfLimit(line);
    text += formatRow(
        {line.row.name, formatSizes(line.sizes), formatTime(&entry),
         formatTime(line.find(entry.name, Mode::Strict)),
         formatRate(board, line), share ? formatv("{0:P0}", *share).str() : "",
         formatPeers(line), formatRatio(line.getSpeed()),
         formatTarget(line.row.target, judge(line)), formatCompileTime(entry),
         entry.milliseconds ? std::to_string(entry.dispatches) : ""});
  }
  return text;
}

static std::string formatAgainstFirst(const Board &board, double scale,
                                      const std::string &backend) {
  const std::string &first = board.lines[0].entries[0].name;
  bool flushes = board.lines[0].find(backend, Mode::Flush);
  Cells headings{"Work", ">ms", ">No permissions",
                 ">Speed over `" + first + "`", ">Compile ms"};
  if (flushes)
    headings.insert(headings.end(), {">With `flush`", ">Its speed"});
  std::string text = formatHeadings(headings);
  for (const Line &line : board.lines) {
    if (line.scale != scale)
      continue;
    const Entry *entry = line.find(backend, Mode::Permitted);
    Cells cells{line.row.name, formatTime(entry),
                formatTime(line.find(backend, Mode::Strict)),
                formatRatio(line.getRelativeSpeed(backend, Mode::Permitted)),
                formatCompileTime(*entry)};
    if (flushes)
      cells.insert(cells.end(),
                   {formatTime(line.find(backend, Mode::Flush)),
                    formatRatio(line.getRelativeSpeed(backend, Mode::Flush))});
    text += formatRow(cells);
  }
  return text;
}

static std::string formatBackends(const Board &board, double scale) {
  std::string text;
  for (const Entry &entry : board.lines[0].entries) {
    if (entry.mode != Mode::Permitted)
      continue;
    bool isFirst = text.empty();
    text += "\n### `" + entry.name + "`" +
            (scale == 1 ? "" : " at scale " + formatScale(scale)) + "\n";
    if (isFirst)
      text += formatAgainstPeers(board, scale);
    if (!isFirst || board.lines[0].find(entry.name, Mode::Flush))
      text += formatAgainstFirst(board, scale, entry.name);
  }
  return text;
}

static std::string formatMeans(const Board &board) {
  std::string rows;
  for (const Mean &mean : board.getMeans())
    rows += formatRow(
        {mean.name, formatScale(mean.scale), std::to_string(mean.rowCount),
         formatRatio(mean.value),
         mean.target ? formatTarget(*mean.target, mean.verdict) : ""});
  if (rows.empty())
    return rows;
  return "\n### Geometric means\n" +
         formatHeadings({"Speed of", ">Scale", ">Rows", ">Mean", "Target"}) +
         rows;
}

/// Each row at each later scale, as a multiple of the row at the first.
static std::string formatGrowth(const Board &board) {
  auto divide = [](std::optional<double> x, std::optional<double> y) {
    return x && y > 0 ? formatRatio(*x / *y) : "";
  };
  auto getMeasuredTime = [](const Entry &entry) {
    return entry.outcome == Outcome::Timed ? entry.milliseconds : std::nullopt;
  };
  std::string rows;
  for (const Line &line : board.lines) {
    const Line &base =
        *std::ranges::find(board.lines, line.row.name,
                           [](const Line &each) { return each.row.name; });
    if (&base == &line)
      continue;
    const Entry &now = line.entries[0], &before = base.entries[0];
    rows += formatRow({line.row.name, formatScale(line.scale),
                       divide(line.cost.getWork(), base.cost.getWork()),
                       divide(getMeasuredTime(now), getMeasuredTime(before)),
                       divide(line.cost.bytes, base.cost.bytes),
                       divide(now.memoryBytes, before.memoryBytes)});
  }
  if (rows.empty())
    return rows;
  return "\n### Growth from scale " + formatScale(board.scales[0]) + "\n" +
         formatHeadings(
             {"Work", ">Scale", ">Work done", ">Time", ">Data", ">Memory"}) +
         rows;
}

static std::string formatDispatchCosts(const Board &board) {
  auto formatMicroseconds = [](std::optional<double> milliseconds) {
    return milliseconds ? formatNumber(1000 * *milliseconds) : "";
  };
  if (board.dispatchCosts.empty())
    return "";
  std::string text = "\n### Dispatch, in microseconds\n" +
                     formatHeadings({"Backend", ">Run", ">Bind and run",
                                     ">Raw launch", "Target"});
  for (const DispatchCost &cost : board.dispatchCosts) {
    std::optional<Verdict> verdict = cost.judge();
    text += formatRow(
        {"`" + cost.backend + "`",
         cost.bound.milliseconds ? formatMicroseconds(cost.bound.milliseconds)
                                 : formatTime(&cost.bound),
         formatMicroseconds(cost.unboundMilliseconds),
         formatMicroseconds(cost.rawMilliseconds),
         verdict ? (cost.backend == "nvvm" ? "raw + " : "") +
                       formatTarget(targets::dispatchMicroseconds, *verdict)
                 : ""});
  }
  return text;
}

static std::string formatLabel(const Entry &entry) {
  if (entry.mode == Mode::Permitted)
    return entry.name;
  return entry.name +
         (entry.mode == Mode::Strict ? " with no permissions" : " with flush");
}

/// Each message once, with the rows that it is about.
static std::string formatNotes(const Board &board) {
  std::map<std::string, Cells> notes;
  for (const Line &line : board.lines)
    for (const auto *entries : {&line.entries, &line.peers})
      for (const Entry &entry : *entries) {
        if (entry.message.empty())
          continue;
        Cells &rows = notes[formatv("{0}, {1}: {2}", formatLabel(entry),
                                    getName(entry.outcome), entry.message)];
        if (!llvm::is_contained(rows, line.row.name))
          rows.push_back(line.row.name);
      }
  std::string text = notes.empty() ? "" : "\n### Notes\n\n";
  for (const auto &[note, rows] : notes)
    text += "- " + note + " (" + llvm::join(rows, ", ") + ")\n";
  return text;
}

std::string bench::formatMarkdown(const Board &board) {
  std::string text = formatMachine(board);
  if (!board.lines.empty())
    for (double scale : board.scales)
      text += formatBackends(board, scale);
  return text + formatMeans(board) + formatGrowth(board) +
         formatDispatchCosts(board) + formatNotes(board);
}

std::string bench::formatProgress(const Line &line) {
  Cells parts;
  for (const auto *entries : {&line.entries, &line.peers})
    for (const Entry &entry : *entries)
      parts.push_back((entry.mode == Mode::Permitted
                           ? entry.name
                           : std::string(getName(entry.mode))) +
                      " " + formatTime(&entry));
  return line.row.name + ": " + llvm::join(parts, ", ");
}
