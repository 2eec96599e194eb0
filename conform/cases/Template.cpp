#include "conform/cases/Template.h"

#include "conform/cases/Notation.h"
#include "dialects/Permissions.h"
#include "ir/core/Try.h"

#include "llvm/ADT/StringExtras.h"

using namespace vyre;
using namespace vyre::conform;
using llvm::StringRef;

/// "1|4..6" is 1, 4, 5 and 6.
static std::vector<std::string> listAlternatives(StringRef text) {
  std::vector<std::string> values;
  for (StringRef choice : llvm::split(text, '|'))
    if (auto range = parseRange(choice))
      for (int64_t value : llvm::seq_inclusive(range->first, range->second))
        values.push_back(std::to_string(value));
    else
      values.push_back(choice.str());
  return values;
}

/// Crosses `all` with the alternatives of one "name=values".
static Status bind(std::vector<Bindings> &all, StringRef word) {
  auto [name, values] = word.split('=');
  if (values.empty())
    return makeNotationError("expected 'name=value', but found '" + word + "'");
  std::vector<Bindings> crossed;
  for (const Bindings &bindings : all)
    for (const std::string &value : listAlternatives(values))
      crossed.emplace_back(bindings).emplace_back(name, value);
  all = std::move(crossed);
  return {};
}

static Status readOutput(StringRef word, TemplateRun &run) {
  auto [name, value] = word.split('=');
  uint32_t code = 0;
  if (value.empty() || (name == "fails" && value.getAsInteger(10, code)))
    return makeNotationError("expected 'name=value' or 'fails=CODE'");
  if (name == "fails")
    run.checkCode = code;
  else
    run.outputs.emplace_back(name, value);
  return {};
}

static Status readRuns(const Words &words, ConformanceLevel level,
                       Template &into) {
  TemplateRun run{level};
  std::vector<Bindings> inputs(1);
  bool isAfterArrow = false;
  for (StringRef word : words)
    if (isAfterArrow)
      VYRE_TRY(readOutput(word, run));
    else if (word == "->")
      isAfterArrow = true;
    else if (word == "limit")
      run.mayExceedLimit = true;
    else if (word == "large")
      run.isLarge = true;
    else if (word == "odd-mode")
      run.hasOddFloatMode = true;
    else
      VYRE_TRY(bind(inputs, word));
  for (Bindings &bindings : inputs)
    into.runs.emplace_back(run).inputs = std::move(bindings);
  return {};
}

static Status readDirective(StringRef key, const Words &words, Template &into) {
  if (key == "run" || key == "sweep")
    return readRuns(words,
                    key == "run" ? ConformanceLevel::Ops
                                 : ConformanceLevel::Programs,
                    into);
  if (key == "covers") {
    into.covers.insert(into.covers.end(), words.begin(), words.end());
  } else if (key == "types") {
    VYRE_LET(types, parseTypes(words));
    into.types = types;
  } else if (key == "with") {
    for (StringRef word : words)
      VYRE_TRY(bind(into.instances, word));
  } else if (key == "allow") {
    for (StringRef word : words) {
      std::optional<Permission> permission = parsePermission(word);
      if (!permission)
        return makeNotationError("'" + word + "' is no permission");
      into.permissions.push_back(*permission);
    }
  } else if (key == "divergent") {
    into.hasDivergentBarrier = true;
  } else {
    return makeNotationError("'" + key + "' is no directive");
  }
  return {};
}

static Status readLine(StringRef line, std::vector<Template> &templates) {
  if (!line.consume_front("//!")) {
    if (!templates.empty())
      templates.back().text += line.str() + "\n";
    return {};
  }
  Words words = splitWords(line);
  if (words.size() == 2 && (words[0] == "case" || words[0] == "helper")) {
    templates.push_back(
        {.name = words[1].str(), .isHelper = words[0] == "helper"});
    return {};
  }
  if (words.empty() || templates.empty())
    return makeNotationError("expected 'case NAME' or 'helper NAME'");
  return readDirective(words[0], Words(llvm::drop_begin(words)),
                       templates.back());
}

Result<std::vector<Template>> conform::parseTemplates(StringRef file,
                                                      StringRef text) {
  std::vector<Template> templates;
  size_t number = 0;
  for (StringRef line : llvm::split(text, '\n'))
    VYRE_TRY(locate(readLine(line, templates), file, ++number));
  return templates;
}
