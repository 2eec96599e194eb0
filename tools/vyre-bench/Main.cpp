// vyre-bench: times the naive examples beside their peers, in one run.

#include "backends/runtime/cpu/Processor.h"
#include "conform/reference/Reference.h"
#include "ir/core/File.h"
#include "ir/core/Try.h"
#include "tools/CommandLine.h"
#include "tools/timing/Timing.h"
#include "tools/vyre-bench/Measure.h"
#include "tools/vyre-bench/Peers.h"

#include "llvm/Support/Regex.h"

#include <cstdio>

using namespace vyre;
using namespace vyre::bench;

namespace {
struct Options {
  std::vector<std::string> backends;
  std::string only = ".";
  std::string peers = ".";
  bool noPeers = false;
  bool quick = false;
  std::vector<double> scales = {1};
  std::string sizes;
  unsigned threads = cpu::countProcessors();
  unsigned runs = 15;
  std::optional<double> limit;
  std::string program;
  std::string python = "python3";
  std::string json;
};

using Backends = std::vector<std::unique_ptr<Backend>>;
} // namespace

static Result<llvm::Regex> parsePattern(const std::string &flag,
                                        const std::string &pattern) {
  llvm::Regex regex(pattern, llvm::Regex::IgnoreCase);
  if (std::string why; !regex.isValid(why))
    return Error{ErrorCode::InvalidArgument,
                 flag + " is not a regular expression: " + why};
  return regex;
}

/// Opens the backends that have a device, and describes them all.
static Result<Backends> openBackends(const Options &options, Board &board) {
  // A compile time must not come from a cache. The drivers read these once.
  unsetenv("VYRE_CACHE_DIR");
  const std::pair<const char *, const char *> settings[] = {
      {"CUDA_CACHE_DISABLE", "1"},
      {"__GL_SHADER_DISK_CACHE", "0"},
      {"MESA_SHADER_CACHE_DISABLE", "true"}};
  for (auto [name, value] : settings)
    setenv(name, value, 1);

  Backends backends;
  auto open = [&](const std::string &name) -> Status {
    VYRE_LET(backend, openBackend(name, {.threads = options.threads}));
    std::string driver = backend->getDriverVersion();
    board.devices.push_back(
        {name, backend->getDeviceName() + (driver.empty() ? "" : ", " + driver),
         true});
    backends.push_back(std::move(backend));
    return {};
  };
  std::vector<std::string> names = options.backends;
  if (names.empty())
    names = {open("nvvm") ? "spirv" : "cpu"};
  for (const std::string &name : names) {
    Status status = open(name);
    if (!status &&
        (backends.empty() || status.error().code != ErrorCode::NoDevice))
      return status.error();
    if (!status)
      board.devices.push_back({name, status.error().message, false});
  }
  return backends;
}

static DeviceClass getDeviceClass(const Options &options,
                                  const Backend &first) {
  bool isGpu = first.getName() == "nvvm" ||
               (first.getName() == "spirv" &&
                !first.getDeviceName().starts_with("llvmpipe"));
  if (!options.sizes.empty())
    isGpu = options.sizes == "gpu";
  return isGpu ? DeviceClass::Gpu : DeviceClass::Cpu;
}

static std::vector<Contestant> getContestants(const Backends &backends,
                                              const Options &options) {
  std::vector<Contestant> contestants;
  for (const std::unique_ptr<Backend> &backend : backends) {
    contestants.push_back({backend.get(), Mode::Permitted});
    if (!options.quick)
      contestants.push_back({backend.get(), Mode::Strict});
    if (backend->getName() == "spirv")
      contestants.push_back({backend.get(), Mode::Flush});
  }
  return contestants;
}

/// The lines to measure, with no entries yet.
static Result<std::vector<Line>> selectLines(const Options &options,
                                             const llvm::Regex &only,
                                             DeviceClass deviceClass) {
  std::vector<Line> lines;
  std::string names = "dispatch";
  for (const Row &row : getRows(deviceClass)) {
    names += ", " + row.name;
    if (!only.match(row.name))
      continue;
    for (double scale : options.scales) {
      VYRE_LET(work, row.example->createWorkload(row.getSizes(scale)));
      lines.push_back({row, scale, work.sizes, work.cost,
                       row.example->tolerance * std::max(1.0, scale)});
    }
  }
  if (lines.empty() && !only.match("dispatch"))
    return Error{ErrorCode::InvalidArgument,
                 "--only matches no row",
                 {},
                 {{"the rows are: " + names}}};
  return lines;
}

static Result<std::optional<Program>> loadSubstitute(const Options &options) {
  if (options.program.empty())
    return std::nullopt;
  VYRE_LET(program, Program::load(options.program));
  return program;
}

