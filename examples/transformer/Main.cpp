// Greedy generation from token ids; see docs/transformer.md.

#include "Decoder.h"

#include "../Example.h"

#include <CLI/CLI.hpp>

#include <charconv>
#include <chrono>
#include <limits>

using namespace example;
using namespace vyre;

using Ids = std::vector<int64_t>;

namespace {
struct Options {
  std::string folder;
  std::string synthetic;
  uint32_t seed = 0;
  std::string backend = "cpu";
  DeviceOptions device;
  std::vector<Permission> permissions{Permission::Contract,
                                      Permission::Reassociate};
  std::vector<std::string> prompts;
  int64_t promptLength = 8;
  int64_t steps = 16;
  int64_t chunk = 0;
  int runs = 1;
  std::string logitsPath;
  bool explain = false;
  bool printsProgram = false;
};

struct Generation {
  std::vector<Ids> tokens;
  /// f32[batch, steps, vocabulary].
  Buffer logits;
  double prefillMs = 0;
  double decodeMs = 0;
};
} // namespace

static Options parseOptions(int argc, char **argv) {
  Options o;
  CLI::App app("Generates tokens greedily with a Llama or Qwen decoder.");
  CLI::Range size(1, 1 << 24);
  auto *model = app.add_option_group("model")->require_option(1);
  model->add_option("--model", o.folder,
                    "A folder with config.json and .safetensors files");
  model->add_option("--synthetic", o.synthetic,
                    "Random weights in the shape tiny, 135m or 1b");
  app.add_option("--seed", o.seed, "For --synthetic");
  app.add_option("--backend", o.backend)->capture_default_str();
  app.add_option("--threads", o.device.threads, "The most that cpu may use");
  app.add_flag_callback(
      "--strict", [&] { o.permissions.clear(); },
      "Grant neither contract nor reassociate");
  auto *ids = app.add_option(
      "--ids", o.prompts,
      "A prompt, such as 1,50,7. Several of one length are a batch");
  app.add_option("--prompt-length", o.promptLength, "Of a made-up prompt")
      ->check(size)
      ->excludes(ids)
      ->capture_default_str();
  app.add_option("--steps", o.steps, "Tokens to generate")
      ->check(size)
      ->capture_default_str();
  app.add_option("--chunk", o.chunk,
                 "Feed the prompt this many tokens at a time")
      ->check(size);
  app.add_option("--runs", o.runs, "Generate this often, for the best times")
      ->check(size);
  app.add_option("--save-logits", o.logitsPath,
                 "A .npy file of [batch, steps, vocabulary]");
  app.add_flag("--explain", o.explain, "Print what the compiler did");
  app.add_flag("--print-program", o.printsProgram, "As text, and run nothing");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success &help) {
    std::exit(app.exit(help));
  } catch (const CLI::ParseError &error) {
    fail({ErrorCode::InvalidArgument, error.what()});
  }
  return o;
}

static std::vector<Ids> getPrompts(const Options &options, int64_t vocabulary) {
  std::vector<Ids> prompts;
  for (const std::string &text : options.prompts) {
    Ids &ids = prompts.emplace_back();
    std::istringstream words(text + ",");
    for (std::string word; std::getline(words, word, ',');) {
      const char *end = word.data() + word.size();
      int64_t id = -1;
      if (std::from_chars(word.data(), end, id).ptr != end || id < 0 ||
          id >= vocabulary)
        fail({ErrorCode::InvalidArgument, "'" + word +
                                              "' is not a token id from 0 to " +
                                              std::to_string(vocabulary - 1)});
      ids.push_back(id);
    }
    if (ids.size() != prompts[0].size())
      fail({ErrorCode::InvalidArgument,
            "the prompts of a batch must have one length"});
  }
  if (prompts.empty())
    for (uint32_t i = 0;
         int64_t &id : prompts.emplace_back(options.promptLength))
      id = scramble(i++, vocabulary);
  return prompts;
}

template <typename Work>
static double measureMs(Work work) {
  auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(
             std::chrono::steady_clock::now() - start)
      .count();
}

