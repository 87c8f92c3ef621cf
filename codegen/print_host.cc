#include "codegen/print_host.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "codegen/names.h"
#include "codegen/prelude/host_cpu_text.h"
#include "codegen/prelude/host_gpu_text.h"
#include "codegen/prelude/host_program_text.h"
#include "codegen/prelude/host_state_text.h"
#include "codegen/prelude/host_tensors_text.h"
#include "codegen/prelude/host_tiles_text.h"
#include "codegen/print_expr.h"
#include "codegen/print_kernel.h"
#include "codegen/print_values.h"
#include "codegen/writer.h"
#include "ir/expr.h"
#include "ir/half_float.h"
#include "ir/index.h"
#include "ir/module.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/stage.h"
#include "ir/statement.h"
#include "ir/time_tiles.h"

namespace lamina::codegen {
namespace {

using absl::StrCat;
using ir::Index;
using Role = ir::Buffer::Role;

// The bits of the exponents in 8 bytes of values.
std::string ExponentMask(ir::ScalarType type) {
  uint64_t mask = ((uint64_t{1} << ExponentBits(type)) - 1)
                  << FractionBits(type);
  for (int bits = 8 * Bytes(type); bits < 64; bits *= 2) mask |= mask << bits;
  return StrCat("0x", absl::Hex(mask));
}

class HostPrinter {
 public:
  HostPrinter(const ir::Module& module, const std::vector<std::string>& kernels,
              Writer& out)
      : module_(module),
        kernels_(kernels),
        out_(out),
        gpu_(module.target.is_gpu()),
        print_(ir::ScalarType::kFloat64, names_, "v.") {}

  void Print() {
    PrintConstants();
    PrintDefaultSetup(module_.program, out_);
    PrintValues(module_, print_, out_);
    out_.Paste(gpu_ ? kHostGpuText : kHostCpuText);
    out_.Paste(kHostStateText);
    if (module_.HasTensorMaps()) out_.Paste(kHostTensorsText);
    PrintBuffers();
    for (int i = 0; i < module_.functions.size(); ++i) PrintLauncher(i);
    PrintDefaults();
    if (module_.tiles) {
      PrintTiledStep(*module_.tiles);
    } else {
      out_.Open("int run_step(state& s, i64 n)");
      out_.Line("bind_step(n, s.v);");
      PrintLaunches(module_.step);
      out_.Close("\n");
    }
    PrintPrepare();
    out_.Paste(kHostProgramText);
  }

 private:
  int BufferNumber(const std::string& name) const {
    const auto found = std::ranges::find_if(
        module_.allocations,
        [&](const ir::Allocation& a) { return a.buffer.name == name; });
    return static_cast<int>(found - module_.allocations.begin());
  }

  template <typename Indices>
  std::string Braced(const Indices& indices) {
    return StrCat("{",
                  absl::StrJoin(indices, ", ",
                                [this](std::string* out, const Index& i) {
                                  *out += print_.Integer(i);
                                }),
                  "}");
  }

  void PrintConstants() {
    out_.Line("constexpr int kBufferCount = ", module_.allocations.size(), ";");
    out_.Line("constexpr int kKernelCount = ", kernels_.size(), ";");
    out_.Line("constexpr bool kHasPoints = ",
              module_.program.points.empty() ? "false;" : "true;");
    if (module_.tiles)
      out_.Line("constexpr i64 kUnbounded = ", ir::kUnbounded, ";");
    std::vector<std::string> names, addresses;
    for (const std::string& kernel : kernels_) {
      names.push_back(Quoted(kernel));
      addresses.push_back("(const void*)" + kernel);
    }
    names.emplace_back("nullptr");
    out_.Line(out_.List("const char* const kKernelNames[] = {", names), "};");
    if (gpu_) {
      out_.Line("#ifdef __CUDACC__");
      out_.Line(out_.List("const void* const kKernels[] = {", addresses), "};");
      out_.Line("#endif");
    }
    out_.Line();
  }