static Status run(const Options &options, std::string command) {
#ifndef NDEBUG
  return Error{ErrorCode::InvalidArgument, "only a release build is timed"};
#endif
  Stopwatch elapsed;
  auto report = [&](const std::string &progress) {
    std::fprintf(stderr, "[%3.0f s] %s\n", elapsed.getMilliseconds() / 1000,
                 progress.c_str());
  };
  VYRE_LET(only, parsePattern("--only", options.only));
  VYRE_LET(wanted, parsePattern("--peers", options.peers));
  VYRE_LET(substitute, loadSubstitute(options));

  Board board;
  board.command = std::move(command);
  board.processor = cpu::getProcessorName();
  board.threads = options.threads;
  board.runs = options.runs;
  board.scales = options.scales;
  getloadavg(&board.load, 1);
  VYRE_LET(backends, openBackends(options, board));
  board.deviceClass = getDeviceClass(options, *backends[0]);
  VYRE_LET(lines, selectLines(options, only, board.deviceClass));
  // Saved after each step, so that a run that is cut short loses little.
  auto save = [&] {
    return options.json.empty()
               ? Status()
               : writeFileAtomically(options.json, formatJson(board));
  };
  VYRE_TRY(save());

  bool isGpu = board.deviceClass == DeviceClass::Gpu;
  double scale = std::min(1.0, std::ranges::max(options.scales));
  Protocol protocol{board.deviceClass, options.threads, options.runs,
                    (isGpu ? 50 : 250) * scale, scale};
  VYRE_LET(reference, openBackend("reference"));
  Measurer measurer(protocol, options.limit.value_or(isGpu ? 400 : 2000),
                    *reference, substitute);
  std::vector<Contestant> contestants = getContestants(backends, options);

  std::optional<Peers> peers;
  if (!options.noPeers && !lines.empty()) {
    peers.emplace(options.python, protocol,
                  [&](const std::string &peer) { return wanted.match(peer); });
    VYRE_TRY(peers->startPreparing(lines));
    for (const Line &line : lines)
      for (Contestant contestant : contestants)
        if (contestant.mode != Mode::Permitted)
          measurer.compileAhead(*line.row.example, contestant);
    peers->finishPreparing(board);
    report("the peers are prepared");
  }

  // From here on only one thing runs at a time.
  if (only.match("dispatch"))
    for (const std::unique_ptr<Backend> &backend : backends)
      board.dispatchCosts.push_back(measurer.measureDispatch(*backend));
  for (Line &line : lines) {
    Samples samples(*line.row.example);
    for (Contestant contestant : contestants)
      measurer.measure(line, contestant, samples);
    if (peers) {
      VYRE_LET(work, samples.get(line.sizes));
      for (const auto *names : {&line.row.peers, &line.row.otherPeers})
        for (const std::string &name : *names)
          line.peers.push_back(peers->measure(name, line, *work));
    }
    report(formatProgress(line));
    board.lines.push_back(line);
    VYRE_TRY(save());
  }
  VYRE_TRY(save());
  VYRE_TRY(writeFileAtomically("-", formatMarkdown(board)));
  return board.getStatus();
}

/// The command line as one would type it.
static std::string formatCommand(std::span<char *> arguments) {
  std::string command = "vyre-bench";
  for (std::string argument : arguments.subspan(1)) {
    bool isPlain = argument.find_first_of(" |^$*+?()[]\\") == std::string::npos;
    command += isPlain ? " " + argument : " '" + argument + "'";
  }
  return command;
}

int main(int argc, char **argv) {
  registerReferenceBackend();
  CLI::App app("Checks and times the naive examples beside their peers, and "
               "prints the board as Markdown.",
               "vyre-bench");
  Options options;
  app.add_option(
         "--backend", options.backends,
         "As a,b; the first is held to the peers, and the others to the "
         "first. By default nvvm,spirv with a CUDA device, and else cpu")
      ->delimiter(',')
      ->check(CLI::IsMember(getBackendNames()));
  CLI::Option *only = app.add_option(
      "--only", options.only, "The rows whose names match this expression");
  app.add_option("--peers", options.peers,
                 "The peers whose names match this expression");
  app.add_flag("--no-peers", options.noPeers, "Time vyre alone");
  app.add_flag("--quick", options.quick,
               "Leave out the runs with no permissions");
  app.add_option("--scale", options.scales,
                 "Multiples of the usual work; 1,10 shows how time and memory "
                 "grow")
      ->delimiter(',')
      ->check(CLI::Range(1e-9, 64.0));
  app.add_option(
         "--sizes", options.sizes,
         "Whose sizes, peers and targets; by default those of the first "
         "backend's device")
      ->check(CLI::IsMember({"cpu", "gpu"}));
  app.add_option("--threads", options.threads,
                 "CPU threads, for vyre and its peers")
      ->check(CLI::Range(1, 4096));
  app.add_option("--runs", options.runs, "Timed runs of each entry")
      ->check(CLI::Range(10, 100000))
      ->capture_default_str();
  app.add_option("--limit", options.limit,
                 "Milliseconds above which a run is estimated from a smaller "
                 "one; by default 2000 on a CPU and 400 on a GPU")
      ->check(CLI::PositiveNumber);
  app.add_option("--program", options.program,
                 "A program to run in place of the chosen rows' own")
      ->needs(only);
  app.add_option("--python", options.python, "The Python that runs the peers")
      ->capture_default_str();
  app.add_option("--json", options.json,
                 "Write the board to this file as well");
  return runTool(app, argc, argv, [&] {
    return run(options, formatCommand({argv, argv + argc}));
  });
}
