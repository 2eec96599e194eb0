#include "conform/lock/Probes.h"

#include "llvm/ADT/StringExtras.h"

using namespace vyre;
using namespace vyre::lock;
using llvm::StringRef;

namespace {
struct Row {
  std::vector<Opcode> ops;
  /// The body of `main`, in which `$` stands for the op's name.
  StringRef body;
  int64_t size = 64;
  bool isForFloats = false;
};
} // namespace

/// `mix` neither commutes nor associates, so its result shows the order of an
/// accumulation. `join` does the same for pairs, at any type.
static constexpr StringRef prelude = R"(
vyre.func @mix(%a: u64, %b: u64) -> u64 {
  %odd = const 0x9e3779b97f4a7c15 : u64
  %turn = const 23 : u64
  %scaled = mul %a, %odd : u64
  %turned = rotl %scaled, %turn : u64
  %r = add %turned, %b : u64
  return %r : u64
}
vyre.func @join(%a: !T, %p: u64, %b: !T, %q: u64) -> (!T, u64) {
  %r = call @mix(%p, %q) : (u64, u64) -> u64
  %left = lt %r, %q : u64
  %v = select %left, %a, %b : !T
  return %v, %r : !T, u64
}
// Copies a matrix into `y`, with a margin that lies outside it.
vyre.func @dump(%m: !T[%rows, %columns], %y: write !T[?]) {
  %one = const 1 : index
  %side = const 8 : index
  map (%i, %j) in (%side, %side) {
    %row = sub %i, %one : index
    %column = sub %j, %one : index
    %v = load %m[%row, %column] : !T
    %start = mul %i, %side : index
    %at = add %start, %j : index
    store %v, %y[%at] : !T
  }
}
vyre.func @main(%x: !T[%n], %k: index[%n], %y: read_write !T[%n],
                %h: read_write u64[%n]) {
  %minus = const -1 : index
  %c0 = const 0 : index
  %c1 = const 1 : index
  %c2 = const 2 : index
  %c3 = const 3 : index
  %c5 = const 5 : index
  %x0 = load %x[%c3] : !T
  %h0 = load %h[%c0] : u64
  %matrix = reshape %x sizes [%c3, %c5] : !T[?]
)";

