// The other end of peers/serve.py, the one program that runs every peer.

#ifndef VYRE_TOOLS_BENCH_PEERS_H
#define VYRE_TOOLS_BENCH_PEERS_H

#include "tools/vyre-bench/Board.h"
#include "tools/vyre-bench/Protocol.h"

namespace vyre::bench {

/// The program starts with the first request, again if a peer brings it down,
/// and ends with this object. Whatever goes wrong shows in a peer's entry.
class Peers {
public:
  /// Only the peers for which `isWanted` holds are run.
  Peers(std::string python, const Protocol &protocol,
        std::function<bool(const std::string &)> isWanted);
  ~Peers();

  /// Starts compiling the peers of these lines, on all cores, and returns.
  Status startPreparing(std::span<const Line> lines);
  /// Waits for that, and then adds the versions and the limits to the board.
  void finishPreparing(Board &board);

  /// Runs a peer once, checks its answer, and times it if that is right.
  Entry measure(const std::string &peer, const Line &line,
                const Workload &work);

private:
  class Process;
  std::unique_ptr<Process> process;
  std::function<bool(const std::string &)> isWanted;
};

} // namespace vyre::bench

#endif // VYRE_TOOLS_BENCH_PEERS_H
