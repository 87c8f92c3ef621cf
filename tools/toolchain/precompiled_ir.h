// The IR's headers, which most sources include, and the containers of its
// types, which each of those would otherwise instantiate for itself.
#ifndef LAMINA_TOOLS_TOOLCHAIN_PRECOMPILED_IR_H_
#define LAMINA_TOOLS_TOOLCHAIN_PRECOMPILED_IR_H_

#include "ir/accesses.h"
#include "ir/bindings.h"
#include "ir/cluster.h"
#include "ir/diagnostic.h"
#include "ir/field_summary.h"
#include "ir/module.h"
#include "ir/name_supply.h"
#include "ir/stencil.h"
#include "ir/traverse.h"
#include "precompiled.h"

// Nothing here is ever called.
namespace lamina::precompiled {

template <typename T>
void Copy(T& value) {
  T other = std::as_const(value);
  value = std::as_const(other);
  value = T(std::move(other));
}

template <typename T>
void Hold(T& value, std::vector<T>& list, std::optional<T>& maybe,
          absl::StatusOr<T>& result) {
  static_assert(std::ranges::random_access_range<std::vector<T>&>);
  static_assert(std::ranges::random_access_range<const std::vector<T>&>);
  Copy(value);
  Copy(list);
  Copy(maybe);
  Copy(result);
  list = {value};
  list.reserve(1);
  list.push_back(value);
  list.push_back(T(value));
  list.insert(list.end(), list.begin(), list.end());
  for (const T& item : std::as_const(list)) maybe = item;
  result = absl::CancelledError();
  result = T(value);
  value = absl::StatusOr<T>(result).value();
}

template <typename... Types>
void HoldEach() {
  (static_cast<void>(&Hold<Types>), ...);
}

inline void Instantiate(std::set<std::string>& names,
                        std::map<std::string, int>& numbers,
                        const std::string& name) {
  HoldEach<int, int64_t, double, std::string, ir::Expr, ir::Index, ir::Field,
           ir::Statement, ir::Program, ir::Plan, ir::Bindings, ir::Cluster,
           ir::Buffer, ir::Assignment, ir::Stage, ir::StagedProgram, ir::Loop,
           ir::Cache, ir::Kernel, ir::Stmt, ir::Function, ir::Module>();
  Copy(names);
  Copy(numbers);
  names.insert(name);
  names.insert(std::string(name));
  names.insert(names.begin(), names.end());
  names.erase(name);
  numbers[name] = names.contains(name);
}

}  // namespace lamina::precompiled

#endif  // LAMINA_TOOLS_TOOLCHAIN_PRECOMPILED_IR_H_
