#include "tests/runtime/fixture.h"

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "codegen/prelude/device_ops_text.h"
#include "gtest/gtest.h"
#include "ir/bindings.h"
#include "runtime/abi_text.h"
#include "runtime/host/system.h"
#include "runtime/lamina_abi.h"
#include "runtime/simulation.h"

namespace lamina::runtime {
namespace {

constexpr std::string_view kHostText = R"cc(
#include <stdlib.h>
#include <string.h>

  struct lamina_state {
    lamina_setup setup;
    lamina_host host;
    int64_t rows, columns;
    float* u;
    float* echo;
    double seconds[2];
  };

  static double bytes_needed(const lamina_setup* s) {
    return 4.0 * s->shape[0] * (s->shape[1] + 1);
  }

  static int create(const lamina_setup* setup, const lamina_host* host,
                    lamina_state** state) {
    void* u = host->allocate(host->context, bytes_needed(setup));
    void* echo = host->allocate(host->context, 12);
    if (!u || !echo) return LAMINA_NO_MEMORY;
    *state = (lamina_state*)malloc(sizeof(lamina_state));
    **state = {*setup,          *host,     setup->shape[0],
               setup->shape[1], (float*)u, (float*)echo};
    return LAMINA_OK;
  }

  static int buffer(lamina_state* s, const char* name, int32_t level,
                    lamina_buffer* out) {
    const int64_t row = s->columns + 1;
    if (!strcmp(name, "u")) {
      *out = {s->u, 4, 2, {s->rows, s->columns}, {}, {row, 1}};
    } else if (!strcmp(name, "all")) {
      *out = {s->u, 4, 2, {s->rows, row}, {}, {row, 1}};
    } else if (!strcmp(name, "setup")) {
      *out = {s->echo, 4, 2, {1, 3}, {}, {3, 1}};
    } else {
      return LAMINA_BAD_ARGUMENT;
    }
    return level == 0 ? LAMINA_OK : LAMINA_BAD_ARGUMENT;
  }

  static int fill_default(lamina_state* s, const char*) {
    const int64_t points = s->setup.point_counts[0];
    const float echo[] = {(float)s->setup.threads, (float)points,
                          (float)s->setup.coordinates[0][2 * points - 1]};
    return s->host.upload(s->host.context, s->echo, echo, 12)
               ? LAMINA_HOST_FAILED
               : LAMINA_OK;
  }

  static int launch(lamina_state* s) {
    const double* p = s->setup.parameters;
    const int64_t blocks[] = {(int64_t)p[1], (int64_t)p[2], (int64_t)p[3]};
    const int32_t threads[] = {(int32_t)p[4], (int32_t)p[5], (int32_t)p[6]};
    void* arguments[] = {&s->u, &s->setup.dt, &s->columns};
    return s->host.launch(s->host.context, p[0], blocks, threads, p[7],
                          arguments)
               ? LAMINA_HOST_FAILED
               : LAMINA_OK;
  }

  static int prepare(lamina_state* s, const lamina_setup* setup) {
    return setup->parameters[8] ? launch(s) : LAMINA_OK;
  }

  static int advance(lamina_state* s, int64_t first, int64_t last) {
    for (int64_t n = first; n < last; ++n) {
      if (kLaunches) {
        if (int result = launch(s)) return result;
        continue;
      }
#pragma omp parallel for
      for (int64_t i = 0; i < s->rows; ++i) {
        for (int64_t j = 0; j < s->columns; ++j) {
          s->u[i * (s->columns + 1) + j] += s->setup.dt;
        }
      }
      s->seconds[1] += 0.25;
    }
    return LAMINA_OK;
  }

  static int check_finite(lamina_state* s, const char*) {
    float first;
    if (s->host.download(s->host.context, &first, s->u, 4)) {
      return LAMINA_HOST_FAILED;
    }
    return __builtin_isfinite(first) ? LAMINA_OK : LAMINA_NOT_FINITE;
  }

  static const double* kernel_seconds(lamina_state* s) {
    static const double zeros[64] = {};
    return kLaunches ? zeros : s->seconds;
  }

