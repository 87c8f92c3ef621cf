#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ir/expr_printer.h"
#include "ir/plan.h"
#include "ir/print.h"
#include "ir/scalar_type.h"
#include "ir/spellings.h"

namespace lamina::ir {
namespace {

std::string Value(const std::string& name) { return name; }
std::string Value(int64_t number) { return absl::StrCat(number); }
std::string Value(bool flag) { return flag ? "True" : "False"; }
std::string Value(const Layout& layout) { return LayoutSource(layout); }
std::string_view Value(ScalarType type) { return Name(type); }
std::string_view Value(CacheStrategy strategy) {
  return kCacheStrategyNames[static_cast<int>(strategy)];
}
std::string_view Value(MemorySpace space) {
  return kMemorySpaceNames[static_cast<int>(space)];
}
std::string_view Value(CopyKind kind) {
  return kCopyKindNames[static_cast<int>(kind)];
}
std::string Value(const std::vector<std::string>& names) {
  return names.size() == 1 ? names[0] : TupleSource(names);
}

std::string Names(const std::vector<IndexName>& names) {
  return absl::StrJoin(names, ", ", [](std::string* text, const auto& name) {
    *text += name.value;
  });
}

std::string Line(const Split& split) {
  return absl::StrCat(split.inner.value, " = split(", split.index.value, ", ",
                      split.in_vectors ? "vectors=" : "", split.size.value,
                      ")");
}

std::string Line(const Reorder& reorder) {
  return absl::StrCat("reorder(", Names(reorder.order), ")");
}

std::string Line(const Mark& mark) {
  return absl::StrCat(kMarkNames[static_cast<int>(mark.kind)], "(",
                      Names(mark.indices), ")");
}

std::string Line(const Bind& bind) {
  return absl::StrCat("bind(", bind.index.value, ", ",
                      kGpuAxisNames[static_cast<int>(bind.axis.value)], ")");
}

std::string Line(const CacheRequest& cache) {
  std::string text = absl::StrCat(
      cache.name.value, cache.name.value.empty() ? "" : " = ", "cache(",
      cache.source.value, LevelSource(cache.source_level));
  const auto add = [&text](std::string_view keyword, const auto& argument) {
    if (!argument) return;
    absl::StrAppend(&text, ", ", keyword, "=", Value(argument->value));
  };
  add("index", cache.index);
  add("trigger_index", cache.trigger_index);
  add("layout", cache.layout);
  add("level", cache.level);
  add("trigger_level", cache.trigger_level);
  add("max_elements", cache.max_elements);
  add("element_type", cache.element_type);
  add("strategy", cache.strategy);
  add("thrifty", cache.thrifty);
  add("location", cache.location);
  add("double_buffer", cache.double_buffer);
  add("double_buffer_location", cache.double_buffer_location);
  add("vectorize", cache.vectorize);
  add("reads", cache.reads);
  add("rolling", cache.rolling);
  add("copy", cache.copy);
  return text + ")";
}

std::string Line(const Prefetch& prefetch) {
  return absl::StrCat("prefetch(", prefetch.index.value,
                      ", distance=", prefetch.distance.value, ")");
}

std::string Line(const Distribute& distribute) {
  return absl::StrCat("distribute(", distribute.index.value, ")");
}

std::string Line(const Occupancy& occupancy) {
  return absl::StrCat("occupancy(", occupancy.blocks.value, ")");
}

std::string Line(const Skew& skew) {
  std::string text = absl::StrCat("skew(steps=", skew.steps.value);
  if (skew.x) absl::StrAppend(&text, ", x=", skew.x->value);
  if (skew.y) absl::StrAppend(&text, ", y=", skew.y->value);
  if (skew.cache_bytes)
    absl::StrAppend(&text, ", cache_bytes=", skew.cache_bytes->value);
  return text + ")";
}

}  // namespace

std::string ToSource(const Directive& directive) {
  return std::visit([](const auto& value) { return Line(value); }, directive);
}

std::string ToSource(const Plan& plan) {
  std::string text = absl::StrCat("plan ", plan.subject.value);
  if (plan.target) {
    absl::StrAppend(&text, "(target=",
                    kTargetKindNames[static_cast<int>(*plan.target)], ")");
  }
  text += " {\n";
  for (Directive directive : plan.directives) {
    auto* cache = std::get_if<CacheRequest>(&directive);
    if (cache != nullptr && plan.backward) cache->source_level *= -1;
    absl::StrAppend(&text, "  ", ToSource(directive), "\n");
  }
  return text + "}";
}

}  // namespace lamina::ir