static Generation generate(const Options &options, const Config &config,
                           const Backend &backend, const Executable &forward,
                           const std::vector<Buffer> &weights,
                           const std::vector<Ids> &prompts) {
  int64_t batch = std::ssize(prompts);
  int64_t length = std::ssize(prompts[0]);
  auto allocateCache = [&] {
    return must(backend.allocate(DataType::F32,
                                 {config.layers, batch, length + options.steps,
                                  config.keyHeads * config.headSize}));
  };
  Buffer logits =
      must(backend.allocate(DataType::F32, {batch, config.vocabulary}));
  Ids next(batch);
  // The first two are set for each run.
  std::vector<Buffer> arguments{0,      0,   allocateCache(), allocateCache(),
                                logits, next};
  arguments.insert(arguments.end(), weights.begin(), weights.end());
  auto feed = [&](const Ids &ids, int64_t start) {
    arguments[0] = must(Buffer(ids).reshape({batch, std::ssize(ids) / batch}));
    arguments[1] = start;
    return measureMs([&] { must(forward.run(arguments)); });
  };

  Generation made{std::vector<Ids>(batch),
                  must(Buffer::allocate(DataType::F32, {batch, options.steps,
                                                        config.vocabulary}))};
  int64_t chunk = options.chunk ? options.chunk : length;
  for (int64_t start = 0; start < length; start += chunk) {
    Ids ids;
    for (const Ids &prompt : prompts)
      ids.insert(ids.end(), prompt.begin() + start,
                 prompt.begin() + std::min(start + chunk, length));
    made.prefillMs += feed(ids, start);
  }
  for (int64_t step = 0; step < options.steps; ++step) {
    if (step > 0)
      made.decodeMs += feed(Ids(next), length + step - 1);
    must(must(made.logits.slice(1, step, 1))
             .copyFrom(must(logits.reshape({batch, 1, config.vocabulary}))));
    for (int64_t b = 0; b < batch; ++b)
      made.tokens[b].push_back(next[b]);
  }
  return made;
}

static void print(const Generation &made) {
  std::span<const std::byte> all = made.logits.getBytes();
  size_t each = all.size() / made.tokens.size();
  for (size_t b = 0; b < made.tokens.size(); ++b) {
    const char *separator = "ids: ";
    for (int64_t id : made.tokens[b])
      std::cout << std::exchange(separator, ",") << id;
    Buffer own =
        std::span(reinterpret_cast<const uint8_t *>(&all[b * each]), each);
    std::cout << "\nsequence sha256: " << must(getDigest({&own, 1})) << '\n';
  }
  std::cout << "logits sha256: " << must(getDigest({&made.logits, 1})) << '\n';
}

int main(int argc, char **argv) {
  Options options = parseOptions(argc, argv);
  std::unique_ptr<Checkpoint> checkpoint =
      options.synthetic.empty()
          ? openFolder(options.folder)
          : makeSynthetic(options.synthetic, options.seed);
  std::vector<Ids> prompts = getPrompts(options, checkpoint->config.vocabulary);
  Decoder decoder = buildDecoder(*checkpoint);
  Program program = must(decoder.program.allow(options.permissions));
  if (options.printsProgram) {
    std::cout << program.print();
    return 0;
  }

  auto backend = must(vyre::openBackend(options.backend, options.device));
  std::vector<Buffer> weights =
      loadWeights(*checkpoint, decoder.weights, *backend);
  std::unique_ptr<Executable> forward;
  double compileMs =
      measureMs([&] { forward = must(backend->compile(program)); });
  if (options.explain)
    std::cout << forward->explain();

  std::optional<Generation> made;
  double prefillMs = std::numeric_limits<double>::infinity();
  double decodeMs = prefillMs;
  for (int run = 0; run < options.runs; ++run) {
    made = generate(options, checkpoint->config, *backend, *forward, weights,
                    prompts);
    prefillMs = std::min(prefillMs, made->prefillMs);
    decodeMs = std::min(decodeMs, made->decodeMs);
  }
  print(*made);
  std::cout << "device: " << backend->getDeviceName()
            << "\ncompile ms: " << compileMs << "\nprefill ms: " << prefillMs
            << '\n';
  if (options.steps > 1)
    std::cout << "decode ms a step: "
              << decodeMs / static_cast<double>(options.steps - 1) << '\n';
  if (!options.logitsPath.empty())
    must(writeNpy(options.logitsPath, made->logits));
}
