#include "tests/extract/evaluate.h"

#include <cmath>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "ir/cluster.h"
#include "ir/expr.h"
#include "ir/program.h"
#include "ir/traverse.h"

namespace lamina::testing {
namespace {

double Noise(ir::Expr leaf) {
  return 0.5 + static_cast<double>(leaf.fingerprint() % 10'007) / 10'007;
}

class Evaluator {
 public:
  // `earlier` evaluates the temporaries.
  Evaluator(std::map<std::string, ir::Expr> temporaries, Evaluator* earlier)
      : temporaries_(std::move(temporaries)), earlier_(earlier) {}

  void Write(ir::Expr target, double value) {
    written_[target] = value;
    known_.clear();
  }

  double At(ir::Expr e, const ir::Offset& point) {
    if (const auto found = known_[e].find(point); found != known_[e].end()) {
      return found->second;
    }
    const double value = Compute(e, point);
    known_[e][point] = value;
    return value;
  }

 private:
  double Compute(ir::Expr e, ir::Offset point) {
    if (e.IsConstant()) return e.value();
    if (e.op() == ir::Op::kRead && temporaries_.contains(e.name())) {
      return earlier_->At(temporaries_.at(e.name()),
                          ir::Shift(e, point).offset());
    }
    if (e.operands().empty()) {
      const ir::Expr sample = ir::Shift(e, point);
      return written_.contains(sample) ? written_.at(sample) : Noise(sample);
    }
    if (e.op() == ir::Op::kStencil) {
      double sum = 0;
      point[e.axis()] += e.stencil().first;
      for (const double weight : e.stencil().weights) {
        sum += weight * At(e.operand(0), point);
        ++point[e.axis()];
      }
      return sum / std::pow(Noise(ir::Spacing(e.axis())),
                            e.stencil().order.value_or(0));
    }
    std::vector<ir::Expr> operands = e.operands();
    for (ir::Expr& operand : operands) {
      operand = ir::Constant(At(operand, point));
    }
    return ir::Make(e.op(), std::move(operands)).value();
  }

  std::map<std::string, ir::Expr> temporaries_;
  Evaluator* earlier_;
  ir::ExprMap<double> written_;
  ir::ExprMap<std::map<ir::Offset, double>> known_;
};

}  // namespace

std::vector<double> EvaluateAtAPoint(const ir::Cluster& cluster) {
  // One evaluator for each producer, which knows only those before it.
  std::vector<Evaluator> producers;
  producers.reserve(cluster.producers.size());
  std::map<std::string, ir::Expr> temporaries;
  Evaluator* earlier = nullptr;
  for (const std::vector<ir::Temporary>& producer : cluster.producers) {
    earlier = &producers.emplace_back(temporaries, earlier);
    for (const auto& [name, value] : producer) temporaries.emplace(name, value);
  }
  Evaluator consumer(temporaries, earlier);
  std::vector<double> values;
  for (const ir::Equation& equation : cluster.equations) {
    values.push_back(consumer.At(equation.value, {}));
    consumer.Write(equation.target, values.back());
  }
  return values;
}

}  // namespace lamina::testing
