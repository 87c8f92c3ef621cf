#include "passes/stages/sample_early.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "ir/analysis/bounds.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "ir/traverse.h"
#include "passes/stages/stage_queries.h"

namespace lamina::passes {

ir::StagedProgram SampleEarly(ir::StagedProgram staged,
                              const ir::Program& program) {
  std::vector<ir::Stage> early;
  std::vector<ir::Stage> rest;
  // By the stages in `rest`.
  std::set<ir::ReadKey> written;
  std::set<std::string> accessed;
  bool movable = true;  // Until a repeat, or a scalar that it might read.
  for (ir::Stage& stage : staged.step) {
    const std::vector<ir::Expr> reads =
        ir::Collect(Values(stage), ir::Op::kRead);
    const auto is_written = [&](ir::Expr read) {
      return written.contains({read.name(), read.level()});
    };
    const auto is_in_the_way = [&](ir::Expr read) {
      const ir::Field* field = ir::Find(program.fields, read.name());
      return field != nullptr && read.level() == 1 - field->time_order &&
             written.contains({read.name(), 1});
    };
    movable &= stage.kind != ir::Stage::Kind::kHost;
    if (movable && stage.kind == ir::Stage::Kind::kSample &&
        !accessed.contains(stage.outputs[0].target.name()) &&
        std::ranges::none_of(reads, is_written) &&
        std::ranges::any_of(reads, is_in_the_way)) {
      early.push_back(std::move(stage));
      continue;
    }
    for (const ir::Expr read : reads) accessed.insert(read.name());
    for (const ir::Assignment& output : stage.outputs) {
      written.emplace(output.target.name(), output.target.level());
      accessed.insert(output.target.name());
    }
    rest.push_back(std::move(stage));
  }
  std::ranges::move(rest, std::back_inserter(early));
  staged.step = std::move(early);
  return staged;
}

}  // namespace lamina::passes
