// A driver's properties do not say what its instructions get right, so the
// instructions are tried. The operands come from buffers, out of reach of the
// driver's constant folder.

#include "backends/floats/Probe.h"

#include "backends/floats/HardCases.h"
#include "ir/core/FloatMode.h"
#include "ir/core/Try.h"

#include <cmath>

using namespace vyre;
using namespace vyre::floats;

static constexpr int64_t caseCount = 4096;

namespace {
template <typename T>
using Case = const HardCase<T> &;

template <typename T>
struct Trial {
  /// An op on %x, %y and %z or the like, which is followed by the type.
  const char *text;
  /// How many of the three it reads.
  unsigned arity;
  /// What a wrong result refutes, unless a subnormal explains it.
  bool FloatSupport::*feature;
  T (*expect)(Case<T>);
  /// It reads the constant %zero, and so can refute `zeroConstants` alone.
  bool testsFolding = false;
};

template <typename T>
constexpr Trial<T> trials[] = {
    {"add %x, %y :", 2, nullptr, [](Case<T> c) { return c.x + c.y; }},
    {"mul %x, %y :", 2, nullptr, [](Case<T> c) { return c.x * c.y; }},
    {"floor %x :", 1, nullptr, [](Case<T> c) { return std::floor(c.x); }},
    {"select %less, %x, %y :", 2, nullptr,
     [](Case<T> c) { return c.x < c.y ? c.x : c.y; }},
    {"div %x, %y :", 2, &FloatSupport::divide,
     [](Case<T> c) { return c.x / c.y; }},
    {"sqrt %x :", 1, &FloatSupport::sqrt,
     [](Case<T> c) { return std::sqrt(c.x); }},
    {"fma %x, %y, %z :", 3, &FloatSupport::fma,
     [](Case<T> c) { return std::fma(c.x, c.y, c.z); }},
    {"cast %unsigned : u64 to", 0, &FloatSupport::wideConversions,
     [](Case<T> c) { return static_cast<T>(c.integer); }},
    {"cast %signed : i64 to", 0, &FloatSupport::wideConversions,
     [](Case<T> c) { return static_cast<T>(static_cast<int64_t>(c.integer)); }},
    {"add %x, %zero :", 1, nullptr, [](Case<T> c) { return c.x + 0; }, true},
    {"mul %x, %zero :", 1, nullptr, [](Case<T> c) { return c.x * 0; }, true},
    {"div %zero, %x :", 1, nullptr, [](Case<T> c) { return 0 / c.x; }, true},
};
constexpr int64_t trialCount = std::size(trials<float>);

/// One format's share of the kernel's arguments.
template <typename T>
struct Sheet {
  using Other = std::conditional_t<std::is_same_v<T, float>, double, float>;

  std::vector<HardCase<T>> cases = getHardCases<T>(caseCount);
  std::vector<T> operands;
  std::vector<uint64_t> integers;
  std::vector<T> results = std::vector<T>(caseCount * trialCount);
  /// Each `x` in the other format.
  std::vector<Other> converted = std::vector<Other>(caseCount);
};
} // namespace

template <typename T>
static constexpr DataType dataType =
    std::is_same_v<T, float> ? DataType::F32 : DataType::F64;

/// A function that runs every trial of one format on case %i.
static std::string writeTrials(std::string_view type, std::string_view other) {
  std::string text = llvm::formatv(R"(
vyre.func @try_{0}(%i: index, %operands: {0}[?, ?], %integers: u64[?],
                   %results: write {0}[?, ?], %converted: write {1}[?]) {{
  %zero = const 0.0 : {0}
  %first = const 0 : index
  %second = const 1 : index
  %third = const 2 : index
  %x = load %operands[%i, %first] : {0}
  %y = load %operands[%i, %second] : {0}
  %z = load %operands[%i, %third] : {0}
  %unsigned = load %integers[%i] : u64
  %signed = cast %unsigned : u64 to i64
  %less = lt %x, %y : {0}
  %other = cast %x : {0} to {1}
  store %other, %converted[%i] : {1})",
                                   type, other);
  for (auto [column, trial] : llvm::enumerate(trials<float>))
    text += llvm::formatv(R"(
  %column{0} = const {0} : index
  %result{0} = {1} {2}
  store %result{0}, %results[%i, %column{0}] : {2})",
                          column, trial.text, type);
  return text + "\n}";
}

