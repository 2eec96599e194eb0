// What a stage costs on a device depends on where its buffers are, and so on
// the stages before it. The search is a dynamic program over that state, for
// the summed costs of a set of workloads. It runs once for all the workloads,
// and then for the two sides of each place at which one size test could part
// them.

#include "backends/placement/Decide.h"

#include "ir/DefaultLocale.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace vyre;
using namespace vyre::placement;

/// A lesser gain may be noise, and buys neither a seam nor a size test.
static constexpr double leastGain = 1.05;
/// The search keeps this many states, and is exact while there are no more.
static constexpr size_t mostStates = 64;
/// The most places tried for the size test, for each parameter.
static constexpr size_t mostSplits = 32;
/// Where the size test stands when nothing was measured.
static constexpr int64_t guessedThreshold = int64_t{1} << 24;
static constexpr double never = std::numeric_limits<double>::infinity();

namespace {
/// Microseconds for all the runs of some workloads, by candidate.
struct Costs {
  using Row = std::vector<double>;
  double runs = 0;
  Row whole;
  std::vector<Row> stages, uploads, downloads;
};

using State = std::vector<Residence>;
using Sample = const Workloads::value_type *;
using Samples = llvm::ArrayRef<Sample>;

struct Priced {
  Route route;
  double cost = never;
};

/// Decides for the stages [first, end), whose inputs start in host memory and
/// whose `outcome` must end there.
class Decider {
public:
  Decider(const Graph &graph, std::span<const Candidate> candidates,
          size_t first, size_t end, DatumIds outcome)
      : graph(graph), candidates(candidates), first(first), end(end),
        outcome(std::move(outcome)) {}

  Choice choose(const Workloads &workloads, std::vector<Note> &reasons) const;

private:
  Costs sum(Samples samples) const;
  double fetch(const Costs &costs, State &state, DatumId id) const;
  double advance(const Costs &costs, State &state, size_t stage,
                 unsigned device) const;
  double price(const Costs &costs, const Route &route) const;
  double priceInParts(const Costs &costs, const Route &route) const;
  Route search(const Costs &costs) const;
  Priced findBest(const Costs &costs) const;
  std::optional<Choice> findTest(std::vector<Sample> samples,
                                 const Route &fixed) const;
  Choice guess() const;
  void explain(const std::string &heading, const Costs &costs,
               const Route &route, std::vector<Note> &reasons) const;

  bool supportsAll(const Candidate &candidate) const {
    return llvm::all_of(llvm::seq(first, end), [&](size_t stage) {
      return candidate.supports[stage];
    });
  }
  Route allOn(unsigned device) const {
    Route route(end - first, device);
    return route;
  }

  const Graph &graph;
  std::span<const Candidate> candidates;
  size_t first, end;
  DatumIds outcome;
};
} // namespace

static double getMagnitude(Sample sample, DatumId parameter) {
  double product = 1;
  for (int64_t size : sample->first[parameter])
    product = std::min(product * static_cast<double>(size), 0x1p62);
  return product;
}

Costs Decider::sum(Samples samples) const {
  Costs::Row zeros(candidates.size());
  Costs costs{.whole = zeros,
              .stages = {graph.stages.size(), zeros},
              .uploads = {graph.data.size(), zeros},
              .downloads = {graph.data.size(), zeros}};
  for (Sample sample : samples) {
    const Workload &workload = sample->second;
    auto runs = static_cast<double>(workload.runs);
    auto add = [&](Costs::Row &row, const Times &times) {
      for (auto [cost, candidate] : llvm::zip_equal(row, candidates)) {
        auto found = times.find(candidate.name);
        cost += found == times.end() ? never : runs * found->second;
      }
    };
    auto addCopies = [&](std::vector<Costs::Row> &rows,
                         const std::map<std::string, Times> &copies) {
      for (auto [row, datum] : llvm::zip_equal(rows, graph.data)) {
        auto found = copies.find(datum.name);
        add(row, found == copies.end() ? Times() : found->second);
      }
    };
    costs.runs += runs;
    add(costs.whole, workload.whole);
    for (size_t stage = first; stage < end; ++stage)
      add(costs.stages[stage], workload.stages[stage]);
    addCopies(costs.uploads, workload.uploads);
    addCopies(costs.downloads, workload.downloads);
  }
  return costs;
}

