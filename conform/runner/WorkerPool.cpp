#include "conform/runner/WorkerPool.h"

#include "ir/core/Try.h"

#include "llvm/Support/Chrono.h"
#include "llvm/Support/Errno.h"

#include <csignal>
#include <cstring>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#if defined(__linux__)
#include <sys/prctl.h>
#endif

using namespace vyre;
using namespace vyre::conform;
using llvm::sys::RetryAfterSignal;
using Clock = std::chrono::steady_clock;

/// A dead peer is not reported here: the next read finds it.
static void sendLine(int socket, const std::string &text) {
  std::string line = text + "\n";
  for (std::string_view rest = line; !rest.empty();) {
    ssize_t sent = RetryAfterSignal(-1, ::send, socket, rest.data(),
                                    rest.size(), MSG_NOSIGNAL);
    if (sent < 0)
      return;
    rest.remove_prefix(sent);
  }
}

/// Returns false once the peer has gone.
static bool receiveSome(int socket, std::string &text) {
  char bytes[1 << 14];
  ssize_t count = RetryAfterSignal(-1, ::read, socket, &bytes, sizeof bytes);
  text.append(bytes, std::max<ssize_t>(count, 0));
  return count > 0;
}

[[noreturn]] static void serve(int socket, const WorkerPool::Handler &handler) {
#if defined(__linux__)
  // A worker that hangs must not outlive an interrupted run.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
  // Bisecting a crash repeats it, so it should be quiet and cheap.
  for (int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT})
    std::signal(number, SIG_DFL);
  const rlimit noCore{0, 0};
  setrlimit(RLIMIT_CORE, &noCore);

  for (std::string request; receiveSome(socket, request);)
    if (request.ends_with('\n'))
      sendLine(socket, handler(std::exchange(request, {})));
  _exit(0);
}

WorkerPool::~WorkerPool() {
  while (!workers.empty())
    retire(workers.begin());
}

size_t WorkerPool::countBusy() const {
  return std::ranges::count_if(
      workers, [](const Worker &worker) { return worker.ticket.has_value(); });
}

Status WorkerPool::spawn() {
  auto fail = [](int number) {
    return Error{ErrorCode::IoError, "cannot start a worker process: " +
                                         llvm::sys::StrError(number)};
  };
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) != 0)
    return fail(errno);
  std::fflush(nullptr);
  pid_t process = fork();
  int forkError = errno;
  if (process == 0) {
    close(sockets[0]);
    serve(sockets[1], handler);
  }
  close(sockets[1]);
  if (process < 0) {
    close(sockets[0]);
    return fail(forkError);
  }
  workers.push_back({process, sockets[0]});
  return {};
}

int WorkerPool::retire(Workers::iterator worker) {
  // This does not replace the status of a process that is already dying.
  kill(worker->process, SIGKILL);
  int status = 0;
  RetryAfterSignal(-1, ::waitpid, worker->process, &status, 0);
  close(worker->socket);
  workers.erase(worker);
  return status;
}

void WorkerPool::retireIdle() {
  for (auto next = workers.begin(); next != workers.end();)
    if (auto worker = next++; !worker->ticket)
      retire(worker);
}

Status WorkerPool::submit(size_t ticket, const std::string &request) {
  if (countBusy() == workers.size())
    VYRE_TRY(spawn());
  Worker &worker = *std::ranges::find_if(
      workers, [](const Worker &each) { return !each.ticket; });
  worker.ticket = ticket;
  worker.deadline = Clock::now() + timeout;
  sendLine(worker.socket, request);
  return {};
}

std::optional<WorkerPool::Reply> WorkerPool::receive(Workers::iterator worker) {
  size_t ticket = *worker->ticket;
  if (!receiveSome(worker->socket, worker->received)) {
    int status = retire(worker);
    std::string how =
        WIFSIGNALED(status)
            ? std::string("crashed: ") + strsignal(WTERMSIG(status))
            : "exited with status " + std::to_string(WEXITSTATUS(status));
    return Reply{ticket, Error{ErrorCode::DeviceFault, "the process " + how}};
  }
  if (!worker->received.ends_with('\n'))
    return std::nullopt;
  worker->ticket.reset();
  return Reply{ticket, std::exchange(worker->received, {})};
}

WorkerPool::Reply WorkerPool::wait() {
  while (true) {
    std::vector<Workers::iterator> busy;
    for (auto worker = workers.begin(); worker != workers.end(); ++worker)
      if (worker->ticket)
        busy.push_back(worker);
    std::ranges::sort(busy, {}, [](auto worker) { return worker->deadline; });
    std::vector<pollfd> sockets;
    sockets.reserve(busy.size());
    for (auto worker : busy)
      sockets.push_back({worker->socket, POLLIN, 0});

    auto left = std::chrono::ceil<std::chrono::milliseconds>(
        busy.front()->deadline - Clock::now());
    int ready =
        poll(sockets.data(), sockets.size(),
             static_cast<int>(std::clamp<int64_t>(left.count(), 0, INT_MAX)));
    if (ready >= 0 && left.count() <= 0 && sockets.front().revents == 0) {
      size_t ticket = *busy.front()->ticket;
      retire(busy.front());
      return {ticket,
              Error{ErrorCode::DeviceFault,
                    llvm::formatv("the process hung: no answer in {0:s}",
                                  timeout)}};
    }
    for (auto [worker, socket] : llvm::zip_equal(busy, sockets))
      if (socket.revents != 0)
        if (std::optional<Reply> reply = receive(worker))
          return std::move(*reply);
  }
}