static llvm::ArrayRef<Row> getRows() {
  // Past one tile of a scan, and an odd number of blocks.
  constexpr int64_t large = 5001;
  static const Row rows[] = {
      {{Opcode::Func, Opcode::Return, Opcode::Call}, R"(
  %v, %r = call @join(%x0, %h0, %x0, %h0) : (!T, u64, !T, u64) -> (!T, u64)
  call @dump(%matrix, %y) : (!T[?, ?], !T[?])
  store %r, %h[%c0] : u64)"},

      {{Opcode::Const}, R"(
  %zero = const 0 : !T
  %one = const 1 : !T
  %bit = const 0x1 : !T
  store %zero, %y[%c0] : !T
  store %one, %y[%c1] : !T
  store %bit, %y[%c2] : !T)"},

      {{Opcode::Const, Opcode::Array},
       R"(
  %tenth = const 0.1 : !T
  %literals = array [-0.0, 1.00000005960464477539062500001, 6.0e-8, 65504, inf,
                     -inf, nan] : !T
  map (%i) in (%n) {
    %v = load %literals[%i] : !T
    store %v, %y[%i] : !T
  }
  %last = sub %n, %c1 : index
  store %tenth, %y[%last] : !T)",
       64,
       true},

      {{Opcode::For, Opcode::Yield}, R"(
  %highest = const 9223372036854775807 : index
  %base = const 9223372036854775795 : index
  map (%i) in (%n) {
    %step = load %k[%i] : index
    %lower = add %base, %step : index
    %seed = load %h[%i] : u64
    %r = for %j = %lower to %highest step %step carry(%acc = %seed : u64) {
      %bits = cast %j : index to u64
      %next = call @mix(%acc, %bits) : (u64, u64) -> u64
      yield %next : u64
    }
    store %r, %h[%i] : u64
  })"},

      {{Opcode::While, Opcode::Condition, Opcode::If}, R"(
  map (%i) in (%n) {
    %count = load %k[%i] : index
    %r:2 = while (%left = %count : index, %acc = %h0 : u64) {
      %mixed = call @mix(%acc, %h0) : (u64, u64) -> u64
      %more = gt %left, %c0 : index
      condition %more, %mixed, %left : u64, index
    } do (%acc : u64, %left : index) {
      %low = lt %acc, %h0 : u64
      %next = if %low -> u64 {
        %flipped = not %acc : u64
        yield %flipped : u64
      } else {
        yield %acc : u64
      }
      %fewer = sub %left, %c1 : index
      yield %fewer, %next : index, u64
    }
    store %r#0, %h[%i] : u64
  })"},

      {{Opcode::Check}, R"(
  map (%i) in (%n) {
    %early = lt %i, %c5 : index
    check %early, 1 "fails from the sixth iteration"
    %other = ne %i, %c3 : index
    check %other, 2 "fails first"
  })"},

      {{Opcode::Alloc, Opcode::Dim}, R"(
  %t = alloc [%c3, %c5] : !T
  store %x0, %t[%c1, %c2] : !T
  call @dump(%t, %y) : (!T[?, ?], !T[?])
  %empty = alloc [%minus, %c2] : !T
  %rows = dim %empty, 0 : !T[?, ?]
  %columns = dim %empty, 1 : !T[?, ?]
  store %h0, %h[%columns] : u64
  %bits = cast %rows : index to u64
  store %bits, %h[%c1] : u64)"},

      {{Opcode::Array}, R"(
  %a = array [1, 0, 0x1, 1] : !T
  %square = reshape %a sizes [%c2, %c3] : !T[?]
  call @dump(%square, %y) : (!T[?, ?], !T[?]))"},

      {{Opcode::Load, Opcode::Store, Opcode::Map}, R"(
  call @dump(%matrix, %y) : (!T[?, ?], !T[?])
  map (%i, %j) in (%minus, %minus) {
    store %x0, %y[%c0] : !T
  }
  map (%i) in (%c5) {
    %v = load %x[%i] : !T
    %at = sub %i, %c2 : index
    store %v, %y[%at] : !T
  }
  store %x0, %y[%n] : !T)"},

      {{Opcode::Slice}, R"(
  %view = slice %matrix offsets [%c3, %c1] sizes [%c3, %c5] steps [%minus, %c2]
      : !T[?, ?]
  call @dump(%view, %y) : (!T[?, ?], !T[?]))"},

      {{Opcode::Transpose, Opcode::Pick}, R"(
  %cube = reshape %x sizes [%c2, %c3, %c5] : !T[?]
  %turned = transpose %cube axes [1, 2, 0] : !T[?, ?, ?]
  %view = pick %turned[%c2] : !T[?, ?, ?]
  call @dump(%view, %y) : (!T[?, ?], !T[?]))"},

      {{Opcode::Broadcast}, R"(
  %row = pick %matrix[%c1] : !T[?, ?]
  %view = broadcast %row axes [0] sizes [%n, %c3] : !T[?]
  call @dump(%view, %y) : (!T[?, ?], !T[?]))"},

      {{Opcode::Reshape}, R"(
  %turned = transpose %matrix axes [1, 0] : !T[?, ?]
  %view = reshape %turned sizes [%c5, %c5] : !T[?, ?]
  call @dump(%view, %y) : (!T[?, ?], !T[?]))"},

      {{Opcode::AtomicAdd, Opcode::AtomicMin, Opcode::AtomicMax,
        Opcode::AtomicAnd, Opcode::AtomicOr, Opcode::AtomicXor,
        Opcode::AtomicExchange, Opcode::AtomicFloatAdd},
       R"(
  for %i = %c0 to %n {
    %v = load %x[%i] : !T
    %at = load %k[%i] : index
    %old = $ %v, %y[%at] : !T
    %bits = bitcast %old : !T to !U
    %wide = cast %bits : !U to u64
    store %wide, %h[%i] : u64
  })"},

      {{Opcode::AtomicCompareExchange}, R"(
  for %i = %c0 to %n {
    %v = load %x[%i] : !T
    %at = load %k[%i] : index
    %guess = load %y[%c2] : !T
    %old = $ %guess, %v, %y[%at] : !T
    %wide = cast %old : !T to u64
    store %wide, %h[%i] : u64
  })"},

      {{Opcode::Reduce, Opcode::Contract},
       R"(
  %third = div %n, %c3 : index
  %first:2 = $ FIRST (%i, %j) in (%c3, %third) init(%x0, %h0 : !T, u64) {
    %start = mul %i, %third : index
    %at = add %start, %j : index
    %v = load %x[%at] : !T
    %p = load %h[%at] : u64
    yield %v, %p : !T, u64
  } JOIN
  %second:2 = $ SECOND (%i) in (%n) init(%x0, %h0 : !T, u64) {
    %v = load %x[%i] : !T
    %p = load %h[%i] : u64
    yield %v, %p : !T, u64
  } JOIN
  store %first#0, %y[%c0] : !T
  store %first#1, %h[%c0] : u64
  store %second#0, %y[%c1] : !T
  store %second#1, %h[%c1] : u64)",
       large},

      {{Opcode::Contract},
       R"(
  %zero = const 0 : !T
  %limit = const 4 : !T
  %tame = alloc [%n] : !T
  map (%i) in (%n) {
    %v = load %x[%i] : !T
    %size = abs %v : !T
    %small = lt %size, %limit : !T
    %kept = select %small, %v, %zero : !T
    store %kept, %tame[%i] : !T
  }
  map (%lag) in (%c5) {
    %sequential = contract sequential (%i) in (%n) init(%limit : !T) {
      %at = add %i, %lag : index
      %a = load %tame[%i] : !T
      %b = load %tame[%at] : !T
      yield %a, %b : !T, !T
    } fused
    %blocked = contract blocked (%i) in (%n) init(%limit : !T) {
      %at = add %i, %lag : index
      %a = load %tame[%i] : !T
      %b = load %tame[%at] : !T
      yield %a, %b : !T, !T
    } fused
    %later = add %lag, %c5 : index
    store %sequential, %y[%lag] : !T
    store %blocked, %y[%later] : !T
  })",
       large,
       true},

      {{Opcode::Scan},
       R"(
  scan (%i) in (%n) {
    %v = load %x[%i] : !T
    %p = load %h[%i] : u64
    yield %v, %p : !T, u64
  } JOIN then (%i, %v, %p) {
    store %v, %y[%i] : !T
    store %p, %h[%i] : u64
  })",
       large},

      {{Opcode::Scatter},
       R"(
  scatter sequential (%i) in (%n) into(%y, %h : !T[?], u64[?]) {
    %at = load %k[%i] : index
    %v = load %x[%i] : !T
    %p = cast %i : index to u64
    yield %at, %v, %p : index, !T, u64
  } JOIN
  // The keys drift, so that an element has terms in only some of the blocks.
  %stretch = const 300 : index
  scatter blocked (%i) in (%n) into(%y, %h : !T[?], u64[?]) {
    %key = load %k[%i] : index
    %drift = div %i, %stretch : index
    %at = add %key, %drift : index
    %v = load %x[%i] : !T
    %p = cast %i : index to u64
    yield %at, %v, %p : index, !T, u64
  } JOIN)",
       large},

      {{Opcode::Pairwise},
       R"(
  pairwise (%i, %j) in (%n) into(%y, %h : !T[?], u64[?]) {
    %v = load %x[%j] : !T
    %w = load %y[%i] : !T
    %hi = load %h[%i] : u64
    %hj = load %h[%j] : u64
    %both = call @mix(%hi, %hj) : (u64, u64) -> u64
    yield %v, %both, %w, %hi : !T, u64, !T, u64
  } JOIN)",
       19},

      {{Opcode::Dispatch, Opcode::WorkgroupAlloc, Opcode::Barrier}, R"(
  %from = reshape %x sizes [%c2, %c3, %c2, %c5] : !T[?]
  %to = reshape %y sizes [%c2, %c3, %c2, %c5] : !T[?]
  dispatch (%gy, %gx) in (%c2, %c3) local (%ly, %lx) in (2, 5) {
    %tile = workgroup_alloc [5, 5] : !T
    %mine = load %from[%gy, %gx, %ly, %lx] : !T
    store %mine, %tile[%ly, %lx] : !T
    barrier
    %theirs = load %tile[%lx, %ly] : !T
    store %theirs, %to[%gy, %gx, %ly, %lx] : !T
  })"},

      {{Opcode::SubgroupShuffle}, R"(
  dispatch (%g) in (%c1) local (%i) in (64) {
    %v = load %x[%i] : !T
    %key = load %k[%i] : index
    %lane = cast %key : index to u32
    %r = $<8> %v, %lane : !T
    store %r, %y[%i] : !T
  })"},

      {{Opcode::SubgroupBallot}, R"(
  dispatch (%g) in (%c1) local (%i) in (64) {
    %v = load %x[%i] : !T
    %r = $<16> %v : !T
    store %r, %h[%i] : u64
  })"},

      {{Opcode::SubgroupAdd, Opcode::SubgroupMin, Opcode::SubgroupMax},
       R"(
  dispatch (%g) in (%c1) local (%i) in (256) {
    %v = load %x[%i] : !T
    %r = $<8> %v : !T
    store %r, %y[%i] : !T
  })",
       256},

      // Small integers, whose sums are exact in any order.
      {{Opcode::TensorMatmul}, R"(
  map (%i) in (%n) {
    %key = load %k[%i] : index
    %v = cast %key : index to !T
    store %v, %y[%i] : !T
  }
  %a = reshape %y sizes [%c3, %c5] : !T[?]
  %b = reshape %y sizes [%c5, %c2] : !T[?]
  %c = alloc [%c3, %c2] : f32
  $ %a, %b, %c : !T
  %flat = reshape %c sizes [%n] : f32[?, ?]
  map (%i) in (%n) {
    %v = load %flat[%i] : f32
    %whole = cast %v : f32 to i64
    %bits = bitcast %whole : i64 to u64
    store %bits, %h[%i] : u64
  })"},
  };
  return rows;
}

