// Building and printing a placed Plan.

#include "backends/placement/PlacedPlan.h"

#include "ir/core/Try.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace vyre;
using namespace vyre::placement;

static std::string nameStages(const Piece &piece) {
  std::string first = std::to_string(piece.first);
  return piece.end - piece.first == 1
             ? "stage " + first
             : "stages " + first + " to " + std::to_string(piece.end - 1);
}

static std::string describe(const PlacedPlan &plan, const Piece &piece) {
  return nameStages(piece) + " on " +
         plan.devices[piece.device].backend->getName();
}

static std::string describe(const PlacedPlan &plan, const Copy &copy) {
  return "copy " + plan.graph.data[copy.buffer].name + " to " +
         (copy.device ? plan.devices[*copy.device].backend->getName()
                      : "the host");
}

namespace {
/// Adds steps to one list, and knows where each buffer is sure to be by then.
struct StepBuilder {
  const PlacedPlan &plan;
  const PieceCompiler &compile;
  std::vector<Residence> residences;
  Steps steps = {};

  void addCopy(DatumId id, std::optional<unsigned> device);
  Status addPiece(size_t first, size_t end, unsigned device);
  Status addRoute(size_t first, const Route &route);
  void addOutcome() {
    for (DatumId id : plan.graph.getOutcome())
      addCopy(id, std::nullopt);
  }
};
} // namespace

void StepBuilder::addCopy(DatumId id, std::optional<unsigned> device) {
  Residence there = Residence{1}
                    << (device ? plan.devices[*device].memory : hostMemory);
  if (!plan.graph.data[id].isBuffer || (residences[id] & there))
    return;
  Copy copy{id, there == inHostMemory ? std::nullopt : device};
  steps.push_back({copy});
  if (plan.taps != Taps::Off)
    steps.push_back({Tap{describe(plan, copy), copy.device, {id}}});
  residences[id] |= there;
}

Status StepBuilder::addPiece(size_t first, size_t end, unsigned device) {
  VYRE_LET(piece, compile(first, end, device));
  const Ports &ports = piece.ports;
  if (!piece.isWhole) {
    for (DatumId id : ports.inputs)
      addCopy(id, device);
    for (DatumId id : llvm::concat<const DatumId>(ports.written, ports.outputs))
      residences[id] = Residence{1} << plan.devices[device].memory;
  }
  steps.push_back({Run{piece}});
  if (plan.taps != Taps::Off) {
    Tap tap{describe(plan, piece), device, ports.inputs};
    llvm::append_range(tap.data, ports.outputs);
    steps.push_back({std::move(tap)});
  }
  return {};
}

Status StepBuilder::addRoute(size_t first, const Route &route) {
  for (size_t begin = 0, end = 1; end <= route.size(); ++end)
    if (end == route.size() || route[end] != route[begin] ||
        plan.taps != Taps::Off) {
      VYRE_TRY(addPiece(first + begin, first + end, route[begin]));
      begin = end;
    }
  if (first + route.size() == plan.graph.stages.size())
    addOutcome();
  return {};
}

Status placement::addSteps(PlacedPlan &plan, std::span<const Choice> choices,
                           const PieceCompiler &compile) {
  StepBuilder builder{
      plan, compile,
      std::vector<Residence>(plan.graph.data.size(), inHostMemory)};
  for (const Choice &choice : choices) {
    if (!choice.test) {
      VYRE_TRY(builder.addRoute(choice.first, choice.route));
      continue;
    }
    StepBuilder large{plan, compile, builder.residences};
    StepBuilder small = large;
    VYRE_TRY(large.addRoute(choice.first, choice.large));
    VYRE_TRY(small.addRoute(choice.first, choice.route));
    for (auto [after, a, b] : llvm::zip_equal(
             builder.residences, large.residences, small.residences))
      after = a & b;
    builder.steps.push_back(
        {Branch{*choice.test, std::move(large.steps), std::move(small.steps)}});
  }
  plan.steps = std::move(builder.steps);
  return {};
}

static void addPieces(const Steps &steps, std::vector<const Piece *> &pieces) {
  for (const Step &step : steps) {
    if (const auto *run = std::get_if<Run>(&step.action)) {
      pieces.push_back(&run->piece);
    } else if (const auto *branch = std::get_if<Branch>(&step.action)) {
      addPieces(branch->whenTrue, pieces);
      addPieces(branch->whenFalse, pieces);
    }
  }
}

std::vector<const Piece *> placement::getPieces(const PlacedPlan &plan) {
  std::vector<const Piece *> pieces;
  addPieces(plan.steps, pieces);
  return pieces;
}

namespace {
struct Printer {
  const PlacedPlan &plan;
  std::string text = {};
  size_t depth = 0;

  void line(const std::string &contents) {
    text += std::string(2 * depth, ' ') + contents + "\n";
  }
  std::string list(const DatumIds &ids) const {
    return llvm::join(llvm::map_range(ids,
                                      [&](DatumId id) -> const std::string & {
                                        return plan.graph.data[id].name;
                                      }),
                      ", ");
  }

  void printBlock(const std::string &heading, const Steps &steps) {
    line(heading);
    ++depth;
    for (const Step &step : steps)
      std::visit([this](const auto &action) { print(action); }, step.action);
    --depth;
  }

  void print(const Run &run) {
    const Ports &ports = run.piece.ports;
    line("run " + describe(plan, run.piece) + " (" + list(ports.inputs) + ")" +
         (ports.outputs.empty() ? "" : " -> " + list(ports.outputs)));
  }
  void print(const Copy &copy) { line(describe(plan, copy)); }
  void print(const Tap &) { line("tap"); }
  void print(const Branch &branch) {
    const Datum &tested = plan.graph.data[branch.test.parameter];
    printBlock("if " + std::string(tested.isBuffer ? "count " : "") +
                   tested.name + " >= " + std::to_string(branch.test.threshold),
               branch.whenTrue);
    printBlock("else", branch.whenFalse);
  }
};
} // namespace

std::string placement::print(const PlacedPlan &plan) {
  Printer printer{plan};
  printer.printBlock("placed plan " + plan.graph.signature.name, plan.steps);
  for (const Note &reason : plan.reasons) {
    std::string place = reason.location.str();
    printer.line((place.empty() ? "" : place + ": ") +
                 "decision: " + reason.message);
  }
  std::vector<const Executable *> shown;
  for (const Piece *piece : getPieces(plan))
    if (!llvm::is_contained(shown, piece->executable.get())) {
      shown.push_back(piece->executable.get());
      printer.text +=
          "\n" + describe(plan, *piece) + ":\n" + piece->executable->explain();
    }
  return std::move(printer.text);
}
