#include "frontend/parser.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "frontend/lexer.h"
#include "frontend/limits.h"
#include "frontend/suggest.h"
#include "frontend/syntax.h"
#include "ir/diagnostic.h"
#include "ir/location.h"
#include "ir/status_macros.h"

namespace lamina::frontend {
namespace {

using Kind = Syntax::Kind;
using Result = absl::StatusOr<Syntax*>;

// The shape of each statement that starts with a word. The words are not
// reserved: one starts a statement only when a name follows it.
struct Form {
  enum class Head { kName, kNames, kExpression, kCondition, kCount };
  enum class Tail { kNothing, kValue, kOptionalValue, kBody };
  std::string_view keyword;
  Head head;
  Tail tail;
  std::string_view example;
};
using Head = Form::Head;
using Tail = Form::Tail;
constexpr std::array<Form, 13> kForms = {{
    {"param", Head::kName, Tail::kValue, "param a = 0.5"},
    {"let", Head::kName, Tail::kValue, "let g = u.dx"},
    {"field", Head::kNames, Tail::kOptionalValue,
     "field a, b(time_order=1) = 0, with one list of options for all the "
     "names"},
    {"points", Head::kNames, Tail::kOptionalValue,
     "points src(at=[(10, 20)]) = ricker(15)"},
    {"array", Head::kNames, Tail::kOptionalValue,
     "array A(shape=(8, 8), role=input)"},
    {"region", Head::kName, Tail::kNothing, "region inner(x=(1, -1))"},
    {"inject", Head::kExpression, Tail::kValue, "inject u.forward += src"},
    {"sample", Head::kExpression, Tail::kValue, "sample rec = u"},
    {"reduce", Head::kName, Tail::kValue,
     "reduce err = max(abs(u.forward - u))"},
    {"stop", Head::kCondition, Tail::kNothing, "stop if err < 1e-6"},
    {"repeat", Head::kCount, Tail::kBody, "repeat 50 { p.forward = ... }"},
    {"nest", Head::kName, Tail::kBody, "nest copy(i=8) { B[i] = A[i] }"},
    {"plan", Head::kName, Tail::kBody, "plan copy { vectorize(i) }"},
}};

enum Precedence {
  kNone,
  kOr,
  kAnd,
  kNot,
  kComparison,
  kBitOr,
  kBitAnd,
  kSum,
  kProduct,
  kSign,
  kPower
};

Precedence InfixPrecedence(std::string_view text) {
  if (text == "+" || text == "-") return kSum;
  if (text == "*" || text == "/" || text == "//" || text == "%")
    return kProduct;
  if (text == "**") return kPower;
  if (text == "<" || text == "<=" || text == ">" || text == ">=" ||
      text == "==" || text == "!=") {
    return kComparison;
  }
  if (text == "&") return kBitAnd;
  if (text == "|") return kBitOr;
  if (text == "and") return kAnd;
  return text == "or" ? kOr : kNone;
}

bool IsAssignment(std::string_view text) {
  return text == "=" || text == "+=" || text == "-=" || text == "*=" ||
         text == "/=";
}

absl::Status TooDeep(ir::Location where) {
  return ir::UserError(where, "the expression is nested too deeply",
                       "name its inner parts with let");
}

class Parser {
 public:
  Parser(std::vector<Token> tokens, SyntaxTree& tree)
      : tokens_(std::move(tokens)), tree_(tree) {}

  // Up to the end of the file, or of braces. `in_body` of a nest or a plan.
  absl::Status Statements(bool in_body, std::vector<SyntaxStatement>& out) {
    while (true) {
      SkipLineEnds();
      if (Peek().kind == Token::Kind::kEndOfFile || Accept("}")) {
        return absl::OkStatus();
      }
      if (++statement_count_ > kMaxStatements) {
        return ir::UserError(Peek().where,
                             absl::StrCat("the program has more than ",
                                          kMaxStatements, " statements"),
                             "split it into several programs");
      }
      LAMINA_RETURN_IF_ERROR(Statement(in_body, out.emplace_back()));
    }
  }

