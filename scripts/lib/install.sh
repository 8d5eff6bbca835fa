# Installs what is missing, with Debian's packages where there are any.

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# need_packages PACKAGE...
need_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "no apt-get here; if a test fails, install this system's equivalent of: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# need_commands COMMAND:PACKAGE...
need_commands() {
  local pair missing=()
  for pair in "$@"; do
    command -v "${pair%%:*}" >/dev/null || missing+=("${pair#*:}")
  done
  [ ${#missing[@]} -eq 0 ] || need_packages "${missing[@]}"
}

need_node_modules() {
  need_commands node:nodejs npm:npm
  [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --no-audit --no-fund --ignore-scripts --loglevel=error
}

# Mesa's software Vulkan and GL, which draw without a GPU.
need_adapters() {
  need_packages mesa-vulkan-drivers libvulkan1 libegl1 libgl1-mesa-dri
}

# Puts Godot 4 on the PATH. Debian 12 has only Godot 3, so the next release's packages are unpacked into the cache,
# where they run with their own libraries and leave the system alone.
need_godot() {
  need_commands xvfb-run:xvfb xauth:xauth
  case "$(godot --version 2>/dev/null)" in 4.*) return ;; esac
  local home="${XDG_CACHE_HOME:-$HOME/.cache}/vat/godot"
  [ -x "$home/bin/godot" ] || unpack_godot "$home"
  PATH="$home/bin:$PATH"
}

unpack_godot() {
  local home=$1 mirror=""
  if command -v apt-get >/dev/null; then
    need_packages debian-archive-keyring
    [ -n "$(apt-get indextargets)" ] || as_root apt-get update -qq
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  fi
  if [ -z "$mirror" ]; then
    echo "this is not Debian; put Godot 4.6 or later on the PATH as godot" >&2
    return 1
  fi
  rm -rf "$home"
  mkdir -p "$home"/{apt/lists/partial,apt/archives/partial,apt/none,root,bin}
  touch "$home/apt/status"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror forky main" >"$home/apt/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$home/apt/sources.list" -o "Dir::Etc::SourceParts=$home/apt/none"
    -o "Dir::State::Lists=$home/apt/lists" -o "Dir::State::status=$home/apt/status" -o "Dir::Cache=$home/apt"
    -o Acquire::Languages=none -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  "${apt[@]}" install -y --download-only --no-install-recommends godot libgl1 libgl1-mesa-dri libglx-mesa0 \
    libxcursor1 libxinerama1 libxi6 libxrandr2 libxkbcommon0
  printf '%s\0' "$home"/apt/archives/*.deb | xargs -0 -P 4 -I {} dpkg -x {} "$home/root"
  rm -rf "$home/apt"
  cat >"$home/bin/godot" <<'LAUNCHER'
#!/bin/sh
root="$(dirname "$0")/../root"
lib="$root/usr/lib/$(uname -m)-linux-gnu"
export LIBGL_DRIVERS_PATH="$lib/dri"
exec "$lib"/ld-linux-*.so.* --library-path "$lib:$lib/pulseaudio" "$root/usr/bin/godot" "$@"
LAUNCHER
  chmod +x "$home/bin/godot"
}

# A virtual display, a pointer and a keyboard, and the libraries that winit loads.
need_desktop() {
  need_adapters
  need_commands node:nodejs
  need_packages xvfb xdotool libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1
}

# with_rust VERSION TARGET,... COMMAND...
# Runs a command with that Rust and those targets: rustup's, or else conda-forge's, which goes into the cache.
with_rust() {
  local version=$1 targets=$2
  local home="${XDG_CACHE_HOME:-$HOME/.cache}/vat/rust-$version-${targets//,/+}"
  if [ ! -x "$home/bin/cargo" ]; then
    if RUSTUP_MAX_RETRIES=0 rustup toolchain install "$version" --profile minimal --target "$targets" \
      --no-self-update >/dev/null 2>&1; then
      rustup run "$version" "${@:3}"
      return
    fi
    command -v micromamba >/dev/null || { echo "install Rust $version for $targets with rustup" >&2; return 1; }
    local target packages=("rust=$version")
    for target in ${targets//,/ }; do packages+=("rust-std-$target=$version"); done
    micromamba create -q -y -p "$home" -c conda-forge "${packages[@]}"
  fi
  PATH="$home/bin:$PATH" "${@:3}"
}
