#include "ir/statement.h"

#include <algorithm>
#include <array>
#include <functional>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "ir/expr.h"
#include "ir/index.h"
#include "ir/kernel.h"
#include "ir/plan.h"
#include "ir/traverse.h"

namespace lamina::ir {

Index GpuIndex(GpuAxis axis) {
  constexpr std::array<std::string_view, 6> kNames = {".block.x",  ".block.y",
                                                      ".block.z",  ".thread.x",
                                                      ".thread.y", ".thread.z"};
  return Index::Variable(kNames[static_cast<int>(axis)]);
}

Index LaneNumber() { return Index::Variable(".lane"); }

Index LaneStride(const Index& position, const Lanes& lanes) {
  // The first lane decides how much of a gap the whole vector skips.
  const Index linear =
      ReplaceAtoms(position, [](const Atom& atom) -> std::optional<Index> {
        const bool skips = atom.kind == Atom::Kind::kMin &&
                           atom.text.find(Gap::kPrefix) != std::string::npos;
        return skips ? std::optional<Index>(0) : std::nullopt;
      });
  return Substitute(linear, {{lanes.index, Index::Variable(lanes.index) + 1},
                             {ToString(LaneNumber()), LaneNumber() + 1}}) -
         linear;
}

void Append(Block& block, Block more) {
  block.insert(block.end(), std::make_move_iterator(more.begin()),
               std::make_move_iterator(more.end()));
}

Block Guarded(const Condition& condition, Block body) {
  Condition open;
  for (const Less& less : condition) {
    const Index gap = less.right - less.left;
    if (gap.IsConstant() && gap.constant() <= 0) return {};
    if (!gap.IsConstant() && std::ranges::find(open, less) == open.end()) {
      open.push_back(less);
    }
  }
  if (open.empty() || body.empty()) return body;
  Block guarded;
  guarded.push_back({If{std::move(open), std::move(body)}});
  return guarded;
}

Parts PartsOf(Stmt& statement) {
  if (auto* s = statement.As<For>()) {
    return {.indices = {&s->range.begin, &s->range.end}, .blocks = {&s->body}};
  }
  if (auto* s = statement.As<Lanes>()) {
    return {.indices = {&s->first, &s->active.begin, &s->active.end},
            .blocks = {&s->body}};
  }
  if (auto* s = statement.As<If>()) {
    Parts parts = {.blocks = {&s->body, &s->otherwise}};
    for (Less& less : s->condition) {
      parts.indices.insert(parts.indices.end(), {&less.left, &less.right});
    }
    return parts;
  }
  if (auto* s = statement.As<LetIndex>()) return {.indices = {&s->value}};
  if (auto* s = statement.As<LetValue>()) return {.values = {&s->value}};
  if (auto* s = statement.As<Allocate>()) return {.indices = {&s->offset}};
  if (auto* s = statement.As<Store>())
    return {.values = {&s->target, &s->value}};
  if (auto* s = statement.As<AsyncCopy>()) {
    return {.values = {&s->target, &s->source}};
  }
  if (auto* s = statement.As<TensorCopy>()) {
    Parts parts = {.values = {&s->target}};
    for (Index& index : s->first) parts.indices.push_back(&index);
    return parts;
  }
  if (auto* s = statement.As<Fetch>()) return {.values = {&s->read}};
  return {};
}

void ForEachStatement(Block& block, const std::function<void(Stmt&)>& visit) {
  for (Stmt& statement : block) {
    visit(statement);
    for (Block* inner : PartsOf(statement).blocks) {
      ForEachStatement(*inner, visit);
    }
  }
}

Block MapIndices(Block block,
                 const std::function<Index(const Index&)>& change) {
  Rewriter rewrite = SubscriptRewriter(change);
  ForEachStatement(block, [&](Stmt& statement) {
    const Parts parts = PartsOf(statement);
    for (Index* index : parts.indices) *index = change(*index);
    for (Expr* value : parts.values) *value = rewrite(*value);
  });
  return block;
}

Block Substitute(Block block, const IndexMap& values) {
  return MapIndices(std::move(block), [&](const Index& index) {
    return Substitute(index, values);
  });
}

}  // namespace lamina::ir
