#include "base/output.hpp"

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "infra/fail.hpp"

namespace skipper::tools {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(const std::string& name) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), "cannot write " + name);
}

void write_to(std::FILE* file, const std::string& name, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), file);
  if (std::fflush(file) != 0 || std::ferror(file) != 0) fail_to_write(name);
}

/// What the file is needed as, or nothing.
std::string role_of(const std::string& path, std::span<const internal::FileInUse> in_use) {
  std::error_code missing;
  for (const internal::FileInUse& other : in_use) {
    if (fs::equivalent(path, other.path, missing)) return other.role;
  }
  std::string start(15, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  if (start == "SQLite format 3") return "a kernel cache or another database";
  return start == "skipper tuning " ? "a tuning file" : "";
}

}  // namespace

void flush_output() { write_output(""); }

void write_output(std::string_view text) { write_to(stdout, "standard output", text); }

void write_diagnostic(const std::string& line) noexcept { std::fprintf(stderr, "%s\n", line.c_str()); }

OutputFile::OutputFile(std::string path, std::span<const internal::FileInUse> in_use) : path_(std::move(path)) {
  // It is made first, so that it can be compared with a cache that does not exist yet either.
  std::error_code shown_by_opening;
  const bool is_new = !fs::exists(path_, shown_by_opening);
  file_.reset(std::fopen(path_.c_str(), "a"));
  if (!file_) fail_to_write(path_);
  if (is_new) file_.get_deleter().path_to_remove = fs::canonical(path_);
  if (!fs::is_regular_file(path_)) return;
  if (const std::string role = role_of(path_, in_use); !role.empty())
    fail(Cause::invalid_argument, "{} is {}, and would be overwritten: name another file", path_, role);
}

void OutputFile::write(std::string_view text) {
  if (!written_ && fs::is_regular_file(path_) && ftruncate(fileno(file_.get()), 0) != 0) fail_to_write(path_);
  written_ = true;
  file_.get_deleter().path_to_remove.clear();
  write_to(file_.get(), path_, text);
}

void OutputFile::close() {
  // A network file system may report a full disk only now.
  if (written_ && std::fclose(file_.release()) != 0) fail_to_write(path_);
}

void OutputFile::Closer::operator()(std::FILE* file) const {
  std::fclose(file);
  if (!path_to_remove.empty()) std::remove(path_to_remove.c_str());
}

}  // namespace skipper::tools
