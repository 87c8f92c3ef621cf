// How CUDA code fills a GPU: its blocks, its loads in flight, its launches and
// the host's waits.
#include <dlfcn.h>

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "api/compile.h"
#include "api/executable.h"
#include "api/explain.h"
#include "api/job.h"
#include "api/options.h"
#include "api/program.h"
#include "codegen/codegen.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "ir/module.h"
#include "ir/target.h"
#include "runtime/cuda/nvrtc.h"
#include "runtime/simulation.h"
#include "tests/end_to_end/agreement.h"
#include "tests/end_to_end/machine_code.h"
#include "tests/end_to_end/shipped.h"
#include "tests/runtime/fake_driver.h"
#include "tests/support/run.h"
#include "tests/support/seeds.h"

namespace lamina::testing {
namespace {

using ::testing::AllOf;
using ::testing::Ge;
using ::testing::Le;

const api::Options kCuda = {.backend = api::Backend::kCuda};

api::Explanation::Launch LaunchOf(const std::string& kernel,
                                  const std::string& text,
                                  const api::Settings& settings = {}) {
  const api::Program program = api::Program::Parse(text, kCuda).value();
  const api::Explanation explanation =
      api::Explain(program, api::Compile(program).value(),
                   api::Bind(program, settings).value())
          .value();
  for (const api::Explanation::Kernel& listed : explanation.kernels) {
    if (listed.name == kernel && listed.launch) return *listed.launch;
  }
  ADD_FAILURE() << "no kernel " << kernel;
  return {};
}

::testing::AssertionResult AgreesInBothOrders(
    const std::string& text, const api::Settings& settings = {}) {
  api::Options reversed = kEmulated;
  reversed.reverse_order = true;
  const ::testing::AssertionResult forward = Agrees(text, kEmulated, settings);
  return forward ? Agrees(text, reversed, settings) : forward;
}

// An H100 has 132 multiprocessors, and each holds two of these blocks.
TEST(Blocks, FillWholeWavesAtAnyShape) {
  for (const int64_t side : {128, 200, 256, 512}) {
    const auto blocks =
        static_cast<int>(LaunchOf("update_u", Kernel("acoustic_undamped"),
                                  {.shape = {side, side, side}})
                             .blocks);
    EXPECT_GE(blocks, 0.9 * 264 * std::ceil(blocks / 264.0)) << side;
  }
  EXPECT_THAT(LaunchOf("update_u", Kernel("marine_shot")).blocks,
              AllOf(Ge(3 * 132), Le(4 * 132)));
}

constexpr char kFreeSurface[] = R"(
grid(shape=(9, 70, 11), space_order=8)
time(dt=0.1, steps=3)
field u(time_order=2, outside={z: (odd, zero)}) = sin(x + 2*y + z)
points src(at=[(4.3, 30.2, 0.6), (4.4, 30.1, 1.7), (0, 69, 10)], interpolation=sinc) = 1 + t
points rec(at=line((0, 0, 0.4), (8, 69, 2), 5), interpolation=sinc)
u.forward = solve(u.dt2 - u.laplace, u.forward)
inject u.forward += src
sample rec = u
)";

TEST(Blocks, AreFullOnAThinFaceAndAroundASource) {
  const api::Settings large = {.shape = {512, 512, 512}};
  const auto halo = LaunchOf("halo_u_z_before", kFreeSurface, large);
  EXPECT_EQ(halo.threads * halo.blocks, 512 * 512 * 4);
  EXPECT_EQ(halo.threads, 128);
  EXPECT_THAT(LaunchOf("inject_src", kFreeSurface).block,
              ::testing::ElementsAre(8, 8, 2));
  EXPECT_TRUE(AgreesInBothOrders(kFreeSurface));
}

std::vector<RoundTrips> TripsOfSweeps(const std::string& text) {
  const ir::Module module = CompileOrDie(text, kCuda).module;
  const codegen::Source source = codegen::Generate(module);
  const std::string cubin =
      runtime::CompileCubin(source.device, 90).value().image;
  std::vector<RoundTrips> trips;
  for (int i = 0; i < module.functions.size(); ++i) {
    if (module.functions[i].shared_bytes > 0)
      trips.push_back(CountRoundTrips(cubin, source.kernels[i]));
  }
  return trips;
}

// With more, only one block would fit.
TEST(Blocks, OfTheLightKernelsLeaveRegistersForASecond) {
  for (const std::string& name : Cases({"acoustic_iso"}, {"acoustic_undamped"}))
    EXPECT_LE(LaunchOf("update_u", Kernel(name)).resources.registers, 128);
}

TEST(SharedLaunches, AssembleWithTheirArgumentsInATable) {
  for (const std::string& name : Cases({"marine_shot"}, {"elastic_cpml"})) {
    const codegen::Source source =
        codegen::Generate(CompileOrDie(Kernel(name), kCuda).module);
    ASSERT_TRUE(source.table.CanShareLaunches());
    const runtime::Cubin cubin =
        runtime::CompileCubin(
            "#define LAMINA_SHARED_LAUNCHES\n" + source.device, 90)
            .value();
    for (int i = 0; source.table.kernels[i].in_step; ++i) {
      const ir::KernelResources& used =
          cubin.resources.at(source.kernels[source.table.Leader(i)]);
      EXPECT_EQ(used.spill_bytes + used.stack_bytes, 0) << source.kernels[i];
    }
  }
}

TEST(Loads, OfAQueueAreBatchedAndNoPlaneWaitsForItsOwn) {
  for (const std::string& name :
       Cases({"acoustic_undamped", "elastic_staggered"}, {"acoustic_iso"})) {
    const std::vector<RoundTrips> sweeps = TripsOfSweeps(Kernel(name));
    ASSERT_FALSE(sweeps.empty());
    for (const RoundTrips& trips : sweeps) {
      EXPECT_GE(trips.loads, 7) << name;
      EXPECT_LE(trips.before_a_barrier, 1) << name;
      EXPECT_EQ(trips.after_a_barrier, 0) << name;
    }
  }
  // This plan leaves its coefficients in main memory.
  EXPECT_GT(TripsOfSweeps(Kernel("planned_acoustic")).at(0).after_a_barrier, 0);
}

TEST(Loads, ThatNoCacheHasRoomForArePrefetched) {
  const std::string source =
      codegen::Generate(CompileOrDie(Kernel("tti_centered"), kCuda).module)
          .device;
  EXPECT_THAT(source, ::testing::HasSubstr("lamina_prefetch(&k1["));
  EXPECT_THAT(source,
              ::testing::Not(::testing::HasSubstr("lamina_prefetch(&p")));
}

// It stops in the second batch of steps, with the levels at an odd turn.
constexpr char kDecay[] = R"(
grid(shape=SHAPE, space_order=2)
time(dt=0.1, steps=200DIRECTION)
region nowhere(x=(3, 3))
field u(time_order=2, outside=odd) = 2 + sin(x)
reduce top = max(abs(u))
reduce none = sum(u) on nowhere
reduce total = sum(u*u)
stop if top < 0.01
NEXT = 0.93*u + (0.001*u.laplace + none)*top/(1 + top + t)
)";

