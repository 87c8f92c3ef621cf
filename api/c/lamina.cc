#include "api/c/lamina.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "api/c/arguments.h"
#include "api/c/derivative.h"
#include "api/c/gpu_arrays.h"
#include "api/c/guard.h"
#include "api/c/operator.h"
#include "api/c/picture.h"
#include "api/c/run.h"
#include "api/c/shots.h"
#include "api/execution.h"
#include "api/input.h"
#include "api/run/buffers.h"
#include "api/run/lent_array.h"
#include "api/version.h"
#include "ir/status_macros.h"
#include "runtime/host/system.h"
#include "runtime/lamina_abi.h"

namespace api = lamina::api;

// NOLINTBEGIN(readability-identifier-naming): these are C names.
struct lamina_operator {
  std::shared_ptr<const api::c::Operator> shared;
};

struct lamina_run {
  api::c::Run run;
  std::string report = {};
};
// NOLINTEND(readability-identifier-naming)

namespace {

lamina_error* Guard(lamina_run* run,
                    std::initializer_list<const void*> pointers,
                    absl::FunctionRef<absl::Status()> body) {
  if (run == nullptr) return api::c::Guard({run}, {}, body);
  return api::c::Guard(pointers, run->run.op().source(), body);
}

api::Execution::Observer ToObserver(lamina_observer observer, void* context) {
  return [observer, context](const api::Progress& now) {
    const lamina_progress progress = {now.done, now.steps, now.seconds,
                                      context};
    return observer == nullptr || observer(&progress) != 0;
  };
}

// `gpu` is absent for an array on the host.
absl::StatusOr<api::LentArray> Borrow(const lamina_array& array,
                                      const char* name, bool takes_float16,
                                      std::optional<int> gpu, void* stream) {
  LAMINA_ASSIGN_OR_RETURN(const lamina_buffer buffer,
                          api::c::ToBuffer(array, name, takes_float16));
  if (!gpu) return api::LentArray{buffer};
  return api::c::OnGpu(buffer, *gpu, stream, name);
}

lamina_error* AddInput(lamina_run* run, const char* name,
                       const lamina_array* array, std::optional<int> gpu,
                       void* stream) {
  return Guard(run, {name, array}, [&]() -> absl::Status {
    LAMINA_ASSIGN_OR_RETURN(
        api::LentArray lent,
        Borrow(*array, name, /*takes_float16=*/false, gpu, stream));
    return run->run.AddInput(
        name, api::Input::FromLent(api::c::PlainName(name), std::move(lent)));
  });
}

lamina_error* AddOutput(lamina_run* run, const char* name,
                        const lamina_array* array, std::optional<int> gpu,
                        void* stream) {
  return Guard(run, {name, array}, [&]() -> absl::Status {
    const bool takes_float16 = api::c::SplitRole(name).first != "gradient";
    LAMINA_ASSIGN_OR_RETURN(const api::LentArray lent,
                            Borrow(*array, name, takes_float16, gpu, stream));
    return run->run.AddOutput(name, lent);
  });
}

}  // namespace

const char* lamina_version() { return api::kVersion; }

lamina_error* lamina_compile(const char* text, size_t length, const char* file,
                             const char* const* options, lamina_operator** op) {
  api::c::Source source;
  if (text != nullptr && file != nullptr) source = {file, {text, length}};
  if (op != nullptr) *op = nullptr;
  return api::c::Guard(
      {text, file, static_cast<void*>(op)}, source, [&]() -> absl::Status {
        LAMINA_ASSIGN_OR_RETURN(const auto parsed, api::c::ToOptions(options));
        LAMINA_ASSIGN_OR_RETURN(auto shared,
                                api::c::Operator::Compile(source, parsed));
        *op = new lamina_operator{std::move(shared)};
        return absl::OkStatus();
      });
}

lamina_error* lamina_compile_observed(const char* text, size_t length,
                                      const char* file,
                                      const char* const* options,
                                      lamina_observer observer, void* context,
                                      lamina_operator** op) {
  const lamina_progress progress = {.context = context};
  const lamina::runtime::ProcessWatch watch(
      [&] { return observer == nullptr || observer(&progress) != 0; });
  return lamina_compile(text, length, file, options, op);
}

const char* lamina_operator_describe(const lamina_operator* op) {
  return op == nullptr ? nullptr : op->shared->description.c_str();
}

void lamina_operator_free(lamina_operator* op) { delete op; }

lamina_error* lamina_run_create(const lamina_operator* op, lamina_run** run) {
  if (run != nullptr) *run = nullptr;
  return api::c::Guard({op, static_cast<void*>(run)}, {}, [&] {
    *run = new lamina_run{api::c::Run(op->shared)};
    return absl::OkStatus();
  });
}

lamina_error* lamina_run_set(lamina_run* run, const char* key,
                             const double* values, int32_t count) {
  return Guard(run, {key, values}, [&] {
    return run->run.Set(key, absl::MakeSpan(values, std::max(count, 0)));
  });
}

lamina_error* lamina_run_value(lamina_run* run, const char* name,
                               double value) {
  return Guard(run, {name}, [&] { return run->run.AddValue(name, value); });
}

lamina_error* lamina_run_input(lamina_run* run, const char* name,
                               const lamina_array* array) {
  return AddInput(run, name, array, std::nullopt, nullptr);
}

