// Output whose failure is reported, and which replaces no file that the run needs.
#pragma once

#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "api/kernels.hpp"

namespace skipper::tools {

enum ExitStatus { success = 0, check_failed = 1, could_not_run = 2 };

/// Throws std::system_error if anything that was printed on standard output did not arrive.
void flush_output();

/// Writes and flushes, or throws std::system_error.
void write_output(std::string_view text);

/// For failures and progress. Where standard error takes nothing there is nobody left to tell, so it never throws.
void write_diagnostic(const std::string& line) noexcept;

/// A file of results. It keeps what it held until the first write(), and one that did not exist is gone without one.
class OutputFile {
 public:
  /// Throws if it cannot be written, holds kernels or tunings, or is one of `in_use` by any path or link.
  OutputFile(std::string path, std::span<const internal::FileInUse> in_use);

  /// These throw std::system_error, with the path.
  void write(std::string_view text);
  void close();

 private:
  struct Closer {
    /// Set while the file is one that we made, and is empty.
    std::string path_to_remove;
    void operator()(std::FILE* file) const;
  };

  std::string path_;
  std::unique_ptr<std::FILE, Closer> file_;
  bool written_ = false;
};

}  // namespace skipper::tools
