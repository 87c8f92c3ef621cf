#include "codegen/make_table.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/functional/overload.h"
#include "codegen/formulas.h"
#include "ir/accesses.h"
#include "ir/boundary.h"
#include "ir/device_scalars.h"
#include "ir/expr.h"
#include "ir/half_float.h"
#include "ir/index.h"
#include "ir/kernel.h"
#include "ir/module.h"
#include "ir/program.h"
#include "ir/stage.h"
#include "ir/step.h"
#include "ir/time_tiles.h"
#include "ir/traverse.h"
#include "runtime/step/owned_table.h"
#include "runtime/step/table.h"

namespace lamina::codegen {
namespace {

using ir::Index;
using step::Node;
using Role = ir::Buffer::Role;

// A smaller grid's step takes about as long as the look that would shorten it.
constexpr int kLeastPointsToSkipOnGpu = 1 << 22;

template <typename T>
int Count(const std::vector<T>& list) {
  return static_cast<int>(list.size());
}

class TableMaker {
 public:
  explicit TableMaker(const ir::Module& module)
      : module_(module), program_(module.program), formulas_(module, table_) {}

  step::OwnedTable Make(bool embedded) && {
    for (const ir::Allocation& allocation : module_.allocations)
      AddBuffer(allocation);
    for (const ir::Function& function : module_.functions) AddKernel(function);
    for (const ir::MergedLaunch& launch : module_.merged) AddParts(launch);
    for (const ir::PointTable& t : module_.tables) {
      const auto read = t.as_read.value_or(ir::PointTable::AsRead{});
      table_.point_tables.push_back({ir::PlaceOfPoints(t.points, program_),
                                     t.axis,
                                     t.staggered,
                                     t.taps,
                                     static_cast<int>(t.beyond),
                                     {t.mirrors[0], t.mirrors[1]},
                                     Number(t.indices),
                                     Number(t.weights),
                                     t.consecutive,
                                     t.as_read.has_value(),
                                     read.offset,
                                     read.half,
                                     {read.edges[0], read.edges[1]}});
    }
    for (const auto& [name, body] : module_.defaults)
      table_.buffers[Number(name)].default_value = AddNodes(body);
    step::Header& h = table_.header;
    h.prepare = AddNodes(module_.prepare);
    h.step = AddNodes(module_.step);
    h.on_gpu = module_.target.is_gpu();
    h.distributed = module_.target.distributed;
    h.stops_on_device = module_.HasAllocation(std::string(ir::kStopFlag));
    if (h.stops_on_device) h.stop_flag = Number(std::string(ir::kStopFlag));
    h.direction = program_.backward ? -1 : 1;
    h.has_rows = !program_.points.empty() || !program_.reductions.empty() ||
                 !program_.series.empty();
    MarkSeriesAndPositions();
    if (embedded) h.refused = formulas_.Real(ChangedPeriods());
    h.grid_axes = program_.grid.axes;
    h.buffer_count = Count(table_.buffers);
    h.kernel_count = Count(table_.kernels);
    h.point_table_count = Count(table_.point_tables);
    const bool unasked_on_gpu = h.on_gpu && !program_.options.skip_zeros;
    h.skips = module_.SkipsZeros() && !(unasked_on_gpu && embedded);
    if (unasked_on_gpu) h.least_points_to_skip = kLeastPointsToSkipOnGpu;
    h.lanes = ir::VectorLanes(module_.target, program_.type);
    h.zero_threshold = formulas_.Real(
        ir::Constant(program_.options.zero_threshold.value_or(0)));
    ir::ForEachNode(module_.step, [this](const auto& node, int64_t period) {
      if (node.work() != nullptr)
        table_.kernels[node.work()->function].period = Of(period);
    });
    h.steps = Of(ir::StepCount());
    for (int axis = 0; axis < ir::kMaxAxes; ++axis) {
      const Index before = ir::PadSize(axis, 0), after = ir::PadSize(axis, 1);
      h.axes[axis] = axis >= h.grid_axes
                         ? step::Axis{Of(1), Of(0), Of(1)}
                         : step::Axis{Of(ir::GridSize(axis)),
                                      Of(ir::FirstCell(axis) + before),
                                      Of(before + ir::InnerSize(axis) + after),
                                      Of(before), Of(after)};
    }
    formulas_.Finish();
    return std::move(table_);
  }

 private:
  step::Slot Of(const Index& index) { return formulas_.Integer(index); }
  step::Slot Scalar(const std::string& scalar) {
    return formulas_.Real(ir::Symbol(scalar));
  }
  int Number(const std::string& name) const {
    return module_.AllocationNumber(name);
  }

