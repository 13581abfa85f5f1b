#include "compat/fftw/files.hpp"

#include <unistd.h>

#include <filesystem>
#include <random>
#include <system_error>

#include "compat/boundary.hpp"

namespace skipper::fftw {
namespace {

[[noreturn]] void fail_on_file(const char* name) { throw std::system_error(errno, std::generic_category(), name); }

}  // namespace

File open_file(const char* name, const char* mode) {
  File file(std::fopen(&compat::required(name, "the file name"), mode), std::fclose);
  if (!file) fail_on_file(name);
  return file;
}

void write_text(const std::string& text, FILE* file) {
  if (std::fputs(text.c_str(), &compat::required(file, "the file")) == EOF || std::fflush(file) != 0)
    fail_on_file("writing");
}

void replace_file(const char* name, const std::string& text) {
  namespace fs = std::filesystem;
  const fs::file_status status = fs::status(&compat::required(name, "the file name"));
  if (!fs::is_regular_file(status)) return write_text(text, open_file(name, "we").get());
  if (access(name, W_OK) != 0) fail_on_file(name);
  const fs::path target = fs::canonical(name);
  const std::string draft = fmt::format("{}.{:x}", target.string(), std::random_device()());
  const File file = open_file(draft.c_str(), "wxe");
  try {
    write_text(text, file.get());
    fs::permissions(draft, status.permissions());
    fs::rename(draft, target);
  } catch (...) {
    std::remove(draft.c_str());
    throw;
  }
}

}  // namespace skipper::fftw