lamina_error* lamina_run_gpu_input(lamina_run* run, const char* name,
                                   const lamina_array* array, int32_t gpu,
                                   void* stream) {
  return AddInput(run, name, array, gpu, stream);
}

lamina_error* lamina_run_file(lamina_run* run, const char* name,
                              const char* path) {
  return lamina_run_file_as(run, name, path, nullptr);
}

lamina_error* lamina_run_file_as(lamina_run* run, const char* name,
                                 const char* path, const char* const* options) {
  return Guard(run, {name, path}, [&]() -> absl::Status {
    const std::string own = api::c::PlainName(name);
    LAMINA_ASSIGN_OR_RETURN(const auto keys, api::c::ToFileKeys(options, own));
    return run->run.AddInput(
        name, api::Input::FromFile(own, path, keys.array.files.For(own)));
  });
}

lamina_error* lamina_run_shape(lamina_run* run, const char* name,
                               lamina_array* array) {
  return Guard(run, {name, array}, [&]() -> absl::Status {
    LAMINA_ASSIGN_OR_RETURN(*array, run->run.Shape(name));
    return absl::OkStatus();
  });
}

lamina_error* lamina_run_output(lamina_run* run, const char* name,
                                const lamina_array* array) {
  return AddOutput(run, name, array, std::nullopt, nullptr);
}

lamina_error* lamina_run_gpu_output(lamina_run* run, const char* name,
                                    const lamina_array* array, int32_t gpu,
                                    void* stream) {
  return AddOutput(run, name, array, gpu, stream);
}

lamina_error* lamina_run_differentiate(lamina_run* run,
                                       const char* const* options) {
  return Guard(run, {}, [&]() -> absl::Status {
    LAMINA_ASSIGN_OR_RETURN(auto parsed, api::c::ToGradientOptions(options));
    return run->run.Differentiate(std::move(parsed));
  });
}

lamina_error* lamina_run_trim(lamina_run* run, const char* const* options) {
  return Guard(run, {}, [&]() -> absl::Status {
    LAMINA_ASSIGN_OR_RETURN(auto parsed, api::c::ToEconomies(options));
    return run->run.Trim(std::move(parsed));
  });
}

lamina_error* lamina_run_survey(lamina_run* run, const char* const* options) {
  return Guard(run, {}, [&]() -> absl::Status {
    LAMINA_ASSIGN_OR_RETURN(auto parsed, api::c::ToSurveyOptions(options));
    return run->run.MakeSurvey(std::move(parsed));
  });
}

lamina_error* lamina_run_shot(lamina_run* run, int64_t shot,
                              const char* const* outputs,
                              lamina_observer observer, void* context,
                              const void** results, size_t* bytes) {
  const api::Execution::Observer observe = ToObserver(observer, context);
  const lamina::runtime::ProcessWatch watch([&observe] { return observe({}); });
  return Guard(
      run,
      {static_cast<const void*>(outputs), static_cast<void*>(results), bytes},
      [&]() -> absl::Status {
        std::vector<std::string> names;
        for (; *outputs != nullptr; ++outputs) names.emplace_back(*outputs);
        LAMINA_ASSIGN_OR_RETURN(api::c::Shots * shots, run->run.Survey());
        LAMINA_ASSIGN_OR_RETURN(run->report,
                                shots->RunOne(shot, names, observe));
        *results = run->report.data();
        *bytes = run->report.size();
        return absl::OkStatus();
      });
}

lamina_error* lamina_run_accept(lamina_run* run, const void* results,
                                size_t bytes) {
  return Guard(run, {results}, [&]() -> absl::Status {
    LAMINA_ASSIGN_OR_RETURN(api::c::Shots * shots, run->run.Survey());
    return shots->Accept({static_cast<const char*>(results), bytes});
  });
}

lamina_error* lamina_run_finish(lamina_run* run, lamina_observer observer,
                                void* context) {
  const api::Execution::Observer observe = ToObserver(observer, context);
  // A derivative is compiled when it is first run.
  const lamina::runtime::ProcessWatch watch([&observe] { return observe({}); });
  return Guard(run, {}, [&] { return run->run.Finish(observe); });
}

lamina_error* lamina_run_pull(lamina_run* run, lamina_observer observer,
                              void* context) {
  return Guard(run, {},
               [&] { return run->run.Pull(ToObserver(observer, context)); });
}

lamina_error* lamina_run_withdraw(lamina_run* run) {
  return Guard(run, {}, [&] {
    run->run.Withdraw();
    return absl::OkStatus();
  });
}

lamina_error* lamina_run_report(lamina_run* run, const char* kind,
                                const char** text) {
  return Guard(run, {kind, static_cast<void*>(text)}, [&]() -> absl::Status {
    LAMINA_ASSIGN_OR_RETURN(run->report, run->run.Report(kind));
    *text = run->report.c_str();
    return absl::OkStatus();
  });
}

void lamina_run_free(lamina_run* run) { delete run; }

lamina_error* lamina_plot(const lamina_array* array, const char* path,
                          const char* const* options) {
  return api::c::Guard({array, path}, {}, [&]() -> absl::Status {
    LAMINA_ASSIGN_OR_RETURN(const lamina_buffer buffer,
                            api::c::ToBuffer(*array, "the picture"));
    LAMINA_ASSIGN_OR_RETURN(
        const auto parsed,
        api::c::ToPlotOptions(options, api::Extents(buffer), path));
    return api::c::WritePicture(buffer, parsed, path);
  });
}