static std::string instantiate(const Row &row, const OpInfo &info,
                               DataType type) {
  bool isReduce = info.opcode == Opcode::Reduce;
  std::string unsignedType = "u" + std::to_string(8 * getByteSize(type));
  const std::pair<StringRef, StringRef> substitutions[] = {
      {"$", info.name},
      {"!T", getName(type)},
      {"!U", unsignedType},
      {"FIRST", isReduce ? "adjacent" : "sequential"},
      {"SECOND", isReduce ? "halving" : "blocked"},
      {"JOIN", R"(combine (%a, %p, %b, %q) {
    %r:2 = call @join(%a, %p, %b, %q) : (!T, u64, !T, u64) -> (!T, u64)
    yield %r#0, %r#1 : !T, u64
  })"}};
  std::string text = (prelude + row.body + "\n}\n").str();
  for (auto [from, to] : llvm::reverse(substitutions))
    text = llvm::join(llvm::split(text, from), to);
  return text;
}

std::vector<Probe> lock::getProbes(const OpInfo &info, DataType type) {
  std::vector<Probe> probes;
  for (const Row &row : getRows())
    if (llvm::is_contained(row.ops, info.opcode) &&
        (!row.isForFloats || isFloat(type)))
      probes.push_back({instantiate(row, info, type), row.size});
  return probes;
}
