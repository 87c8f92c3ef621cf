// A table that was made in this process.
#ifndef LAMINA_RUNTIME_STEP_OWNED_TABLE_H_
#define LAMINA_RUNTIME_STEP_OWNED_TABLE_H_

#include <algorithm>
#include <string>
#include <vector>

#include "runtime/step/table.h"

namespace lamina::step {

struct OwnedTable {
  Header header = {};
  std::vector<Value> values;
  std::vector<Formula> formulas;
  std::vector<Dimension> dimensions;
  std::vector<Buffer> buffers;
  std::vector<Argument> arguments;
  std::vector<Region> regions;
  std::vector<Kernel> kernels;
  std::vector<Node> nodes;
  std::vector<Reduction> reductions;
  std::vector<Transfer> transfers;
  std::vector<PointTable> point_tables;
  std::vector<Part> parts;
  std::vector<std::string> names;

  // The kernel under whose number this one is launched.
  int Leader(int kernel) const {
    if (kernel >= header.kernel_count) return kernel;
    const Span shared = kernels[kernel].parts;
    return shared.begin < shared.end ? parts[shared.begin].kernel : kernel;
  }

  // Of the launch that has the kernel's number.
  int ArgumentCount(int kernel) const {
    const auto own = [this](int number) {
      return kernels[number].arguments.end - kernels[number].arguments.begin;
    };
    const Span shared = kernels[kernel].parts;
    if (shared.begin == shared.end) return own(kernel);
    const Part& last = parts[shared.end - 1];
    return last.first_argument + own(last.kernel) + 1;
  }

  // Whether the step's launches leave y free to number simulations, and have
  // only small arguments.
  bool CanShareLaunches() const {
    const auto is_flat = [this](const Kernel& k) {
      return !k.in_step || k.parts.begin < k.parts.end ||
             values[k.blocks[1]].integer == 1;
    };
    return header.on_gpu && !header.distributed &&
           std::ranges::all_of(kernels, is_flat) &&
           std::ranges::count(arguments, Argument::kTensorMap,
                              &Argument::kind) == 0;
  }

  // It points into this table and into `name_list`, which it fills.
  Table View(std::vector<const char*>& name_list,
             const CpuKernel* cpu_kernels) const {
    for (const std::string& name : names) name_list.push_back(name.c_str());
    return {header,           values.data(),
            formulas.data(),  dimensions.data(),
            buffers.data(),   arguments.data(),
            regions.data(),   kernels.data(),
            nodes.data(),     reductions.data(),
            transfers.data(), point_tables.data(),
            parts.data(),     name_list.data(),
            cpu_kernels};
  }
};

}  // namespace lamina::step

#endif  // LAMINA_RUNTIME_STEP_OWNED_TABLE_H_