  void PrintBuffers() {
    out_.Open("void describe_buffers(state& s)");
    out_.Line("[[maybe_unused]] const values& v = s.v;");
    for (int i = 0; i < module_.allocations.size(); ++i) {
      const auto& [buffer, extents, storage, origin] = module_.allocations[i];
      std::vector<Index> strides, before, after;
      for (int axis = 0; axis < extents.size(); ++axis) {
        strides.push_back(storage.axes[axis].stride);
        before.emplace_back(buffer.on_grid() ? module_.halo.before[axis] : 0);
        after.emplace_back(buffer.on_grid() ? module_.halo.after[axis] : 0);
      }
      const bool declared = buffer.role == Role::kField ||
                            buffer.role == Role::kArray ||
                            buffer.role == Role::kPointValues;
      if (!declared) out_.Comment(buffer.name);
      out_.Line(
          out_.List(
              StrCat("s.buffers[", i, "] = {"),
              {declared ? Quoted(buffer.name) : "nullptr", StrCat(buffer.slots),
               print_.Integer(origin), print_.Integer(storage.elements),
               StrCat("{nullptr, ", Bytes(buffer.type), ", ", extents.size()),
               Braced(extents), "{}", Braced(strides), Braced(before),
               Braced(after) + "}", "{}", ExponentMask(buffer.type)}),
          "};");
    }
    for (const ir::Function& function : module_.functions) {
      if (function.scratch_bytes == 0) continue;
      out_.Line("s.scratch_bytes = imax(s.scratch_bytes, ",
                print_.Integer(function.scratch_bytes), ");");
    }
    out_.Close("\n");
  }

  void PrintLauncher(int number) {
    const ir::Function& function = module_.functions[number];
    std::vector<std::string> arguments;
    if (gpu_) {
      arguments = {"s.host", StrCat(number),
                   StrCat("{", Braced(function.blocks), ", {",
                          absl::StrJoin(function.threads, ", "), "}, ",
                          function.shared_bytes, "}")};
    }
    for (const ir::Pointer& pointer : function.pointers) {
      arguments.push_back(StrCat("(", PointerType(pointer, module_),
                                 ")s.address(", pointer.allocation, ", ",
                                 pointer.level, ")"));
    }
    for (const std::string& name : function.integers) {
      arguments.push_back(StrCat(IntegerType(name, module_), "(",
                                 print_.Integer(Index::Variable(name)), ")"));
    }
    for (const std::string& name : function.scalars) {
      arguments.push_back(StrCat(TypeName(function.kernel.stage.type), "(",
                                 print_.Value(ir::Symbol(name)), ")"));
    }

    out_.Open("int run_", kernels_[number], "(state& s)");
    out_.Line("[[maybe_unused]] const values& v = s.v;");
    out_.Line("if (!(", print_.Condition(function.runs_if),
              ")) return LAMINA_OK;");
    for (int i = 0; i < function.tensor_maps.size(); ++i) {
      const ir::TensorMap& map = function.tensor_maps[i];
      arguments.push_back(StrCat("map", i));
      out_.Line("tensor_map map", i, ";");
      out_.Line("LAMINA_TRY(map_tensor(s, ", map.allocation, ", ", map.level,
                ", ", Braced(map.before), ", ", Braced(map.box), ", map", i,
                "));");
    }
    if (gpu_) {
      out_.Line(out_.List("return launch(", arguments), ");");
    } else {
      std::string work = StrCat(function.work, ".0");
      for (const ir::Less& side : function.runs_if)
        absl::StrAppend(&work, "*(", print_.Integer(side.right - side.left),
                        ")");
      arguments.push_back(StrCat("{threads_for(", work,
                                 ", s.threads), s.scratch, s.scratch_bytes}"));
      if (function.phase == ir::Function::Phase::kStep)
        out_.Line("const stopwatch watch = {s.seconds[", number, "]};");
      out_.Line(out_.List(kernels_[number] + "(", arguments), ");");
      out_.Line("return LAMINA_OK;");
    }
    out_.Close("\n");
  }

  void PrintLaunches(const ir::Block& block) {
    for (const ir::Stmt& statement : block)
      out_.Line("LAMINA_TRY(run_",
                kernels_[statement.As<ir::Launch>()->function], "(s));");
    out_.Line("return LAMINA_OK;");
  }