 private:
  const Token& Peek(size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  const Token& Take() { return tokens_[next_++]; }
  bool Accept(std::string_view text) {
    if (Peek().text != text) return false;
    ++next_;
    return true;
  }
  void SkipLineEnds() {
    while (Peek().kind == Token::Kind::kEndOfLine) ++next_;
  }

  // From `start` to the end of the last token taken.
  ir::Location Since(ir::Location start) const {
    const ir::Location last = tokens_[next_ - 1].where;
    return {start.offset, last.offset + last.length - start.offset};
  }

  absl::Status Expected(std::string_view what, std::string_view remedy) const {
    const Token& token = Peek();
    return ir::UserError(token.where,
                         absl::StrCat("expected ", what, ", found ",
                                      token.text.empty() ? "the end of the line"
                                                         : Quote(token.text)),
                         remedy);
  }

  absl::Status Statement(bool in_body, SyntaxStatement& out) {
    const ir::Location start = Peek().where;
    std::string remedy =
        "check for a missing operator; each statement takes a line of its own";
    const bool counted =
        Peek().text == "repeat" &&
        (Peek(1).kind == Token::Kind::kNumber || Peek(1).text == "(" ||
         Peek(1).text == "-" || Peek(1).text == "{");
    if (counted || (Peek().kind == Token::Kind::kName &&
                    Peek(1).kind == Token::Kind::kName)) {
      const Token& word = Take();
      const auto* form = std::ranges::find(kForms, word.text, &Form::keyword);
      if (form == kForms.end()) return UnknownStatement(word);
      if (in_body && word.text != "let") {
        return ir::UserError(word.where,
                             Quote(word.text) + " cannot stand inside braces",
                             "move it out of the nest or plan");
      }
      const bool declares = form->head == Head::kNames ||
                            word.text == "param" || word.text == "region" ||
                            word.text == "plan";
      if (repeats_ > 0 && declares) {
        return ir::UserError(word.where,
                             Quote(word.text) + " cannot stand inside a repeat",
                             "move it above the repeat");
      }
      if (form->tail != Tail::kValue) {
        remedy = absl::StrCat("write it as in: ", form->example);
      }
      LAMINA_RETURN_IF_ERROR(FormedStatement(*form, out));
    } else {
      LAMINA_ASSIGN_OR_RETURN(out.head, Expression());
      if (IsAssignment(Peek().text)) LAMINA_RETURN_IF_ERROR(Assignment(out));
    }
    if ((out.keyword.empty() || out.keyword == "reduce") &&
        out.value != nullptr && !in_body && Accept("on")) {
      LAMINA_ASSIGN_OR_RETURN(out.region, Name("write `on REGION`"));
    }
    out.where = Since(start);
    if (Peek().kind == Token::Kind::kEndOfLine ||
        Peek().kind == Token::Kind::kEndOfFile || Peek().text == "}") {
      return absl::OkStatus();
    }
    if (Peek().text == "on")
      remedy = "only a grid equation or a reduction takes a region";
    return Expected("the end of the statement", remedy);
  }

  static absl::Status UnknownStatement(const Token& word) {
    Words keywords;
    for (const Form& form : kForms) keywords.push_back(form.keyword);
    return ir::UserError(
        word.where, "unknown statement " + Quote(word.text),
        SuggestOrList(word.text, keywords, "words that start a statement"));
  }

  absl::Status FormedStatement(const Form& form, SyntaxStatement& out) {
    const std::string remedy = absl::StrCat("write it as in: ", form.example);
    out.keyword = form.keyword;
    if (form.head == Head::kCondition) {
      if (!Accept("if")) return Expected("'if'", remedy);
      LAMINA_ASSIGN_OR_RETURN(out.head, Expression());
      return absl::OkStatus();
    }
    if (form.head == Head::kCount) return Repeat(remedy, out);
    if (form.head == Head::kExpression) {
      LAMINA_ASSIGN_OR_RETURN(out.head, Expression());
      if (!IsAssignment(Peek().text)) return Expected("an assignment", remedy);
      return Assignment(out);
    }
    do {
      LAMINA_ASSIGN_OR_RETURN(out.names.emplace_back(), Name(remedy));
    } while (form.head == Head::kNames && Accept(","));
    Syntax call = {.kind = Kind::kCall, .children = {out.names.back()}};
    if (form.tail != Tail::kValue && Accept("(")) {
      LAMINA_RETURN_IF_ERROR(Items(")", call));
    }
    LAMINA_ASSIGN_OR_RETURN(out.head,
                            Add(std::move(call), out.names.back()->where));
    if (form.tail == Tail::kBody) {
      SkipLineEnds();
      if (!Accept("{")) return Expected("'{'", remedy);
      return Statements(true, out.body);
    }
    if (form.tail != Tail::kNothing && Peek().text == "=") {
      return Assignment(out);
    }
    return form.tail == Tail::kValue ? Expected("'='", remedy)
                                     : absl::OkStatus();
  }

  absl::Status Repeat(std::string_view remedy, SyntaxStatement& out) {
    if (Peek().text == "{") return Expected("the number of passes", remedy);
    LAMINA_ASSIGN_OR_RETURN(out.head, Expression());
    SkipLineEnds();
    if (!Accept("{")) return Expected("'{'", remedy);
    if (++repeats_ > kMaxRepeatDepth) {
      return ir::UserError(out.head->where,
                           absl::StrCat("repeats are nested more than ",
                                        kMaxRepeatDepth, " deep"),
                           "join some of them into one");
    }
    LAMINA_RETURN_IF_ERROR(Statements(false, out.body));
    --repeats_;
    return absl::OkStatus();
  }

  absl::Status Assignment(SyntaxStatement& out) {
    out.operation_where = Peek().where;
    out.operation = Take().text;
    LAMINA_ASSIGN_OR_RETURN(out.value, Expression());
    return absl::OkStatus();
  }

  Result Add(Syntax node, ir::Location start) {
    node.where = Since(start);
    for (size_t i = 0; i < node.children.size(); ++i) {
      const bool chained = i == 0 && node.kind == Kind::kBinary &&
                           node.child(0).kind == Kind::kBinary;
      node.height =
          std::max(node.height, node.child(i).height + (chained ? 0 : 1));
    }
    if (node.height > kMaxSyntaxHeight)
      return TooDeep(tokens_[next_ - 1].where);
    return &tree_.nodes.emplace_back(std::move(node));
  }

  Result Add(Kind kind, const Token& token, std::vector<const Syntax*> children,
             ir::Location start) {
    return Add({.kind = kind,
                .text = token.text,
                .text_where = token.where,
                .children = std::move(children),
                .number = token.number},
               start);
  }

  Result Name(std::string_view remedy) {
    if (Peek().kind != Token::Kind::kName) return Expected("a name", remedy);
    const Token& token = Take();
    return Add(Kind::kName, token, {}, token.where);
  }

  Result Expression(int least = kOr) {
    const ir::Location start = Peek().where;
    if (++depth_ > kMaxSyntaxHeight) return TooDeep(start);
    LAMINA_ASSIGN_OR_RETURN(Syntax * left, Operand());
    for (int precedence = InfixPrecedence(Peek().text); precedence >= least;
         precedence = InfixPrecedence(Peek().text)) {
      const Token& symbol = Take();
      LAMINA_ASSIGN_OR_RETURN(
          const Syntax* right,
          Expression(precedence == kPower ? kSign : precedence + 1));
      LAMINA_ASSIGN_OR_RETURN(left,
                              Add(Kind::kBinary, symbol, {left, right}, start));
    }
    --depth_;
    return left;
  }

  Result Operand() {
    const Token& first = Peek();
    if (Accept("-") || Accept("+") || Accept("not")) {
      LAMINA_ASSIGN_OR_RETURN(const Syntax* operand,
                              Expression(first.text == "not" ? kNot : kSign));
      return Add(Kind::kUnary, first, {operand}, first.where);
    }
    Result node = Atom();
    while (node.ok()) {
      if (Accept(".")) {
        if (Peek().kind != Token::Kind::kName) {
          return Expected("a name", "write it as in u.dx or u.forward");
        }
        node = Add(Kind::kAttribute, Take(), {*node}, first.where);
      } else if (Peek().text == "(" || Peek().text == "[") {
        const bool call = Take().text == "(";
        Syntax suffixed = {.kind = call ? Kind::kCall : Kind::kSubscript,
                           .children = {*node}};
        LAMINA_RETURN_IF_ERROR(Items(call ? ")" : "]", suffixed));
        node = Add(std::move(suffixed), first.where);
      } else {
        break;
      }
    }
    return node;
  }

  Result Atom() {
    const Token& token = Peek();
    if (token.kind == Token::Kind::kName) {
      return Add(Kind::kName, Take(), {}, token.where);
    }
    if (token.kind == Token::Kind::kNumber) {
      return Add(Kind::kNumber, Take(), {}, token.where);
    }
    if (token.kind == Token::Kind::kString) {
      Token inside = Take();
      inside.text = inside.text.substr(1, inside.text.size() - 2);
      inside.where = {inside.where.offset + 1, inside.where.length - 2};
      return Add(Kind::kString, inside, {}, token.where);
    }
    Syntax group = {.kind = Kind::kSequence};
    if (Accept("(")) {
      if (Peek().text != ")") {
        LAMINA_ASSIGN_OR_RETURN(Syntax * first, Expression());
        if (Accept(")")) {
          first->parenthesized = true;
          return first;
        }
        if (!Accept(",")) return ExpectedSeparator(")");
        group.children.push_back(first);
      }
      LAMINA_RETURN_IF_ERROR(Items(")", group));
    } else if (Accept("[")) {
      LAMINA_RETURN_IF_ERROR(Items("]", group));
    } else if (Accept("{")) {
      group.kind = Kind::kDict;
      LAMINA_RETURN_IF_ERROR(Items("}", group));
    } else {
      return Expected("an expression",
                      "to continue a line, enclose it in round brackets");
    }
    return Add(std::move(group), token.where);
  }

  absl::Status ExpectedSeparator(std::string_view closer) const {
    return Expected("',' or " + Quote(closer),
                    "check for a missing operator, comma or bracket");
  }

  // The children of `parent`, separated by commas, and then `closer`.
  absl::Status Items(std::string_view closer, Syntax& parent) {
    while (!Accept(closer)) {
      const Token& first = Peek();
      const bool keyword = parent.kind == Kind::kCall &&
                           first.kind == Token::Kind::kName &&
                           Peek(1).text == "=";
      if (keyword) next_ += 2;
      LAMINA_ASSIGN_OR_RETURN(const Syntax* item, Expression());
      if (keyword) {
        LAMINA_ASSIGN_OR_RETURN(
            item, Add(Kind::kKeyword, first, {item}, first.where));
      }
      parent.children.push_back(item);
      if (parent.kind == Kind::kDict) {
        if (!Accept(":")) return Expected("':'", "write {key: value, ...}");
        LAMINA_ASSIGN_OR_RETURN(parent.children.emplace_back(), Expression());
      }
      if (!Accept(",") && Peek().text != closer) {
        return ExpectedSeparator(closer);
      }
    }
    return absl::OkStatus();
  }

  const std::vector<Token> tokens_;
  SyntaxTree& tree_;
  size_t next_ = 0;
  int depth_ = 0;
  int repeats_ = 0;  // That are open.
  int statement_count_ = 0;
};

}  // namespace

absl::Status ParseSyntax(std::string_view text, SyntaxTree& tree) {
  LAMINA_ASSIGN_OR_RETURN(std::vector<Token> tokens, Tokenize(text));
  return Parser(std::move(tokens), tree).Statements(false, tree.statements);
}

}  // namespace lamina::frontend
