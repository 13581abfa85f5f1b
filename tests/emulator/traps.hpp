#pragma once

#include <csetjmp>
#include <csignal>

#include "guarded.hpp"

namespace skipper::emulator {

/// While it lives, a fatal signal on this thread sets `fault` and jumps to `escape`.
class Traps {
 public:
  Traps() {
    static const GuardedPages& handler_stack = *new GuardedPages(stack_bytes);
    const stack_t stack{.ss_sp = handler_stack.begin(), .ss_flags = 0, .ss_size = stack_bytes};
    sigaltstack(&stack, &previous_stack_);
    struct sigaction action{};
    action.sa_handler = handle;
    action.sa_flags = SA_ONSTACK;
    for (const int signal : signals) sigaction(signal, &action, &previous_actions[signal]);
    fault = nullptr;
    launching = true;
  }
  Traps(const Traps&) = delete;
  ~Traps() {
    launching = false;
    for (const int signal : signals) sigaction(signal, &previous_actions[signal], nullptr);
    sigaltstack(&previous_stack_, nullptr);
  }

  static inline sigjmp_buf escape;
  static inline const char* fault = nullptr;

 private:
  static void handle(int signal) {
    if (!launching) {
      sigaction(signal, &previous_actions[signal], nullptr);
      return;
    }
    fault = signal == SIGSEGV  ? "reached outside its memory"
            : signal == SIGFPE ? "divided by zero"
                               : "made a misaligned access, or indexed outside an array";
    siglongjmp(escape, 1);
  }

  static constexpr std::size_t stack_bytes = 1 << 20;
  static constexpr int signals[] = {SIGSEGV, SIGFPE, SIGILL, SIGTRAP};
  static inline struct sigaction previous_actions[NSIG];
  static inline thread_local bool launching = false;
  stack_t previous_stack_{};
};

}  // namespace skipper::emulator
