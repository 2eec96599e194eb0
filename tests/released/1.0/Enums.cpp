// The underlying type of every enum, and the value of every enumerator.

#include <vyre/vyre.h>

// It includes the other headers, but for Plugin.h and runtime.h.
using vyre::compose, vyre::explainLifting, vyre::getDigest, vyre::inferNeeds,
    vyre::openBackend, vyre::parseRules, vyre::readNpy, vyre::selectVariants,
    vyre::dsl::Elements, vyre::dsl::Kernel;

namespace {

template <typename Underlying, typename Enum>
constexpr bool has(std::initializer_list<std::pair<Enum, int>> values) {
  for (const auto &value : values)
    if (static_cast<int>(value.first) != value.second)
      return false;
  return std::is_same_v<std::underlying_type_t<Enum>, Underlying>;
}

constexpr bool hasDataType() {
  using enum vyre::DataType;
  return has<uint8_t, vyre::DataType>({{Bool, 1},
                                       {I8, 2},
                                       {U8, 3},
                                       {I16, 4},
                                       {U16, 5},
                                       {I32, 6},
                                       {U32, 7},
                                       {I64, 8},
                                       {U64, 9},
                                       {F16, 10},
                                       {BF16, 11},
                                       {F32, 12},
                                       {F64, 13},
                                       {Index, 14},
                                       {NonExhaustive, 255}});
}
static_assert(hasDataType());

constexpr bool hasErrorCode() {
  using enum vyre::ErrorCode;
  return has<uint16_t, vyre::ErrorCode>(
      {{SyntaxError, 101},       {InvalidProgram, 102},
       {DataRace, 103},          {DivergentBarrier, 104},
       {LimitExceeded, 105},     {NewerSpec, 106},
       {UnknownOp, 107},         {InvalidArgument, 201},
       {TypeMismatch, 202},      {ShapeMismatch, 203},
       {AliasedArguments, 204},  {InvalidFile, 205},
       {IoError, 206},           {UnsupportedByBackend, 301},
       {StepLimitExceeded, 302}, {TimeLimitExceeded, 303},
       {NoDevice, 401},          {DeviceFault, 402},
       {OutOfMemory, 403},       {CheckFailed, 501},
       {ResultMismatch, 502},    {NotLifted, 503},
       {Internal, 901},          {NonExhaustive, 65535}});
}
static_assert(hasErrorCode());

constexpr bool hasCapability() {
  using enum vyre::Capability;
  return has<uint8_t, vyre::Capability>({{Parallelism, 1},
                                         {Launch, 2},
                                         {Allocation, 3},
                                         {FixedAllocation, 4},
                                         {WorkgroupMemory, 5},
                                         {Barriers, 6},
                                         {Checks, 7},
                                         {Atomics, 8},
                                         {Atomics64, 9},
                                         {AtomicAddF32, 10},
                                         {AtomicAddF64, 11},
                                         {Subgroups, 12},
                                         {Approximations, 13},
                                         {TensorF16, 14},
                                         {TensorBF16, 15},
                                         {NonExhaustive, 255}});
}
static_assert(hasCapability());

constexpr bool hasOpcode() {
  using enum vyre::Opcode;
  return has<uint16_t, vyre::Opcode>({{None, 0},
                                      {Func, 1},
                                      {Return, 2},
                                      {Call, 3},
                                      {Const, 4},
                                      {For, 5},
                                      {While, 6},
                                      {If, 7},
                                      {Yield, 8},
                                      {Condition, 9},
                                      {Check, 10},
                                      {Alloc, 20},
                                      {Array, 21},
                                      {Dim, 22},
                                      {Load, 23},
                                      {Store, 24},
                                      {Slice, 25},
                                      {Transpose, 26},
                                      {Broadcast, 27},
                                      {Reshape, 28},
                                      {Pick, 29},
                                      {AtomicAdd, 40},
                                      {AtomicMin, 41},
                                      {AtomicMax, 42},
                                      {AtomicAnd, 43},
                                      {AtomicOr, 44},
                                      {AtomicXor, 45},
                                      {AtomicExchange, 46},
                                      {AtomicCompareExchange, 47},
                                      {Map, 60},
                                      {Reduce, 61},
                                      {Scan, 62},
                                      {Contract, 63},
                                      {Scatter, 64},
                                      {Pairwise, 65},
                                      {Dispatch, 66},
                                      {WorkgroupAlloc, 67},
                                      {Barrier, 68},
                                      {Add, 100},
                                      {Sub, 101},
                                      {Mul, 102},
                                      {Div, 103},
                                      {Rem, 104},
                                      {Neg, 105},
                                      {Abs, 106},
                                      {Min, 107},
                                      {Max, 108},
                                      {MulHigh, 109},
                                      {AddSat, 110},
                                      {SubSat, 111},
                                      {And, 120},
                                      {Or, 121},
                                      {Xor, 122},
                                      {Not, 123},
                                      {Shl, 124},
                                      {Shr, 125},
                                      {Rotl, 126},
                                      {Rotr, 127},
                                      {Popcount, 128},
                                      {Clz, 129},
                                      {Ctz, 130},
                                      {BitReverse, 131},
                                      {Eq, 140},
                                      {Ne, 141},
                                      {Lt, 142},
                                      {Le, 143},
                                      {Gt, 144},
                                      {Ge, 145},
                                      {Select, 146},
                                      {Cast, 147},
                                      {Bitcast, 148},
                                      {Sqrt, 160},
                                      {Fma, 161},
                                      {Copysign, 162},
                                      {Floor, 163},
                                      {Ceil, 164},
                                      {Trunc, 165},
                                      {Round, 166},
                                      {RoundEven, 167},
                                      {Minnum, 168},
                                      {Maxnum, 169},
                                      {Canonicalize, 170},
                                      {IsNan, 180},
                                      {IsInf, 181},
                                      {IsFinite, 182},
                                      {IsNormal, 183},
                                      {IsSubnormal, 184},
                                      {SignBit, 185},
                                      {Exp, 200},
                                      {Exp2, 201},
                                      {Log, 202},
                                      {Log2, 203},
                                      {Sin, 204},
                                      {Cos, 205},
                                      {Tan, 206},
                                      {Atan2, 207},
                                      {Tanh, 208},
                                      {Erf, 209},
                                      {Pow, 210},
                                      {Rsqrt, 211},
                                      {Sigmoid, 212},
                                      {Ipow, 213},
                                      {Dot, 300},
                                      {Outer, 301},
                                      {Matmul, 302},
                                      {MatmulAdd, 303},
                                      {BatchMatmul, 304},
                                      {HeadMatmul, 305},
                                      {Softmax, 310},
                                      {RmsNorm, 311},
                                      {LayerNorm, 312},
                                      {Swiglu, 313},
                                      {Histogram, 320},
                                      {Compact, 321},
                                      {Sort, 330},
                                      {Argsort, 331},
                                      {Philox, 340},
                                      {RandomUniform, 341},
                                      {SubgroupShuffle, 400},
                                      {SubgroupBallot, 401},
                                      {SubgroupAdd, 402},
                                      {SubgroupMin, 403},
                                      {SubgroupMax, 404},
                                      {ApproxExp2, 410},
                                      {ApproxLog2, 411},
                                      {ApproxRsqrt, 412},
                                      {ApproxReciprocal, 413},
                                      {AtomicFloatAdd, 420},
                                      {TensorMatmul, 430},
                                      {NonExhaustive, 65535}});
}
static_assert(hasOpcode());

constexpr bool hasPatternKind() {
  using enum vyre::PatternKind;
  return has<uint8_t, vyre::PatternKind>({{Map, 1},
                                          {Reduction, 2},
                                          {Scatter, 3},
                                          {Fill, 10},
                                          {Elementwise, 11},
                                          {ZipMap, 12},
                                          {OuterProduct, 13},
                                          {Stencil, 14},
                                          {ZipSum, 20},
                                          {Dot, 21},
                                          {Matmul, 22},
                                          {BatchMatmul, 23},
                                          {HeadMatmul, 24},
                                          {ScatterMatrix, 25},
                                          {Pairwise, 26},
                                          {Argmax, 27},
                                          {Argmin, 28},
                                          {Histogram, 29},
                                          {PrefixScan, 30},
                                          {KMeans, 31},
                                          {RmsNorm, 40},
                                          {LayerNorm, 41},
                                          {Softmax, 42},
                                          {SwiGlu, 43},
                                          {EmbeddingGather, 44},
                                          {RotaryPosition, 45},
                                          {Attention, 46},
                                          {NonExhaustive, 255}});
}
static_assert(hasPatternKind());

constexpr bool hasRefusalKind() {
  using enum vyre::RefusalKind;
  return has<uint8_t, vyre::RefusalKind>({{UncountedLoop, 10},
                                          {SerialOp, 20},
                                          {TooComplex, 30},
                                          {CarriedValue, 40},
                                          {CarriedDependence, 50},
                                          {InPlaceUpdate, 60},
                                          {RepeatedWrite, 70},
                                          {UnknownIndex, 80},
                                          {UnboundedAllocation, 90},
                                          {NotAssociative, 100},
                                          {NeedsReassociate, 110},
                                          {NonExhaustive, 255}});
}
static_assert(hasRefusalKind());

constexpr bool hasBufferAccess() {
  using enum vyre::BufferAccess;
  return has<uint8_t, vyre::BufferAccess>(
      {{Read, 1}, {Write, 2}, {ReadWrite, 3}, {NonExhaustive, 255}});
}
static_assert(hasBufferAccess());

constexpr bool hasConvention() {
  using enum vyre::Convention;
  return has<uint8_t, vyre::Convention>(
      {{Positional, 1}, {NonExhaustive, 255}});
}
static_assert(hasConvention());

constexpr bool hasExecutionMode() {
  using enum vyre::ExecutionMode;
  return has<uint8_t, vyre::ExecutionMode>({{Batch, 1}, {NonExhaustive, 255}});
}
static_assert(hasExecutionMode());

constexpr bool hasCategory() {
  using enum vyre::Category;
  return has<uint8_t, vyre::Category>({{A, 1}, {C, 3}, {NonExhaustive, 255}});
}
static_assert(hasCategory());

constexpr bool hasAlgebraicLaw() {
  using enum vyre::AlgebraicLaw;
  return has<uint8_t, vyre::AlgebraicLaw>({{Commutative, 1},
                                           {Associative, 2},
                                           {Identity, 3},
                                           {Absorbing, 4},
                                           {Idempotent, 5},
                                           {Involution, 6},
                                           {SelfInverse, 7},
                                           {Distributive, 8},
                                           {DeMorgan, 9},
                                           {Monotone, 10},
                                           {Bounded, 11},
                                           {NonExhaustive, 255}});
}
static_assert(hasAlgebraicLaw());

constexpr bool hasPermission() {
  using enum vyre::Permission;
  return has<uint8_t, vyre::Permission>(
      {{Reassociate, 1}, {Contract, 2}, {Flush, 3}, {NonExhaustive, 255}});
}
static_assert(hasPermission());

constexpr bool hasConformanceLevel() {
  using enum vyre::ConformanceLevel;
  return has<uint8_t, vyre::ConformanceLevel>(
      {{Ops, 1}, {Laws, 2}, {Programs, 3}, {Random, 4}, {NonExhaustive, 255}});
}
static_assert(hasConformanceLevel());

constexpr bool hasLayout() {
  using enum vyre::dsl::Layout;
  return has<uint8_t, vyre::dsl::Layout>(
      {{Dense, 1}, {Strided, 2}, {NonExhaustive, 255}});
}
static_assert(hasLayout());

constexpr bool hasNodeKind() {
  using enum vyre::dyn::NodeKind;
  return has<uint8_t, vyre::dyn::NodeKind>({{Unary, 1},
                                            {Binary, 2},
                                            {Scalar, 3},
                                            {Subgroup, 4},
                                            {Library, 5},
                                            {Atomic, 6},
                                            {View, 7},
                                            {Memory, 8},
                                            {Terminator, 9},
                                            {Control, 10},
                                            {Parallel, 11},
                                            {NonExhaustive, 255}});
}
static_assert(hasNodeKind());

constexpr bool hasExprKind() {
  using enum vyre::dyn::ExprKind;
  return has<uint8_t, vyre::dyn::ExprKind>({{Parameter, 1},
                                            {Size, 2},
                                            {Argument, 3},
                                            {Result, 4},
                                            {NonExhaustive, 255}});
}
static_assert(hasExprKind());

constexpr bool hasTaps() {
  using enum vyre::Taps;
  return has<uint8_t, vyre::Taps>(
      {{Off, 0}, {Counts, 1}, {Times, 2}, {Shapes, 3}, {NonExhaustive, 255}});
}
static_assert(hasTaps());

constexpr bool hasUnOp() {
  using enum vyre::dyn::UnOp;
  return has<uint16_t, vyre::dyn::UnOp>({{Neg, 105},
                                         {Abs, 106},
                                         {Not, 123},
                                         {Popcount, 128},
                                         {Clz, 129},
                                         {Ctz, 130},
                                         {BitReverse, 131},
                                         {Sqrt, 160},
                                         {Floor, 163},
                                         {Ceil, 164},
                                         {Trunc, 165},
                                         {Round, 166},
                                         {RoundEven, 167},
                                         {Canonicalize, 170},
                                         {IsNan, 180},
                                         {IsInf, 181},
                                         {IsFinite, 182},
                                         {IsNormal, 183},
                                         {IsSubnormal, 184},
                                         {SignBit, 185},
                                         {Exp, 200},
                                         {Exp2, 201},
                                         {Log, 202},
                                         {Log2, 203},
                                         {Sin, 204},
                                         {Cos, 205},
                                         {Tan, 206},
                                         {Tanh, 208},
                                         {Erf, 209},
                                         {Rsqrt, 211},
                                         {Sigmoid, 212},
                                         {ApproxExp2, 410},
                                         {ApproxLog2, 411},
                                         {ApproxRsqrt, 412},
                                         {ApproxReciprocal, 413},
                                         {NonExhaustive, 65535}});
}
static_assert(hasUnOp());

constexpr bool hasBinOp() {
  using enum vyre::dyn::BinOp;
  return has<uint16_t, vyre::dyn::BinOp>(
      {{Add, 100},    {Sub, 101},     {Mul, 102},
       {Div, 103},    {Rem, 104},     {Min, 107},
       {Max, 108},    {MulHigh, 109}, {AddSat, 110},
       {SubSat, 111}, {And, 120},     {Or, 121},
       {Xor, 122},    {Shl, 124},     {Shr, 125},
       {Rotl, 126},   {Rotr, 127},    {Eq, 140},
       {Ne, 141},     {Lt, 142},      {Le, 143},
       {Gt, 144},     {Ge, 145},      {Copysign, 162},
       {Minnum, 168}, {Maxnum, 169},  {Atan2, 207},
       {Pow, 210},    {Ipow, 213},    {NonExhaustive, 65535}});
}
static_assert(hasBinOp());

constexpr bool hasAtomicOp() {
  using enum vyre::dyn::AtomicOp;
  return has<uint16_t, vyre::dyn::AtomicOp>({{AtomicAdd, 40},
                                             {AtomicMin, 41},
                                             {AtomicMax, 42},
                                             {AtomicAnd, 43},
                                             {AtomicOr, 44},
                                             {AtomicXor, 45},
                                             {AtomicExchange, 46},
                                             {AtomicCompareExchange, 47},
                                             {AtomicFloatAdd, 420},
                                             {NonExhaustive, 65535}});
}
static_assert(hasAtomicOp());

constexpr bool hasOrder() {
  using enum vyre::dyn::Order;
  return has<uint16_t, vyre::dyn::Order>({{Adjacent, 1},
                                          {Halving, 2},
                                          {Sequential, 3},
                                          {Blocked, 4},
                                          {NonExhaustive, 65535}});
}
static_assert(hasOrder());

} // namespace