std::string Decay(const std::string& shape, bool backward) {
  return absl::StrReplaceAll(
      kDecay, {{"SHAPE", shape},
               {"DIRECTION", backward ? ", direction=backward" : ""},
               {"NEXT", backward ? "u.backward" : "u.forward"}});
}

TEST(Stop, LeavesTheValuesOfItsOwnStep) {
  EXPECT_TRUE(AgreesInBothOrders(Decay("(6, 45)", /*backward=*/false)));
  EXPECT_TRUE(Agrees(Decay("(9,)", /*backward=*/true), kEmulated));
}

class OnTheFakeDriver : public ::testing::Test {
 protected:
  OnTheFakeDriver() {
    const char* library = std::getenv("FAKE_DRIVER");
    fake_ = reinterpret_cast<decltype(&GetFakeDriver)>(
        dlsym(dlopen(library, RTLD_NOW), "GetFakeDriver"))();
    *fake_ = {.free_bytes = size_t{1} << 30};
    setenv("LAMINA_CUDA_DRIVER", library, /*overwrite=*/1);
  }
  ~OnTheFakeDriver() override {
    unsetenv("LAMINA_CUDA_DRIVER");
    EXPECT_THAT(fake_->violations, ::testing::IsEmpty());
  }

  // Counts only the calls of so many steps.
  runtime::FakeDriver& Run(const std::string& text, int64_t steps,
                           const api::Settings& settings = {}) {
    const api::Program program = api::Program::Parse(text, kCuda).value();
    const auto run = api::Executable::Build(program)
                         .value()
                         .Allocate(api::Bind(program, settings).value())
                         .value();
    EXPECT_TRUE(run->Prepare().ok());
    fake_->calls.clear();
    fake_->host_waits = 0;
    EXPECT_TRUE(run->Advance(0, steps).ok());
    return counted_ = *fake_;
  }

