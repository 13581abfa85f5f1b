// Finds the vendors' shared libraries at run time.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "skipper/plan.hpp"

namespace skipper::gpu {

/// What was looked for is not there at all, as opposed to there but unusable.
struct Absent : Error {
  explicit Absent(const std::string& message) : Error(Cause::unsupported, message) {}
};

/// An open shared library. It is never closed: vendors' libraries keep threads and exit handlers.
class Library {
 public:
  struct Search {
    const char* title;
    /// Overrides the search with a file, or with "none".
    const char* variable;
    /// Best first.
    std::vector<std::string> names;
    /// Where to look if the loader does not know the names.
    std::vector<std::filesystem::path> folders;
    const char* remedy;
  };

  /// One that the process has loaded already wins. Throws Absent, with the remedy, if there is none.
  explicit Library(const Search& search);

  static Library driver(Backend backend);
  /// One whose code the driver can load, and for `architecture` if that is given.
  static Library compiler(Backend backend, std::string_view architecture = "");
  /// As in "VARIABLE=FILE": what leads another process to the compiler that this one has brought. Empty if it has none,
  /// or the variable is set already.
  static std::string setting_for_loaded_compiler(std::string_view architecture);

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

  /// Throws Cause::unsupported if the library is too old to have it.
  template <class Signature>
  [[nodiscard]] Signature* function(const std::string& name) const {
    return reinterpret_cast<Signature*>(symbol(name));
  }

 private:
  [[nodiscard]] void* symbol(const std::string& name) const;

  void* handle_ = nullptr;
  std::filesystem::path file_;
  const char* remedy_;
};

/// The folder of the library or program that this code is part of.
const std::filesystem::path& own_folder();

}  // namespace skipper::gpu
