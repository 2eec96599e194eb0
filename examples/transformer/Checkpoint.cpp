#include "Checkpoint.h"

#include "../Example.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>

using namespace example;
using nlohmann::json;
using vyre::Buffer;
using vyre::DataType;
using vyre::ErrorCode;

using Path = std::filesystem::path;
using Shape = std::vector<int64_t>;

static void require(bool holds, const Path &path, const std::string &message) {
  if (!holds)
    fail({ErrorCode::InvalidFile, message, {path}});
}

static std::ifstream open(const Path &path) {
  std::error_code ignored;
  std::ifstream file;
  if (is_regular_file(path, ignored))
    file.open(path, std::ios::binary);
  if (!file.is_open())
    fail({ErrorCode::IoError, "cannot read this file", {path}});
  return file;
}

/// Runs `read`, and blames the file for any JSON that does not suit it.
template <typename Read>
static void readJson(const Path &path, Read read) {
  try {
    read();
  } catch (const json::exception &error) {
    require(false, path, error.what());
  }
}

static Config parseConfig(const json &file, const Path &path) {
  auto isSet = [](const json &object, const char *key) {
    return object.contains(key) && !object[key].is_null();
  };
  auto getSize = [&](const char *key, int64_t otherwise = 0) {
    json size = isSet(file, key) ? file[key] : json(otherwise);
    require(size.is_number_integer() && size > 0 && size <= 1 << 24, path,
            std::string(key) + " must be an integer from 1 to 2^24");
    return size.get<int64_t>();
  };
  auto getPositive = [&](const json &object, const char *key, float otherwise) {
    json number = isSet(object, key) ? object[key] : json(otherwise);
    require(number.is_number() && number >= 1e-30 && number <= 1e30, path,
            std::string(key) + " must be a number from 1e-30 to 1e30");
    return number.get<float>();
  };
  // To run a model without one of its features would give wrong logits.
  auto only = [&](const json &object, const char *key, const json &known) {
    require(!isSet(object, key) || std::find(known.begin(), known.end(),
                                             object[key]) != known.end(),
            path, std::string(key) + " must be one of " + known.dump());
  };
  only(file, "model_type", {"llama", "qwen2", "qwen3"});
  only(file, "hidden_act", json::array({"silu"}));
  only(file, "use_sliding_window", json::array({false}));
  only(file, "partial_rotary_factor", json::array({1}));
  only(file, "tie_word_embeddings", {false, true});
  if (isSet(file, "layer_types"))
    for (const json &kind : file["layer_types"])
      require(kind == "full_attention", path,
              "layer_types must all be \"full_attention\"");

  Config config{};
  config.layers = getSize("num_hidden_layers");
  config.hidden = getSize("hidden_size");
  config.inner = getSize("intermediate_size");
  config.heads = getSize("num_attention_heads");
  config.keyHeads = getSize("num_key_value_heads", config.heads);
  config.headSize = getSize("head_dim", config.hidden / config.heads);
  config.vocabulary = getSize("vocab_size");
  config.tied = file.value("tie_word_embeddings", json()) == true;
  config.epsilon = getPositive(file, "rms_norm_eps", 1e-6F);
  config.ropeTheta = getPositive(file, "rope_theta", config.ropeTheta);
  for (const char *key : {"rope_scaling", "rope_parameters"})
    if (isSet(file, key)) {
      require(file[key].is_object() && !file[key].contains("full_attention"),
              path, std::string(key) + " must be one object for all layers");
      only(file[key], "partial_rotary_factor", json::array({1}));
      only(file[key], "rope_type", json::array({"default"}));
      only(file[key], "type", json::array({"default"}));
      config.ropeTheta = getPositive(file[key], "rope_theta", config.ropeTheta);
    }
  require(config.heads % config.keyHeads == 0 && config.headSize % 2 == 0, path,
          "num_key_value_heads must divide num_attention_heads, and head_dim "
          "must be even");
  return config;
}

namespace {

class Folder : public Checkpoint {
public:
  explicit Folder(const Path &folder) : folder(folder) {
    Path path = folder / "config.json";
    readJson(path,
             [&] { config = parseConfig(json::parse(open(path)), path); });
    std::error_code ignored;
    for (const auto &entry :
         std::filesystem::directory_iterator(folder, ignored))
      if (entry.path().extension() == ".safetensors")
        readJson(entry.path(), [&] { addFile(entry.path()); });
    require(!tensors.empty(), folder, "no .safetensors file holds a tensor");

    std::optional<DataType> common = tensors.begin()->second.type;
    for (const auto &[name, tensor] : tensors)
      if (tensor.type != common)
        common = std::nullopt;
    type = common.value_or(DataType::F32);
  }

  bool has(const std::string &name) const override {
    return tensors.contains(name);
  }

