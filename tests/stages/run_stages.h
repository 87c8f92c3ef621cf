#ifndef LAMINA_TESTS_STAGES_RUN_STAGES_H_
#define LAMINA_TESTS_STAGES_RUN_STAGES_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "ir/bindings.h"
#include "ir/expr.h"
#include "ir/index.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "ir/traverse.h"

namespace lamina::passes {

// Runs a staged program as ir/stage.h defines it, slowly and in float64. An
// access beyond a buffer's reach ends the process, and what the compiler
// computes is NaN until it is written.
class StageRunner {
 public:
  StageRunner(const ir::Program& program, const ir::StagedProgram& staged);

  // The defaults, `prepare`, and every step.
  void Run();
  // An element of a field or an array, at a level up to 0, or of a point set.
  double At(const std::string& name, int level,
            const std::vector<int64_t>& index);

 private:
  struct Storage {
    std::vector<int64_t> begin;
    std::vector<int64_t> extent;
    std::vector<std::vector<double>> slots;
  };

  void Allocate(const ir::Buffer& buffer);
  void FillTable(const ir::PointTable& table);
  void SetScalars();
  void RunStage(const ir::Stage& stage);
  void ForEachPoint(const ir::Stage& stage, size_t dimension,
                    const std::function<void()>& body);
  double& Element(const std::string& name, int level,
                  const std::vector<int64_t>& index);
  double& Element(ir::Expr read);
  int64_t Integer(const ir::Index& index);
  double Real(ir::Expr e);

  const ir::Program& program_;
  const ir::StagedProgram& staged_;
  const ir::Bindings bindings_;
  int64_t step_ = 0;
  std::map<std::string, int64_t> integers_;
  std::map<std::string, double> symbols_;
  std::map<std::string, Storage> storage_;
  ir::ExprMap<double> values_;  // At the current point.
};

}  // namespace lamina::passes

#endif  // LAMINA_TESTS_STAGES_RUN_STAGES_H_