  static void destroy(lamina_state* s) {
    s->host.release(s->host.context, s->u, bytes_needed(&s->setup));
    s->host.release(s->host.context, s->echo, 12);
    free(s);
  }

  extern "C" const lamina_program* lamina_entry() {
    static const lamina_program program = {LAMINA_ABI_VERSION,
                                           sizeof(kNames) / sizeof(*kNames),
                                           kNames,
                                           nullptr,
                                           bytes_needed,
                                           create,
                                           buffer,
                                           fill_default,
                                           prepare,
                                           advance,
                                           check_finite,
                                           kernel_seconds,
                                           destroy};
    return &program;
  }
)cc";

// Calls `visit` on each element of a buffer of rank 2.
template <typename Visit>
absl::Status ForEach(const lamina_buffer& buffer, Visit visit) {
  for (int64_t i = 0; i < buffer.extent[0]; ++i) {
    for (int64_t j = 0; j < buffer.extent[1]; ++j) {
      visit(static_cast<float*>(buffer.data)[i * buffer.stride[0] + j]);
    }
  }
  return absl::OkStatus();
}

void Assign(const std::string& name, const std::optional<std::string>& value) {
  CHECK_EQ(value ? setenv(name.c_str(), value->c_str(), /*replace=*/1)
                 : unsetenv(name.c_str()),
           0);
}

}  // namespace

std::string HostSource(const std::vector<std::string>& kernel_names) {
  std::string names = kernel_names.empty() ? R"("idle", "add")" : "";
  for (const std::string& name : kernel_names) names += '"' + name + "\",";
  return absl::StrCat(
      kAbiText, "const bool kLaunches = ", kernel_names.empty() ? 0 : 1,
      ";\nconst char* const kNames[] = {", names, "};\n", kHostText);
}

std::string DeviceSource(std::string_view kernels) {
  return absl::StrCat(codegen::kDeviceOpsText, kernels);
}

ir::Bindings Bind(int64_t rows, int64_t columns, const Launching& launch) {
  return {.shape = {rows, columns, 1},
          .dt = 0.5,
          .parameters = {static_cast<double>(launch.kernel), launch.blocks[0],
                         launch.blocks[1], launch.blocks[2], launch.threads[0],
                         launch.threads[1], launch.threads[2],
                         static_cast<double>(launch.shared_bytes),
                         launch.in_prepare ? 1.0 : 0.0}};
}

std::vector<float> Get(Simulation& simulation, const std::string& name) {
  std::vector<float> values;
  CHECK_OK(simulation.Read(name, 0, [&](const lamina_buffer& buffer) {
    return ForEach(buffer, [&](float value) { values.push_back(value); });
  }));
  return values;
}

void Set(Simulation& simulation, const std::string& name,
         const std::vector<float>& values) {
  int next = 0;
  CHECK_OK(simulation.Write(name, 0, [&](const lamina_buffer& buffer) {
    return ForEach(buffer, [&](float& value) { value = values.at(next++); });
  }));
}

RuntimeTest::RuntimeTest() : folder_(::testing::TempDir() + "runtime-XXXXXX") {
  CHECK(mkdtemp(folder_.data()) != nullptr);
  SetVariable("LAMINA_CACHE_DIR", ::testing::TempDir() + "runtime-cache");
}

RuntimeTest::~RuntimeTest() {
  for (const auto& [name, value] : saved_) Assign(name, value);
  std::filesystem::remove_all(folder_);
}

void RuntimeTest::SetVariable(const std::string& name,
                              const std::optional<std::string>& value) {
  const char* old = std::getenv(name.c_str());
  saved_.try_emplace(
      name, old == nullptr ? std::nullopt : std::optional<std::string>(old));
  Assign(name, value);
}

std::string RuntimeTest::Write(const std::string& name,
                               std::string_view contents) const {
  const std::filesystem::path path = folder_ + "/" + name;
  std::filesystem::create_directories(path.parent_path());
  CHECK_OK(WriteFile(path, contents));
  return path;
}

std::string RuntimeTest::WriteScript(const std::string& name,
                                     const std::string& commands) const {
  std::string path = Write(name, "#!/bin/sh\n" + commands + "\n");
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  return path;
}

}  // namespace lamina::runtime
