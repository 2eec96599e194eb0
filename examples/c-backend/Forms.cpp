// The parallel forms, as loops. A form whose order is a tree first stores its
// elements in a table, and then folds the table in place.

#include "Emitter.h"

#include <algorithm>

using namespace c_backend;
using namespace vyre;
using namespace vyre::dyn;

// The sizes that the specification fixes.
static constexpr const char *halvingBlock = "256";
static constexpr const char *scanTile = "4096";
static constexpr const char *sourceBlock = "1024";

Word Emitter::count(const Words &extents) {
  Word total = let("1");
  for (const Word &extent : extents)
    assign({total}, {"times(" + total + ", clamp(" + extent + "))"});
  return total;
}

void Emitter::forEachIndex(const Words &extents,
                           const std::function<void(Words, Word)> &inside) {
  Word position = let("0");
  Words indices;
  Action nest = [&] {
    if (indices.size() == extents.size()) {
      inside(indices, position);
      line("++" + position + ";");
      return;
    }
    loop(extents[indices.size()], [&](const Word &index) {
      indices.push_back(index);
      nest();
    });
  };
  block("if (" + count(extents) + ")", nest);
}

Words Emitter::combine(const Node &form, const Words &left,
                       const Words &right) {
  if (!form.regions[1].nodes.empty())
    return emit(form.regions[1], let(concat(left, right)));
  Words sums(left.size());
  for (size_t i = 0; i < sums.size(); ++i)
    sums[i] = apply("add", form.results[i].type.element, {left[i], right[i]});
  return sums;
}

Emitter::Table Emitter::collect(const Node &form, const Words &extents,
                                size_t width) {
  Table table = allocateTable(form, count(extents), width);
  forEachIndex(extents, [&](const Words &indices, const Word &position) {
    assign(table[position], emit(form.regions[0], indices));
  });
  return table;
}

/// These leave the result in row 0.
void Emitter::foldAdjacent(const Node &form, const Table &table,
                           const Word &rows) {
  Word gap = let("1");
  block("for (; " + gap + " < " + rows + "; " + gap + " *= 2)", [&] {
    Word right = let(gap);
    block("for (; " + right + " < " + rows + "; " + right + " += 2 * " + gap +
              ")",
          [&] {
            Words left = table[right + " - " + gap];
            assign(left, combine(form, left, table[right]));
          });
  });
}

void Emitter::foldHalving(const Node &form, const Table &table,
                          const Word &rows) {
  Word left = let(rows);
  block("while (" + left + " > 1)", [&] {
    Word blocks =
        let("(" + left + " + " + halvingBlock + " - 1) / " + halvingBlock);
    loop(blocks, [&](const Word &number) {
      Word start = let(number + " * " + halvingBlock);
      Word half = let(Word(halvingBlock) + " / 2");
      block("for (; " + half + "; " + half + " /= 2)", [&] {
        loop(half, [&](const Word &i) {
          Word low = start + " + " + i;
          Word high = low + " + " + half;
          line("if (" + high + " >= " + left + ") break;");
          assign(table[low], combine(form, table[low], table[high]));
        });
      });
      assign(table[number], table[start]);
    });
    assign({left}, {blocks});
  });
}

Words Emitter::emitReduce(const Node &node) {
  Words extents = get(node.getList(0));
  Words results = let(get(node.getList(1)));
  Table table = collect(node, extents, results.size());
  Word rows = count(extents);
  if (node.order == Order::Halving)
    foldHalving(node, table, rows);
  else
    foldAdjacent(node, table, rows);
  block("if (" + rows + ")",
        [&] { assign(results, combine(node, results, table["0"])); });
  return results;
}