/// Brings a datum to host memory. A scalar is there as soon as it is made.
double Decider::fetch(const Costs &costs, State &state, DatumId id) const {
  if (!graph.data[id].isBuffer || (state[id] & inHostMemory))
    return 0;
  const auto holder = llvm::find_if(candidates, [&](const Candidate &each) {
    return state[id] >> each.memory & 1;
  });
  state[id] |= inHostMemory;
  return costs.downloads[id][holder - candidates.begin()];
}

double Decider::advance(const Costs &costs, State &state, size_t stage,
                        unsigned device) const {
  const Ports &ports = graph.stages[stage].ports;
  Residence here = Residence{1} << candidates[device].memory;
  double cost =
      candidates[device].supports[stage] ? costs.stages[stage][device] : never;
  for (DatumId id : ports.inputs) {
    if (!graph.data[id].isBuffer || (state[id] & here))
      continue;
    cost += fetch(costs, state, id);
    cost += here == inHostMemory ? 0 : costs.uploads[id][device];
    state[id] |= here;
  }
  for (DatumId id : llvm::concat<const DatumId>(ports.written, ports.outputs))
    state[id] = graph.data[id].isBuffer ? here : inHostMemory;
  return cost;
}

double Decider::price(const Costs &costs, const Route &route) const {
  // On one device the program is not cut, and was measured as it will run.
  if (route.size() == graph.stages.size() && llvm::all_equal(route))
    return supportsAll(candidates[route[0]]) ? costs.whole[route[0]] : never;
  return priceInParts(costs, route);
}

double Decider::priceInParts(const Costs &costs, const Route &route) const {
  State state(graph.data.size(), inHostMemory);
  double cost = 0;
  for (auto [offset, device] : llvm::enumerate(route))
    cost += advance(costs, state, first + offset, device);
  for (DatumId id : outcome)
    cost += fetch(costs, state, id);
  return cost;
}

/// The cheapest route that is not all on one device; empty if there is none.
Route Decider::search(const Costs &costs) const {
  std::vector<size_t> lastUses(graph.data.size(), first);
  for (size_t stage = first; stage < end; ++stage)
    for (DatumId id : graph.stages[stage].ports.inputs)
      lastUses[id] = stage;
  for (DatumId id : outcome)
    lastUses[id] = end;

  // Routes that have not changed device yet are kept apart from the others.
  using Key = std::pair<State, std::optional<unsigned>>;
  std::vector<std::pair<Key, Priced>> frontier{
      {{State(graph.data.size(), inHostMemory), std::nullopt}, {{}, 0}}};
  for (size_t stage = first; stage < end; ++stage) {
    std::map<Key, Priced> reached;
    for (const auto &[key, before] : frontier)
      for (unsigned device = 0; device < candidates.size(); ++device) {
        State state = key.first;
        Priced after = before;
        after.cost += advance(costs, state, stage, device);
        after.route.push_back(device);
        if (after.cost == never)
          continue;
        for (auto [residence, lastUse] : llvm::zip_equal(state, lastUses))
          residence = lastUse > stage ? residence : inHostMemory;
        Priced &best = reached[{std::move(state), llvm::all_equal(after.route)
                                                      ? std::optional(device)
                                                      : std::nullopt}];
        if (after.cost < best.cost)
          best = std::move(after);
      }
    frontier.assign(reached.begin(), reached.end());
    llvm::sort(frontier, [](const auto &a, const auto &b) {
      return std::tie(a.second.cost, a.second.route) <
             std::tie(b.second.cost, b.second.route);
    });
    frontier.resize(std::min(frontier.size(), mostStates));
  }

  Priced best;
  for (const auto &[key, found] : frontier)
    if (double cost = price(costs, found.route);
        !key.second && cost < best.cost)
      best = {found.route, cost};
  return best.route;
}

