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
  enum class Head { kName, kNames, kExpression, kCondition, kCount, kOwn };
  enum class Tail { kNothing, kValue, kOptionalValue, kBody };
  std::string_view keyword;
  Head head;
  Tail tail;
  std::string_view example;
};
using Head = Form::Head;
using Tail = Form::Tail;
constexpr std::array<Form, 21> kForms = {{
    {"param", Head::kName, Tail::kValue, "param a = 0.5"},
    {"let", Head::kName, Tail::kValue, "let g = u.dx"},
    {"field", Head::kNames, Tail::kOptionalValue,
     "field a, b(time_order=1) = 0, with one list of options for all the "
     "names"},
    {"points", Head::kNames, Tail::kOptionalValue,
     "points src(at=[(10, 20)]) = ricker(15)"},
    {"series", Head::kNames, Tail::kOptionalValue, "series gain = exp(-t)"},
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
    {"import", Head::kOwn, Tail::kNothing,
     "import waves, or import \"operators.stencil\""},
    {"def", Head::kOwn, Tail::kBody,
     "def squared(e) = e*e, or def f(e) { ...; return e }"},
    {"return", Head::kOwn, Tail::kNothing, "return e"},
    {"for", Head::kOwn, Tail::kBody, "for a in axes { ... }"},
    {"if", Head::kOwn, Tail::kBody, "if rho == None { ... } else { ... }"},
    {"require", Head::kOwn, Tail::kNothing,
     "require dt < h_x, \"dt is too long\""},
    {"warn", Head::kOwn, Tail::kNothing,
     "warn if dt > h_x, \"dt is very long\""},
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
      text == "==" || text == "!=" || text == "in") {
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
    if (StartsWithKeyword()) {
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
      LAMINA_RETURN_IF_ERROR(CheckPosition(word));
      if (form->tail != Tail::kValue) {
        remedy = absl::StrCat("write it as in: ", form->example);
      }
      LAMINA_RETURN_IF_ERROR(FormedStatement(*form, out));
    } else {
      LAMINA_ASSIGN_OR_RETURN(out.head, Expression());
      if (IsAssignment(Peek().text)) LAMINA_RETURN_IF_ERROR(Assignment(out));
    }
    if (out.value != nullptr && !in_body) LAMINA_RETURN_IF_ERROR(Clauses(out));
    out.where = Since(start);
    if (Peek().kind == Token::Kind::kEndOfLine ||
        Peek().kind == Token::Kind::kEndOfFile || Peek().text == "}") {
      return absl::OkStatus();
    }
    if (Peek().text == "on")
      remedy = "only a grid equation or a reduction takes a region";
    if (Peek().text == "every")
      remedy = "only a grid equation takes `every`, and only once";
    return Expected("the end of the statement", remedy);
  }

  bool StartsWithKeyword() const {
    if (Peek().kind != Token::Kind::kName) return false;
    const std::string_view word = Peek().text;
    const Token& next = Peek(1);
    if (next.kind == Token::Kind::kName) return true;
    if (word == "import") return next.kind == Token::Kind::kString;
    if (word == "repeat" && next.text == "{") return true;
    if (word == "return" && in_def_ &&
        (next.text == "[" || next.text == "{" ||
         next.kind == Token::Kind::kString))
      return true;
    return (word == "repeat" || word == "return" || word == "if" ||
            word == "require") &&
           (next.kind == Token::Kind::kNumber || next.text == "(" ||
            next.text == "-");
  }

  absl::Status CheckPosition(const Token& word) const {
    if (word.text == "return" && !in_def_) {
      return ir::UserError(word.where, "'return' stands outside a def",
                           "assign the value to a field, or name it with let");
    }
    const bool outermost = word.text == "def" || word.text == "import" ||
                           word.text == "plan" || word.text == "array";
    if (blocks_ == 0 ? !outermost || repeats_ == 0
                     : !outermost && word.text != "nest")
      return absl::OkStatus();
    return ir::UserError(word.where,
                         Quote(word.text) + " cannot stand inside braces",
                         "move it to the top level of the file");
  }

  // `on REGION` and `every COUNT`, in either order.
  absl::Status Clauses(SyntaxStatement& out) {
    const bool equation = out.keyword.empty();
    while (true) {
      if ((equation || out.keyword == "reduce") && out.region == nullptr &&
          Accept("on")) {
        LAMINA_ASSIGN_OR_RETURN(out.region, Name("write `on REGION`"));
      } else if (equation && out.period == nullptr && Accept("every")) {
        LAMINA_ASSIGN_OR_RETURN(out.period, Expression());
      } else {
        return absl::OkStatus();
      }
    }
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
    if (form.head == Head::kOwn) return OwnForm(remedy, out);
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
      LAMINA_ASSIGN_OR_RETURN(out.names.emplace_back(), form.keyword == "field"
                                                            ? FieldName(remedy)
                                                            : Name(remedy));
    } while ((form.head == Head::kNames || form.keyword == "let") &&
             Accept(","));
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

  // `v`, or `v[a]`.
  Result FieldName(std::string_view remedy) {
    LAMINA_ASSIGN_OR_RETURN(Syntax * name, Name(remedy));
    if (!Accept("[")) return name;
    Syntax member = {
        .kind = Kind::kSubscript, .text = name->text, .children = {name}};
    LAMINA_RETURN_IF_ERROR(Items("]", member));
    return Add(std::move(member), name->where);
  }

  absl::Status OwnForm(std::string_view remedy, SyntaxStatement& out) {
    if (out.keyword == "def") return Def(remedy, out);
    if (out.keyword == "if") return If(remedy, out);
    if (out.keyword == "import") {
      LAMINA_ASSIGN_OR_RETURN(out.head, Atom());
    } else if (out.keyword == "return") {
      LAMINA_ASSIGN_OR_RETURN(out.head, ValueOrTuple());
    } else if (out.keyword == "for") {
      LAMINA_ASSIGN_OR_RETURN(out.head, Name(remedy));
      if (!Accept("in")) return Expected("'in'", remedy);
      LAMINA_ASSIGN_OR_RETURN(out.value, Expression());
      return Block(remedy, out.body);
    } else {
      if (out.keyword == "warn" && !Accept("if"))
        return Expected("'if'", remedy);
      LAMINA_ASSIGN_OR_RETURN(out.head, Expression());
      if (!Accept(",")) return Expected("',' and a message", remedy);
      LAMINA_ASSIGN_OR_RETURN(out.value, ValueOrTuple());
    }
    return absl::OkStatus();
  }

  absl::Status Def(std::string_view remedy, SyntaxStatement& out) {
    LAMINA_ASSIGN_OR_RETURN(const Syntax* name, Name(remedy));
    out.names = {name};
    if (!Accept("(")) return Expected("'('", remedy);
    Syntax call = {.kind = Kind::kCall, .children = {name}};
    LAMINA_RETURN_IF_ERROR(Items(")", call));
    LAMINA_ASSIGN_OR_RETURN(out.head, Add(std::move(call), name->where));
    if (Accept("=")) {
      LAMINA_ASSIGN_OR_RETURN(const Syntax* value, Value());
      out.body = {{.keyword = "return", .head = value, .where = value->where}};
      return absl::OkStatus();
    }
    in_def_ = true;
    LAMINA_RETURN_IF_ERROR(Block(remedy, out.body));
    in_def_ = false;
    return absl::OkStatus();
  }

  absl::Status If(std::string_view remedy, SyntaxStatement& out) {
    LAMINA_ASSIGN_OR_RETURN(out.head, Expression());
    LAMINA_RETURN_IF_ERROR(Block(remedy, out.body));
    size_t ahead = 0;
    while (Peek(ahead).kind == Token::Kind::kEndOfLine) ++ahead;
    const std::string_view after = Peek(ahead + 1).text;
    if (Peek(ahead).text != "else" || (after != "{" && after != "if"))
      return absl::OkStatus();
    next_ += ahead + 1;
    if (after == "{") return Block(remedy, out.otherwise);
    if (++depth_ > kMaxNesting) {
      return ir::UserError(
          Peek().where,
          absl::StrCat("there are more than ", kMaxNesting, " branches"),
          "split them among several ifs");
    }
    LAMINA_RETURN_IF_ERROR(Statement(false, out.otherwise.emplace_back()));
    --depth_;
    return absl::OkStatus();
  }

  // The body of a def, a for or an if.
  absl::Status Block(std::string_view remedy,
                     std::vector<SyntaxStatement>& out) {
    SkipLineEnds();
    if (!Accept("{")) return Expected("'{'", remedy);
    ++blocks_;
    LAMINA_RETURN_IF_ERROR(Statements(false, out));
    --blocks_;
    return absl::OkStatus();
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
    LAMINA_ASSIGN_OR_RETURN(out.value, Value());
    return absl::OkStatus();
  }

  Result Add(Syntax node, ir::Location start) {
    node.where = Since(start);
    node.height = HeightOf(node);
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

  // An expression, or `a if condition else b`.
  Result Value() {
    const Token& first = Peek();
    LAMINA_ASSIGN_OR_RETURN(Syntax * chosen, Expression());
    if (Peek().text != "if") return chosen;
    const Token& word = Take();
    LAMINA_ASSIGN_OR_RETURN(const Syntax* condition, Expression());
    if (!Accept("else"))
      return Expected("'else'", "write it as in: a if rho == None else b");
    if (++depth_ > kMaxSyntaxHeight) return TooDeep(first.where);
    LAMINA_ASSIGN_OR_RETURN(const Syntax* other, Value());
    --depth_;
    return Add(Kind::kConditional, word, {chosen, condition, other},
               first.where);
  }

  // `a`, or `a, b` with no brackets.
  Result ValueOrTuple() {
    const ir::Location start = Peek().where;
    LAMINA_ASSIGN_OR_RETURN(Syntax * first, Value());
    if (Peek().text != ",") return first;
    Syntax tuple = {.kind = Kind::kSequence, .children = {first}};
    while (Accept(",")) {
      LAMINA_ASSIGN_OR_RETURN(tuple.children.emplace_back(), Value());
    }
    return Add(std::move(tuple), start);
  }

  // A value, or `value for name in tuple if condition`.
  Result Item() {
    constexpr std::string_view kRemedy = "write it as in: u.d(a) for a in axes";
    const ir::Location start = Peek().where;
    LAMINA_ASSIGN_OR_RETURN(Syntax * value, Value());
    if (!Accept("for")) return value;
    if (Peek().kind != Token::Kind::kName) return Expected("a name", kRemedy);
    const Token& name = Take();
    if (!Accept("in")) return Expected("'in'", kRemedy);
    std::vector<const Syntax*> children = {value};
    do {
      LAMINA_ASSIGN_OR_RETURN(children.emplace_back(), Expression());
    } while (children.size() == 2 && Accept("if"));
    return Add(Kind::kComprehension, name, std::move(children), start);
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
        LAMINA_ASSIGN_OR_RETURN(Syntax * first, Item());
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
      if (group.children.size() == 1 &&
          group.child(0).kind == Kind::kComprehension &&
          !group.child(0).parenthesized) {
        Syntax list = group.child(0);
        list.parenthesized = true;
        return Add(std::move(list), token.where);
      }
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
      LAMINA_ASSIGN_OR_RETURN(const Syntax* item, Item());
      if (keyword) {
        LAMINA_ASSIGN_OR_RETURN(
            item, Add(Kind::kKeyword, first, {item}, first.where));
      }
      parent.children.push_back(item);
      if (parent.kind == Kind::kDict) {
        if (!Accept(":")) return Expected("':'", "write {key: value, ...}");
        LAMINA_ASSIGN_OR_RETURN(parent.children.emplace_back(), Value());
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
  int blocks_ = 0;   // Likewise.
  bool in_def_ = false;
  int statement_count_ = 0;
};

}  // namespace

absl::Status ParseSyntax(std::string_view text, SyntaxTree& tree) {
  LAMINA_ASSIGN_OR_RETURN(std::vector<Token> tokens, Tokenize(text));
  return Parser(std::move(tokens), tree).Statements(false, tree.statements);
}

}  // namespace lamina::frontend
