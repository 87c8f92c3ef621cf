#include "codegen/print_step.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "codegen/prelude/host_clip_text.h"
#include "codegen/prelude/host_exchange_text.h"
#include "codegen/prelude/host_points_text.h"
#include "codegen/prelude/host_reduce_text.h"
#include "codegen/prelude/host_tiled_parts_text.h"
#include "codegen/prelude/host_tiles_text.h"
#include "codegen/print_expr.h"
#include "codegen/writer.h"
#include "ir/accesses.h"
#include "ir/boundary.h"
#include "ir/expr.h"
#include "ir/module.h"
#include "ir/program.h"
#include "ir/spellings.h"
#include "ir/stage.h"
#include "ir/statement.h"
#include "ir/time_tiles.h"

namespace lamina::codegen {
namespace {

using absl::StrCat;

template <typename Values>
std::string Braced(const Values& values) {
  return StrCat("{", absl::StrJoin(values, ", "), "}");
}

std::string Braced(const ir::Halo& halo) {
  std::array<std::string, ir::kMaxAxes> sides;
  for (int axis = 0; axis < ir::kMaxAxes; ++axis)
    sides[axis] = Braced(std::array{halo.before[axis], halo.after[axis]});
  return Braced(sides);
}

class SequencePrinter {
 public:
  SequencePrinter(const ir::Module& module,
                  const std::vector<std::string>& kernels, ExprPrinter& print,
                  Writer& out)
      : module_(module),
        kernels_(kernels),
        print_(print),
        out_(out),
        distributed_(module.target.distributed) {}

  void Print() {
    if (!module_.tables.empty()) out_.Paste(kHostPointsText);
    if (!module_.program.reductions.empty()) out_.Paste(kHostReduceText);
    if (module_.tiles || distributed_) out_.Paste(kHostClipText);
    if (distributed_) out_.Paste(kHostExchangeText);
    PrintDefaults();
    if (module_.tiles) PrintTiles(*module_.tiles);
    PrintStep();
    PrintPrepare();
  }

 private:
  int Number(const std::string& name) const {
    return BufferNumber(module_, name);
  }

  std::string Launcher(const ir::Launch& launch) const {
    return "run_" + kernels_[launch.function];
  }

  // With a comma after it; nothing for a kernel that sweeps the grid.
  std::string Places(const ir::TimeTiles::Points& points) const {
    if (points.order.empty()) return "";
    return StrCat(
        "{", Number(points.order), ", {", Number(points.indices[0]), ", ",
        points.indices.size() > 1 ? Number(points.indices[1]) : -1, "}, ",
        points.taps, points.injects ? ", true}, " : ", false}, ");
  }

  std::string TransferText(const ir::Transfer& transfer) const {
    const ir::Program& program = module_.program;
    const ir::Field& field = *ir::Find(program.fields, transfer.name);
    std::array<int, ir::kMaxAxes> dimensions = {-1, -1, -1};
    std::array<std::string_view, ir::kMaxAxes> wraps = {"false", "false",
                                                        "false"};
    int dimension = 0;
    for (const int axis : ir::AxesOf(field, program.grid)) {
      dimensions[axis] = dimension++;
      if (field.outside[axis][0] == ir::Outside::kPeriodic)
        wraps[axis] = "true";
    }
    return StrCat("{", Number(field.name), ", ", transfer.level, ", ",
                  Braced(dimensions), ", ", Braced(transfer.halo), ", ",
                  Braced(transfer.corners), ", ", Braced(wraps), "}");
  }

  void PrintExchange(const ir::Action& action) {
    out_.Open("static const transfer halos[] =");
    for (const ir::Transfer& transfer : action.transfers)
      out_.Line(TransferText(transfer), ",  // ", transfer.name);
    out_.Close(";");
    out_.Line("LAMINA_TRY(begin_exchange(s, halos));");
    if (!action.overlaps) out_.Line("LAMINA_TRY(end_exchange(s));");
  }

