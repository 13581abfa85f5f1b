#include "base/privacy.hpp"

#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <filesystem>
#include <regex>
#include <vector>

#include "api/kernels.hpp"
#include "infra/environment.hpp"

namespace skipper::tools {
namespace {

/// Matches `text` and nothing else.
std::string literal(const std::string& text) {
  static const std::regex special(R"([\\^$.|?*+()[\]{}])");
  return std::regex_replace(text, special, R"(\$&)");
}

struct Rule {
  std::regex pattern;
  const char* replacement;
};

std::vector<Rule> make_rules() {
  std::vector<Rule> rules;
  // These may have spaces, at which the rule for other paths stops.
  std::vector<std::filesystem::path> folders{internal::library_folder(), setting("HOME")};
  for (const internal::FileInUse& file : internal::files_in_use())
    folders.insert(folders.begin(), std::filesystem::path(file.path).parent_path());
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "ROCM_PATH"})
    folders.insert(folders.begin(), setting(variable));
  for (const std::filesystem::path& folder : folders) {
    if (folder.string().find(' ') != std::string::npos) rules.push_back({std::regex(literal(folder)), "/folder"});
  }
  // A word that begins like a path or has two slashes, unlike "GB/s", loses all up to its last one.
  const std::string letter = R"([^\s=('"])";
  const std::string is_public = R"(/(usr|lib|lib64|dev|opt/rocm|opt/skipperfft)\b)";
  const std::string is_path = "[/.~]|" + letter + "*/" + letter + "*/";
  rules.push_back({std::regex(R"((^|[\s=('"])(?!)" + is_public + ")(?=" + is_path + ")" + letter + "*/"), "$1.../"});

  utsname system{};
  uname(&system);
  const std::string host = system.nodename;
  const passwd* user = getpwuid(getuid());
  for (const std::string& name :
       {host, host.substr(0, host.find('.')), std::string(user ? user->pw_name : ""), setting("USER")}) {
    if (!name.empty()) rules.push_back({std::regex(R"(\b)" + literal(name) + R"(\b)"), "..."});
  }
  return rules;
}

}  // namespace

std::string without_personal_data(std::string text) {
  static const std::vector<Rule> rules = make_rules();
  for (const Rule& rule : rules) text = std::regex_replace(text, rule.pattern, rule.replacement);
  return text;
}

}  // namespace skipper::tools
