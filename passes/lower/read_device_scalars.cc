#include "passes/lower/read_device_scalars.h"

#include <string>
#include <utility>

#include "ir/device_scalars.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/module.h"
#include "ir/stage.h"
#include "ir/statement.h"
#include "passes/lower/find_arguments.h"

namespace lamina::passes {

ir::Function ReadDeviceScalars(ir::Function function,
                               const ir::Module& module) {
  if (function.phase != ir::Function::Phase::kStep ||
      !module.target.has_costly_launches() || module.program.reductions.empty())
    return function;
  ir::Block body;
  for (const std::string& name : FindArguments(function, module).scalars) {
    if (module.HasAllocation(ir::OnDevice(name)))
      body.push_back(
          {ir::LetValue{name, ir::Read(ir::OnDevice(name), 0, {0})}});
  }
  Append(body, std::move(function.body));
  ir::Condition runs;
  if (module.HasAllocation(std::string(ir::kStopFlag))) {
    const ir::Index flag = ir::Index::Lookup(ir::kStopFlag, 0);
    const ir::Index apart = flag - ir::CurrentStep() - 1;
    runs = {{Min(flag, Max(apart, -apart)), 1}};
  }
  function.body = ir::Guarded(runs, std::move(body));
  return function;
}

}  // namespace lamina::passes
