#include "ir/print_statements.h"

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <variant>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/module.h"
#include "ir/print.h"
#include "ir/print_stages.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/stage.h"
#include "ir/statement.h"

namespace lamina::ir {
namespace {

using absl::StrCat;

template <typename Enum, size_t kCount>
std::string_view Pick(Enum value,
                      const std::array<std::string_view, kCount>& names) {
  return names[static_cast<int>(value)];
}

std::string Text(const Range& range) {
  return StrCat("[", ToString(range.begin), ", ", ToString(range.end), ")");
}
std::string Text(Expr e) { return ToSource(e, Program{}); }

class Printer {
 public:
  std::string Print(const Block& block, int indent) {
    indent_ = indent;
    for (const Stmt& statement : block) std::visit(*this, statement.node);
    return text_;
  }

  void operator()(const For& s) {
    Line(StrCat(Pick<LoopKind, 3>(s.kind, {"", "parallel ", "unrolled "}),
                "for ", s.index, " in ", Text(s.range),
                s.step == 1 ? "" : StrCat(" step ", s.step),
                s.granule > 0 ? " or less" : ""),
         s.body);
  }
  void operator()(const Lanes& s) {
    Line(StrCat("lanes ", s.index, " = ", ToString(s.first), " + [0, ", s.count,
                "), active in ", Text(s.active)),
         s.body);
  }
  void operator()(const If& s) {
    const std::string condition = absl::StrJoin(
        s.condition, " and ", [](std::string* out, const Less& less) {
          absl::StrAppend(out, ToString(less.left), " < ",
                          ToString(less.right));
        });
    Line(s.condition.empty() ? "scope" : "if " + condition, s.body);
    if (!s.otherwise.empty()) Line("else", s.otherwise);
  }
  void operator()(const LetIndex& s) {
    Line(StrCat("let ", s.name, " = ", ToString(s.value)));
  }
  void operator()(const LetValue& s) {
    Line(StrCat("let ", s.name, " = ", Text(s.value)));
  }
  void operator()(const Allocate& s) {
    Line(StrCat(
        "allocate ",
        Pick<Allocate::Space, 3>(s.space, {"stack ", "scratch ", "shared "}),
        Name(s.type), " ", s.name, "[", ToString(s.elements), "]"));
  }
  void operator()(const Store& s) {
    Line(StrCat(s.masked ? "masked " : "", Text(s.target),
                Pick<Store::Mode, 3>(s.mode, {" = ", " += ", " atomic += "}),
                Text(s.value)));
  }
  void operator()(const AsyncCopy& s) {
    Line(StrCat("async ", Text(s.target), " = ", Text(s.source)));
  }
  void operator()(const TensorCopy& s) {
    std::string line =
        StrCat("tensor ", Text(s.target), " = map ", s.map, " from");
    for (const Index& index : s.first)
      line += StrCat(" [", ToString(index), "]");
    Line(line);
  }
  void operator()(Sync s) {
    Line(Pick<Sync, 3>(s, {"barrier", "commit", "wait"}));
  }
  void operator()(const SharedUse& s) {
    Line(absl::StrCat("shared: read {", absl::StrJoin(s.read, ", "),
                      "}, overwrite {", absl::StrJoin(s.overwritten, ", "),
                      "}, arrive {", absl::StrJoin(s.arrived, ", "), "}"));
  }
  void operator()(const Fetch& s) { Line("prefetch " + Text(s.read)); }

 private:
  void Line(std::string_view line, const Block& body = {}) {
    absl::StrAppend(&text_, std::string(indent_, ' '), line, "\n",
                    Printer().Print(body, indent_ + 2));
  }

  std::string text_;
  int indent_ = 0;
};

}  // namespace

std::string ToString(const Block& block) { return Printer().Print(block, 0); }

std::string ToString(const Module& module) {
  std::string text;
  for (const Binding& binding : module.bindings) {
    const Index* index = std::get_if<Index>(&binding.value);
    absl::StrAppend(&text, "bind ", binding.name, " = ",
                    index != nullptr ? ToString(*index)
                                     : Text(std::get<Expr>(binding.value)),
                    "\n");
  }
  for (int i = 0; i < module.functions.size(); ++i) {
    const Function& function = module.functions[i];
    absl::StrAppend(&text, "function ", i, ": ", function.name(), "\n",
                    Printer().Print(function.body, 2));
  }
  const auto launch = [&module](Launch l) {
    const int leader = module.Leader(l.function);
    return StrCat("launch ", l.function,
                  leader == l.function ? "" : StrCat(" with ", leader));
  };
  absl::StrAppend(&text, "prepare\n", ToString(module.prepare, launch),
                  "step\n", ToString(module.step, launch));
  return text;
}

}  // namespace lamina::ir