 private:
  runtime::FakeDriver* fake_;
  runtime::FakeDriver counted_;
};

// The first step begins with a launch that later ones share with the step
// before.
TEST_F(OnTheFakeDriver, AShotTakesFewLaunchesAndWaitsOnlyAtItsEnd) {
  for (const auto& [name, launches] :
       {std::pair("marine_shot", 2), {"elastic_cpml", 3}}) {
    runtime::FakeDriver& counts = Run(Kernel(name), 50);
    EXPECT_EQ(counts.calls["cuLaunchKernel"], 50 * launches + 1) << name;
    EXPECT_EQ(counts.host_waits, 1) << name;
    EXPECT_EQ(ExplainOrDie(Kernel(name), kCuda).launches, launches);
  }
}

// The fake's kernels store nothing, so no wave is ever found.
TEST_F(OnTheFakeDriver, OnlyALargeGridIsLookedAtForWavesAndOnlyBetweenSteps) {
  runtime::FakeDriver& counts =
      Run(Kernel("marine_shot"), 81, {.shape = {2100, 2100}});
  EXPECT_EQ(counts.host_waits, 1 + 80 / 8 + 1);
}

TEST_F(OnTheFakeDriver, AnIterationDoesNotWaitForItsReductions) {
  runtime::FakeDriver& counts = Run(Kernel("poisson"), 640);
  EXPECT_LE(counts.calls["cuLaunchKernel"], 640 * 4 + 10);
  EXPECT_EQ(counts.host_waits, 640 / 64 + 1);
}

TEST_F(OnTheFakeDriver, PointsThatMoveAreUploadedForManyStepsAtOnce) {
  runtime::FakeDriver& counts = Run(R"(
grid(shape=99)
time(dt=0.1, steps=640)
field u(time_order=1)
points src(at=[(5 + t,)]) = 1
u.forward = u + dt*u.laplace
inject u.forward += src
)",
                                    640);
  EXPECT_EQ(counts.host_waits, 640 / 64 + 1);
}

TEST_F(OnTheFakeDriver, TensorMapsKeepTheDriversRules) {
  const std::string text = absl::StrReplaceAll(Kernel("planned_acoustic"),
                                               {{"copy=ASYNC", "copy=TENSOR"}});
  runtime::FakeDriver& counts = Run(text, 50, {.shape = {20, 21, 22}});
  EXPECT_EQ(counts.calls["cuTensorMapEncodeTiled"], 50);
  EXPECT_EQ(counts.host_waits, 1);
}

}  // namespace
}  // namespace lamina::testing
