#include "launch/environment.hpp"

#include <re2/re2.h>

#include "common/redact.hpp"
#include "common/system.hpp"

namespace afk {

bool is_passed_on(const std::string& name, const Settings& settings) {
  static const RE2 ordinary(
      // The account, the locale and the way to the network.
      "PATH|HOME|USER|LOGNAME|SHELL|TZ|LANG|LANGUAGE|LC_.*|LOCALE_ARCHIVE|(?i:(https?|all|no)_proxy)|"
      "(NIX_)?SSL_CERT_(FILE|DIR)|(CURL|REQUESTS)_CA_BUNDLE|NODE_EXTRA_CA_CERTS|GIT_SSL_CAINFO|"
      // Where toolchains are, and how they build and fetch.
      "CC|CXX|(C|CXX|CPP|LD|MAKE|RUST|GO)FLAGS|CMAKE_.*|PKG_CONFIG_PATH|CPATH|(LD_)?LIBRARY_PATH|NIX_(CFLAGS|LDFLAGS|"
      "CC).*|"
      "RUSTUP_(HOME|TOOLCHAIN|DIST_SERVER)|CARGO_(HTTP|NET|REGISTRIES|TERM)_.*|CARGO_BUILD_JOBS|"
      "GO(ROOT|PROXY|PRIVATE|SUMDB|NOSUMDB|NOPROXY|TOOLCHAIN)|(JAVA|MAVEN|GRADLE|ANDROID|VOLTA|PNPM)_HOME|DOTNET_ROOT|"
      "NODE_OPTIONS|NVM_DIR|(?i:npm_config_(registry|cafile|strict_ssl|fetch_.*|audit|fund))|YARN_(NPM_)?REGISTRY.*|"
      "COREPACK_NPM_REGISTRY|VIRTUAL_ENV|CONDA_PREFIX|(PYENV|RBENV)_(ROOT|VERSION)|(ASDF|MISE)_(DATA_)?DIR|"
      "(PIP|UV)_(.*INDEX.*|FIND_LINKS|CERT|TRUSTED_HOST|NATIVE_TLS|BREAK_SYSTEM_PACKAGES)");
  // These name the user's own writable folders, which a sandbox replaces.
  static const RE2 unconfined(
      "TMPDIR|XDG_(CACHE|CONFIG|DATA)_HOME|CARGO_HOME|GOPATH|GEM_(HOME|PATH)|CLAUDE_CONFIG_DIR");
  if (holds(settings.pass_env, name)) return true;
  return !sounds_secret(name) &&
         (RE2::FullMatch(name, ordinary) || (!settings.sandbox && RE2::FullMatch(name, unconfined)));
}

Variables attempt_environment(const Variables& caller, const Settings& settings) {
  Variables environment;
  for (const auto& [name, value] : caller) {
    if (is_passed_on(name, settings)) environment[name] = value;
  }
  // Nobody is at the keyboard: no watch mode, pager, editor or password prompt.
  environment.insert({{"CI", "true"},
                      {"TERM", "dumb"},
                      {"PAGER", "cat"},
                      {"GIT_EDITOR", "true"},
                      {"GIT_TERMINAL_PROMPT", "0"},
                      {"DEBIAN_FRONTEND", "noninteractive"}});
  auto& path = environment["PATH"];
  // Each bash would otherwise look the account up.
  if (const auto bash = find_program("bash", path)) environment.emplace("SHELL", bash->string());
  if (!holds(split(path, ":"), own_folder().string())) path += cat(':', own_folder().string());
  return environment;
}

}  // namespace afk
