// Kernels in one SQLite database. Any fault or lock is a miss or a refused store, never an error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "gpu/compiler/image.hpp"

struct sqlite3;

namespace skipper::gpu {

/// For one thread at a time.
class Database {
 public:
  enum class Mode { read, write };

  /// One that holds nothing and takes nothing.
  Database() = default;
  /// `path` is absolute, or ":memory:".
  Database(const std::string& path, Mode access);

  [[nodiscard]] std::optional<std::string> find(const std::string& key);

  /// Stores all or none, and then drops the oldest if they pass `capacity_bytes`. No kernels at all tests the file.
  [[nodiscard]] bool store(std::span<const CachedKernel> kernels, std::size_t capacity_bytes);

  /// Visits the sound entries, oldest first.
  void for_each(const std::function<void(CachedKernel)>& visit);

  /// About the latest failure.
  [[nodiscard]] const char* problem() const;
  [[nodiscard]] bool is_damaged() const;

 private:
  class Statement;

  bool run(const char* sql);
  bool note(int status);
  bool evict(std::size_t capacity_bytes);

  std::shared_ptr<sqlite3> connection_;
  int failure_ = 0;
};

}  // namespace skipper::gpu