  std::string Places(const ir::TimeTiles::Points& points) const {
    return StrCat(
        "{", BufferNumber(points.order), ", {", BufferNumber(points.indices[0]),
        ", ", points.indices.size() > 1 ? BufferNumber(points.indices[1]) : -1,
        "}, ", points.taps, "}");
  }

  void PrintTiledStep(const ir::TimeTiles& tiles) {
    int taps = 1;
    for (const ir::TimeTiles::Kernel& kernel : tiles.kernels)
      taps = std::max(taps, kernel.points.taps);
    out_.Line("#define LAMINA_TIME_TILES");
    out_.Line("constexpr i64 kTileSteps = ", tiles.steps, ";");
    out_.Line("constexpr i64 kTileSize[] = ", Braced(tiles.size), ";");
    out_.Line("constexpr i64 kTileSlope[] = ", Braced(tiles.slope), ";");
    out_.Line("constexpr i64 kTileCacheBytes = ", tiles.cache_bytes, ";");
    out_.Line("constexpr i64 kMostTaps = ", taps, ";");
    out_.Line(
        "inline i64 grid_size(const state& s, int axis) { return axis == 0 ? "
        "s.v.size_x : ",
        module_.program.grid.axes > 1 ? "s.v.size_y" : "1", "; }\n");
    out_.Paste(kHostTilesText);
    out_.Open("int run_tile(state& s, i64 n, const tile& t)");
    out_.Line("bind_step(n, s.v);");
    for (int i = 0; i < tiles.kernels.size(); ++i) {
      const auto& [lag, points] = tiles.kernels[i];
      const bool sweeps = points.order.empty();
      out_.Line("LAMINA_TRY(", sweeps ? "run_box" : "run_points",
                "(s, moved_back(t, ", lag[0], ", ", lag[1], "), ",
                sweeps ? "" : Places(points) + ", ", "run_",
                kernels_[module_.step[i].As<ir::Launch>()->function], "));");
    }
    out_.Line("return LAMINA_OK;");
    out_.Close("\n");
  }

  void PrintDefaults() {
    out_.Open(
        "int run_default([[maybe_unused]] state& s, [[maybe_unused]] int "
        "buffer)");
    for (const ir::Module::Default& value : module_.defaults) {
      if (value.body.empty()) continue;
      out_.Open("if (buffer == ", BufferNumber(value.name), ")");
      PrintLaunches(value.body);
      out_.Close();
    }
    out_.Line("return LAMINA_OK;");
    out_.Close("\n");
  }

  void PrintPrepare() {
    constexpr std::array<std::string_view, 3> kRules = {"keep", "skip", "wrap"};
    const ir::Program& program = module_.program;
    out_.Open(
        "int run_prepare([[maybe_unused]] state& s, [[maybe_unused]] const "
        "lamina_setup& setup)");
    for (const ir::PointTable& table : module_.tables) {
      out_.Line("LAMINA_TRY(locate_points<", TypeName(program.type),
                ">(s, setup, ",
                ir::Find(program.points, table.points) - program.points.data(),
                ", ", program.grid.axes, ", ", table.axis,
                table.staggered ? ", true, " : ", false, ", table.taps, ", ",
                kRules[static_cast<int>(table.beyond)], ", ",
                BufferNumber(table.indices), ", ", BufferNumber(table.weights),
                "));");
    }
    for (int i = 0; module_.tiles && i < module_.tiles->kernels.size(); ++i) {
      const ir::TimeTiles::Points& points = module_.tiles->kernels[i].points;
      if (!points.order.empty())
        out_.Line("LAMINA_TRY(sort_points(s, ", Places(points), "));");
    }
    PrintLaunches(module_.prepare);
    out_.Close("\n");
  }

  const ir::Module& module_;
  const std::vector<std::string>& kernels_;
  Writer& out_;
  const bool gpu_;
  Names names_;
  ExprPrinter print_;
};

}  // namespace

void PrintHost(const ir::Module& module,
               const std::vector<std::string>& kernels, Writer& out) {
  HostPrinter(module, kernels, out).Print();
}

}  // namespace lamina::codegen
