#include "runtime/emulator/fiber.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <cstdint>
#include <functional>
#include <utility>

#include "absl/log/check.h"

namespace lamina::runtime {
namespace {

constexpr int64_t kGuardBytes = 64 << 10;

// makecontext cannot pass a pointer.
thread_local Fiber* entering = nullptr;

// swapcontext would make a system call for the signal mask, and a fortified
// longjmp refuses to change stacks. The compiler's own jump does neither, but
// cannot share a function with its setjmp.
[[noreturn, gnu::noinline]] void Jump(void** buffer) {
  __builtin_longjmp(buffer, 1);
}

}  // namespace

Fiber::Fiber(std::function<void()> body) : body_(std::move(body)) {
  void* mapping =
      mmap(nullptr, kGuardBytes + kStackBytes, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  PCHECK(mapping != MAP_FAILED);
  PCHECK(mprotect(mapping, kGuardBytes, PROT_NONE) == 0);
  stack_ = static_cast<char*>(mapping) + kGuardBytes;
}

Fiber::~Fiber() { munmap(stack_ - kGuardBytes, kGuardBytes + kStackBytes); }

[[gnu::noinline]] void Fiber::Resume() {
  if (__builtin_setjmp(outside_) != 0) return;
  if (started_) Jump(inside_);
  Enter();
}

[[gnu::noinline]] void Fiber::Yield() {
  if (__builtin_setjmp(inside_) == 0) Jump(outside_);
}

[[gnu::noinline]] void Fiber::Enter() {
  started_ = true;
  entering = this;
  ucontext_t context;
  PCHECK(getcontext(&context) == 0);
  context.uc_stack = {.ss_sp = stack_, .ss_size = kStackBytes};
  context.uc_link = nullptr;
  makecontext(&context, Main, 0);
  PCHECK(setcontext(&context) == 0);
}

void Fiber::Main() {
  Fiber* const self = entering;
  while (true) {
    self->body_();
    self->Yield();
  }
}

}  // namespace lamina::runtime