Words Emitter::emitContract(const Node &node) {
  Words extents = get(node.getList(0));
  Words results = let(get(node.getList(1)));
  // With no `sums`, gives the term by itself.
  auto step = [&](const Words &sums, const Words &term) {
    if (!node.regions[1].nodes.empty())
      return sums.empty() ? term : combine(node, sums, term);
    Words next(results.size());
    for (size_t i = 0; i < next.size(); ++i)
      next[i] = apply(
          sums.empty() ? "mul" : "fma", node.results[i].type.element,
          concat(cut(term, 2 * i, 2), sums.empty() ? sums : cut(sums, i, 1)));
    return next;
  };
  if (node.order == Order::Sequential) {
    forEachIndex(extents, [&](const Words &indices, const Word &) {
      assign(results, step(results, emit(node.regions[0], indices)));
    });
    return results;
  }

  Word blocks = let("(" + count(extents) + " + " + sourceBlock + " - 1) / " +
                    sourceBlock);
  Table table = allocateTable(node, blocks, results.size());
  forEachIndex(extents, [&](const Words &indices, const Word &position) {
    Words term = emit(node.regions[0], indices);
    Words sums = table[position + " / " + sourceBlock];
    block("if (" + position + " % " + sourceBlock + ")",
          [&] { assign(sums, step(sums, term)); });
    block("else", [&] { assign(sums, step({}, term)); });
  });
  foldAdjacent(node, table, blocks);
  block("if (" + blocks + ")",
        [&] { assign(results, combine(node, results, table["0"])); });
  return results;
}

/// A pass joins the left half of each block on to every prefix in its right
/// half, which builds the `adjacent` tree of each prefix.
void Emitter::emitScan(const Node &node) {
  Words extents = get(node.operands);
  Table table = collect(node, extents, node.regions[1].arguments.size() / 2);
  Word rows = count(extents);
  Word half = let("1");
  block("for (; " + half + " <= " + scanTile + "; " + half + " *= 2)", [&] {
    loop(rows, [&](const Word &i) {
      // The last pass joins each tile on to the one before.
      block("if (" + half + " == " + scanTile + " ? " + i + " >= " + half +
                " : " + i + " & " + half + ")",
            [&] {
              assign(table[i],
                     combine(node, table["(" + i + " & -" + half + ") - 1"],
                             table[i]));
            });
    });
  });
  forEachIndex(extents, [&](const Words &indices, const Word &position) {
    emit(node.regions[2], concat(indices, let(table[position])));
  });
}

/// Records each term, sorts the records by element, and folds each element's.
void Emitter::emitScatter(const Node &node) {
  Words extents = get(node.getList(0));
  Values destinations = node.getList(1);
  size_t width = destinations.size();
  size_t rank = *destinations[0].type.rank;
  // A record is a key and a source, then the addresses, and then the term.
  Table records = allocateTable(node, count(extents), 2 + 2 * width);
  Word total = let("0");
  forEachIndex(extents, [&](const Words &indices, const Word &position) {
    Words yielded = emit(node.regions[0], indices);
    Words addresses(width);
    Word isInside = "1";
    for (size_t i = 0; i < width; ++i) {
      addresses[i] = locate(destinations[i], cut(yielded, 0, rank));
      isInside += " && " + addresses[i];
    }
    assign(records[total], concat(concat({addresses[0], position}, addresses),
                                  cut(yielded, rank)));
    line(total + " += " + isInside + ";");
  });
  line("qsort((void *)" +
       join({records.address, total, literal(8 * records.width),
             "compare_records"}) +
       ");");

  auto accumulate = [&](const Words &record, const Words &term) {
    Words old(width);
    for (size_t i = 0; i < width; ++i)
      old[i] = "load(" +
               join({describe(destinations[i].type.element), record[2 + i]}) +
               ")";
    Words next = combine(node, old, term);
    for (size_t i = 0; i < width; ++i)
      line("store(" +
           join({describe(destinations[i].type.element), record[2 + i],
                 next[i]}) +
           ");");
  };
  if (node.order == Order::Sequential) {
    loop(total, [&](const Word &i) {
      accumulate(records[i], cut(records[i], 2 + width));
    });
    return;
  }
  Table sums = allocateTable(node, total, width);
  Word blocks = let("0");
  loop(total, [&](const Word &i) {
    Words record = records[i];
    Words term = cut(record, 2 + width);
    block("if (" + blocks + " && " + records[i + " - 1"][1] + " / " +
              sourceBlock + " == " + record[1] + " / " + sourceBlock + ")",
          [&] {
            Words last = sums[blocks + " - 1"];
            assign(last, combine(node, last, term));
          });
    block("else", [&] {
      assign(sums[blocks], term);
      line("++" + blocks + ";");
    });
    block("if (" + i + " + 1 == " + total + " || " + records[i + " + 1"][0] +
              " != " + record[0] + ")",
          [&] {
            foldAdjacent(node, sums, blocks);
            accumulate(record, sums["0"]);
            assign({blocks}, {"0"});
          });
  });
}