  void MarkSeriesAndPositions() {
    step::Span& all = table_.header.series;
    for (const ir::Series& series : program_.series) {
      const int buffer = Number(series.name);
      table_.buffers[buffer].row_value = Scalar(series.name);
      all = {all.end == 0 ? buffer : all.begin, buffer + 1};
    }
    for (int i = 0; i < Count(module_.allocations); ++i) {
      const ir::Buffer& buffer = module_.allocations[i].buffer;
      if (buffer.role != Role::kPointTable) continue;
      const std::string points = ir::OwnerOf(buffer.name);
      for (int axis = 0; axis < ir::kMaxAxes; ++axis) {
        if (buffer.name != ir::PositionBuffer(points, axis)) continue;
        table_.buffers[i].positions_of =
            1 + ir::PlaceOfPoints(points, program_);
        table_.buffers[i].axis = axis;
      }
    }
  }

  // How many of the parameters that set periods have left their defaults.
  ir::Expr ChangedPeriods() const {
    ir::Expr count;
    for (const ir::Parameter& p : program_.parameters) {
      if (p.sets_period)
        count = count + ir::Make(ir::Op::kNotEqual,
                                 {ir::Symbol(p.name), ir::Constant(p.value)});
    }
    return count;
  }

  // Above 0 just when `condition` holds.
  static Index Margin(const ir::Condition& condition) {
    Index least = 1;
    for (const auto& [left, right] : condition)
      least = Min(least, right - left);
    return least;
  }

  void AddBuffer(const ir::Allocation& allocation) {
    const auto& [buffer, extents, storage, origin] = allocation;
    const bool is_field = buffer.role == Role::kField;
    const bool evolves = is_field
                             ? !constant_fields_.contains(buffer.name)
                             : buffer.role == Role::kArray && !buffer.read_only;
    const bool constant = is_field || buffer.role == Role::kArray ||
                          buffer.role == Role::kHoisted ||
                          buffer.role == Role::kProfile;
    const bool declared = is_field || buffer.role == Role::kArray ||
                          buffer.role == Role::kPointValues ||
                          buffer.role == Role::kReduction ||
                          buffer.role == Role::kAttribute;
    const ir::Field* field = ir::Find(program_.fields, buffer.name);
    const bool taped = is_field && field->taped;
    table_.buffers.push_back(
        {.name = declared ? Count(table_.names) : -1,
         .use = taped      ? step::Buffer::kOther
                : evolves  ? step::Buffer::kCarried
                : constant ? step::Buffer::kConstant
                           : step::Buffer::kOther,
         .levels = buffer.slots,
         .element_bytes = Bytes(buffer.type),
         .exponent_bits =
             declared || buffer.tracked ? ExponentBits(buffer.type) : 0,
         .tracked = buffer.tracked,
         .period = taped ? static_cast<int>(field->save) : 0,
         .origin = Of(origin),
         .elements = Of(storage.elements),
         .dimensions = {Count(table_.dimensions),
                        Count(table_.dimensions) + Count(extents)}});
    if (declared) table_.names.push_back(buffer.name);
    for (int i = 0; i < extents.size(); ++i) {
      step::Dimension& d = table_.dimensions.emplace_back();
      d.extent = Of(extents[i]);
      d.stride = Of(storage.axes[i].stride);
      if (!is_field && !buffer.on_grid()) continue;
      const int axis = buffer.axes.empty() ? i : buffer.axes[i];
      d.halo_before = Of(module_.halo.before[axis]);
      d.halo_after = Of(module_.halo.after[axis]);
      if (!is_field) continue;
      d.offset = Of(ir::FirstCell(axis) + ir::PadSize(axis, 0));
      d.pad_before = Of(ir::PadSize(axis, 0));
      d.pad_after = Of(ir::PadSize(axis, 1));
      for (int k = 0; k < storage.axes[i].gaps.size(); ++k) {
        d.gap_begin[k] = Of(storage.axes[i].gaps[k].begin);
        d.gap_size[k] = Of(storage.axes[i].gaps[k].size);
      }
    }
  }

  step::Span AddArguments(const ir::Function& function) {
    using A = step::Argument;
    std::vector<A>& all = table_.arguments;
    const int begin = Count(all);
    const ir::IndexMap own(function.launch_integers.begin(),
                           function.launch_integers.end());
    for (const ir::Pointer& pointer : function.pointers)
      all.push_back({A::kPointer, pointer.allocation, pointer.level});
    for (const std::string& name : function.integers)
      all.push_back({module_.IsWide(name) ? A::kInt64 : A::kInt32,
                     Of(Substitute(Index::Variable(name), own))});
    for (const std::string& name : function.scalars)
      all.push_back(
          {Bytes(function.TypeOfScalar(name)) == 4 ? A::kFloat : A::kDouble,
           Scalar(name)});
    for (const ir::TensorMap& map : function.tensor_maps) {
      all.push_back({A::kTensorMap, map.allocation, map.level});
      std::ranges::copy(map.before, all.back().before);
      std::ranges::copy(map.box, all.back().box);
    }
    table_.header.most_arguments =
        std::max(table_.header.most_arguments, Count(all) - begin);
    return {begin, Count(all)};
  }