/// A seam must also gain on a device whose time is summed from its parts, as
/// the seam's own is. Otherwise one slow run of the whole would buy a seam.
Priced Decider::findBest(const Costs &costs) const {
  Priced best;
  double toBeat = never;
  for (unsigned device = 0; device < candidates.size(); ++device) {
    double cost = price(costs, allOn(device));
    if (cost < best.cost)
      best = {allOn(device), cost};
    if (cost != never)
      toBeat = std::min({toBeat, cost, priceInParts(costs, allOn(device))});
  }
  if (Route mixed = search(costs); !mixed.empty())
    if (double cost = price(costs, mixed); cost * leastGain < toBeat)
      best = {mixed, cost};
  return best;
}

/// The best size test, if the `fixed` route loses on one of its sides.
std::optional<Choice> Decider::findTest(std::vector<Sample> samples,
                                        const Route &fixed) const {
  std::optional<Choice> best;
  double least = never;
  for (DatumId id = 0; id < graph.signature.parameters.size(); ++id) {
    llvm::sort(samples, [&](Sample a, Sample b) {
      return std::pair(getMagnitude(a, id), a->first) <
             std::pair(getMagnitude(b, id), b->first);
    });
    std::vector<size_t> splits;
    for (size_t split = 1; split < samples.size(); ++split)
      if (getMagnitude(samples[split - 1], id) <
          getMagnitude(samples[split], id))
        splits.push_back(split);
    for (size_t i = 0; i < splits.size(); i += splits.size() / mostSplits + 1) {
      Samples below = Samples(samples).take_front(splits[i]);
      Samples above = Samples(samples).drop_front(splits[i]);
      Costs smallCosts = sum(below), largeCosts = sum(above);
      Priced small = findBest(smallCosts), large = findBest(largeCosts);
      bool pays = fixed.empty() ||
                  small.cost * leastGain < price(smallCosts, fixed) ||
                  large.cost * leastGain < price(largeCosts, fixed);
      if (!pays || small.route == large.route ||
          small.cost + large.cost >= least)
        continue;
      least = small.cost + large.cost;

      // Between the two nearest sizes, each route's time is taken to be linear.
      auto getLead = [&](Sample sample) {
        Costs costs = sum(sample);
        return (price(costs, large.route) - price(costs, small.route)) /
               costs.runs;
      };
      double low = getMagnitude(below.back(), id);
      double high = getMagnitude(above.front(), id);
      double lead = getLead(below.back()), lag = -getLead(above.front());
      // A route that could not run on one side is trusted no nearer to it.
      double share = lead == never         ? 1
                     : lead > 0 && lag > 0 ? lead / (lead + lag)
                                           : 0.5;
      double threshold =
          std::min(std::floor(low + share * (high - low)) + 1, high);
      best = {first, small.route, SizeTest{id, static_cast<int64_t>(threshold)},
              large.route};
    }
  }
  return best;
}

/// The parameter that is likeliest to grow with the work: the buffer with the
/// most free axes, or else one that is large as it stands, or else an `index`.
static std::optional<DatumId> findGauge(const Signature &signature) {
  std::optional<DatumId> gauge;
  unsigned best = 0;
  for (auto [id, parameter] : llvm::enumerate(signature.parameters)) {
    unsigned free = 0;
    double fixed = 1;
    for (const Dimension &axis : parameter.shape) {
      free += !axis.size;
      fixed *= static_cast<double>(axis.size.value_or(1));
    }
    unsigned rank = !parameter.isBuffer && parameter.type == DataType::Index;
    if (free != 0 || fixed >= guessedThreshold)
      rank = 2 + free;
    if (rank > best) {
      best = rank;
      gauge = id;
    }
  }
  return gauge;
}

