#ifndef LAMINA_DRIVER_HELD_SIGNALS_H_
#define LAMINA_DRIVER_HELD_SIGNALS_H_

#include <array>
#include <atomic>
#include <csignal>
#include <cstddef>

namespace lamina::driver {

// Puts off Ctrl-C and its like for as long as it lives, so that files being
// written are first put in place or removed. A second signal acts at once.
class HeldSignals {
 public:
  HeldSignals() {
    struct sigaction hold = {};
    hold.sa_handler = [](int signal) { Pending() = signal; };
    hold.sa_flags = SA_RESETHAND | SA_RESTART;
    Pending() = 0;
    for (size_t i = 0; i < kSignals.size(); ++i) {
      sigaction(kSignals[i], nullptr, &before_[i]);
      if (before_[i].sa_handler == SIG_IGN) continue;
      sigaction(kSignals[i], &hold, nullptr);
    }
  }

  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;

  ~HeldSignals() {
    for (size_t i = 0; i < kSignals.size(); ++i) {
      sigaction(kSignals[i], &before_[i], nullptr);
    }
    if (arrived()) std::raise(Pending());
  }

  bool arrived() const { return Pending() != 0; }

 private:
  static constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP};

  static std::atomic<int>& Pending() {
    static std::atomic<int> pending = 0;
    return pending;
  }

  std::array<struct sigaction, kSignals.size()> before_ = {};
};

}  // namespace lamina::driver

#endif  // LAMINA_DRIVER_HELD_SIGNALS_H_
