// The shipped programs' CUDA kernels, checked as far as they can be with no
// GPU.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "api/explain.h"
#include "api/job.h"
#include "api/options.h"
#include "api/program.h"
#include "codegen/codegen.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "ir/module.h"
#include "ir/status_macros.h"
#include "runtime/load.h"
#include "tests/end_to_end/agreement.h"
#include "tests/end_to_end/shipped.h"
#include "tests/support/plans.h"
#include "tests/support/run.h"
#include "tests/support/seeds.h"

namespace lamina::testing {
namespace {

using absl::StrCat;
using ::testing::HasSubstr;

const api::Options kCuda = {.backend = api::Backend::kCuda};

// The program with its plans written out, and this copy where it can be used.
std::string WithCopy(const std::string& name, const std::string& copy) {
  std::string text = Kernel(name);
  for (const auto& kernel : ExplainOrDie(text, kCuda).kernels) {
    if (kernel.default_plan) text += kernel.plan + "\n";
  }
  std::vector<std::string> lines = absl::StrSplit(text, '\n');
  for (std::string& line : lines) {
    if (copy != "TENSOR" || !absl::StrContains(line, "PRIVATE"))
      absl::StrReplaceAll({{"copy=ASYNC", "copy=" + copy}}, &line);
  }
  return absl::StrJoin(lines, "\n");
}

std::vector<std::string> CopiesOf(const std::string& name) {
  if (!absl::StrContains(WithCopy(name, "ASYNC"), "copy=")) return {"ASYNC"};
  if (ParseOrDie(Kernel(name)).grid.axes == 0) return {"ASYNC", "REGISTERS"};
  return {"ASYNC", "REGISTERS", "TENSOR"};
}

ir::Bindings BindingsOf(const std::string& text,
                        const api::Settings& settings) {
  return api::Bind(api::Program::Parse(text).value(), settings)
      .value()
      .bindings;
}

absl::StatusOr<runtime::LoadedProgram> Emulate(const ir::Module& module,
                                               runtime::LoadOptions options) {
  const codegen::Source source = codegen::Generate(module);
  options.extra_flags = {"-O0"};
  return runtime::LoadForEmulator({source.table, source.kernels}, source.device,
                                  module.target, options);
}

// One step from values that all differ, and a digest of everything after it.
absl::StatusOr<double> OneStep(const runtime::LoadedProgram& loaded,
                               const ir::Program& program,
                               const ir::Bindings& bindings) {
  LAMINA_ASSIGN_OR_RETURN(const auto run,
                          loaded.Start(bindings, {.axes = program.grid.axes}));
  std::vector<std::string> names;
  names.reserve(program.fields.size() + program.arrays.size());
  for (const ir::Field& field : program.fields) names.push_back(field.name);
  for (const auto& array : program.arrays) names.push_back(array.name);
  const auto each_value = [](const auto& visit) {
    return [visit](const lamina_buffer& b) {
      int64_t count = 1;
      for (int axis = 0; axis < b.rank; ++axis) count *= b.extent[axis];
      for (int64_t i = 0; i < count; ++i) {
        int64_t place = 0;
        for (int64_t rest = i, axis = 0; axis < b.rank;
             rest /= b.extent[axis++])
          place += rest % b.extent[axis] * b.stride[axis];
        visit(static_cast<float*>(b.data)[place],
              static_cast<float>(i * 7919 % 1009) / 1009);
      }
      return absl::OkStatus();
    };
  };
  for (const std::string& name : names) {
    LAMINA_RETURN_IF_ERROR(
        run->Write(name, 0, each_value([](float& value, float noise) {
                     value = 0.25F + noise / 2;
                   })));
  }
  LAMINA_RETURN_IF_ERROR(run->Prepare());
  LAMINA_RETURN_IF_ERROR(run->Advance(0, 1));
  double digest = 0;
  for (const std::string& name : names) {
    LAMINA_RETURN_IF_ERROR(
        run->Read(name, 0, each_value([&](float value, float noise) {
                    digest += value * (1.0 + noise);
                  })));
  }
  return digest;
}

using ShippedOnAGpu = ::testing::TestWithParam<std::string>;

TEST_P(ShippedOnAGpu, IsRightAndStaysInRegistersWithEachKindOfCopy) {
  for (const std::string& copy : CopiesOf(GetParam())) {
    if (copy == "ASYNC") continue;  // As shipped, which has its own tests.
    SCOPED_TRACE(copy);
    const std::string text = WithCopy(GetParam(), copy);
    api::Options options = kEmulated;
    for (const bool reverse : {false, true}) {
      options.reverse_order = reverse;
      EXPECT_TRUE(Agrees(text, options, Small(text)));
    }
    if (GetParam() == "matmul" && !Wide()) continue;  // It is slow to assemble.
    for (const auto& kernel : ExplainOrDie(text, kCuda).kernels) {
      const auto used =
          kernel.launch.value_or(api::Explanation::Launch{}).resources;
      EXPECT_GT(used.registers, 0);
      EXPECT_EQ(used.spill_bytes + used.stack_bytes, 0) << kernel.name;
    }
  }
}

TEST_P(ShippedOnAGpu, NeedsEachOfItsBarriersAndWaits) {
  for (const std::string& copy : CopiesOf(GetParam())) {
    const std::string text = WithCopy(GetParam(), copy);
    const ir::Module module = Lower(text, kEmulated);
    const ir::Bindings bindings = BindingsOf(text, Thin(text));
    const auto digest = [&](const ir::Module& changed, bool reverse) {
      return OneStep(Emulate(changed, {.reverse_order = reverse}).value(),
                     module.program, bindings)
          .value_or(0);
    };
    const double right = digest(module, false);
    ASSERT_GT(std::abs(right), 0);
    ASSERT_EQ(digest(module, true), right);
    int deleted = 0;
    for (ir::Module broken = module; DeleteSync(broken, deleted);
         broken = module) {
      EXPECT_TRUE(digest(broken, false) != right ||
                  digest(broken, true) != right)
          << copy << ", number " << deleted;
      ++deleted;
    }
    EXPECT_EQ(deleted > 0,
              std::ranges::any_of(module.functions, [](const ir::Function& f) {
                return f.shared_bytes > 0;
              }));
  }
}

INSTANTIATE_TEST_SUITE_P(
    Kernel, ShippedOnAGpu,
    ::testing::ValuesIn(Wide() ? Stems("kernels", ".stencil")
                               : std::vector<std::string>{"acoustic_undamped",
                                                          "matmul"}),
    [](const auto& info) { return info.param; });

TEST(DefaultGpuPlan, HasAQueueAndAnAsynchronousTile) {
  const api::Explanation explanation =
      ExplainOrDie(Kernel("acoustic_iso"), kCuda);
  // Then come m, damp and the old level.
  ASSERT_EQ(explanation.caches.size(), 5);
  EXPECT_TRUE(explanation.caches[0].decided.rolling);
  EXPECT_EQ(explanation.caches[0].decided.location, ir::MemorySpace::kPrivate);
  EXPECT_EQ(explanation.caches[1].decided.location, ir::MemorySpace::kShared);
  EXPECT_EQ(explanation.caches[1].decided.ahead, ir::Cache::Ahead::kInPlace);
  const std::string source = SourceOf(Kernel("acoustic_iso"), kCuda);
  EXPECT_THAT(source, HasSubstr("copy_async_aligned<f32x4>(&"));
  EXPECT_THAT(source, ::testing::Not(HasSubstr("cp.async.bulk")));
}

TEST(DefaultGpuPlan, KeepsTemporariesOnTheChipOnlyWhereThatRanksFirst) {
  const auto kernels = [](int order, const api::Options& options) {
    return ExplainOrDie(StrCat("grid(shape=(64, 64, 64), space_order=", order,
                               ")\nfield a, b, c, p, out\nlet g = a*p.dx + "
                               "b*p.dy + c*p.dz\n"
                               "out = g.dx + g.dy + g.dz\n"),
                        options)
        .kernels.size();
  };
  EXPECT_EQ(kernels(4, kCuda), 1);
  EXPECT_EQ(kernels(32, kCuda), 2);
  EXPECT_EQ(
      kernels(4, {.backend = api::Backend::kCuda, .cire_modes = {"x|y|z"}}), 2);
}

TEST(DefaultGpuPlan, LimitsRegistersWhereThatSpillsNothing) {
  for (const auto& kernel :
       ExplainOrDie(Kernel("elastic_staggered"), kCuda).kernels) {
    EXPECT_THAT(kernel.plan, HasSubstr("occupancy(2)"));
    EXPECT_EQ(
        kernel.launch.value_or(api::Explanation::Launch{}).occupancy.blocks, 2);
  }
}

TEST(RegisterThresholds, HoldForTheKernelThatIsEmitted) {
  const std::string flux =
      "grid(shape=(16, 16, 16), space_order=4)\nfield u, c, out\nout = "
      "(c*u.dx).dx\n";
  const auto kernels = ExplainOrDie(flux, {.backend = api::Backend::kCuda,
                                           .cire_modes = {"automatic:32"}})
                           .kernels;
  EXPECT_LE(kernels.back()
                .launch.value_or(api::Explanation::Launch{})
                .resources.registers,
            32);
  // These kernels fit only once their registers are limited.
  EXPECT_THAT(
      CompileOrDie(Kernel("elastic_staggered"), {.backend = api::Backend::kCuda,
                                                 .cire_modes = {"1pass:130"}})
          .warnings,
      ::testing::IsEmpty());
}

TEST(Tti, KeepsItsTemporariesOnTheChip) {
  for (const auto& [name, bytes] : Cases<std::pair<std::string, double>>(
           {{"tti_centered", 70}}, {{"tti_self_adjoint", 85}})) {
    const auto kernels = ExplainOrDie(Kernel(name), kCuda).kernels;
    ASSERT_EQ(kernels.size(), 1);
    EXPECT_LE(kernels[0].traffic.bytes, bytes);
    EXPECT_THAT(kernels[0].plan, HasSubstr("reads=r0"));
    const auto used =
        kernels[0].launch.value_or(api::Explanation::Launch{}).resources;
    EXPECT_GT(used.registers, 0);
    EXPECT_EQ(used.spill_bytes + used.stack_bytes, 0);
    api::Options options = kEmulated;
    for (const bool reverse : {false, true}) {
      options.reverse_order = reverse;
      EXPECT_TRUE(
          Agrees(Kernel(name), options, {.shape = {12, 17, 19}, .steps = 1}));
    }
  }
}

// Bytes a point, of the kernels of one step.
struct Loads {
  double distinct = 0;  // What each launch must get from main memory.
  double requested = 0;
};

// Edges add terms in the sides and faces. Differences over doubled sides leave
// only the one in the volume.
Loads CountLoads(const std::string& text, const std::vector<int64_t>& tile) {
  const ir::Module module = Lower(text, kEmulated);
  std::vector<std::unordered_set<uintptr_t>> seen(module.functions.size());
  double weight = 0;
  Loads loads;
  const auto on_load = [&](int kernel, const void* address, int bytes) {
    if (module.functions[kernel].phase != ir::Function::Phase::kStep) return;
    loads.requested += weight * bytes;
    for (int i = 0; i < bytes; i += 4)
      loads.distinct +=
          seen[kernel].insert(std::bit_cast<uintptr_t>(address) + i).second
              ? 4 * weight
              : 0;
  };
  const runtime::LoadedProgram loaded =
      Emulate(module, {.on_load = on_load}).value();
  for (unsigned doubled = 0; doubled < 8; ++doubled) {
    std::vector<int64_t> shape = tile;
    weight = std::popcount(doubled) % 2 == 1 ? 1 : -1;
    for (int axis = 0; axis < 3; ++axis) {
      shape[axis] <<= doubled >> axis & 1;
      weight /= static_cast<double>(tile[axis]);
    }
    seen.assign(seen.size(), {});
    EXPECT_TRUE(
        OneStep(loaded, module.program, BindingsOf(text, {.shape = shape}))
            .ok());
  }
  return loads;
}

TEST(TrafficModel, MatchesTheLoadsThatTheEmulatorCounts) {
  for (const std::string& name :
       Cases({"acoustic_undamped", "elastic_staggered"},
             {"tti_centered", "tti_self_adjoint"})) {
    double predicted = 0;
    for (const auto& kernel : ExplainOrDie(Kernel(name), kCuda).kernels)
      predicted += kernel.traffic.bytes -
                   4.0 * static_cast<double>(kernel.traffic.writes.size());
    EXPECT_NEAR(CountLoads(Kernel(name), {2, 16, 32}).distinct, predicted, 1e-6)
        << name;
  }
}

TEST(TrafficModel, AQueueAndATileLoadEachPlaneOnce) {
  // m, the old level and the queue, and a tile of 16 by 64 with its halo.
  constexpr double kBytes = 4 * (3 + 24.0 * 72 / (16 * 64));
  for (const std::string& copy : CopiesOf("acoustic_undamped")) {
    // Each further chunk would fill its queue again.
    const std::string text = absl::StrReplaceAll(
        WithCopy("acoustic_undamped", copy), {{"balance(x)", ""}});
    EXPECT_NEAR(CountLoads(text, {8, 16, 64}).requested, kBytes, 1e-6) << copy;
  }
}

std::string Tiled(const std::string& grid, const std::string& directives) {
  return StrCat("grid(", grid, R"()
time(steps=2)
field m = 1 + sin(0.3*x)
field u(time_order=1) = cos(0.7*x)
u.forward = u + 0.1*m*u.laplace + 0.1*m.dx
plan u {
)",
                directives, "\n}\n");
}

const std::string kPlanes = R"(xx = split(x, 7)
yy = split(y, 5)
zz = split(z, 12)
lane = split(zz, 2)
reorder(x, y, z, yy, zz, xx, lane)
bind({x: BLOCK_Z, y: BLOCK_Y, z: BLOCK_X, yy: THREAD_Y, zz: THREAD_X})
vectorize(lane)
)";

std::string Fed(const std::string& caches) {
  return StrCat(R"(grid(shape=(17, 13, 29), space_order=4)
field c = 1 + sin(0.3*x + y)
field u = cos(0.7*x - y + 0.4*z)
field out
let g = c*u.dx + u.dy + u.dz
out = g.dx + g.dy + g.dz + u.laplace
plan out {
)",
                kPlanes, caches, "\n}\n");
}

TEST(AWindowOnAField, ServesTheTemporariesThatReadIt) {
  const std::string window = "cache(r0, lane, rolling=True)\n";
  for (const std::string feed :
       {"cache(u, lane, rolling=True, reads=r0)",
        "cache(u, lane, rolling=True, reads=(y, z, r0), double_buffer=True, "
        "copy=ASYNC)"}) {
    api::Options options = kEmulated;
    for (const bool reverse : {false, true}) {
      options.reverse_order = reverse;
      EXPECT_TRUE(Agrees(Fed(window + feed), options)) << feed;
    }
  }
  ExpectRefusal(Fed(window + "cache($u, lane, reads=r0)"), "cannot serve",
                kCuda);
}

TEST(TensorCopy, ServesEveryRankTypeAndKindOfCache) {
  const std::string rows =
      "xx = split(x, 9)\nyy = split(y, 24)\nlane = split(yy, 4)\n"
      "reorder(x, y, yy, xx, lane)\nbind({x: BLOCK_Y, y: BLOCK_X, yy: "
      "THREAD_X})\nvectorize(lane)\n";
  const std::string line =
      "xx = split(x, 64)\nlane = split(xx, 4)\nbind({x: BLOCK_X, xx: "
      "THREAD_X})\nvectorize(lane)\n";
  const std::string both =
      "cache(u, lane, copy=TENSOR, rolling=True, double_buffer=True)\ncache(m, "
      "lane, copy=ASYNC, double_buffer=True)";
  for (const std::string& text :
       {Tiled("shape=(301,), space_order=2",
              line + "cache(u, lane, copy=TENSOR)"),
        Tiled("shape=(23, 62), space_order=2", rows + both),
        Tiled("shape=(23, 61), space_order=6",
              rows + "cache(u, xx, copy=TENSOR)"),
        Tiled("shape=(17, 13, 30), space_order=2, dtype=float64",
              kPlanes + both),
        Tiled("shape=(17, 13, 29), space_order=4",
              kPlanes + "cache(m, lane, copy=TENSOR, rolling=True)\ncache(u, "
                        "lane, copy=TENSOR)")}) {
    api::Options options = kEmulated;
    for (const bool reverse : {false, true}) {
      options.reverse_order = reverse;
      EXPECT_TRUE(Agrees(text, options)) << text;
    }
    EXPECT_THAT(SourceOf(text, kCuda), HasSubstr("lamina_copier.start("));
    EXPECT_FALSE(ExplainOrDie(text, kCuda).kernels.empty());
  }
}

TEST(TensorCopy, IsRefusedWhereTheHardwareCannotMakeIt) {
  const auto with = [](const std::string& directives) {
    return Tiled("shape=(9, 9, 9)", directives);
  };
  const std::string cache = "cache(u, lane, copy=$TENSOR)";
  ExpectRefusal(with(kPlanes + cache), "sm_90 or later",
                {.backend = api::Backend::kCuda, .arch = "sm_80"});
  ExpectRefusal(with(absl::StrReplaceAll(kPlanes, {{"12", "10"}}) + cache),
                "multiples of 16 bytes", kCuda);
  ExpectRefusal(with(absl::StrReplaceAll(kPlanes, {{"12", "256"}}) + cache),
                "at most 256", kCuda);
  ExpectRefusal(
      with(kPlanes + "cache(u, lane, layout=LAST_MAJOR, copy=$TENSOR)"),
      "source's layout", kCuda);
  ExpectRefusal(Matmul(kGpuTiles + "cache(A, kk, copy=$TENSOR)"),
                "a field or temporary", kCuda);
}

}  // namespace
}  // namespace lamina::testing
