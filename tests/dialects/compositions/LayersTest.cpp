#include "tests/dialects/compositions/Harness.h"

#include <cmath>
#include <numeric>

using namespace vyre;
using namespace vyre::test;
using enum DataType;
using Floats = std::vector<float>;
using Row = std::vector<double>;

static constexpr int rows = 3;
static constexpr int columns = 300;
static const Floats weight = drawFloats(columns, 2);
static const Floats bias = drawFloats(columns, 3);

/// Runs a layer from `%x` to `%out`, and then in place. Both must be the same,
/// and near to what `model` makes of each row.
static void checkLayer(const std::string &use, const Floats &x,
                       double tolerance, Row (*model)(Row)) {
  Buffer in = makeBuffer(F32, x, {rows, columns});
  Buffer out = makeBuffer(F32, Floats(x.size()), {rows, columns});
  run(F32,
      R"(vyre.func @main(%x: read_write !T[?, ?], %weight: !T[%n], %bias: !T[%n],
                         %out: write !T[%m, %n]) {
           %epsilon = const 0.125 : f32
           %up = broadcast %weight axes [1] sizes [%m, %n] : !T[?]
      )" + use +
          ", %out : !T\n" + use + ", %x : !T }",
      {in, makeBuffer(F32, weight), makeBuffer(F32, bias), out});
  Floats results = getElements<float>(out);
  CHECK(getElements<float>(in) == results);

  int misses = 0;
  for (int i = 0; i < rows; ++i) {
    Row expected =
        model({x.begin() + i * columns, x.begin() + (i + 1) * columns});
    for (int j = 0; j < columns; ++j)
      misses +=
          !(std::abs(results[i * columns + j] - expected[j]) <= tolerance);
  }
  CHECK(misses == 0);
}

static Floats drawRows(float offset) {
  Floats x = drawFloats(rows * columns, 1);
  for (float &value : x)
    value += offset;
  return x;
}

static double getScale(const Row &row) {
  double squares = std::inner_product(row.begin(), row.end(), row.begin(), 0.0);
  return 1 / std::sqrt(squares / columns + 0.125);
}

static Buffer softmaxInPlace(const Buffer &x) {
  run(x.getType(),
      "vyre.func @main(%x: read_write !T[?, ?]) { softmax %x, %x : !T }", {x});
  return x;
}

TEST_CASE("softmax normalises logits whose exponentials overflow") {
  checkLayer("softmax %x", drawRows(500), 1e-8, [](Row row) {
    for (double &value : row)
      value = std::exp(value);
    double sum = std::accumulate(row.begin(), row.end(), 0.0);
    for (double &value : row)
      value /= sum;
    return row;
  });
}

TEST_CASE("softmax gives masked logits no weight, and a masked row NaN") {
  constexpr float mask = -INFINITY;
  Buffer x = makeBuffer<float>(F32, {mask, mask, 0, 0, mask, mask, mask, mask},
                               {2, 4});
  CHECK(getElements<uint32_t>(softmaxInPlace(x)) ==
        std::vector<uint32_t>{0, 0, 0x3f000000, 0x3f000000, 0x7fc00000,
                              0x7fc00000, 0x7fc00000, 0x7fc00000});
}

TEST_CASE("a NaN or an infinity anywhere makes its row of softmax NaN") {
  for (float poison : {NAN, INFINITY}) {
    Floats x = {poison, 1, 2, 0, poison, 2, 0, 1, poison};
    CHECK(getElements<uint32_t>(softmaxInPlace(makeBuffer(F32, x, {3, 3}))) ==
          std::vector<uint32_t>(9, 0x7fc00000));
  }
}

TEST_CASE("softmax on f16 sums in f32") {
  // The sum is 2^16, which f16 lacks, and each weight is the subnormal 2^-16.
  Buffer x = makeBuffer(F16, std::vector<uint16_t>(65536), {1, 65536});
  CHECK(getElements<uint16_t>(softmaxInPlace(x)) ==
        std::vector<uint16_t>(65536, 0x0100));
}

TEST_CASE("rms_norm scales by the root mean square and the weight") {
  checkLayer("rms_norm %x, %weight, %epsilon", drawRows(1), 2e-6, [](Row row) {
    double scale = getScale(row);
    for (int j = 0; j < columns; ++j)
      row[j] *= scale * weight[j];
    return row;
  });
}

TEST_CASE("layer_norm keeps the variance of a row with a large mean") {
  checkLayer("layer_norm %x, %weight, %bias, %epsilon", drawRows(1000), 3e-4,
             [](Row row) {
               double mean =
                   std::accumulate(row.begin(), row.end(), 0.0) / columns;
               for (double &value : row)
                 value -= mean;
               double scale = getScale(row);
               for (int j = 0; j < columns; ++j)
                 row[j] = row[j] * scale * weight[j] + bias[j];
               return row;
             });
}

TEST_CASE("swiglu gates the second operand by the first") {
  checkLayer("swiglu %x, %up", drawRows(0), 3e-6, [](Row row) {
    for (int j = 0; j < columns; ++j)
      row[j] *= weight[j] / (1 + std::exp(-row[j]));
    return row;
  });
}
