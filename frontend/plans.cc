// Reads a plan and resolves its names. Whether it suits its kernel is decided
// when the kernel is known.
#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "frontend/arguments.h"
#include "frontend/limits.h"
#include "frontend/lower.h"
#include "frontend/resolve.h"
#include "frontend/scope.h"
#include "frontend/suggest.h"
#include "frontend/syntax.h"
#include "frontend/term.h"
#include "frontend/values.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/location.h"
#include "ir/plan.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/spellings.h"
#include "ir/status_macros.h"
#include "ir/target.h"

namespace lamina::frontend {
namespace {

using Kind = Syntax::Kind;

// Up to here a double holds every whole number.
constexpr int64_t kMaxCount = int64_t{1} << 53;

bool Contains(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

ir::Located<std::string> Spelled(const Syntax& name) {
  return {std::string(name.text), name.where};
}

class PlanReader {
 public:
  // `indices` are the kernel's own.
  PlanReader(Words indices, bool is_nest, Scope& scope, ir::Plan& plan)
      : indices_(std::move(indices)),
        is_nest_(is_nest),
        scope_(scope),
        plan_(plan) {}

  absl::Status Read(const SyntaxStatement& line) {
    if (NamesATarget(line)) return absl::OkStatus();
    const Syntax* name = line.value == nullptr ? nullptr : line.head;
    const Syntax& call = line.value == nullptr ? *line.head : *line.value;
    if (call.kind != Kind::kCall || !line.keyword.empty() ||
        (name != nullptr &&
         (name->kind != Kind::kName || line.operation != "="))) {
      return ir::UserError(line.where, "expected a directive",
                           "write one as in ii = split(i, 32) or unroll(ii)");
    }
    const std::string_view directive = LastWord(call.child(0));
    if (directive == "split") return Split(call, name);
    if (directive == "cache") return Cache(call, name);
    const Words known = {"split",       "reorder",   "vectorize", "unroll",
                         "parallelize", "bind",      "cache",     "prefetch",
                         "distribute",  "occupancy", "skew",      "balance"};
    if (!Contains(known, directive)) {
      return ir::UserError(call.child(0).where,
                           "unknown directive " + Quote(directive),
                           SuggestOrList(directive, known, "directives"));
    }
    if (name != nullptr) {
      return ir::UserError(name->where,
                           absl::StrCat(directive, " gives nothing to name"),
                           "only split and cache are assigned to a name");
    }
    if (directive == "bind") return Bind(call);
    if (directive == "prefetch") return Prefetch(call);
    if (directive == "distribute") return Distribute(call);
    if (directive == "occupancy") return Occupancy(call);
    if (directive == "skew") return Skew(call);
    return OverIndices(directive, call);
  }

 private:
  absl::Status Add(ir::Directive directive) {
    plan_.directives.push_back(std::move(directive));
    return absl::OkStatus();
  }

  absl::StatusOr<ir::IndexName> Index(const Syntax& node) const {
    if (node.kind == Kind::kName && Contains(indices_, node.text)) {
      return Spelled(node);
    }
    return ir::UserError(node.where,
                         node.kind == Kind::kName
                             ? "unknown index " + Quote(node.text)
                             : "expected the name of an index",
                         SuggestOrList(node.text, indices_, "indices so far"));
  }

  absl::StatusOr<ir::Located<int64_t>> Count(const Syntax& node,
                                             std::string_view what,
                                             int64_t least) {
    LAMINA_ASSIGN_OR_RETURN(const int64_t value,
                            Whole(node, 0, what, least, kMaxWhole, scope_));
    return ir::Located<int64_t>{value, node.where};
  }

  // Refuses a new name that the plan has, or that a `keyword` declares.
  absl::Status CheckFree(const Syntax& name, std::string_view keyword) const {
    if (!Contains(indices_, name.text) && !Contains(caches_, name.text) &&
        scope_.KeywordOf(name.text) != keyword) {
      return absl::OkStatus();
    }
    return ir::UserError(name.where, Quote(name.text) + " is already in use",
                         "choose another name");
  }

  absl::Status Split(const Syntax& call, const Syntax* name) {
    if (name == nullptr) {
      return ir::UserError(call.where, "the new index has no name",
                           "write it as in ii = split(i, 32)");
    }
    LAMINA_ASSIGN_OR_RETURN(
        const Arguments arguments,
        Arguments::Match(call, {"split", {"index", "size", "vectors"}, 1}));
    ir::Split split = {.inner = Spelled(*name),
                       .in_vectors = arguments["vectors"] != nullptr};
    if (split.in_vectors == (arguments["size"] != nullptr)) {
      return ir::UserError(
          call.where, "split needs 'size' or 'vectors', and not both",
          "write it as in split(i, 32) or split(i, vectors=2)");
    }
    LAMINA_ASSIGN_OR_RETURN(split.index, Index(*arguments["index"]));
    LAMINA_ASSIGN_OR_RETURN(
        split.size, Count(*arguments[split.in_vectors ? "vectors" : "size"],
                          "the split's size", 1));
    LAMINA_RETURN_IF_ERROR(CheckFree(*name, "param"));
    indices_.push_back(name->text);
    return Add(split);
  }

  // reorder, vectorize, unroll, parallelize and balance.
  absl::Status OverIndices(std::string_view directive, const Syntax& call) {
    LAMINA_ASSIGN_OR_RETURN(
        const Arguments arguments,
        Arguments::Match(
            call, {.function = directive,
                   .parameters = {"indices"},
                   .variadic = true,
                   .aliases = {{"index", "indices"}, {"order", "indices"}}}));
    std::vector<const Syntax*> groups = arguments.list();
    if (const Syntax* more = arguments["indices"]) groups.push_back(more);
    std::vector<ir::IndexName> indices;
    for (const Syntax* group : groups) {
      for (const Syntax* item : Items(*group)) {
        LAMINA_ASSIGN_OR_RETURN(indices.emplace_back(), Index(*item));
      }
    }
    if (indices.empty()) {
      return ir::UserError(call.where,
                           absl::StrCat(directive, " names no index"),
                           "the indices so far are " + Enumerate(indices_));
    }
    if (directive == "reorder") return Add(ir::Reorder{indices, call.where});
    LAMINA_ASSIGN_OR_RETURN(
        const auto kind,
        Enumerator<ir::Mark::Kind>(call.child(0), "directive", ir::kMarkNames));
    return Add(ir::Mark{kind, indices});
  }

  absl::Status Bind(const Syntax& call) {
    LAMINA_ASSIGN_OR_RETURN(
        const Arguments arguments,
        Arguments::Match(
            call,
            {"bind", {"index", "axis"}, 1, false, {{"mapping", "index"}}}));
    const Syntax& first = *arguments["index"];
    const bool is_mapping = first.kind == Kind::kDict;
    if (is_mapping == (arguments["axis"] != nullptr)) {
      return ir::UserError(call.where, "bind takes an index and a GPU axis",
                           "write it as in bind(i, BLOCK_X)");
    }
    const std::vector<const Syntax*> pairs =
        is_mapping ? first.children : std::vector{&first, arguments["axis"]};
    for (int i = 0; i < pairs.size(); i += 2) {
      ir::Bind bind = {.axis = {.where = pairs[i + 1]->where}};
      LAMINA_ASSIGN_OR_RETURN(bind.index, Index(*pairs[i]));
      LAMINA_ASSIGN_OR_RETURN(bind.axis.value,
                              Enumerator<ir::GpuAxis>(*pairs[i + 1], "GPU axis",
                                                      ir::kGpuAxisNames));
      plan_.directives.emplace_back(bind);
    }
    return absl::OkStatus();
  }

  absl::Status Prefetch(const Syntax& call) {
    LAMINA_ASSIGN_OR_RETURN(
        const Arguments arguments,
        Arguments::Match(call, {"prefetch", {"index", "distance"}, 1}));
    ir::Prefetch prefetch = {.distance = {2, call.where}};
    LAMINA_ASSIGN_OR_RETURN(prefetch.index, Index(*arguments["index"]));
    if (const Syntax* distance = arguments["distance"]) {
      LAMINA_ASSIGN_OR_RETURN(prefetch.distance,
                              Count(*distance, "the distance", 0));
    }
    return Add(prefetch);
  }

  absl::Status Distribute(const Syntax& call) {
    LAMINA_ASSIGN_OR_RETURN(
        const Arguments arguments,
        Arguments::Match(call, {"distribute", {"index"}, 1}));
    LAMINA_ASSIGN_OR_RETURN(const auto index, Index(*arguments["index"]));
    return Add(ir::Distribute{index});
  }

  absl::Status Occupancy(const Syntax& call) {
    LAMINA_ASSIGN_OR_RETURN(
        const Arguments arguments,
        Arguments::Match(call, {"occupancy", {"blocks"}, 1}));
    LAMINA_ASSIGN_OR_RETURN(const auto blocks,
                            Count(*arguments["blocks"], "blocks", 1));
    return Add(ir::Occupancy{blocks});
  }

  absl::Status Skew(const Syntax& call) {
    LAMINA_ASSIGN_OR_RETURN(
        const Arguments arguments,
        Arguments::Match(call,
                         {"skew", {"steps", "x", "y", "cache_bytes"}, 1}));
    ir::Skew skew = {.where = call.where};
    LAMINA_ASSIGN_OR_RETURN(skew.steps, Count(*arguments["steps"], "steps", 1));
    if (const Syntax* size = arguments["x"]) {
      LAMINA_ASSIGN_OR_RETURN(skew.x, Count(*size, "the tile's size", 1));
    }
    if (const Syntax* size = arguments["y"]) {
      LAMINA_ASSIGN_OR_RETURN(skew.y, Count(*size, "the tile's size", 1));
    }
    if (const Syntax* cache_bytes = arguments["cache_bytes"]) {
      LAMINA_ASSIGN_OR_RETURN(
          const int64_t bytes,
          Whole(*cache_bytes, 0, "cache_bytes", 0, kMaxCount, scope_));
      skew.cache_bytes = {bytes, cache_bytes->where};
    }
    return Add(skew);
  }

  absl::Status Source(const Syntax& node, ir::CacheRequest& cache) {
    const Syntax* name = &node;
    while (name->kind == Kind::kAttribute) name = name->children[0];
    cache.source = {std::string(name->text), node.where};
    if (node.kind == Kind::kName) {
      // Any name that the program lacks may be a kernel's temporary.
      if (Contains(caches_, node.text) ||
          (!is_nest_ && scope_.Find(node.text) == nullptr)) {
        return absl::OkStatus();
      }
    }
    if (is_nest_) return scope_.Expect(node, Meaning::Kind::kArray).status();
    LAMINA_ASSIGN_OR_RETURN(const Term* term, Resolve(node, scope_));
    if (NamedField(*term) == nullptr) {
      return ir::UserError(node.where, "this cannot be cached",
                           "name a field's time level, a temporary or a cache");
    }
    LAMINA_ASSIGN_OR_RETURN(
        const ir::Expr read,
        scope_.placer().Place(*term, term->fields.Common()));
    cache.source.value = read.name();
    cache.source_level = read.level();
    return absl::OkStatus();
  }

  absl::Status Cache(const Syntax& call, const Syntax* name) {
    LAMINA_ASSIGN_OR_RETURN(
        const Arguments arguments,
        Arguments::Match(
            call,
            {"cache",
             {"source", "index", "trigger_index", "layout", "level",
              "trigger_level", "max_elements", "element_type", "strategy",
              "thrifty", "location", "double_buffer", "double_buffer_location",
              "vectorize", "reads", "rolling", "copy"},
             1}));
    ir::CacheRequest cache = {.where = call.where};
    LAMINA_RETURN_IF_ERROR(Source(*arguments["source"], cache));
    LAMINA_RETURN_IF_ERROR(CacheOptions(arguments, cache));
    if (name != nullptr) {
      LAMINA_RETURN_IF_ERROR(CheckFree(*name, is_nest_ ? "array" : "field"));
      cache.name = Spelled(*name);
      caches_.push_back(name->text);
    }
    return Add(std::move(cache));
  }

  absl::Status CacheOptions(const Arguments& arguments,
                            ir::CacheRequest& cache) {
    absl::Status status;
    const auto read = [&]<typename T>(std::string_view parameter,
                                      ir::Argument<T>& argument,
                                      const auto& reader) {
      const Syntax* node = arguments[parameter];
      if (node == nullptr || LastWord(*node) == "AUTO" ||
          LastWord(*node) == "NONE") {
        return;
      }
      const auto value = reader(*node, parameter);
      status.Update(value.status());
      if (value.ok()) argument = {static_cast<T>(*value), node->where};
    };
    const auto index =
        [this](const Syntax& node,
               std::string_view /*what*/) -> absl::StatusOr<std::string> {
      LAMINA_ASSIGN_OR_RETURN(const ir::IndexName name, Index(node));
      return name.value;
    };
    // On a grid these may be temporaries too, which have no names yet.
    const auto indices =
        [&](const Syntax& node,
            std::string_view what) -> absl::StatusOr<std::vector<std::string>> {
      std::vector<std::string> names;
      for (const Syntax* item : Items(node)) {
        if (!is_nest_ && item->kind == Kind::kName) {
          names.emplace_back(item->text);
        } else {
          LAMINA_ASSIGN_OR_RETURN(names.emplace_back(), index(*item, what));
        }
      }
      return names;
    };
    const auto count = [this](const Syntax& node, std::string_view what) {
      return Whole(node, 0, what, -kMaxCount, kMaxCount, scope_);
    };
    const auto layout = [this](const Syntax& node, std::string_view /*what*/) {
      return LayoutValue(node, scope_);
    };
    const auto one_of = [](std::span<const std::string_view> names) {
      return [names](const Syntax& node, std::string_view what) {
        return Choice(node, what, names);
      };
    };
    read("index", cache.index, index);
    read("trigger_index", cache.trigger_index, index);
    read("layout", cache.layout, layout);
    read("level", cache.level, count);
    read("trigger_level", cache.trigger_level, count);
    read("max_elements", cache.max_elements, count);
    read("element_type", cache.element_type, one_of(ir::kScalarTypeNames));
    read("strategy", cache.strategy, one_of(ir::kCacheStrategyNames));
    read("thrifty", cache.thrifty, Boolean);
    read("location", cache.location, one_of(ir::kMemorySpaceNames));
    read("double_buffer", cache.double_buffer, Boolean);
    read("double_buffer_location", cache.double_buffer_location,
         one_of(ir::kMemorySpaceNames));
    read("vectorize", cache.vectorize, Boolean);
    read("reads", cache.reads, indices);
    read("rolling", cache.rolling, Boolean);
    read("copy", cache.copy, one_of(ir::kCopyKindNames));
    return status;
  }

  Words indices_;
  Words caches_;
  const bool is_nest_;
  Scope& scope_;
  ir::Plan& plan_;
};

}  // namespace

bool NamesATarget(const SyntaxStatement& statement) {
  return statement.keyword.empty() && statement.operation == "=" &&
         statement.head->kind == Kind::kName &&
         statement.value->kind == Kind::kCall &&
         LastWord(statement.value->child(0)) == "Target";
}

absl::Status LowerPlan(const SyntaxStatement& statement, Scope& scope) {
  const Syntax& subject = *statement.names[0];
  ir::Plan plan = {.subject = Spelled(subject),
                   .backward = scope.program().backward};
  LAMINA_ASSIGN_OR_RETURN(
      const Arguments arguments,
      Arguments::Match(*statement.head, {"plan", {"target"}}));
  if (const Syntax* target = arguments["target"]) {
    LAMINA_ASSIGN_OR_RETURN(
        plan.target,
        Enumerator<ir::TargetKind>(*target, "target", ir::kTargetKindNames));
  }
  for (const ir::Plan& earlier : scope.program().plans) {
    if (earlier.subject.value == subject.text &&
        earlier.target == plan.target) {
      return ir::UserError(
          subject.where, Quote(subject.text) + " has two plans for one target",
          "keep one, or mark them (target=cpu) and (target=cuda)");
    }
  }
  if (statement.body.size() > kMaxDirectives ||
      scope.program().plans.size() >= kMaxDeclarations) {
    return ir::UserError(
        subject.where, "there are too many plans or directives",
        absl::StrCat("the limits are ", kMaxDeclarations, " plans of ",
                     kMaxDirectives, " directives"));
  }

  const Meaning* meaning = scope.Find(subject.text);
  const bool is_nest =
      meaning != nullptr && meaning->kind == Meaning::Kind::kNest;
  Words indices;
  if (is_nest) {
    for (const ir::Nest::Loop& loop :
         std::get<ir::Nest>(scope.program().statements[meaning->number])
             .loops) {
      indices.push_back(loop.index);
    }
  } else if (scope.axes() == 0 ||
             (meaning != nullptr && meaning->kind != Meaning::Kind::kField)) {
    const bool near_nest =
        scope.axes() == 0 || meaning->kind == Meaning::Kind::kArray;
    return scope
        .Expect(subject,
                near_nest ? Meaning::Kind::kNest : Meaning::Kind::kField)
        .status();
  } else {
    indices.assign(ir::kAxisNames.begin(),
                   ir::kAxisNames.begin() + scope.axes());
  }
  PlanReader reader(std::move(indices), is_nest, scope, plan);
  for (const SyntaxStatement& line : statement.body) {
    LAMINA_RETURN_IF_ERROR(reader.Read(line));
  }
  scope.program().plans.push_back(std::move(plan));
  return absl::OkStatus();
}

}  // namespace lamina::frontend
