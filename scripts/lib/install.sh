# Installs what is missing, with Debian's packages where there are any.

# need_packages PACKAGE...
need_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "no apt-get here; if a test fails, install this system's equivalent of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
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