  void PrintReduce(const ir::Action& action) {
    ir::Condition any;
    for (const ir::Range& range : action.box)
      any.push_back({range.begin, range.end});
    out_.Line("const bool any = ", print_.Condition(any), ";");
    out_.Line(
        out_.List(
            StrCat("LAMINA_TRY(finish_reduction<",
                   TypeName(module_.program.type), ">("),
            {"s",
             "LAMINA_" + absl::AsciiStrToUpper(
                             ir::kReduceNames[static_cast<int>(action.op)]),
             StrCat(Number(action.totals)),
             print_.Integer(action.box.back().begin),
             StrCat("any ? ", print_.Integer(action.box.back().end), " : 0"),
             StrCat(Number(action.name)),
             print_.Value(ir::Reduced(action.name))}),
        "));");
    out_.Line("bind_step(n, s.v);");
  }

  void PrintAction(const ir::Action& action) {
    using Kind = ir::Action::Kind;
    const std::string due =
        action.every > 1 ? StrCat("n % ", action.every, " == 0") : "";
    switch (action.kind) {
      case Kind::kRepeat:
        ++depth_;
        out_.Open("for (i64 left", depth_, " = whole(",
                  print_.Value(ir::Symbol(action.name)), "); left", depth_,
                  " > 0; --left", depth_, ")");
        out_.Line("LAMINA_TRY(poll(s));");
        return;
      case Kind::kEndRepeat:
        --depth_;
        out_.Close();
        return;
      case Kind::kStop:
        out_.Line("if (", due, due.empty() ? "" : " && ",
                  print_.Value(ir::Symbol(action.name)), " != 0) ",
                  depth_ == 0 ? "outcome = LAMINA_STOPPED;"
                              : StrCat("left", depth_, " = 1;"));
        return;
      case Kind::kAdvance:
        out_.Line("++s.buffers[", Number(action.name), "].turns;  // ",
                  action.name);
        return;
      default:
        break;
    }
    if (due.empty()) {
      out_.Open();
    } else {
      out_.Open("if (", due, ")");
    }
    if (action.kind == Kind::kReduce) {
      PrintReduce(action);
    } else if (action.kind == Kind::kExchange) {
      PrintExchange(action);
    } else {
      out_.Line("LAMINA_TRY(add_row<", TypeName(module_.program.type), ">(s, ",
                Number(action.name), "));");
    }
    out_.Close();
  }

  // `tiles` are those of `block`, and have done the box `s.inner`.
  void PrintBlock(const ir::Block& block,
                  const ir::TimeTiles* tiles = nullptr) {
    for (size_t i = 0; i < block.size(); ++i) {
      if (const auto* action = block[i].As<ir::Action>()) {
        PrintAction(*action);
        continue;
      }
      const ir::Launch& launch = *block[i].As<ir::Launch>();
      const ir::Stage& stage = module_.functions[launch.function].kernel.stage;
      if (tiles != nullptr) {
        const auto& [lag, points] = tiles->kernels[i];
        out_.Line("LAMINA_TRY(run_rest(s, shrunk(s.inner, ", lag[0], ", ",
                  lag[1], "), ", Places(points), Launcher(launch), "));");
      } else if (distributed_ && stage.kind == ir::Stage::Kind::kGrid) {
        out_.Line("LAMINA_TRY(run_rest(s, {}, ", Launcher(launch), "));");
      } else {
        out_.Line("LAMINA_TRY(", Launcher(launch), "(s));");
      }
      if (depth_ == 0) continue;
      out_.Line("s.passes[", launch.function, "] += ",
                stage.every > 1 ? StrCat("n % ", stage.every, " == 0;") : "1;");
    }
  }

