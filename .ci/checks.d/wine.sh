# shellcheck shell=bash
# The Windows build's tests. Wine cannot make links, so link containment is tested on Linux only.
GOOS=windows go test -exec wine ./hostfuncs/{files/...,resolve,semgrep,system/...,trail,workspace} \
  ./hostfuncs/internal/winapi ./modules/host ./runtime/{agents,approvals,audit,policy,registry,sandbox}
