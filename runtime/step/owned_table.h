// A table that was made in this process.
#ifndef LAMINA_RUNTIME_STEP_OWNED_TABLE_H_
#define LAMINA_RUNTIME_STEP_OWNED_TABLE_H_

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
