// Closes the library that its argument names while the fake compiler is at work for it, and goes on until that is done.
#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

namespace {

void wait_until(const auto& condition) {
  for (int tries = 0; !condition(); ++tries) {
    if (tries == 60'000) std::exit(3);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

template <class... Arguments>
void call(void* library, const char* name, Arguments... arguments) {
  if (reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name))(arguments...) != 0) std::exit(2);
}

}  // namespace

int main(int /*count*/, char** words) try {
  const std::filesystem::path folder = std::getenv("FAKE_COMPILER_FOLDER");
  void* library = dlopen(words[1], RTLD_NOW);
  void* plan = nullptr;
  constexpr int complex_to_complex = 0x29;
  call(library, "hipfftPlan1d", &plan, 512, complex_to_complex, 100'000);
  static float never_touched[2];
  for (int run = 0; run < 3; ++run) call(library, "hipfftExecC2C", plan, never_touched, never_touched, -1);
  wait_until([&] { return std::filesystem::exists(folder / "started"); });
  call(library, "hipfftDestroy", plan);
  dlclose(library);

  const auto threads = [] { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); };
  const auto with_worker = threads();
  std::ofstream(folder / "gate").flush();
  wait_until([&] { return threads() < with_worker; });
} catch (const std::exception&) {
  return 1;
}
