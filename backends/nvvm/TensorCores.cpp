// Each op is one statement of PTX, so that LLVM sees neither the fragments nor
// anything between a `wgmma` and its fence.

#include "backends/nvvm/TensorCores.h"

#include "backends/nvvm/Nvvm.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace vyre;
using llvm::formatv;

static constexpr int64_t panel = sched::PanelProductOp::width;
static constexpr int64_t lineBytes = 2 * panel;
/// The terms that one instruction takes.
static constexpr int64_t terms = 16;

Values nvvm::emitStatement(ImplicitLocOpBuilder &b, StringRef text,
                           ValueRange sums, ValueRange inputs) {
  std::string outputs, ties;
  for (size_t i = 0; i < sums.size(); ++i) {
    outputs += "=f,";
    ties += std::to_string(i) + ",";
  }
  // LLVM numbers the inputs after the outputs, so these precede the ties.
  for (size_t i = 0; i < inputs.size(); ++i)
    outputs += "r,";
  Type type = sums.empty()
                  ? Type()
                  : LLVM::LLVMStructType::getLiteral(
                        b.getContext(), llvm::to_vector(sums.getTypes()));
  auto statement = LLVM::InlineAsmOp::create(
      b, type, concat(inputs, sums), text, outputs + ties + "~{memory}",
      /*has_side_effects=*/true, false, LLVM::TailCallKind::None, nullptr,
      nullptr);
  return llvm::map_to_vector(
      llvm::seq<int64_t>(sums.size()), [&](int64_t i) -> Value {
        return LLVM::ExtractValueOp::create(b, statement.getRes(), i);
      });
}

/// As in `{a4, a5, a6}`.
static std::string listRegisters(StringRef name, int64_t first, int64_t count) {
  std::string list;
  for (int64_t i = 0; i < count; ++i)
    list += formatv("{0}{1}{2}", i == 0 ? "{" : ", ", name, first + i);
  return list + "}";
}

/// The address in shared memory of an element of `bytes` bytes.
static Value getAddress(ImplicitLocOpBuilder &b, Value pointer, Value offset,
                        unsigned bytes) {
  Value element =
      LLVM::GEPOp::create(b, pointer.getType(), b.getIntegerType(8 * bytes),
                          pointer, ValueRange(offset));
  return LLVM::PtrToIntOp::create(b, b.getI32Type(), element);
}

/// Only GPUs before sm_80 come this way, and they have no `bf16`.
static void lowerMma(ImplicitLocOpBuilder &b, sched::MmaOp mma) {
  constexpr int64_t tileBytes =
      2 * sched::MmaOp::tileSize * sched::MmaOp::tileSize;
  std::string sums = listRegisters("c", 0, 8);
  std::string text = "{ .reg .b32 a<8>, b<8>; .reg .f32 c<8>;\n"
                     "wmma.load.c.sync.aligned.row.m16n16k16.shared.f32 " +
                     sums + ", [$2], 16;\n";
  for (int64_t i : llvm::seq<int64_t>(mma.getCount()))
    text += formatv(
        "wmma.load.a.sync.aligned.row.m16n16k16.shared.f16 {0}, [$0+{3}], 16;\n"
        "wmma.load.b.sync.aligned.row.m16n16k16.shared.f16 {1}, [$1+{3}], 16;\n"
        "wmma.mma.sync.aligned.row.row.m16n16k16.f32.f32 {2}, {0}, {1}, {2};\n",
        listRegisters("a", 0, 8), listRegisters("b", 0, 8), sums,
        i * tileBytes);
  text += "wmma.store.d.sync.aligned.row.m16n16k16.shared.f32 [$2], " + sums +
          ", 16; }";
  OperandRange places = mma->getOperands();
  nvvm::emitStatement(b, text, {},
                      {getAddress(b, places[0], places[1], 2),
                       getAddress(b, places[2], places[3], 2),
                       getAddress(b, places[4], places[5], 4)});
}