  Buffer read(const std::string &name, const Shape &shape) const override {
    require(has(name), folder, "there is no tensor " + name);
    const Tensor &tensor = tensors.at(name);
    require(tensor.type.has_value(), tensor.path,
            name + " is not F32, F16 or BF16");
    require(tensor.shape == shape, tensor.path,
            name + " has the shape " + json(tensor.shape).dump() +
                ", but config.json implies " + json(shape).dump());
    uint64_t elements = tensor.size / getByteSize(*tensor.type);
    for (int64_t size : shape)
      elements = elements % size == 0 ? elements / size : 0;
    require(elements == 1, tensor.path,
            name + " does not have the bytes that its shape needs");

    Buffer buffer = must(Buffer::allocate(*tensor.type, shape));
    std::ifstream file = open(tensor.path);
    file.seekg(static_cast<std::streamoff>(tensor.start));
    file.read(reinterpret_cast<char *>(buffer.getBytes().data()),
              std::ssize(buffer.getBytes()));
    require(file.good(), tensor.path, "cannot read " + name);
    return buffer;
  }

  /// Some checkpoints also hold a tied head, or the rotary frequencies.
  void requireOnly(const std::set<std::string> &used) const override {
    for (const auto &[name, tensor] : tensors)
      require(used.contains(name) || name == "lm_head.weight" ||
                  name.ends_with(".inv_freq"),
              tensor.path, "the model has no use for " + name);
  }

private:
  struct Tensor {
    Path path;
    std::optional<DataType> type;
    Shape shape;
    uint64_t start;
    uint64_t size;
  };

  /// A file is the length of a JSON header, that header, and then the data.
  void addFile(const Path &path) {
    static const std::map<std::string, DataType> types{
        {"F32", DataType::F32},
        {"F16", DataType::F16},
        {"BF16", DataType::BF16}};
    std::ifstream file = open(path);
    uint64_t length = 0;
    file.read(reinterpret_cast<char *>(&length), sizeof length);
    require(file.good() && length <= file_size(path) - sizeof length, path,
            "this is not a safetensors file, or it is cut short");
    std::string text(length, '\0');
    file.read(text.data(), std::ssize(text));
    uint64_t data = sizeof length + length;

    json header = json::parse(text);
    for (const auto &[name, entry] : header.items()) {
      if (name == "__metadata__")
        continue;
      auto [begin, end] =
          entry.at("data_offsets").get<std::array<uint64_t, 2>>();
      require(begin <= end && end <= file_size(path) - data, path,
              name + " lies outside the file");
      Tensor tensor{path, std::nullopt, entry.at("shape").get<Shape>(),
                    data + begin, end - begin};
      if (auto found = types.find(entry.at("dtype")); found != types.end())
        tensor.type = found->second;
      require(tensors.emplace(name, std::move(tensor)).second, path,
              name + " is also in another file");
    }
  }

  Path folder;
  std::map<std::string, Tensor> tensors;
};

class Synthetic : public Checkpoint {
public:
  Synthetic(const Config &shape, bool hasExtras, uint32_t seed)
      : hasExtras(hasExtras), seed(seed) {
    config = shape;
  }

  bool has(const std::string &name) const override {
    return hasExtras ||
           !(name.ends_with(".bias") || name.ends_with("_norm.weight"));
  }

  /// Uniform, and scaled so that activations stay near 1. The standard fixes
  /// the generator's bits, but not those of its distributions.
  Buffer read(const std::string &name, const Shape &shape) const override {
    std::vector<uint32_t> words(name.begin(), name.end());
    words.push_back(seed);
    std::seed_seq seeds(words.begin(), words.end());
    std::mt19937 random(seeds);
    float centre = name.ends_with("norm.weight") ? 1 : 0;
    float radius =
        shape.size() == 2 ? std::sqrt(3 / static_cast<float>(shape[1])) : 0.25F;

    Buffer buffer = must(Buffer::allocate(DataType::F32, shape));
    std::generate_n(reinterpret_cast<float *>(buffer.getBytes().data()),
                    buffer.getElementCount(), [&] {
                      float unit = static_cast<float>(random() >> 8) * 0x1p-23F;
                      return centre + (unit - 1) * radius;
                    });
    return buffer;
  }

private:
  /// Biases, and norms of each head.
  bool hasExtras;
  uint32_t seed;
};

} // namespace

std::unique_ptr<Checkpoint> example::openFolder(const std::string &folder) {
  return std::make_unique<Folder>(folder);
}

std::unique_ptr<Checkpoint> example::makeSynthetic(const std::string &shape,
                                                   uint32_t seed) {
  static const std::map<std::string, Config> shapes{
      {"tiny", {2, 32, 56, 4, 2, 12, 100, false}},
      {"135m", {30, 576, 1536, 9, 3, 64, 49'152, true, 100'000}},
      {"1b", {16, 2048, 8192, 32, 8, 64, 128'256, true, 500'000}}};
  auto found = shapes.find(shape);
  if (found == shapes.end())
    fail({ErrorCode::InvalidArgument,
          "there is no shape '" + shape + "'; choose from: tiny, 135m, 1b"});
  return std::make_unique<Synthetic>(found->second, shape == "tiny", seed);
}