  // As a halo fill does, or an equation on a region that reads beyond it.
  bool ReadsStoredNeighbours(const ir::Stage& stage) const {
    for (const ir::Assignment& reader : stage.outputs) {
      for (const ir::Expr read : ir::Collect({reader.value}, ir::Op::kRead)) {
        const auto stores_it = [&](const ir::Assignment& output) {
          const ir::Expr target = output.target;
          if (target.name() != read.name() ||
              !module_.HasAllocation(read.name()))
            return false;
          const int slots = table_.buffers[Number(read.name())].levels;
          return (read.level() - target.level()) % slots == 0 &&
                 read.subscripts() != target.subscripts();
        };
        if (std::ranges::any_of(stage.outputs, stores_it)) return true;
      }
    }
    return false;
  }

  // Where it is launched, and what it must watch if it skips zeros.
  void AddSweep(const ir::Function& function, step::Kernel& k) {
    const ir::Stage& stage = function.kernel.stage;
    const bool sweeps =
        stage.wave_reach ||
        (module_.tiles() != nullptr &&
         function.phase == ir::Function::Phase::kStep && !stage.has_points());
    if (!sweeps) return;
    for (int axis = 0; axis < ir::kMaxAxes; ++axis) {
      const ir::Range range =
          axis < Count(stage.box) ? stage.box[axis].range : ir::Range{0, 1};
      k.box.begin[axis] = Of(range.begin);
      k.box.end[axis] = Of(range.end);
    }
    k.box_formulas = formulas_.FinishKernel();
    if (!stage.wave_reach) return;
    std::ranges::copy(*stage.wave_reach, k.reach);
    k.reads_stored_neighbours = ReadsStoredNeighbours(stage);
    k.stores.begin = Count(table_.arguments);
    for (const ir::Pointer& p : function.pointers) {
      if (p.written)
        table_.arguments.push_back(
            {step::Argument::kPointer, p.allocation, p.level});
    }
    k.stores.end = Count(table_.arguments);
  }

  void AddKernel(const ir::Function& function) {
    const ir::Stage& stage = function.kernel.stage;
    step::Kernel k = {.arguments = AddArguments(function),
                      .places = {.order = -1}};
    k.runs = Of(Min(Margin(function.runs_if), Margin(stage.only_if)));
    ir::Expr operations = ir::Constant(static_cast<double>(function.work));
    for (const auto& [begin, end] : function.runs_if) {
      operations = operations * ir::IndexValue(end - begin);
      k.clipped |= end.Uses(ToString(ir::TileRange(0).end)) ||
                   end == ir::TilePoints().end;
    }
    if (!module_.target.is_gpu()) k.operations = formulas_.Real(operations);
    k.scratch_bytes = Of(function.scratch_bytes);
    k.shared_bytes = Of(function.shared_bytes);
    for (int i = 0; i < 3; ++i) {
      k.blocks[i] = Of(function.blocks[i]);
      k.threads[i] = Of(function.threads[i]);
    }
    k.formulas = formulas_.FinishKernel();
    AddSweep(function, k);
    k.regions = {Count(table_.regions),
                 Count(table_.regions) + Count(stage.regions)};
    for (const std::string& name : stage.regions) {
      step::Region& region = table_.regions.emplace_back();
      for (int axis = 0; axis < ir::kMaxAxes; ++axis) {
        const ir::Range range = axis < program_.grid.axes
                                    ? ir::RegionRange(name, axis)
                                    : ir::Range{0, 1};
        region.begin[axis] = Of(range.begin);
        region.end[axis] = Of(range.end);
      }
    }
    k.in_step = function.phase == ir::Function::Phase::kStep;
    k.writes_only_constants =
        std::ranges::all_of(function.pointers, [this](const ir::Pointer& p) {
          return !p.written ||
                 table_.buffers[p.allocation].use == step::Buffer::kConstant;
        });
    table_.kernels.push_back(k);
  }

  // The first argument is the launch's own.
  void AddParts(const ir::MergedLaunch& launch) {
    const step::Span parts = {Count(table_.parts),
                              Count(table_.parts) + Count(launch.parts)};
    int arguments = 1;
    for (const ir::MergedLaunch::Part& part : launch.parts) {
      step::Kernel& kernel = table_.kernels[part.function];
      kernel.parts = parts;
      table_.parts.push_back({part.function, arguments, part.next_step});
      arguments += kernel.arguments.end - kernel.arguments.begin + 1;
    }
    int& most = table_.header.most_merged_arguments;
    most = std::max(most, arguments);
  }

