#include "passes/extract/run_passes.h"

#include <algorithm>
#include <bitset>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "ir/cluster.h"
#include "ir/diagnostic.h"
#include "ir/expr.h"
#include "ir/name_supply.h"
#include "ir/status_macros.h"
#include "ir/target.h"
#include "passes/extract/choose.h"
#include "passes/extract/context.h"
#include "passes/extract/cost_model.h"
#include "passes/extract/extract_pass.h"
#include "passes/extract/flip.h"
#include "passes/extract/register_probe.h"
#include "passes/extract/report.h"
#include "selectors/grammar.h"
#include "selectors/mode.h"

namespace lamina::passes {
namespace {

using selectors::Pass;

constexpr int kRegisterBytes = 4;
// Each round of `automatic` that misses takes at least this much more of the
// remaining work than the one before, which bounds the assembler's runs.
constexpr double kShareStep = 0.25;

std::bitset<ir::kMaxAxes> AxesOf(const Pass& pass) {
  std::bitset<ir::kMaxAxes> axes;
  for (const selectors::Entry& entry : pass.selector.entries) {
    for (const selectors::Atom& atom : entry) axes.set(atom.axis);
  }
  return axes;
}

std::string Needs(const ir::KernelResources& resources) {
  return absl::StrCat(
      "needs ", resources.registers, " registers",
      resources.spill_bytes > 0
          ? absl::StrCat(" and spills ", resources.spill_bytes, " bytes")
          : "");
}

// The share of what the consumer holds that does not fit in `limit` registers.
double Excess(const ir::KernelResources& resources, int limit) {
  const double held =
      resources.registers +
      static_cast<double>(resources.spill_bytes) / kRegisterBytes;
  return 1 - std::min(limit, resources.registers) / held;
}

class Runner {
 public:
  Runner(const ClusterJob& job, const ExtractionContext& context,
         const RegisterProbe& probe, ir::NameSupply& names)
      : job_(job), context_(context), probe_(probe), names_(names) {}

  absl::StatusOr<ExtractedCluster> Run() && {
    cluster_.equations = job_.equations;
    if (job_.flip) Flip();
    report_.before = EstimateCluster(cluster_, context_);
    if (job_.mode == nullptr) {
      RunDefault();
    } else {
      report_.mode = ToString(job_.mode->value);
      for (const Pass& pass : job_.mode->value.passes) {
        LAMINA_RETURN_IF_ERROR(RunPass(pass));
      }
    }
    report_.consumer = cluster_.equations;
    return ExtractedCluster{.cluster = std::move(cluster_),
                            .report = std::move(report_),
                            .warnings = std::move(warnings_)};
  }

 private:
  void Flip() {
    cluster_.equations = FlipStencils(
        job_.equations,
        AxesOf(job_.mode == nullptr ? Pass{}
                                    : job_.mode->value.passes.front()));
    report_.flipped = ValuesOf(cluster_.equations) != ValuesOf(job_.equations);
  }

  void RunDefault() {
    selectors::Mode mode;
    while (mode.passes.size() < selectors::kMaxPasses) {
      Extraction extraction = Try({.goal = Goal::kGain});
      if (extraction.temporaries.empty()) break;
      mode.passes.push_back({.type = Pass::Type::kAny});
      Begin(mode.passes.back());
      Accept(std::move(extraction));
    }
    if (mode.passes.empty()) {
      mode.passes.push_back({.type = Pass::Type::kUnsplit});
    }
    report_.mode = ToString(mode);
    report_.is_default = true;
  }

  absl::Status RunPass(const Pass& pass) {
    const bool has_threshold = pass.threshold && context_.is_gpu;
    const int limit = pass.threshold.value_or(kDefaultRegisterLimit);
    if (pass.type == Pass::Type::kUnsplit) {
      return has_threshold ? CheckUnsplit(limit) : absl::OkStatus();
    }
    if (pass.type == Pass::Type::kAutomatic) return RunAutomatic(pass, limit);
    std::string measured;
    if (has_threshold) {
      LAMINA_ASSIGN_OR_RETURN(const ir::KernelResources resources, Measure());
      measured = absl::StrCat("the consumer ", Needs(resources),
                              ", and the threshold is ", limit);
      if (resources.registers <= limit) {
        Begin(pass);
        Note(absl::StrCat("skipped: ", measured));
        return absl::OkStatus();
      }
    }
    Begin(pass);
    const bool is_selector = pass.type == Pass::Type::kSelector;
    Accept(Try(is_selector ? ExtractionRequest{.selector = pass.selector}
                           : ExtractionRequest{.goal = Goal::kGain}));
    if (report_.passes.back().temporaries.empty()) return absl::OkStatus();
    cluster_.explicit_mode |= is_selector || has_threshold;
    if (has_threshold) {
      Note(absl::StrCat("before this pass ", measured));
    } else if (pass.threshold) {
      Note("the register threshold is ignored on a CPU");
    }
    return absl::OkStatus();
  }

