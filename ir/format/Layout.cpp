#include "ir/format/Layout.h"

#include "dialects/Ops.h"

using namespace vyre;
using namespace vyre::vyb;

const Layout &vyb::getLayout(const OpInfo &info) {
  using Kind = FieldKind;
  static const Layout plain;
  static const Layout subgroup{1, {{Kind::Number32, widthAttrName}}};
  static const Layout ordered{2, {{Kind::Order, "order"}}};
  static const std::map<Opcode, Layout> layouts = {
      {Opcode::Func,
       {1,
        {{Kind::String, "sym_name"},
         {Kind::Parameters, "parameters"},
         {Kind::Strings, "size_names"},
         {Kind::Types, "return_types"}}}},
      {Opcode::Call, {1, {{Kind::Callee, "callee"}}}},
      {Opcode::Const, {1, {{Kind::Number64, "bits"}}}},
      {Opcode::For, {4}},
      {Opcode::Check,
       {1, {{Kind::Number32, "code"}, {Kind::String, "message"}}}},
      {Opcode::Array, {1, {{Kind::Numbers, "elements"}}}},
      {Opcode::Dim, {1, {{Kind::Number32, "axis"}}}},
      {Opcode::Slice, {4}},
      {Opcode::Transpose, {1, {{Kind::Numbers, "axes"}}}},
      {Opcode::Broadcast, {1, {{Kind::Numbers, "axes"}}}},
      {Opcode::Reduce, ordered},
      {Opcode::Contract, ordered},
      {Opcode::Scatter, ordered},
      {Opcode::Dispatch, {1, {{Kind::Numbers, "workgroup"}}}},
      {Opcode::WorkgroupAlloc, {1, {{Kind::Numbers, "shape"}}}},
  };
  if (info.hasWidth)
    return subgroup;
  auto found = layouts.find(info.opcode);
  return found == layouts.end() ? plain : found->second;
}
