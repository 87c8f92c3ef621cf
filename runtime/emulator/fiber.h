#ifndef LAMINA_RUNTIME_EMULATOR_FIBER_H_
#define LAMINA_RUNTIME_EMULATOR_FIBER_H_

#include <cstdint>
#include <functional>

namespace lamina::runtime {

// A function on a stack of its own, which can pause. A switch makes no system
// call. Destroying a fiber abandons its stack without running destructors.
class Fiber {
 public:
  // A GPU thread's limit on local memory.
  static constexpr int64_t kStackBytes = 512 << 10;

  // Runs `body` again whenever it is resumed after `body` has returned.
  explicit Fiber(std::function<void()> body);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  // Runs the fiber until it yields or its body returns.
  void Resume();
  // Only for the fiber itself.
  void Yield();

  const char* stack() const { return stack_; }

 private:
  using JumpBuffer = void* [5];

  [[noreturn]] static void Main();
  void Enter();

  std::function<void()> body_;
  char* stack_;
  bool started_ = false;
  JumpBuffer inside_ = {};
  JumpBuffer outside_ = {};
};

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_EMULATOR_FIBER_H_
