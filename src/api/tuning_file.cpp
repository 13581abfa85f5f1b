#include "api/tuning_file.hpp"

#include <filesystem>
#include <fstream>
#include <map>
#include <optional>

#include "infra/environment.hpp"
#include "infra/fork.hpp"
#include "model/fail.hpp"

namespace skipper {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view heading = "skipper tuning 1";

struct Tunings {
  Mutex mutex;
  std::optional<std::map<std::string, Tuning>> by_key;
};

Tunings& tunings() {
  return lasting([] { return Tunings(); });
}

fs::path file_path() {
  if (fs::path named = setting("SKIPPER_TUNING_FILE"); !named.empty()) return named;
  const fs::path folder = user_cache_folder();
  return folder.empty() ? folder : folder / "skipper/tuning.txt";
}

/// Direction and scale change no kernel.
std::string key_of(const std::string& device_name, Problem problem) {
  problem.direction = Direction::forward;
  problem.scale = 1;
  return fmt::format("{}\t{}", device_name, to_string(problem));
}

std::map<std::string, Tuning> read_file() {
  std::map<std::string, Tuning> by_key;
  std::ifstream file(file_path());
  std::string line;
  if (!std::getline(file, line) || line != heading) return by_key;
  while (std::getline(file, line)) {
    const std::size_t tab = line.rfind('\t');
    if (tab != std::string::npos) by_key[line.substr(0, tab)] = parse_tuning(line.substr(tab));
  }
  return by_key;
}

}  // namespace

Tuning stored_tuning(const std::string& device_name, const Problem& problem) {
  auto& [mutex, by_key] = tunings();
  const std::lock_guard lock(mutex);
  if (!by_key) by_key = read_file();
  const auto found = by_key->empty() ? by_key->end() : by_key->find(key_of(device_name, problem));
  return found == by_key->end() ? Tuning{} : found->second;
}

std::string store_tuning(const std::string& device_name, const Problem& problem, const Tuning& tuning) {
  const fs::path path = file_path();
  std::string first_line;
  const bool is_new = !std::getline(std::ifstream(path), first_line);
  if (!is_new && first_line != heading) {
    fail(Cause::invalid_argument, "{} is not a tuning file: its first line must be '{}'", path.string(), heading);
  }
  std::error_code shown_by_the_write;
  fs::create_directories(path.parent_path(), shown_by_the_write);
  // One appending write, so that processes which tune at once lose nothing. It starts a line, whatever came before.
  std::ofstream file(path, std::ios::app);
  file << fmt::format("{}\n{}\t{}", is_new ? heading : "", key_of(device_name, problem), to_string(tuning));
  if (!file.flush()) {
    fail(Cause::invalid_argument, "the tuning file '{}' cannot be written: name another in SKIPPER_TUNING_FILE",
         path.string());
  }
  forget_tunings();
  return path.string();
}

void forget_tunings() noexcept {
  const std::lock_guard lock(tunings().mutex);
  tunings().by_key.reset();
}

}  // namespace skipper