/// `ldmatrix` gives both operands' fragments from squares of 16 x 16: lane i
/// names line i % 16, and its chunk i / 16.
static std::string writeWarpProduct(StringRef type, int64_t rows,
                                    int64_t columns, int64_t sumCount) {
  std::string text = formatv("{{ .reg .b32 lane, own, at, a<{0}>, b<4>;\n"
                             "mov.u32 lane, %laneid;\n"
                             "shr.u32 own, lane, 4;\n"
                             "and.b32 at, lane, 7;\n"
                             "xor.b32 own, own, at;\n"
                             "and.b32 at, lane, 15;\n"
                             "mad.lo.u32 own, at, 8, own;\n"
                             "shl.b32 own, own, 4;\n",
                             rows / 4);
  auto load = [&](bool isRight, const std::string &registers, int64_t line,
                  int64_t element) {
    text +=
        formatv("xor.b32 at, own, {0};\n"
                "add.u32 at, at, ${1};\n"
                "ldmatrix.sync.aligned.m8n8.x4{2}.shared.b16 {3}, [at+{4}];\n",
                2 * element, sumCount + isRight, isRight ? ".trans" : "",
                registers, line * lineBytes);
  };
  for (int64_t term = 0; term < panel; term += terms) {
    for (int64_t row = 0; row < rows; row += 16)
      load(false, listRegisters("a", row / 4, 4), row, term);
    for (int64_t column = 0; column < columns; column += 8) {
      if (column % 16 == 0)
        load(true, listRegisters("b", 0, 4), column / panel * panel + term,
             column % panel);
      for (int64_t row = 0; row < rows; row += 16)
        text += formatv(
            "mma.sync.aligned.m16n8k16.row.col.f32.{0}.{0}.f32 "
            "{1}, {2}, {3}, {1};\n",
            type, listRegisters("$", (row / 16 * columns + column) / 2, 4),
            listRegisters("a", row / 4, 4),
            listRegisters("b", column % 16 / 4, 2));
    }
  }
  return text + "}";
}

/// A `wgmma` finds each operand by a descriptor, in which addresses and strides
/// count 16 bytes.
static std::string writeWarpgroupProduct(StringRef type, int64_t columns,
                                         int64_t sumCount) {
  constexpr uint64_t swizzles128Bytes = uint64_t{1} << 62;
  constexpr uint64_t toNextEightLines = uint64_t{8 * lineBytes / 16} << 32;
  constexpr uint64_t toNextPanel = uint64_t{panel * lineBytes / 16} << 16;
  std::string text = "{ .reg .b32 start; .reg .b64 a<4>, b<4>;\n";
  // Terms lie along the lines of the left operand, and across the right one's.
  for (auto [name, input, step] :
       {std::tuple{"a", sumCount, 2 * terms},
        std::tuple{"b", sumCount + 1, terms * lineBytes}}) {
    text +=
        formatv("bfe.u32 start, ${1}, 4, 14;\n"
                "cvt.u64.u32 {0}0, start;\n"
                "or.b64 {0}0, {0}0, {2:x};\n",
                name, input, swizzles128Bytes | toNextEightLines | toNextPanel);
    for (int64_t i = 1; i < panel / terms; ++i)
      text += formatv("add.u64 {0}{1}, {0}0, {2};\n", name, i, i * step / 16);
  }
  text += "wgmma.fence.sync.aligned;\n";
  // The flags: add to the sums, negate neither operand, transpose the right.
  for (int64_t i = 0; i < panel / terms; ++i)
    text += formatv("wgmma.mma_async.sync.aligned.m64n{0}k16.f32.{1}.{1} "
                    "{2}, a{3}, b{3}, 1, 1, 1, 0, 1;\n",
                    columns, type, listRegisters("$", 0, sumCount), i);
  return text + "wgmma.commit_group.sync.aligned; }";
}

static Values lowerProduct(ImplicitLocOpBuilder &b,
                           sched::PanelProductOp product) {
  StringRef type = product.getElement().isF16() ? "f16" : "bf16";
  int64_t count = product.getNumResults(), rows = product.getRows();
  int64_t columns = count * 32 / rows;
  if (product.getWarpgroup())
    product->getParentOfType<LLVM::LLVMFuncOp>()->setDiscardableAttr(
        nvvm::warpgroupAttrName, b.getUnitAttr());
  Value arena = product->getOperand(0);
  return nvvm::emitStatement(b,
                             product.getWarpgroup()
                                 ? writeWarpgroupProduct(type, columns, count)
                                 : writeWarpProduct(type, rows, columns, count),
                             product.getSums(),
                             {getAddress(b, arena, product.getLeft(), 2),
                              getAddress(b, arena, product.getRight(), 2)});
}

bool nvvm::lowerTensorOp(ImplicitLocOpBuilder &b, Operation *op,
                         SmallVectorImpl<Value> &results) {
  if (auto mma = dyn_cast<sched::MmaOp>(op))
    lowerMma(b, mma);
  else if (auto product = dyn_cast<sched::PanelProductOp>(op))
    results = lowerProduct(b, product);
  else if (auto settle = dyn_cast<sched::SettleOp>(op))
    results = emitStatement(
        b,
        formatv("wgmma.wait_group.sync.aligned {0};", settle.getPending())
            .str(),
        settle.getSums());
  else
    return false;
  return true;
}
