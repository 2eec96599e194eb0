#include "tools/vyre-bench/Peers.h"

#include "ir/core/File.h"
#include "ir/core/Try.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

#include <nlohmann/json.hpp>

#include <bit>
#include <cstring>

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace vyre;
using namespace vyre::bench;

using Json = nlohmann::json;

/// Writes the files of peers/, which this program carries so that it needs no
/// checkout beside it.
static Status writeSources(const std::string &folder) {
  static const std::pair<std::string, std::string_view> sources[] = {
#include "tools/BenchPeers.inc"
  };
  for (const auto &[stem, text] : sources) {
    const char *extension = stem == "Loops" ? ".cpp"
                            : stem == "Cub" ? ".cu"
                                            : ".py";
    VYRE_TRY(writeFileAtomically(folder + "/" + stem + extension, text));
  }
  return {};
}

/// Requests and replies are lines of JSON, on a socket that is the program's
/// standard input. What it prints goes to standard error.
class Peers::Process {
public:
  Process(std::string python, const Protocol &protocol)
      : python(std::move(python)), protocol(protocol) {}
  ~Process() {
    stop();
    if (!folder.empty())
      std::ignore = llvm::sys::fs::remove_directories(folder);
  }

  Status send(const Json &request) {
    if (child == 0)
      VYRE_TRY(start());
    std::string line = request.dump() + "\n";
    // A program that has ended shows when the reply is read.
    ::send(socket, line.data(), line.size(), MSG_NOSIGNAL);
    return {};
  }

  Result<Json> receive() {
    std::string line;
    char next = 0;
    while (child != 0 && read(socket, &next, 1) == 1 && next != '\n')
      line += next;
    Json reply = Json::parse(line, nullptr, false);
    if (!reply.is_object())
      return Error{ErrorCode::DeviceFault, "the peers' program " + stop()};
    if (reply.contains("ending"))
      stop();
    for (auto [key, code] : {std::pair{"absent", ErrorCode::NoDevice},
                             {"failed", ErrorCode::DeviceFault}})
      if (reply[key].is_string())
        return Error{code, reply[key]};
    return reply;
  }

  Result<Json> ask(const Json &request) {
    VYRE_TRY(send(request));
    return receive();
  }

private:
  Status start();
  /// Returns how the program ended.
  std::string stop();

  std::string python;
  Protocol protocol;
  llvm::SmallString<64> folder;
  pid_t child = 0;
  int socket = -1;
};

Status Peers::Process::start() {
  if (folder.empty()) {
    if (std::error_code code =
            llvm::sys::fs::createUniqueDirectory("vyre-bench", folder)) {
      folder.clear();
      return Error{ErrorCode::IoError,
                   "cannot make a temporary folder: " + code.message()};
    }
    VYRE_TRY(writeSources(std::string(folder)));
  }
  std::string script = std::string(folder) + "/serve.py";
  std::string settings =
      Json{
          {"device", protocol.deviceClass == DeviceClass::Gpu ? "cuda" : "cpu"},
          {"threads", protocol.threads},
          {"runs", protocol.runs},
          {"scale", protocol.scale},
          {"settle_ms", protocol.settleMilliseconds}}
          .dump();
  char *arguments[] = {python.data(), script.data(), settings.data(), nullptr};

  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return Error{ErrorCode::IoError,
                 std::string("cannot make a socket: ") + std::strerror(errno)};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t started = 0;
  int failure = posix_spawnp(&started, python.c_str(), &actions, nullptr,
                             arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (failure != 0) {
    close(ends[0]);
    return Error{ErrorCode::NoDevice,
                 "cannot start " + python + ": " + std::strerror(failure)};
  }
  child = started;
  socket = ends[0];
  return {};
}

std::string Peers::Process::stop() {
  if (child == 0)
    return "is not running";
  close(socket);
  int status = 0;
  waitpid(std::exchange(child, 0), &status, 0);
  if (WIFSIGNALED(status))
    return std::string("was ended by a signal: ") + strsignal(WTERMSIG(status));
  return "ended with status " + std::to_string(WEXITSTATUS(status));
}

Peers::Peers(std::string python, const Protocol &protocol,
             std::function<bool(const std::string &)> isWanted)
    : process(std::make_unique<Process>(std::move(python), protocol)),
      isWanted(std::move(isWanted)) {}

Peers::~Peers() = default;

static Json describeTask(const std::string &peer, const Line &line,
                         const Workload &work) {
  constexpr const char *roles[] = {"scalar", "in", "out", "inout", "out"};
  Json operands = Json::array();
  for (const Operand &operand : work.getOperands()) {
    const Buffer &buffer = operand.buffer;
    Json json{
        {"role", roles[static_cast<size_t>(operand.role)]},
        {"type", getName(buffer.getType())},
        {"shape", Sizes(buffer.getShape().begin(), buffer.getShape().end())},
        {"path", operand.path}};
    if (operand.role == Role::Scalar && isFloat(buffer.getType()))
      json["value"] =
          std::bit_cast<float>(static_cast<uint32_t>(buffer.getBits()));
    else if (operand.role == Role::Scalar)
      json["value"] = buffer.getBits();
    operands.push_back(std::move(json));
  }
  return {{"peer", peer},
          {"program", line.row.example->name},
          {"sizes", line.sizes},
          {"operands", operands}};
}

Status Peers::startPreparing(std::span<const Line> lines) {
  Json tasks = Json::array();
  for (const Line &line : lines) {
    VYRE_LET(work, line.row.example->createWorkload(line.sizes));
    for (const auto *peers : {&line.row.peers, &line.row.otherPeers})
      for (const std::string &peer : *peers)
        if (isWanted(peer))
          tasks.push_back(describeTask(peer, line, work));
  }
  // If the program cannot start, each peer's entry says why.
  std::ignore = process->send({{"do", "prepare"}, {"tasks", tasks}});
  return {};
}

void Peers::finishPreparing(Board &board) {
  Result<Json> reply = process->receive();
  if (reply)
    for (const auto &item : (*reply)["versions"].items())
      if (item.value().is_string())
        board.versions[item.key()] = item.value();

  Result<Json> limits = process->ask({{"do", "limits"}});
  if (!limits)
    return;
  if (const Json &rate = (*limits)["bytes"]; rate.is_number())
    board.limits.bytes = rate.get<double>();
  for (auto [key, unit] :
       {std::pair{"f32", Unit::F32}, {"tensor", Unit::Tensor}})
    if (const Json &rate = (*limits)[key]; rate.is_number())
      board.limits.operations[unit] = rate.get<double>();
}

Entry Peers::measure(const std::string &peer, const Line &line,
                     const Workload &work) {
  Entry entry{peer};
  Status status = [&]() -> Status {
    if (!isWanted(peer))
      return Error{ErrorCode::NoDevice, "left out by --peers"};
    work.resetOutputs();
    VYRE_TRY(process->ask(
        {{"do", "run"}, {"task", describeTask(peer, line, work)}}));
    VYRE_LET(error, work.check(line.tolerance));
    VYRE_LET(reply, process->ask({{"do", "time"}}));
    if (!reply["ms"].is_number())
      return Error{ErrorCode::DeviceFault, "the peers' program gave no time"};
    entry.outcome = Outcome::Timed;
    entry.error = error;
    entry.milliseconds = reply["ms"].get<double>();
    if (reply["remark"].is_string())
      entry.message = reply["remark"];
    return {};
  }();
  if (!status)
    entry.fail(status.error());
  return entry;
}