  absl::Status CheckUnsplit(int limit) {
    LAMINA_ASSIGN_OR_RETURN(const ir::KernelResources resources, Measure());
    if (resources.registers > limit) {
      Warn(absl::StrCat(Needs(resources),
                        ", over the threshold of 1pass:", limit),
           absl::StrCat("1pass never splits; automatic:", limit, " does"));
    }
    return absl::OkStatus();
  }

  // Takes first what pays for its own traffic, then the costliest of the rest.
  absl::Status RunAutomatic(const Pass& pass, int limit) {
    LAMINA_ASSIGN_OR_RETURN(ir::KernelResources resources, Measure());
    Begin(pass);
    double least_share = 0;
    while (resources.registers > limit || resources.spill_bytes > 0) {
      Extraction extraction = Try({.goal = Goal::kGain});
      if (extraction.temporaries.empty()) {
        extraction =
            Try({.share = std::max(Excess(resources, limit), least_share)});
        least_share += kShareStep;
      }
      Note(absl::StrCat("the consumer ", Needs(resources),
                        ", which does not fit the limit of ", limit));
      if (extraction.temporaries.empty()) {
        Accept(std::move(extraction));
        Warn(absl::StrCat("still ", Needs(resources), ", so automatic:", limit,
                          " cannot be met"),
             "nothing is left to extract; raise the threshold, or give the "
             "kernel a plan that holds fewer values");
        return absl::OkStatus();
      }
      Accept(std::move(extraction));
      cluster_.explicit_mode = true;
      LAMINA_ASSIGN_OR_RETURN(resources, Measure());
    }
    Note(absl::StrCat("the consumer ", Needs(resources),
                      ", which fits the limit of ", limit));
    return absl::OkStatus();
  }

  Extraction Try(const ExtractionRequest& request) {
    return Extract(cluster_.equations, request, context_, names_);
  }

  void Begin(const Pass& pass) {
    PassReport report = {.selector = ToString(pass), .after = Current()};
    report_.passes.push_back(std::move(report));
  }

  void Accept(Extraction extraction) {
    for (std::string& note : extraction.notes) Note(std::move(note));
    if (extraction.temporaries.empty()) return;
    PassReport& pass = report_.passes.back();
    pass.temporaries.insert(pass.temporaries.end(),
                            extraction.temporaries.begin(),
                            extraction.temporaries.end());
    cluster_.producers.push_back(std::move(extraction.temporaries));
    cluster_.equations = std::move(extraction.consumer);
    pass.after = EstimateCluster(cluster_, context_);
  }

  void Note(std::string note) {
    report_.passes.back().notes.push_back(std::move(note));
  }

  void Warn(const std::string& fault, const std::string& remedy) {
    warnings_.push_back(ir::UserError(
        job_.mode->where, absl::StrCat("cluster ", job_.number, " ", fault),
        remedy));
  }

  // The figures of the cluster as it now stands.
  Estimate& Current() {
    return report_.passes.empty() ? report_.before
                                  : report_.passes.back().after;
  }

  absl::StatusOr<ir::KernelResources> Measure() {
    if (const auto& known = Current().resources) return *known;
    if (!probe_) {
      return absl::FailedPreconditionError(
          "a register threshold in cire-mode needs the CUDA assembler");
    }
    LAMINA_ASSIGN_OR_RETURN(const ir::KernelResources resources,
                            probe_(cluster_));
    Current().resources = resources;
    return resources;
  }

  const ClusterJob& job_;
  const ExtractionContext& context_;
  const RegisterProbe& probe_;
  ir::NameSupply& names_;
  ir::Cluster cluster_;
  ClusterReport report_;
  std::vector<absl::Status> warnings_;
};

}  // namespace

absl::StatusOr<ExtractedCluster> RunPasses(const ClusterJob& job,
                                           const ExtractionContext& context,
                                           const RegisterProbe& probe,
                                           ir::NameSupply& names) {
  return Runner(job, context, probe, names).Run();
}

}  // namespace lamina::passes
