# shellcheck shell=bash
# The Python for tests, benchmarks and linting, kept in the user's cache. Sourced by build.sh.

PYTHON_ENVIRONMENT=${XDG_CACHE_HOME:-$HOME/.cache}/foothill/python
PYTHON=$PYTHON_ENVIRONMENT/bin/python
# `foothill python` makes its environment for the tests below this folder.
export NPU_TEST_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/foothill/tests
TORCH_VERSION=2.13

has_tested_torch() {
  "$1" -c "import sys, torch; sys.exit(sys.version_info < (3, 11) or not torch.__version__.startswith('$TORCH_VERSION.'))" 2>/dev/null
}

# Debian's PyTorch is too old, and PyPI's brings gigabytes of CUDA, so that comes last.
create_python_environment() {
  rm -rf "$PYTHON_ENVIRONMENT"
  local conda torch_folder
  if has_tested_torch python3; then
    echo "Making $PYTHON_ENVIRONMENT, with the PyTorch that python3 already has"
    need_packages python3-venv
    python3 -m venv "$PYTHON_ENVIRONMENT"
    torch_folder=$(python3 -c 'import pathlib, torch; print(pathlib.Path(torch.__file__).parents[1])')
    echo "$torch_folder" >"$("$PYTHON" -c 'import site; print(site.getsitepackages()[0])')/torch.pth"
  elif conda=$(type -P micromamba || type -P mamba || type -P conda); then
    echo "Making $PYTHON_ENVIRONMENT, with conda-forge's pytorch-cpu"
    "$conda" create --quiet --yes --prefix "$PYTHON_ENVIRONMENT" --override-channels \
      --channel conda-forge python=3.12 pip "pytorch-cpu=$TORCH_VERSION" "onednn=*=omp*"
  else
    echo "Making $PYTHON_ENVIRONMENT, with PyTorch from pip. This is a download of several GB."
    need_packages python3-venv python3-dev ca-certificates
    python3 -m venv "$PYTHON_ENVIRONMENT"
    "$PYTHON" -m pip install --quiet "torch==$TORCH_VERSION.*"
  fi
}

need_python_environment() {
  local installed=$PYTHON_ENVIRONMENT/requirements.txt
  if ! has_tested_torch "$PYTHON"; then create_python_environment; fi
  if ! cmp --silent scripts/requirements.txt "$installed"; then
    echo "Installing scripts/requirements.txt into $PYTHON_ENVIRONMENT"
    PIP_ROOT_USER_ACTION=ignore "$PYTHON" -m pip install --quiet --requirement scripts/requirements.txt
    cp scripts/requirements.txt "$installed"
  fi
}
