#include "codegen/codegen.h"

#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "codegen/make_table.h"
#include "codegen/names.h"
#include "codegen/prelude/cpu_text.h"
#include "codegen/prelude/cuda_host_text.h"
#include "codegen/prelude/device_ops_text.h"
#include "codegen/prelude/gpu_memory_text.h"
#include "codegen/prelude/gpu_parts_text.h"
#include "codegen/prelude/gpu_shared_launches_text.h"
#include "codegen/prelude/gpu_tensors_text.h"
#include "codegen/prelude/gpu_vector_text.h"
#include "codegen/prelude/host_math_text.h"
#include "codegen/prelude/lanes_text.h"
#include "codegen/prelude/narrow_cpu_text.h"
#include "codegen/prelude/narrow_gpu_text.h"
#include "codegen/prelude/narrow_types_text.h"
#include "codegen/prelude/scalars_text.h"
#include "codegen/print_helpers.h"
#include "codegen/print_kernel.h"
#include "codegen/print_merged_launch.h"
#include "codegen/print_table.h"
#include "codegen/writer.h"
#include "ir/kernel.h"
#include "ir/module.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "runtime/abi_text.h"
#include "runtime/step/source_text.h"

namespace lamina::codegen {
namespace {

using absl::StrCat;

std::vector<std::string> KernelSymbols(const ir::Module& module,
                                       std::string_view prefix) {
  std::vector<std::string> symbols;
  std::set<std::string> taken;
  const auto add = [&](const std::string& name) {
    std::string symbol = StrCat(prefix, "_", Identifier(name));
    while (!taken.insert(symbol).second) symbol += "_2";
    symbols.push_back(symbol);
  };
  for (int i = 0; i < module.functions.size(); ++i) {
    const bool leads =
        module.MergedLaunchOf(i) != nullptr && module.Leader(i) == i;
    add(module.functions[i].name() + (leads ? "_and_others" : ""));
  }
  for (const Helper& helper : HelpersOf(module)) add(helper.name);
  return symbols;
}

// Whether a field or a cache holds something other than floats and doubles.
bool HasNarrowTypes(const ir::Module& module) {
  for (const ir::Function& function : module.functions) {
    for (const ir::Cache& cache : function.kernel.caches) {
      if (cache.type != ir::ScalarType::kFloat32 &&
          cache.type != ir::ScalarType::kFloat64)
        return true;
    }
  }
  return std::ranges::any_of(module.program.fields, [](const ir::Field& field) {
    return field.storage.has_value();
  });
}

void PrintKernels(const ir::Module& module,
                  const std::vector<std::string>& symbols, Writer& out) {
  if (HasNarrowTypes(module)) {
    out.Paste(kNarrowTypesText);
    out.Paste(module.target.is_gpu() ? kNarrowGpuText : kNarrowCpuText);
  }
  out.Paste("// ---- Kernels ----\n");
  std::vector<Callee> callees(module.functions.size());
  for (int i = 0; i < module.functions.size(); ++i) {
    callees[i].symbol =
        module.MergedLaunchOf(i) != nullptr ? "part_" + symbols[i] : symbols[i];
    callees[i].arguments = PrintKernel(i, callees[i].symbol, module, out);
  }
  for (const ir::MergedLaunch& launch : module.merged)
    PrintMergedLaunch(launch, symbols[launch.parts.front().function], callees,
                      out);
}

std::string DeviceText(const ir::Module& module,
                       const std::vector<std::string>& symbols,
                       bool may_share_launches = false) {
  Writer out;
  out.Paste(kDeviceOpsText);
  if (may_share_launches) out.Paste(kGpuSharedLaunchesText);
  out.Paste(
      "#define LAMINA_INLINE LAMINA_DEVICE\n#define LAMINA_UNROLL "
      "_Pragma(\"unroll\")\n");
  for (const std::string_view text :
       {kScalarsText, kGpuVectorText, kLanesText, kGpuMemoryText})
    out.Paste(text);
  if (!module.merged.empty()) out.Paste(kGpuPartsText);
  if (module.HasTensorMaps()) out.Paste(kGpuTensorsText);
  PrintKernels(module, symbols, out);
  size_t number = module.functions.size();
  for (const Helper& helper : HelpersOf(module))
    PrintHelper(helper, symbols[number++], out);
  return out.text();
}

// The kernels, and `kEntries`, the list of what runs each.
std::string CpuText(const ir::Module& module,
                    const std::vector<std::string>& symbols) {
  Writer out;
  out.Paste("#include <stdint.h>\n\nnamespace {\nnamespace kernels {\n");
  out.Paste(kHostMathText);
  out.Paste(kScalarsText);
  out.Paste("#define LAMINA_UNROLL _Pragma(\"GCC unroll 16\")\n");
  out.Paste(kLanesText);
  out.Paste(kCpuText);
  PrintKernels(module, symbols, out);
  out.Line("void (*const kEntries[])(void**, const void*) = {");
  for (const std::string& symbol : symbols) out.Line("    run_", symbol, ",");
  out.Paste("    nullptr};\n\n}  // namespace kernels\n}  // namespace");
  return out.text();
}

// The step library, the program's table, and the function that gives both.
std::string HostText(const ir::Module& module,
                     const std::vector<std::string>& symbols,
                     const std::string& stem) {
  const bool gpu = module.target.is_gpu();
  Writer out;
  out.Paste("// ---- The time loop, the same for every program ----\n");
  out.Paste(step::kSourceText);
  out.Paste(
      "// ---- This program's table ----\nnamespace {\nnamespace lamina::step "
      "{\n");
  PrintTable(MakeTable(module, /*embedded=*/true),
             gpu ? "nullptr" : "::kernels::kEntries", out);
  PrintDefaultSetup(module.program, out);
  std::vector<std::string> names, addresses;
  for (int i = 0; i < symbols.size(); ++i) {
    const std::string& symbol = symbols[module.Leader(i)];
    names.push_back(Quoted(symbol));
    addresses.push_back("(const void*)" + symbol);
  }
  names.emplace_back("nullptr");
  out.Line(out.List("const char* const kKernelNames[] = {", names), "};");
  if (gpu) {
    out.Line(out.List("const void* const kKernels[] = {", addresses), "};\n");
    out.Paste(kCudaHostText);
  }
  out.Line("const lamina_program kProgram = MakeProgram<kTable, ",
           gpu ? "cuda_host" : "CpuHost", ", FollowDefaultPaths>(",
           symbols.size(), ", kKernelNames, &kDefaults);");
  out.Paste("\n}  // namespace lamina::step\n}  // namespace\n");
  out.Line("extern \"C\" const lamina_program* ", stem,
           "_program(void) { return &lamina::step::kProgram; }");
  return out.text();
}

template <typename Declaration>
void ListNames(std::string_view title,
               const std::vector<Declaration>& declarations, Writer& out) {
  std::string line(title);
  for (const Declaration& declaration : declarations)
    absl::StrAppend(&line, " ", declaration.name);
  if (!declarations.empty()) out.Comment(line);
}

// A buffer gives only the size of its elements.
void ListHalfFields(const ir::Program& program, Writer& out) {
  for (const ir::ScalarType type :
       {ir::ScalarType::kFloat16, ir::ScalarType::kBfloat16}) {
    std::vector<ir::Field> fields = program.fields;
    std::erase_if(fields,
                  [&](const ir::Field& f) { return f.storage != type; });
    ListNames(StrCat("Stored as ", Name(type), ", with element_bytes 2:"),
              fields, out);
  }
}

std::string HeaderText(const ir::Program& program, const std::string& stem) {
  const std::string guard =
      StrCat("LAMINA_PROGRAM_", absl::AsciiStrToUpper(stem), "_H_");
  Writer out;
  out.Comment(StrCat("The C interface of ", stem,
                     ", generated by Lamina. In order of declaration:"));
  ListNames("  parameters:", program.parameters, out);
  ListNames("  fields:", program.fields, out);
  ListNames("  points:", program.points, out);
  ListNames("  arrays:", program.arrays, out);
  ListNames("  reductions:", program.reductions, out);
  ListNames("  series:", program.series, out);
  ListNames("  attributes:", program.attributes, out);
  std::vector<ir::Parameter> fixed = program.parameters;
  std::erase_if(fixed, std::not_fn(&ir::Parameter::sets_period));
  ListNames("These set an `every` or a `save`, and must keep their defaults:",
            fixed, out);
  ListHalfFields(program, out);
  for (const ir::Field& field : program.fields) {
    if (field.save == 0) continue;
    out.Comment(StrCat(field.name,
                       " holds one frame, which is used at the steps "
                       "that are multiples of ",
                       field.save, "."));
  }
  if (program.backward) out.Comment("Time runs backward.");
  out.Line("#ifndef ", guard, "\n#define ", guard, "\n");
  out.Paste(runtime::kAbiText);
  out.Line("#ifdef __cplusplus\nextern \"C\"\n#endif");
  out.Line("const lamina_program* ", stem, "_program(void);\n");
  out.Line("#endif");
  return out.text();
}

}  // namespace

Source Generate(const ir::Module& module) {
  Source source = {.kernels = KernelSymbols(module, "lamina_kernel"),
                   .table = MakeTable(module)};
  if (module.target.is_gpu()) {
    source.device =
        DeviceText(module, source.kernels, source.table.CanShareLaunches());
  } else {
    source.host =
        CpuText(module, source.kernels) +
        "extern \"C\" const void* const lamina_kernels = kernels::kEntries;\n";
  }
  return source;
}

std::string Source::Text() const {
  Writer out;
  PrintTable(table, "", out);
  return host + device + out.text();
}

std::vector<File> GenerateFiles(const ir::Module& module,
                                std::string_view name) {
  std::string stem = Identifier(name);
  // `lamina_program` is the name of a type.
  if (stem == "lamina") stem += "_generated";
  const std::vector<std::string> symbols =
      KernelSymbols(module, stem + "_kernel");
  const bool gpu = module.target.is_gpu();
  const std::string source = StrCat(
      "// Generated by Lamina. The equations are under \"Kernels\". Build it "
      "with\n//   ",
      gpu ? StrCat("nvcc -std=c++17 -arch=sm_",
                   module.target.compute_capability,
                   " -ftz=true -prec-div=false -c ", stem, ".cu")
          : StrCat("c++ -std=c++17 -O2 -march=native -ffp-contract=fast "
                   "-fno-math-errno -fopenmp -c ",
                   stem, ".cc"),
      "\n#include \"", stem, ".h\"\n\n",
      "// Helpers may be unused, and the table's entries are flat lists.\n",
      gpu ? "#pragma nv_diag_suppress 177\n" : "",
      "#pragma GCC diagnostic ignored \"-Wmissing-braces\"\n"
      "#pragma GCC diagnostic ignored \"-Wunused-function\"\n"
      "#pragma GCC diagnostic ignored \"-Wunused-parameter\"\n"
      "#pragma GCC diagnostic ignored \"-Wunused-variable\"\n\n",
      gpu ? DeviceText(module, symbols) : CpuText(module, symbols), "\n",
      HostText(module, symbols, stem));
  return {{stem + ".h", HeaderText(module.program, stem)},
          {stem + (gpu ? ".cu" : ".cc"), source}};
}

}  // namespace lamina::codegen