void Emitter::emitPairwise(const Node &node) {
  Word rows = count(cut(get(node.operands), 0, 1));
  size_t width = node.operands.size() - 1;
  Table sums = allocateTable(node, rows, width);
  auto forEachElement = [&](auto access) {
    loop(rows, [&](const Word &i) {
      for (size_t k = 0; k < width; ++k) {
        Value buffer = node.operands[1 + k];
        access(join({describe(buffer.type.element), locate(buffer, {i})}),
               sums[i][k]);
      }
    });
  };
  forEachElement([&](const Word &place, const Word &sum) {
    assign({sum}, {"load(" + place + ")"});
  });
  loop(rows, [&](const Word &lower) {
    loop(rows + " - " + lower + " - 1", [&](const Word &distance) {
      Word higher = let(lower + " + " + distance + " + 1");
      Words terms = emit(node.regions[0], {lower, higher});
      assign(sums[lower], combine(node, sums[lower], cut(terms, 0, width)));
      assign(sums[higher], combine(node, sums[higher], cut(terms, width)));
    });
  });
  forEachElement([&](const Word &place, const Word &sum) {
    line("store(" + join({place, sum}) + ");");
  });
}

static Words spell(const std::vector<int64_t> &numbers) {
  Words words(numbers.size());
  std::ranges::transform(numbers, words.begin(), literal);
  return words;
}

/// Each invocation runs up to its next barrier, and is resumed there by a
/// `goto` once all have.
void Emitter::emitDispatch(const Node &node) {
  Words sizes = spell(node.numbers);
  Word address = declare();
  std::string label = "after_" + address + "_";
  // The size of a frame is known only once the body has been written.
  std::string frameSize = "size_" + address;
  Word frames =
      allocate(node, DataType::U64, {count(sizes), frameSize}).address;
  forEachIndex(get(node.operands), [&](const Words &group, const Word &) {
    for (const Node &shared : node.regions[0].nodes)
      if (shared.opcode == Opcode::WorkgroupAlloc)
        arrays[shared.results[0].id] = allocate(
            shared, shared.results[0].type.element, spell(shared.numbers));
    line("do {");
    forEachIndex(sizes, [&](const Words &ids, const Word &position) {
      assign({address}, {frames + " + 8 * " + position + " * " + frameSize});
      frame = Frame{.address = address, .label = label};
      line("goto " + label + "choice; " + label + "0:;");
      emit(node.regions[0], concat(group, ids));
      line("*(word *)" + address + " = 0; goto " + label + "turn;");
      block(label + "choice: switch (*(word *)" + address + ")", [&] {
        for (size_t i = 0; i <= frame->barriers; ++i)
          line("case " + literal(i) + ": goto " + label + std::to_string(i) +
               ";");
      });
      line(label + "turn:;");
      declarations +=
          "const word " + frameSize + " = " + literal(frame->size) + ";\n";
      frame.reset();
    });
    line("} while (*(word *)" + frames + ");");
  });
}

void Emitter::emitBarrier() {
  std::string number = std::to_string(++frame->barriers);
  line("*(word *)" + frame->address + " = " + number + "; goto " +
       frame->label + "turn; " + frame->label + number + ":;");
}

Words Emitter::emitParallel(const Node &node) {
  switch (node.opcode) {
  case Opcode::Map:
    forEachIndex(get(node.operands), [&](const Words &indices, const Word &) {
      emit(node.regions[0], indices);
    });
    break;
  case Opcode::Reduce:
    return emitReduce(node);
  case Opcode::Contract:
    return emitContract(node);
  case Opcode::Scan:
    emitScan(node);
    break;
  case Opcode::Scatter:
    emitScatter(node);
    break;
  case Opcode::Pairwise:
    emitPairwise(node);
    break;
  case Opcode::Dispatch:
    emitDispatch(node);
    break;
  case Opcode::Barrier:
    emitBarrier();
    break;
  default:
    // The dispatch has allocated its workgroup's memory.
    break;
  }
  return {};
}
