// NVIDIA's assembler gets some 16-bit instructions wrong. It divides the
// negation of -32768 as if that were positive, and it merges a minimum with a
// test of its result into an instruction that gives another answer. LLVM makes
// these instructions in many ways, and for 8-bit values too, so they are
// replaced in its output.

#include "backends/nvvm/Nvvm.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace vyre;

std::string nvvm::widenShortOps(StringRef ptx) {
  std::string result;
  raw_string_ostream out(result);
  while (!ptx.empty()) {
    StringRef line;
    std::tie(line, ptx) = ptx.split('\n');
    auto [mnemonic, rest] = getToken(line);
    auto [name, type] = mnemonic.split('.');
    if (!is_contained({"neg", "abs", "min", "max"}, name) ||
        (type != "s16" && type != "u16")) {
      out << line << '\n';
      continue;
    }
    SmallVector<StringRef, 3> operands;
    SplitString(rest, operands, " \t,;");
    std::string sources;
    out << "\t{ .reg .b32 %wide<2>;";
    for (auto [number, operand] : enumerate(drop_begin(operands))) {
      out << formatv(" cvt.{0}32.{1} %wide{2}, {3};", type[0], type, number,
                     operand);
      sources += formatv(", %wide{0}", number);
    }
    out << formatv(" {0}.{1}32 %wide0{2}; cvt.u16.u32 {3}, %wide0;", name,
                   type[0], sources, operands[0])
        << " }\n";
  }
  return result;
}
