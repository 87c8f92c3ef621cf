// Runs the `lamina` binary as a user would, in an empty folder.
#ifndef LAMINA_TESTS_DRIVER_COMMAND_H_
#define LAMINA_TESTS_DRIVER_COMMAND_H_

#include <sys/types.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "io/array.h"

namespace lamina::driver {

using Words = std::vector<std::string>;

struct Outcome {
  int status = 0;  // Minus the signal, if one ended it.
  std::string out;
  std::string err;
};

struct Process {
  pid_t id = 0;
  std::string log;  // Its output goes to files that start with this.
};

inline constexpr std::string_view kWave = R"(grid(shape=(12, 10), space_order=4)
time(dt=0.1, steps=6)
field m = 1
field u(time_order=2) = sin(x) * cos(y)
points src(at=[(4.5, 4.25)]) = 1 + t
points rec(at=[(3, 3), (5.5, 2)])
u.forward = solve(m*u.dt2 - u.laplace, u.forward)
inject u.forward += src * dt**2 / m
sample rec = u
)";

// The folder starts with `wave.stencil` in it. No GPU is visible.
class CommandTest : public ::testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  // `terminal` names a device for standard error.
  Process Start(const Words& arguments, const std::string& terminal = "");
  static Outcome Wait(const Process& process);
  Outcome Lamina(const Words& arguments) { return Wait(Start(arguments)); }
  // `lamina run wave.stencil --target reference FLAGS`
  Outcome Interpret(Words flags);

  std::string Path(const std::string& name) const;
  void Save(const std::string& name, std::string_view bytes) const;
  void SaveArray(const std::string& name, const io::Array& array) const;
  // `dictionary` is a header's text, and `data` what follows it.
  void SaveNpy(const std::string& name, std::string dictionary,
               std::string_view data) const;
  std::string Load(const std::string& name) const;
  io::Array LoadArray(const std::string& name) const;
  // Every file in the folder, with its contents.
  std::map<std::string, std::string> Files() const;

  void SetVariable(const std::string& name, const std::string& value) {
    variables_[name] = value;
  }

 private:
  std::string root_ = ::testing::TempDir() + "driver_XXXXXX";
  std::map<std::string, std::string> variables_;
  int started_ = 0;
};

}  // namespace lamina::driver

#endif  // LAMINA_TESTS_DRIVER_COMMAND_H_
