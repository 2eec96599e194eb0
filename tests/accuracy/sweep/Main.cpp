// vyre-accuracy: measures the greatest error of each mathematical op.

#include "tests/accuracy/sweep/Sweep.h"

#include <CLI/CLI.hpp>

#include <iomanip>
#include <iostream>
#include <thread>

using namespace vyre;
using namespace vyre::accuracy;

/// Prints a row as each is measured, and gives the exit status.
static int printTable(const std::vector<std::string> &names,
                      const std::vector<std::string> &types,
                      const SweepOptions &options) {
  std::cout << "| Op | Type | Inputs | Greatest error (ULP) | Bound | At |\n"
            << "| --- | --- | --: | --: | --: | --- |\n";
  int status = 0;
  for (const std::string &typeName : types)
    for (const std::string &name : names) {
      DataType type = *parseDataType(typeName);
      Ruler ruler(*std::ranges::find(getFunctions(), name, &Function::name),
                  type);
      Result<Measurement> measured = sweep(ruler, options);
      if (!measured) {
        std::cerr << measured.error().str() << '\n';
        return getExitStatus(measured.error().code);
      }
      double bound = ruler.function.getBound(type);
      bool holds = measured->worst.error <= bound;
      std::cout << "| `" << name << "` | `" << typeName << "` | "
                << measured->inputs << " | " << std::fixed
                << std::setprecision(3) << measured->worst.error << " | "
                << std::defaultfloat << bound << (holds ? "" : " EXCEEDED")
                << " | `" << measured->worst.describe(ruler) << "` |\n"
                << std::flush;
      if (!holds)
        status = getExitStatus(ErrorCode::ResultMismatch);
    }
  return status;
}

int main(int argc, char **argv) {
  std::vector<std::string> names;
  for (const Function &function : getFunctions())
    names.emplace_back(function.name);
  std::vector<std::string> types = {"f32", "f64"};
  SweepOptions options;
  options.threads = std::max(std::thread::hardware_concurrency(), 1U);

  CLI::App app("Measures the greatest error of each mathematical op: on every "
               "input of a one-argument op in f32, and otherwise on a sample.");
  app.add_option("--function", names, "The ops to measure (default: all)")
      ->check(CLI::IsMember(std::vector(names)));
  app.add_option("--type", types, "The types to measure (default: both)")
      ->check(CLI::IsMember(std::vector(types)));
  app.add_option("--backend", options.backend, "What computes the results")
      ->capture_default_str();
  app.add_option("--threads", options.threads, "Default: one per processor")
      ->check(CLI::Range(1, 1024));
  app.add_option("--stride", options.stride,
                 "Take one input in this many; an odd number is best")
      ->check(CLI::Range(1, 1 << 24));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? 0 : getExitStatus(ErrorCode::InvalidArgument);
  }
  return printTable(names, types, options);
}
