#include "gpu/compiler/database.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <filesystem>

// The format's version is in the table's name. So other versions, and rocFFT itself, can share the file.
#define KERNELS "skipper_kernels_v1"

namespace skipper::gpu {
namespace {

/// Well under the time that a compilation takes.
constexpr int patience_milliseconds = 100;

}  // namespace

class Database::Statement {
 public:
  template <class... Values>
  Statement(Database& database, const char* sql, const Values&... values) : database_(database) {
    if (!database.connection_) return;
    good_ = database.note(sqlite3_prepare_v2(database.connection_.get(), sql, -1, &handle_, nullptr));
    [[maybe_unused]] int index = 0;
    ((good_ = good_ && database.note(bind(++index, values))), ...);
  }
  Statement(const Statement&) = delete;
  ~Statement() { sqlite3_finalize(handle_); }

  bool next_row() {
    if (!good_) return false;
    const int status = sqlite3_step(handle_);
    good_ = database_.note(status);
    return status == SQLITE_ROW;
  }

  bool run() {
    next_row();
    return good_;
  }

  [[nodiscard]] std::int64_t number(int column) const { return sqlite3_column_int64(handle_, column); }

  /// The row (key, checksum, code), if they agree.
  [[nodiscard]] std::optional<CachedKernel> kernel() const {
    CachedKernel kernel{bytes(0), bytes(2)};
    const bool sound =
        kernel.key.size() == key_bytes && checksum(kernel.key, kernel.code) == static_cast<std::uint64_t>(number(1));
    return sound ? std::optional(std::move(kernel)) : std::nullopt;
  }

 private:
  int bind(int index, std::uint64_t value) {
    return sqlite3_bind_int64(handle_, index, static_cast<std::int64_t>(value));
  }
  int bind(int index, const std::string& value) {
    return sqlite3_bind_blob64(handle_, index, value.data(), value.size(), SQLITE_STATIC);
  }

  [[nodiscard]] std::string bytes(int column) const {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(handle_, column));
    return data ? std::string(data, sqlite3_column_bytes(handle_, column)) : std::string();
  }

  Database& database_;
  sqlite3_stmt* handle_ = nullptr;
  bool good_ = false;
};

Database::Database(const std::string& path, Mode access) {
  // SQLite refuses every other foreign file, but takes one of a single byte for empty, and would overwrite it.
  if (std::error_code missing; path.starts_with('/') && std::filesystem::file_size(path, missing) == 1) {
    failure_ = SQLITE_NOTADB;
    return;
  }
  sqlite3* connection = nullptr;
  const int flags = access == Mode::write ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
  // Reading takes no locks, which some parallel file systems lack. Checksums catch what a writer tears.
  const int status = sqlite3_open_v2(path.c_str(), &connection, flags, access == Mode::read ? "unix-none" : nullptr);
  connection_.reset(connection, sqlite3_close);
  if (status != SQLITE_OK) {
    failure_ = status;
    connection_.reset();
    return;
  }
  sqlite3_busy_timeout(connection, patience_milliseconds);
  // Checksums catch what a power cut tears, so a store need not wait for the disk.
  if (access == Mode::write) run("PRAGMA synchronous = OFF");
}

std::optional<std::string> Database::find(const std::string& key) {
  Statement query(*this, "SELECT key, checksum, code FROM " KERNELS " WHERE key = ?", key);
  std::optional<CachedKernel> kernel = query.next_row() ? query.kernel() : std::nullopt;
  return kernel && kernel->key == key ? std::optional(std::move(kernel->code)) : std::nullopt;
}

bool Database::store(std::span<const CachedKernel> kernels, std::size_t capacity_bytes) {
  if (!run("BEGIN IMMEDIATE")) return false;
  const auto insert = [&](const CachedKernel& kernel) {
    return kernel.code.size() > capacity_bytes ||
           Statement(*this, "INSERT OR REPLACE INTO " KERNELS " VALUES (?, ?, ?)", kernel.key,
                     checksum(kernel.key, kernel.code), kernel.code)
               .run();
  };
  const bool stored = run("CREATE TABLE IF NOT EXISTS " KERNELS " (key BLOB UNIQUE, checksum INTEGER, code BLOB)") &&
                      std::ranges::all_of(kernels, insert) && evict(capacity_bytes) && run("COMMIT");
  if (stored) {
    sqlite3_busy_timeout(connection_.get(), patience_milliseconds);
  } else {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
  }
  return stored;
}

void Database::for_each(const std::function<void(CachedKernel)>& visit) {
  Statement query(*this, "SELECT key, checksum, code FROM " KERNELS " ORDER BY rowid");
  while (query.next_row()) {
    if (std::optional<CachedKernel> kernel = query.kernel()) visit(std::move(*kernel));
  }
}

const char* Database::problem() const { return sqlite3_errstr(failure_); }

bool Database::is_damaged() const { return failure_ == SQLITE_CORRUPT || failure_ == SQLITE_NOTADB; }

bool Database::run(const char* sql) { return Statement(*this, sql).run(); }

bool Database::note(int status) {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return true;
  failure_ = status;
  // A lock that outlasts our patience may be there to stay: wait no more until a store has gone through.
  if (status == SQLITE_BUSY) sqlite3_busy_timeout(connection_.get(), 0);
  return false;
}

/// By age rather than by use, so that a hit writes nothing. It frees a quarter, because it reads the whole table.
bool Database::evict(std::size_t capacity_bytes) {
  Statement size(*this,
                 "SELECT (page_count - freelist_count) * page_size "
                 "FROM pragma_page_count, pragma_freelist_count, pragma_page_size");
  if (!size.next_row()) return false;
  const auto used_bytes = static_cast<std::size_t>(size.number(0));
  if (!size.run()) return false;
  return used_bytes <= capacity_bytes ||
         Statement(*this,
                   "DELETE FROM " KERNELS
                   " WHERE rowid IN (SELECT id FROM (SELECT rowid AS id, "
                   "sum(length(code) + 128) OVER (ORDER BY rowid DESC) AS bytes FROM " KERNELS ") WHERE bytes > ?)",
                   capacity_bytes - capacity_bytes / 4)
             .run();
}

}  // namespace skipper::gpu
