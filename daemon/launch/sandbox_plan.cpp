#include "launch/sandbox_plan.hpp"

#include <re2/re2.h>
#include <unistd.h>

#include "common/error.hpp"
#include "common/process.hpp"
#include "common/redact.hpp"
#include "launch/view.hpp"
#include "worker/sandbox.hpp"

namespace afk {
namespace {

/// A folder in the home that a variable can move elsewhere.
struct Movable {
  const char* usual;
  const char* variable;
};

/// Differs from the root in a linked worktree.
Path main_checkout(const Repository& repository) {
  const Path git_dir = repository.git_dir;
  return git_dir.filename() == ".git" ? git_dir.parent_path() : Path(repository.root);
}

class Planner {
 public:
  Planner(const SandboxNeeds& needs, bool has_layers)
      : needs_(needs),
        home_(fs::weakly_canonical(variable("HOME"))),
        has_layers_(has_layers),
        view_({"/tmp", "/var/tmp", "/run", "/home", "/root", "/mnt", "/media", home_, needs.repository.root,
               main_checkout(needs.repository)}) {}

  SandboxPlan plan(const Path& program) && {
    view_.hide(needs_.places.state);
    view_.hide(needs_.repository.git_dir);
    for (const auto& folder : needs_.settings.sandbox_writable)
      view_.show(named("SANDBOX_WRITABLE", folder), Access::writable);
    show_toolchains();
    show_programs();
    show_caches();
    hide_secrets();
    for (const auto& path : needs_.settings.sandbox_readable) view_.show(named("SANDBOX_READABLE", path));
    hide_own_things();
    // The home is replaced whole, so the links that lead to it must exist.
    view_.show_links_to(variable("HOME"));
    return {program, view_.mounts(), home_, home_files()};
  }

 private:
  [[nodiscard]] std::string variable(const std::string& name) const { return value_of(needs_.caller, name); }

  [[nodiscard]] Path where(const Movable& folder) const {
    const Path moved = variable(folder.variable);
    return moved.is_absolute() ? moved : home_ / folder.usual;
  }

  [[nodiscard]] Path named(std::string_view setting, const std::string& text) const {
    const Path path = text.starts_with("~/") ? home_ / text.substr(2) : Path(needs_.repository.root) / text;
    if (!fs::exists(path)) refuse(setting, " names ", path.string(), ", which does not exist.");
    if (fs::equivalent(path, home_) || fs::equivalent(path, needs_.repository.root) || fs::equivalent(path, "/")) {
      refuse(setting, " names all of ", path.string(), ". Name the folders that are needed, or set SANDBOX=0.");
    }
    return path;
  }

  /// Version managers write into their own folders as they run, which a layer allows and then forgets.
  void show_toolchains() {
    for (const auto& folder : std::initializer_list<Movable>{{".rustup", "RUSTUP_HOME"},
                                                             {".nvm", "NVM_DIR"},
                                                             {".pyenv", "PYENV_ROOT"},
                                                             {".rbenv", "RBENV_ROOT"},
                                                             {".asdf", "ASDF_DATA_DIR"},
                                                             {".local/share/mise", "MISE_DATA_DIR"},
                                                             {".volta", "VOLTA_HOME"},
                                                             {".sdkman", "SDKMAN_DIR"},
                                                             {".local/share/uv/python", "UV_PYTHON_INSTALL_DIR"},
                                                             {".venv", "VIRTUAL_ENV"}}) {
      view_.show(where(folder), has_layers_ ? Access::scratch : Access::readable);
    }
    for (const auto* name :
         {"JAVA_HOME", "GOROOT", "MAVEN_HOME", "GRADLE_HOME", "ANDROID_HOME", "DOTNET_ROOT", "CONDA_PREFIX"}) {
      view_.show_folder(variable(name));
    }
    for (const auto* name :
         {"LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH", "PKG_CONFIG_PATH", "CMAKE_PREFIX_PATH", "SSL_CERT_DIR"}) {
      for (const auto& folder : split(variable(name), ":")) view_.show_folder(folder);
    }
    for (const auto* name : {"PIP_FIND_LINKS", "UV_FIND_LINKS"}) {
      for (const auto& place : split(variable(name), " ,")) view_.show_folder(replace_all(place, "file://", ""));
    }
  }

  void show_programs() {
    for (const auto& folder : split(variable("PATH"), ":")) view_.show_search_folder(folder);
    for (const auto& file : needs_.files) view_.show_program(file);
    for (const auto* name : {"afkctl", "afk-worker"}) view_.show(own_folder() / name);
    view_.show("/etc/resolv.conf");
    for (const auto& [name, value] : needs_.caller) {
      static const RE2 names_certificates("(?i).*(SSL_CERT_FILE|CA_BUNDLE|CA_CERTS|CAINFO|CAFILE)|PIP_CERT");
      if (RE2::FullMatch(name, names_certificates)) view_.show_folder(value);
    }
  }

