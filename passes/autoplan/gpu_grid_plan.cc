#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "ir/cut.h"
#include "ir/expr.h"
#include "ir/kernel.h"
#include "ir/plan.h"
#include "ir/program.h"
#include "ir/scalar_type.h"
#include "ir/stage.h"
#include "ir/target.h"
#include "passes/autoplan/grid_plans.h"
#include "passes/autoplan/plan_writer.h"
#include "passes/autoplan/working_set.h"
#include "passes/stages/layers.h"

namespace lamina::passes {
namespace {

using ir::GpuAxis;

// Lanes are halved until the queues fit the first. Past the second there are no
// queues.
constexpr int kQueueRegisters = 64;
constexpr int kMostQueueRegisters = 96;
constexpr int kWidestSpan = 17;
constexpr int kMostTileBytes = 96 << 10;
constexpr int kRows = 16;
constexpr int kShortRow = 32;

bool IsWritten(const Stream& stream, const ir::Stage& stage) {
  return std::ranges::any_of(stage.outputs, [&](const ir::Assignment& output) {
    return output.target.name() == stream.name &&
           output.target.level() == stream.level;
  });
}

// A short stencil's rows are left to L1.
bool WantsCache(const Stream& stream, int span, const ir::Stage& stage) {
  return span > 2 && span <= kWidestSpan && !IsWritten(stream, stage);
}

// Whether the stage runs only on layers at the ends of the rows.
bool HasShortRows(const ir::Stage& stage, const ir::Program& program) {
  const ir::Field* field =
      ir::Find(program.fields, stage.outputs.front().target.name());
  if (stage.regions.empty() || field == nullptr || program.grid.axes == 1)
    return false;
  const std::vector<Layer> layers = LayersOf(*field, program);
  return !layers.empty() && std::ranges::all_of(layers, [&](const Layer& l) {
    return l.axis + 1 == program.grid.axes;
  });
}

// What the threads of one block cover.
struct Tile {
  int lanes;
  int width;
  int rows;  // On two axes, these run along x.
};

// In 3D a near square has the least halo, but a warp still reads whole lines.
Tile TileOf(int axes, int lanes, bool short_rows) {
  if (short_rows) return {lanes, kShortRow, 128 * lanes / kShortRow};
  if (axes < 3) return {lanes, 128 * lanes, 1};
  return {lanes, std::max(16 * lanes, 32), lanes > 1 ? kRows : kRows / 2};
}

struct Indices {
  std::string lane;
  std::string plane = {};  // In 3D: the loop that walks along x.
};

// Binds the blocks and threads.
Indices BindTile(int axes, const Tile& tile, PlanWriter& plan) {
  const std::string row(ir::kAxisNames[axes - 1]);
  const std::string thread = plan.Split(row, tile.width);
  const std::string lane = plan.Split(thread, tile.lanes);
  Indices indices = {lane};
  if (axes == 3) {
    const std::string xx = indices.plane = plan.Split("x", 64);
    const std::string yy = plan.Split("y", tile.rows);
    plan.Reorder({"x", "y", row, yy, thread, xx, lane});
    plan.Bind("y", GpuAxis::kBlockY);
    plan.Bind(yy, GpuAxis::kThreadY);
  } else if (tile.rows > 1) {
    const std::string xx = plan.Split("x", tile.rows);
    plan.Reorder({"x", row, xx, thread, lane});
    plan.Bind(xx, GpuAxis::kThreadY);
  } else if (axes == 2) {
    plan.Reorder({"x", row, thread, plan.Split("x", 32), lane});
  }
  if (axes > 1) plan.Bind("x", GpuAxis::kBlockZ);
  plan.Bind(row, GpuAxis::kBlockX);
  plan.Bind(thread, GpuAxis::kThreadX);
  plan.Mark(ir::Mark::Kind::kVectorize, {lane});
  return indices;
}

// Without `reads`, a temporary would be computed into its cache.
decltype(ir::CacheRequest::reads) AllReads() {
  return {{std::vector<std::string>{"x", "y", "z"}}};
}

struct Reach {
  ir::Offset low, high;
};

Reach ReachOf(const std::vector<ir::Offset>& offsets) {
  Reach reach = {offsets.front(), offsets.front()};
  for (const ir::Offset& offset : offsets) {
    for (int axis = 0; axis < 3; ++axis) {
      reach.low[axis] = std::min(reach.low[axis], offset[axis]);
      reach.high[axis] = std::max(reach.high[axis], offset[axis]);
    }
  }
  return reach;
}

// Writes caches for as long as shared memory has room for them.
class CacheWriter {
 public:
  CacheWriter(const ir::Stage& stage, const ir::Target& target, Tile tile,
              std::string lane, int64_t room)
      : stage_(stage),
        is_async_(target.compute_capability >= 80),
        tile_(tile),
        lane_(std::move(lane)),
        room_(room) {}

  const std::vector<ir::CacheRequest>& tiles() const { return tiles_; }