static std::string writeProgram() {
  return writeTrials("f32", "f64") + writeTrials("f64", "f32") + R"(
vyre.func @main(
    %a: f32[%n, ?], %b: u64[%n], %c: write f32[%n, ?], %d: write f64[%n],
    %e: f64[%n, ?], %f: u64[%n], %g: write f64[%n, ?], %h: write f32[%n]) {
  map (%i) in (%n) {
    call @try_f32(%i, %a, %b, %c, %d)
        : (index, f32[?, ?], u64[?], f32[?, ?], f64[?]) -> ()
    call @try_f64(%i, %e, %f, %g, %h)
        : (index, f64[?, ?], u64[?], f64[?, ?], f32[?]) -> ()
  }
})";
}

template <typename T>
static Status addArguments(Sheet<T> &sheet, std::vector<Buffer> &arguments) {
  for (Case<T> each : sheet.cases) {
    llvm::append_values(sheet.operands, each.x, each.y, each.z);
    sheet.integers.push_back(each.integer);
  }
  for (const Result<Buffer> &buffer :
       {Buffer::wrap(dataType<T>, {caseCount, 3}, sheet.operands.data()),
        Buffer::wrap(DataType::U64, {caseCount}, sheet.integers.data()),
        Buffer::wrap(dataType<T>, {caseCount, trialCount},
                     sheet.results.data()),
        Buffer::wrap(dataType<typename Sheet<T>::Other>, {caseCount},
                     sheet.converted.data())}) {
    VYRE_TRY(buffer);
    arguments.push_back(*buffer);
  }
  return {};
}

template <typename T>
static bool agree(T x, T y) {
  return std::isnan(x) ? std::isnan(y)
                       : x == y && std::signbit(x) == std::signbit(y);
}

/// The least normal number counts, since a result may have been rounded to it.
template <typename T>
static bool isFlushable(T x) {
  return x != 0 && std::abs(x) <= std::numeric_limits<T>::min();
}

template <typename T>
static Error describeWrong(llvm::StringRef op) {
  return {ErrorCode::NoDevice,
          llvm::formatv("the device gets '{0}' wrong in {1}, which vyre cannot "
                        "make up for",
                        op, getName(dataType<T>))};
}

template <typename T>
static Status grade(const Sheet<T> &sheet, FloatTraits &traits) {
  FloatSupport &support = std::is_same_v<T, float> ? traits.f32 : traits.f64;
  for (auto [column, trial] : llvm::enumerate(trials<T>)) {
    bool isWrong = false;
    bool isWrongOnSubnormals = false;
    for (auto [row, each] : llvm::enumerate(sheet.cases)) {
      const T values[] = {trial.expect(each), each.x, each.y, each.z};
      if (agree(values[0], sheet.results[(row * trialCount) + column]))
        continue;
      bool meetsSubnormal =
          std::any_of(values, values + 1 + trial.arity, isFlushable<T>);
      (meetsSubnormal ? isWrongOnSubnormals : isWrong) = true;
    }
    // An instruction that is refuted is not relied on, so it may flush.
    if (trial.testsFolding)
      traits.zeroConstants &= !isWrong;
    else if (isWrong && trial.feature)
      support.*trial.feature = false;
    else if (isWrong)
      return describeWrong<T>(llvm::StringRef(trial.text).split(' ').first);
    else if (isWrongOnSubnormals)
      support.subnormals = false;
  }
  return {};
}

/// A subnormal f64 is zero as an f32, so conversions can flush only f32.
template <typename T>
static Status gradeConversions(const Sheet<T> &sheet, FloatTraits &traits) {
  for (auto [each, got] : llvm::zip_equal(sheet.cases, sheet.converted)) {
    auto right = static_cast<typename Sheet<T>::Other>(each.x);
    if (agree(right, got))
      continue;
    if (!isFlushable(each.x) && !isFlushable(right))
      return describeWrong<T>("cast");
    traits.f32.subnormals = false;
  }
  return {};
}

/// Not inlined, so that its arithmetic stays under the caller's float mode.
LLVM_ATTRIBUTE_NOINLINE static Result<FloatTraits> probe(NativeRunner run) {
  VYRE_LET(program, Program::parse(writeProgram(), "<float probe>"));
  Sheet<float> singles;
  Sheet<double> doubles;
  std::vector<Buffer> arguments;
  VYRE_TRY(addArguments(singles, arguments));
  VYRE_TRY(addArguments(doubles, arguments));
  VYRE_TRY(run(program, arguments));

  FloatTraits traits = FloatTraits::ieee();
  VYRE_TRY(grade(singles, traits));
  VYRE_TRY(grade(doubles, traits));
  VYRE_TRY(gradeConversions(singles, traits));
  VYRE_TRY(gradeConversions(doubles, traits));
  return traits;
}

Result<FloatTraits> vyre::probeFloats(NativeRunner runNatively) {
  DefaultFloatMode mode;
  return probe(runNatively);
}
