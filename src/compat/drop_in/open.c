// Opens SKIPPER_LIBRARY, two folders up, at a drop-in's first call. Until then a program has loaded nothing of ours but
// this, which needs only the C library: an early copy of the system's C++ library or SQLite would shadow its own.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct Slot {
  void* _Atomic function;
  const char* name;
};

static char own_file[PATH_MAX];

/// Before the program can change its working folder.
__attribute__((constructor)) static void find_own_file(void) {
  Dl_info library;
  if (own_file[0] == 0 && dladdr(own_file, &library) != 0 && realpath(library.dli_fname, own_file) == NULL)
    own_file[0] = 0;
}

/// A program in an environment such as conda's has newer libraries in the folder beside its own, and may yet need them.
/// So ours must not bring in the system's first. `oldest` is the file of the oldest version that will do for us.
static void prefer_programs_own(const char* soname, const char* oldest) {
  char path[2 * PATH_MAX];
  char file[PATH_MAX];
  if (realpath("/proc/self/exe", file) == NULL) return;
  *strrchr(file, '/') = 0;
  snprintf(path, sizeof path, "%s/../lib/%s", file, soname);
  if (realpath(path, file) == NULL || strverscmp(strrchr(file, '/') + 1, oldest) < 0) return;
  if (dlopen(soname, RTLD_LAZY | RTLD_NOLOAD) == NULL) dlopen(file, RTLD_LAZY);
}

static void prefer_programs_libraries(void) {
  static _Atomic int is_done;
  if (is_done) return;
  prefer_programs_own("libstdc++.so.6", SKIPPER_CXX_LIBRARY);
  prefer_programs_own("libsqlite3.so.0", "");
  is_done = 1;
}

__attribute__((visibility("hidden"))) void* skipper_fill_slot(struct Slot* slot) {
  find_own_file();  // Another library's constructor may come first.
  prefer_programs_libraries();
  const char* name = strrchr(own_file, '/');
  char path[PATH_MAX + sizeof "/../../" SKIPPER_LIBRARY];
  snprintf(path, sizeof path, "%.*s/../../" SKIPPER_LIBRARY, name ? (int)(name - own_file) : 0, own_file);
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  void* function = library ? dlsym(library, slot->name) : NULL;
  if (function == NULL) {
    // As the loader does: not every one of these functions has a status to return.
    fprintf(stderr, "SkipperFFT cannot serve %s: %s\n", slot->name, dlerror());
    _exit(127);
  }
  return slot->function = function;
}
