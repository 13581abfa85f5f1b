#include "gpu/compiler/apart.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "gpu/device/library.hpp"
#include "infra/fork.hpp"

namespace skipper::gpu {
namespace {

void reap(pid_t process) {
  while (waitpid(process, nullptr, 0) < 0 && errno == EINTR) {
  }
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t index = 0; index < words.size(); ++index) pointers[index] = words[index].data();
  return pointers;
}

/// Returns a socket whose other end is the program's standard input, or -1.
int start(std::vector<std::string> arguments, std::vector<std::string> environment) {
  const std::vector<char*> words = pointers_to(arguments);
  const std::vector<char*> variables = pointers_to(environment);
  // A child of fork() would keep the other end open.
  const NoFork no_fork;
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return -1;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  for (const int output : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&actions, output, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const int error = posix_spawn(&child, words[0], &actions, nullptr, words.data(), variables.data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) return close(ends[0]), -1;
  reap(child);
  return ends[0];
}

}  // namespace

std::string receive_all(int socket) {
  std::string bytes;
  char buffer[1 << 14];
  for (ssize_t count = 0; (count = read(socket, buffer, sizeof buffer)) != 0;) {
    if (count < 0 && errno != EINTR) break;
    if (count > 0) bytes.append(buffer, count);
  }
  return bytes;
}

bool send_all(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

std::string compiler_program() { return own_folder() / "skipper/compile"; }

std::vector<std::string> environment_for_compiler(std::string_view architecture) {
  std::vector<std::string> variables;
  if (std::string loaded = Library::setting_for_loaded_compiler(architecture); !loaded.empty())
    variables.push_back(std::move(loaded));
  // What is preloaded is meant for the program itself, as a profiler is.
  for (char** variable = environ; variable && *variable; ++variable) {
    if (!std::string_view(*variable).starts_with("LD_PRELOAD=")) variables.emplace_back(*variable);
  }
  return variables;
}

Reply compile_apart(const KernelSource& source, const std::string& architecture, std::vector<std::string> environment) {
  const int socket = start({compiler_program(), architecture, source.name}, std::move(environment));
  if (socket < 0) return {Reply::unable, ""};
  const std::shared_ptr<void> closer(nullptr, [socket](void*) { close(socket); });
  send_all(socket, source.text);
  shutdown(socket, SHUT_WR);
  const std::string bytes = receive_all(socket);
  // It sends one heading as it starts, and another with the result.
  ReplyHeading headings[2]{};
  std::memcpy(headings, bytes.data(), std::min(bytes.size(), sizeof headings));
  if (bytes.size() < sizeof headings[0]) return {Reply::unable, ""};
  reap(headings[0].process);  // Orphans come back to the first process of a container.
  if (bytes.size() != sizeof headings + headings[1].bytes)
    return {Reply::failed, fmt::format("the compiler crashed or was killed while it compiled {}", source.name)};
  return {headings[1].outcome, bytes.substr(sizeof headings)};
}

}  // namespace skipper::gpu
