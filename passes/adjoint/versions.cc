#include "passes/adjoint/versions.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "ir/accesses.h"
#include "ir/analysis/bounds.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/traverse.h"

namespace lamina::passes::adjoint {
namespace {

using Names = std::set<std::string>;

std::optional<ir::ReadKey> Written(const ir::Statement& statement) {
  if (const ir::Expr* target = ir::GridTarget(statement))
    return ir::ReadKey{target->name(), target->level()};
  if (const auto* reduce = std::get_if<ir::Reduce>(&statement))
    return ir::ReadKey{reduce->name, 0};
  return std::nullopt;
}

// It follows runtime/interpreter/step.cc, which defines when levels move.
class Numberer {
 public:
  explicit Numberer(const ir::Program& program)
      : program_(program), statements_(program.statements) {}

  Versions Run() && {
    const Names constant = ir::ConstantFields(program_);
    const Names written =
        ir::AdvancedFields(statements_, 0, statements_.size());
    Names unwritten;
    for (const ir::Field& field : program_.fields) {
      if (constant.contains(field.name)) continue;
      for (int level = Oldest(field.name); level <= 0; ++level)
        Renew({field.name, level});
    }
    for (const ir::Reduction& reduction : program_.reductions)
      Renew({reduction.name, 0});
    result_.entries = current_;
    for (const ir::Field& field : program_.fields) {
      if (field.time_order == 0) continue;
      Restart({field.name});
      if (!written.contains(field.name)) unwritten.insert(field.name);
    }
    result_.step = Block(0, statements_.size(), unwritten, -1);
    for (const auto& [key, entry] : result_.entries)
      result_.exits[key] = current_.at(key);
    return std::move(result_);
  }

 private:
  int Oldest(const std::string& field) const {
    return std::min(0, 1 - ir::Find(program_.fields, field)->time_order);
  }

  int Renew(const ir::ReadKey& key) {
    result_.names.push_back(key.first);
    return current_[key] = static_cast<int>(result_.names.size()) - 1;
  }

  void Restart(const Names& fields) {
    for (const std::string& name : fields)
      current_[{name, 1}] = current_.at({name, 0});
  }

  void Advance(const std::string& name) {
    for (int level = Oldest(name); level <= 0; ++level)
      current_[{name, level}] = current_.at({name, level + 1});
  }

  VersionMap Reads(const ir::Statement& statement) const {
    VersionMap reads;
    std::vector<ir::Expr> values;
    if (const ir::Expr* value = ir::GridValue(statement))
      values.push_back(*value);
    if (const auto* nest = std::get_if<ir::Nest>(&statement)) {
      for (const ir::Nest::Update& update : nest->body)
        values.push_back(update.value);
    }
    for (const ir::Expr e : ir::PostOrder(values)) {
      if (e.op() != ir::Op::kRead && !ir::IsReduced(e)) continue;
      const auto found =
          current_.find({e.name(), e.op() == ir::Op::kRead ? e.level() : 0});
      if (found != current_.end()) reads.insert(*found);
    }
    return reads;
  }

  std::vector<VersionedStatement> Block(size_t begin, size_t end, Names pending,
                                        int repeat) {
    std::vector<VersionedStatement> block;
    for (size_t i = begin; i < end; ++i) {
      VersionedStatement& node = block.emplace_back(
          VersionedStatement{i, repeat, Reads(statements_[i])});
      if (std::holds_alternative<ir::Repeat>(statements_[i])) {
        i = ir::EndOfRepeat(statements_, i);
        Repeat(node, i, pending);
      } else if (const std::optional<ir::ReadKey> key =
                     Written(statements_[i])) {
        node.replaces = current_.at(*key);
        node.defines = Renew(*key);
        if (key->second == 1) pending.insert(key->first);
      }
    }
    for (const std::string& name : pending) Advance(name);
    return block;
  }

  void Repeat(VersionedStatement& node, size_t end, Names& pending) {
    node.number = repeats_++;
    const Names advanced = ir::AdvancedFields(statements_, node.place, end);
    std::set<ir::ReadKey> keys;
    for (size_t i = node.place; i < end; ++i) {
      for (const auto& [key, version] : Reads(statements_[i])) keys.insert(key);
      if (const auto key = Written(statements_[i])) keys.insert(*key);
    }
    for (const std::string& name : advanced) {
      if (pending.erase(name) > 0) Advance(name);
      keys.erase({name, 1});
      for (int level = Oldest(name); level <= 0; ++level)
        keys.emplace(name, level);
    }
    for (const ir::ReadKey& key : keys)
      node.carried.push_back({.before = current_.at(key), .entry = Renew(key)});
    Restart(advanced);
    node.body = Block(node.place + 1, end, {}, node.number);
    auto carried = node.carried.begin();
    for (const ir::ReadKey& key : keys) {
      carried->exit = current_.at(key);
      carried++->after = Renew(key);
    }
    Restart(advanced);
  }

  const ir::Program& program_;
  const std::vector<ir::Statement>& statements_;
  Versions result_;
  VersionMap current_;
  int repeats_ = 0;
};

}  // namespace

Versions NumberVersions(const ir::Program& program) {
  return Numberer(program).Run();
}

}  // namespace lamina::passes::adjoint