  /// Downloads only. A cache of build or test results could make a gate pass that ran nothing.
  void show_caches() {
    if (!has_layers_) return;
    const auto show = [&](const Movable& folder, std::initializer_list<const char*> parts) {
      for (const auto* part : parts) view_.show_at(where(folder) / part, home_ / folder.usual / part, Access::scratch);
    };
    show({".cargo", "CARGO_HOME"}, {"registry", "git"});
    show({".npm", "npm_config_cache"}, {"_cacache"});
    show({".cache", "XDG_CACHE_HOME"}, {"pip", "uv", "yarn", "node/corepack", "ms-playwright"});
    show({"go", "GOPATH"}, {"pkg/mod"});
    show({".m2", ""}, {"repository"});
    show({".gradle", "GRADLE_USER_HOME"}, {"caches/modules-2", "wrapper"});
  }

  /// Most are hidden with the home already, unless something around them was shown.
  void hide_secrets() {
    for (const auto* path : {"/etc/ssh", "/etc/ssl/private", "/etc/kubernetes", "/etc/rancher", "/var/lib/docker",
                             "/var/snap/lxd", "/var/lib/lxd", "/var/lib/incus"}) {
      view_.hide(path);
    }
    // Hiding a file slows the start of every sandbox, and few but root can read these.
    for (const auto* path : {"/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-"}) {
      if (access(path, R_OK) == 0) view_.hide(path);
    }
    for (const auto* name : {".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".netrc", ".git-credentials",
                             ".config/gh", ".config/gcloud", ".config/tea"}) {
      view_.hide(home_ / name);
    }
    for (const auto* name : {"credentials", "credentials.toml"}) view_.hide(where({".cargo", "CARGO_HOME"}) / name);
    for (const auto* name : {"SSH_AUTH_SOCK", "XDG_RUNTIME_DIR", "GH_CONFIG_DIR", "GNUPGHOME", "KUBECONFIG",
                             "DOCKER_CONFIG", "AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS",
                             "CLOUDSDK_CONFIG", "DOCKER_HOST", "CONTAINER_HOST"}) {
      if (!holds(needs_.settings.pass_env, name)) view_.hide(replace_all(variable(name), "unix://", ""));
    }
    // Each holds a login. An attempt gets its own agent's folder anew.
    for (const auto* agent : known_agents()) view_.hide(agent->home(needs_.caller).folder);
  }

  /// Last, so that no setting shows them.
  void hide_own_things() {
    for (const auto& path :
         {Path(needs_.repository.root), main_checkout(needs_.repository), needs_.places.state, needs_.places.socket,
          Path(needs_.repository.git_dir), Path(needs_.repository.root) / ".grace-afk.json",
          Path(variable("AFK_CONFIG")), Path(variable("GRACE_AFK_CONFIG")), home_ / ".config/afkd", home_ / ".grace"}) {
      view_.hide(path);
    }
  }

  /// Which registry to use and which version to run, without the credentials beside them.
  [[nodiscard]] Variables home_files() const {
    static const RE2 secret_line(R"((?i)(_auth|token|passw|secret|_key|apikey)[^=:]*[=:])");
    Variables files;
    const auto add = [&](const std::string& name, const Path& source) {
      const auto text = read_file_if_any(source, std::size_t{1} << 16U).value_or("");
      for (const auto line : lines_of(text)) {
        const auto plain = without_url_credentials(line);
        if (!RE2::PartialMatch(plain, secret_line)) files[name] += plain + '\n';
      }
    };
    for (const auto* name : {".npmrc", ".yarnrc", ".yarnrc.yml", ".pip/pip.conf", ".config/pip/pip.conf",
                             ".config/uv/uv.toml", ".config/go/env", ".tool-versions", ".config/mise/config.toml"}) {
      add(name, home_ / name);
    }
    add(".cargo/config.toml", where({".cargo", "CARGO_HOME"}) / "config.toml");
    return files;
  }

  const SandboxNeeds& needs_;
  Path home_;
  bool has_layers_;
  View view_;
};

Output try_out(const SandboxPlan& plan) {
  auto argv = sandbox_command(plan.program, plan.mounts);
  argv.insert(argv.end(), {own_folder() / "afk-worker", "--version"});
  return run({.argv = argv, .limit = 30s});
}

}  // namespace

SandboxPlan plan_sandbox(const SandboxNeeds& needs) {
  constexpr std::string_view turn_off = " To run agents with all your own access instead, set SANDBOX=0 in .afk.env.";
  const auto program = find_program(sandbox_program(), value_of(needs.caller, "PATH") + ":/usr/bin");
  if (!program)
    refuse("the sandbox needs bubblewrap. Install it (apt install bubblewrap, dnf install bubblewrap).", turn_off);
  if (const Path home = value_of(needs.caller, "HOME"); !home.is_absolute() || home == "/" || !fs::is_directory(home)) {
    refuse("the sandbox needs HOME to name a home folder that exists.", turn_off);
  }
  Output tried;
  // Older kernels and versions of bubblewrap cannot layer folders.
  for (const bool has_layers : {true, false}) {
    auto plan = Planner(needs, has_layers).plan(*program);
    tried = try_out(plan);
    if (tried.out.starts_with("afk-worker")) return plan;
  }
  refuse("the sandbox cannot start: ", one_line(tried.err, 400),
         "\nIt needs unprivileged user namespaces: see \"If it cannot start\" in docs/sandbox.md.", turn_off);
}

}  // namespace afk