  void AddTile(const Stream& stream) {
    if (WantsCache(stream, stream.SpanOnAxis(1), stage_) && TakePlanes(stream))
      AddShared(stream.Tile(lane_, /*axes=*/3));
  }

  // What is left to L1 is loaded after the tiles' barrier, and every plane then
  // waits for it. So reads along a row, and of near neighbours, get tiles too.
  void AddLesserTile(const Stream& stream) {
    if (tiles_.empty() || !is_async_ || IsWritten(stream, stage_) ||
        stream.SpanOnAxis(1) > 2 || stream.offsets.size() == 1)
      return;
    ir::CacheRequest tile = stream.Tile(lane_, /*axes=*/3);
    if (WantsCache(stream, stream.SpanOnAxis(2), stage_)) {
      if (TakePlanes(stream)) AddShared(std::move(tile));
    } else if (std::max({stream.Span(0), stream.Span(1), stream.Span(2)}) <=
                   2 &&
               TakePlanes(stream, stream.Span(0) + 1)) {
      tile.reads = AllReads();
      if (stream.Span(0) > 1) tile.rolling = {{true}};
      AddShared(std::move(tile));
    }
  }

  // For a window of so many planes, which reach so far beyond the tile.
  bool TakeWindow(int planes, const Reach& reach) {
    const auto aligned = [](int side) {
      return (std::max(side, 0) + 3) / 4 * 4;
    };
    return Take(
        int64_t{planes} * (tile_.rows + reach.high[1] - reach.low[1]) *
            (tile_.width + aligned(-reach.low[2]) + aligned(reach.high[2])) +
        16);
  }

  // The planes of a field arrive one ahead, and `temporary` is computed from
  // them over `reach`.
  void AddFeed(const Stream& field, const std::string& temporary, Reach reach,
               bool is_read_too) {
    const Reach stencil = ReachOf(field.offsets);
    const int oldest = reach.high[0] + stencil.low[0];
    for (int axis = 1; axis < 3; ++axis) {
      reach.low[axis] += stencil.low[axis];
      reach.high[axis] += stencil.high[axis];
    }
    if (!is_async_ || !WantsCache(field, field.Span(0), stage_) ||
        !TakeWindow(field.Span(0) + 1, reach))
      return;
    ir::CacheRequest feed = field.Tile(lane_, /*axes=*/3);
    if (!is_read_too || oldest > 0) feed.reads->value.clear();
    feed.reads->value.push_back(temporary);
    feed.rolling = {{true}};
    AddShared(std::move(feed));
  }

  // No load can start before the barrier that comes with a tile. So a thread
  // asks for its next values a plane ahead, and they wait in shared memory.
  bool FetchAhead(ir::CacheRequest& own) {
    if (tiles_.empty() || !is_async_ || !Take(tile_.rows * tile_.width))
      return false;
    own.double_buffer = {{true}};
    own.copy = {{ir::CopyKind::kAsync}};
    return true;
  }

 private:
  void AddShared(ir::CacheRequest tile) {
    tile.double_buffer = {{true}};
    if (is_async_) tile.copy = {{ir::CopyKind::kAsync}};
    tiles_.push_back(std::move(tile));
  }

  // With room for a row's alignment and padding.
  bool TakePlanes(const Stream& stream, int planes = 2) {
    return Take(int64_t{planes} * (kRows + stream.Span(1)) *
                (tile_.width + stream.Span(2) + 12));
  }

  bool Take(int64_t elements) {
    const int64_t bytes = elements * Bytes(stage_.type);
    if (bytes > room_) return false;
    room_ -= bytes;
    return true;
  }