Choice Decider::guess() const {
  auto find = [&](auto accepts) {
    return static_cast<unsigned>(llvm::find_if(candidates, accepts) -
                                 candidates.begin());
  };
  unsigned usual = find([&](const Candidate &c) { return supportsAll(c); });
  Choice choice{first, allOn(usual)};
  if (usual == candidates.size()) {
    for (size_t stage = first; stage < end; ++stage)
      choice.route[stage - first] =
          find([&](const Candidate &c) { return c.supports[stage]; });
    return choice;
  }

  unsigned fast = find(
      [&](const Candidate &c) { return c.isAccelerator && supportsAll(c); });
  if (fast == candidates.size() || candidates[usual].isAccelerator)
    return choice;
  if (std::optional<DatumId> gauge = findGauge(graph.signature)) {
    choice.test = {*gauge, guessedThreshold};
    choice.large = allOn(fast);
  }
  return choice;
}

void Decider::explain(const std::string &heading, const Costs &costs,
                      const Route &route, std::vector<Note> &reasons) const {
  DefaultLocale locale;
  auto format = [&](double cost) -> std::string {
    if (cost == never)
      return "cannot";
    return llvm::formatv("{0:f1} us", cost / costs.runs);
  };
  auto list = [&](auto getCost) {
    std::string text;
    for (unsigned device = 0; device < candidates.size(); ++device)
      text += (device == 0 ? "" : ", ") + candidates[device].name + " " +
              format(getCost(device));
    return text;
  };
  reasons.push_back({llvm::formatv(
      "{0} ({1:f0} measured): a run takes {2} with its copies; on one device: "
      "{3}",
      heading, costs.runs, format(price(costs, route)),
      list([&](unsigned device) { return price(costs, allOn(device)); }))});
  for (size_t stage = first; stage < end; ++stage)
    reasons.push_back(
        {llvm::formatv("stage {0} ({1}) runs on {2}; without copies: {3}",
                       stage, graph.stages[stage].kind,
                       candidates[route[stage - first]].name,
                       list([&](unsigned device) {
                         return candidates[device].supports[stage]
                                    ? costs.stages[stage][device]
                                    : never;
                       })),
         graph.stages[stage].location});
}

Choice Decider::choose(const Workloads &workloads,
                       std::vector<Note> &reasons) const {
  auto pointers = llvm::make_pointer_range(workloads);
  std::vector<Sample> samples(pointers.begin(), pointers.end());
  Costs costs = sum(samples);
  Route fixed = samples.empty() ? Route() : findBest(costs).route;

  if (std::optional<Choice> choice = findTest(samples, fixed)) {
    const SizeTest &test = *choice->test;
    std::vector<Sample> small, large;
    for (Sample sample : samples)
      (getMagnitude(sample, test.parameter) <
               static_cast<double>(test.threshold)
           ? small
           : large)
          .push_back(sample);
    std::string subject = "where " + graph.data[test.parameter].name + " is ";
    std::string bound = std::to_string(test.threshold);
    explain(subject + "below " + bound, sum(small), choice->route, reasons);
    explain(subject + "at least " + bound, sum(large), choice->large, reasons);
    return *choice;
  }
  if (!fixed.empty()) {
    explain("at every size", costs, fixed, reasons);
    return {first, fixed};
  }
  Choice choice = guess();
  reasons.push_back({choice.test
                         ? "no profile has times for this, so the size test is "
                           "a guess"
                         : "no profile has times for this, so it runs on the "
                           "first backend that supports it"});
  return choice;
}

Decision placement::decide(const Graph &graph,
                           std::span<const Candidate> candidates,
                           const Workloads &workloads, bool stageByStage) {
  Decision decision;
  auto choose = [&](size_t first, size_t end, DatumIds outcome) {
    decision.choices.push_back(
        Decider(graph, candidates, first, end, std::move(outcome))
            .choose(workloads, decision.reasons));
  };
  if (!stageByStage) {
    choose(0, graph.stages.size(), graph.getOutcome());
    return decision;
  }
  for (auto [position, stage] : llvm::enumerate(graph.stages)) {
    DatumIds outcome = stage.ports.written;
    llvm::append_range(outcome, stage.ports.outputs);
    choose(position, position + 1, std::move(outcome));
  }
  return decision;
}