  void SetTiles(const ir::TimeTiles& tiles) {
    const ir::Halo& halo = module_.halo;
    table_.header.tiles = {Of(tiles.steps),
                           {Of(tiles.size[0]), Of(tiles.size[1])},
                           {Of(tiles.slope[0]), Of(tiles.slope[1])},
                           Of(tiles.strip_reach),
                           Of(tiles.cache_bytes),
                           {std::max(halo.before[0], halo.after[0]),
                            std::max(halo.before[1], halo.after[1])}};
    for (int i = 0; i < tiles.kernels.size(); ++i) {
      const auto& [lag, points, follows] = tiles.kernels[i];
      table_.kernels[i].follows = follows;
      std::ranges::copy(lag, table_.kernels[i].lag);
      if (points.order.empty()) continue;
      table_.kernels[i].places = {
          Number(points.order),
          {Number(points.indices[0]),
           points.indices.size() > 1 ? Number(points.indices[1]) : -1},
          points.taps,
          points.injects};
    }
  }

  Node AddExchange(const ir::host::Exchange& exchange) {
    const int begin = Count(table_.transfers);
    for (const auto& [name, level, halo, corners] : exchange.transfers) {
      const ir::Field& field = *ir::Find(program_.fields, name);
      step::Transfer t = {Number(name), level, {-1, -1, -1}};
      int dimension = 0;
      for (const int axis : ir::AxesOf(field, program_.grid)) {
        t.dimensions[axis] = dimension++;
        t.wraps[axis] = field.outside[axis][0] == ir::Outside::kPeriodic;
        t.halo[axis][0] = halo.before[axis];
        t.halo[axis][1] = halo.after[axis];
        t.corners[axis][0] = corners.before[axis];
        t.corners[axis][1] = corners.after[axis];
      }
      table_.transfers.push_back(t);
    }
    return {Node::kExchange, begin, Count(table_.transfers), exchange.overlaps};
  }

  Node AddReduction(const ir::host::Reduce& reduce) {
    ir::Condition any;
    for (const auto& [begin, end] : reduce.box) any.push_back({begin, end});
    const ir::Range& row = reduce.box.back();
    table_.reductions.push_back({static_cast<int>(reduce.op),
                                 Number(reduce.totals), Number(reduce.name),
                                 Of(row.begin),
                                 Of(Max(Margin(any), 0) * row.size()),
                                 formulas_.Real(ir::Reduced(reduce.name))});
    return {Node::kReduce, Count(table_.reductions) - 1};
  }

  step::Span AddNodes(const ir::Step<ir::Launch>& block) {
    namespace host = ir::host;
    const auto make = absl::Overload(
        [&](const host::Repeat& s) {
          return Node{Node::kRepeat, Scalar(s.count), repeats_++};
        },
        [&](const host::Every& s) { return Node{Node::kEvery, Of(s.period)}; },
        [&](const host::Stop& s) {
          const std::string kept = ir::OnDevice(s.condition);
          return module_.HasAllocation(kept)
                     ? Node{Node::kStop, 0, Number(kept), 1}
                     : Node{Node::kStop, Scalar(s.condition)};
        },
        [&](const host::Reduce& s) { return AddReduction(s); },
        [&](const host::Exchange& s) { return AddExchange(s); },
        [&](const host::SumSamples& s) {
          return Node{Node::kSumSamples, Number(s.points)};
        },
        [&](const host::Advance& s) {
          table_.buffers[Number(s.field)].moves_in_repeat = 1;
          return Node{Node::kAdvance, Number(s.field)};
        },
        // Tiles are cut outside the step, so within it this is a plain block.
        [&](const host::Tile& s) {
          SetTiles(s);
          return Node{Node::kEvery, Of(1)};
        });
    const int begin = Count(table_.nodes);
    for (const ir::StepNode<ir::Launch>& node : block) {
      const int place = Count(table_.nodes);
      table_.nodes.push_back(
          node.work() != nullptr
              ? Node{Node::kLaunch, node.work()->function}
              : std::visit(make, std::get<host::Statement>(node.node)));
      const int end = AddNodes(node.body).end;
      table_.nodes[place].end = end;
    }
    return {begin, Count(table_.nodes)};
  }

  const ir::Module& module_;
  const ir::Program& program_;
  const std::set<std::string> constant_fields_ = ir::ConstantFields(program_);
  step::OwnedTable table_;
  Formulas formulas_;
  int repeats_ = 0;
};

}  // namespace

step::OwnedTable MakeTable(const ir::Module& module, bool embedded) {
  return TableMaker(module).Make(embedded);
}

}  // namespace lamina::codegen