  const ir::Stage& stage_;
  const bool is_async_;
  const Tile tile_;
  const std::string lane_;
  int64_t room_;
  std::vector<ir::CacheRequest> tiles_;
};

// Those in main memory that a cache can hold.
std::vector<Stream> CacheableStreams(const ir::Stage& stage,
                                     const WorkingSet& set,
                                     const std::vector<ir::Buffer>& buffers) {
  std::vector<Stream> streams = StreamsOf(stage, buffers);
  std::erase_if(streams, [&](const Stream& stream) {
    return std::ranges::count(set.temporaries, stream.name) > 0 ||
           !ir::Find(buffers, stream.name)->regions.empty();
  });
  return streams;
}

auto Is(const Stream& stream) {
  return [&stream](const Stream& other) {
    return other.name == stream.name && other.level == stream.level;
  };
}

// Gives a window to each field that the temporaries differentiate, if they are
// all computed together, straight from fields.
void FeedTemporaries(const ir::Stage& stage,
                     const std::vector<ir::Stage>& producers,
                     const WorkingSet& set,
                     const std::vector<ir::Buffer>& buffers,
                     CacheWriter& caches) {
  const std::vector<Stream> own = StreamsOf(stage, buffers);
  std::vector<Stream> windows = own;
  std::erase_if(windows, [&](const Stream& stream) {
    return std::ranges::count(set.temporaries, stream.name) == 0;
  });
  const auto computes_them = [&](const ir::Stage& producer) {
    return std::ranges::equal(
        producer.outputs, set.temporaries, {},
        [](const ir::Assignment& output) { return output.target.name(); });
  };
  const auto producer = std::ranges::find_if(producers, computes_them);
  if (producer == producers.end() || windows.size() < set.temporaries.size())
    return;
  std::vector<ir::Offset> offsets;
  for (const Stream& window : windows)
    offsets.insert(offsets.end(), window.offsets.begin(), window.offsets.end());
  const Reach reach = ReachOf(offsets);
  for (const Stream& window : windows) {
    if (!caches.TakeWindow(reach.high[0] - ReachOf(window.offsets).low[0] + 1,
                           reach))
      return;
  }
  for (const Stream& field : CacheableStreams(*producer, set, buffers)) {
    const auto read = std::ranges::find_if(own, Is(field));
    if (ir::Find(buffers, field.name)->type == stage.type)
      caches.AddFeed(field, set.temporaries.front(), reach,
                     read != own.end() && read->SpanOnAxis(1) > 1);
  }
}

}  // namespace

void WriteGpuGridPlan(const ir::Stage& stage,
                      const std::vector<ir::Stage>& producers,
                      const ir::Program& program,
                      const std::vector<ir::Buffer>& buffers,
                      const ir::Target& target, PlanWriter& plan) {
  const int axes = static_cast<int>(stage.box.size());
  const WorkingSet set = FindWorkingSet(stage, producers, buffers);
  const bool short_rows =
      set.temporaries.empty() && HasShortRows(stage, program);
  const bool streams_along_x = axes == 3 || (axes == 2 && !short_rows);
  const std::vector<Stream> streams = CacheableStreams(stage, set, buffers);
  std::vector<Stream> queues = streams;
  std::erase_if(queues, [&](const Stream& stream) {
    return !streams_along_x || !WantsCache(stream, stream.SpanOnAxis(0), stage);
  });
  int registers = 0;
  for (const Stream& stream : queues)
    registers += stream.SpanOnAxis(0) * Bytes(stage.type) / 4;
  int lanes = ir::VectorLanes(target, stage.type);
  // Windows of whole planes leave shared memory for only a narrow tile.
  if (!set.temporaries.empty()) lanes /= 2;
  while (lanes > 1 && registers * lanes > kQueueRegisters) lanes /= 2;
  if (registers > kMostQueueRegisters) queues.clear();

  const Tile tile = TileOf(axes, lanes, short_rows);
  const auto [lane, plane] = BindTile(axes, tile, plan);
  if (streams_along_x) plan.Mark(ir::Mark::Kind::kBalance, {"x"});
  CacheTemporaries(set, lane, /*rolling=*/axes > 1, plan);
  // A block with windows may have a multiprocessor to itself.
  CacheWriter caches(
      stage, target, tile, lane,
      set.temporaries.empty()
          ? std::min<int64_t>(kMostTileBytes, target.shared_bytes / 2)
          : target.shared_bytes);
  const auto is_plain = [&](const Stream& stream) {
    return ir::Find(buffers, stream.name)->type == stage.type;
  };
  // What only the edges read is not worth fetching everywhere.
  const std::vector<Stream> inner =
      StreamsOf({.outputs = ir::PieceOf(stage.outputs, 0)}, buffers);
  if (axes == 3 && set.temporaries.empty() && !short_rows) {
    for (const Stream& stream : streams) caches.AddTile(stream);
    for (const Stream& stream : streams) {
      if (is_plain(stream) && std::ranges::any_of(inner, Is(stream)))
        caches.AddLesserTile(stream);
    }
  } else if (axes == 3 && !short_rows) {
    FeedTemporaries(stage, producers, set, buffers, caches);
  }
  for (const Stream& stream : queues) {
    ir::CacheRequest queue = stream.Queue(lane);
    if (is_plain(stream)) caches.FetchAhead(queue);
    plan.Add(std::move(queue));
  }
  for (const ir::CacheRequest& request : caches.tiles()) plan.Add(request);
  for (const Stream& stream : streams) {
    ir::CacheRequest value = PlanWriter::Cache(stream.name, stream.level, lane);
    value.location = {{ir::MemorySpace::kPrivate}};
    if (ir::Find(buffers, stream.name)->role == ir::Buffer::Role::kTemporary)
      value.reads = AllReads();
    if (stream.offsets.size() == 1 && stream.offsets[0][2] == 0 &&
        is_plain(stream) && !IsWritten(stream, stage) &&
        std::ranges::any_of(inner, Is(stream)) && caches.FetchAhead(value))
      plan.Add(std::move(value));
  }
  // Windows leave no room for the coefficients of the temporaries. They can
  // at least be in L2 when a plane needs them.
  if (!set.temporaries.empty() && !caches.tiles().empty())
    plan.Add(ir::Prefetch{{plane}, {1}});
}

}  // namespace lamina::passes