  void PrintTiles(const ir::TimeTiles& tiles) {
    out_.Line("#define LAMINA_TIME_TILES");
    out_.Line("constexpr i64 kTileSteps = ", tiles.steps, ";");
    out_.Line("constexpr i64 kTileSize[] = ", Braced(tiles.size), ";");
    out_.Line("constexpr i64 kTileSlope[] = ", Braced(tiles.slope), ";");
    out_.Line("constexpr i64 kTileCacheBytes = ", tiles.cache_bytes, ";\n");
    out_.Paste(kHostTilesText);
    out_.Open("int run_tile(state& s, i64 n, const box& t)");
    out_.Line("bind_step(n, s.v);");
    for (size_t i = 0; i < tiles.kernels.size(); ++i) {
      const auto& [lag, points] = tiles.kernels[i];
      const auto* launch = module_.step[i].As<ir::Launch>();
      if (launch == nullptr) continue;
      out_.Line("LAMINA_TRY(", points.order.empty() ? "run_box" : "run_points",
                "(s, lagging(s, t, ", lag[0], ", ", lag[1], "), ",
                Places(points), Launcher(*launch), "));");
    }
    out_.Line("return LAMINA_OK;");
    out_.Close("\n");
    if (!distributed_) return;
    const ir::Halo& halo = module_.halo;
    out_.Line("#define LAMINA_TILED_PARTS");
    out_.Line("constexpr i64 kWidestHalo[] = {",
              std::max(halo.before[0], halo.after[0]), ", ",
              std::max(halo.before[1], halo.after[1]), "};");
    out_.Line("int run_step(state& s, i64 n);\n");
    out_.Paste(kHostTiledPartsText);
  }

  void PrintStep() {
    out_.Open("int run_step(state& s, i64 n)");
    if (module_.tiles && !distributed_) {
      out_.Line("return run_tile(s, n, kWholeGrid);");
    } else {
      out_.Line("[[maybe_unused]] values& v = s.v;");
      out_.Line("int outcome = LAMINA_OK;");
      out_.Line("bind_step(n, s.v);");
      PrintBlock(module_.step, module_.tiles ? &*module_.tiles : nullptr);
      out_.Line("return outcome;");
    }
    out_.Close("\n");
  }

  void PrintDefaults() {
    out_.Open(
        "int run_default([[maybe_unused]] state& s, [[maybe_unused]] int "
        "buffer)");
    for (const ir::Module::Default& value : module_.defaults) {
      if (value.body.empty()) continue;
      out_.Open("if (buffer == ", Number(value.name), ")");
      PrintBlock(value.body);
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
      out_.Line(
          "LAMINA_TRY(locate_points<", TypeName(program.type), ">(s, setup, {",
          ir::Find(program.points, table.points) - program.points.data(), ", ",
          program.grid.axes, ", ", table.axis,
          table.staggered ? ", true, " : ", false, ", table.taps, ", ",
          kRules[static_cast<int>(table.beyond)], ", ", Braced(table.mirrors),
          ", ", Number(table.indices), ", ", Number(table.weights), "}));");
    }
    for (int i = 0; module_.tiles && i < module_.tiles->kernels.size(); ++i) {
      const std::string places = Places(module_.tiles->kernels[i].points);
      if (places.empty()) continue;
      out_.Line("LAMINA_TRY(sort_points(s, ",
                places.substr(0, places.rfind(',')), "));");
    }
    PrintBlock(module_.prepare);
    out_.Line("return LAMINA_OK;");
    out_.Close("\n");
  }

  const ir::Module& module_;
  const std::vector<std::string>& kernels_;
  ExprPrinter& print_;
  Writer& out_;
  const bool distributed_;
  int depth_ = 0;  // Of the repeats that are open.
};

}  // namespace

int BufferNumber(const ir::Module& module, const std::string& name) {
  const auto found = std::ranges::find_if(
      module.allocations,
      [&](const ir::Allocation& a) { return a.buffer.name == name; });
  return static_cast<int>(found - module.allocations.begin());
}

void PrintSequences(const ir::Module& module,
                    const std::vector<std::string>& kernels, ExprPrinter& print,
                    Writer& out) {
  SequencePrinter(module, kernels, print, out).Print();
}

}  // namespace lamina::codegen
