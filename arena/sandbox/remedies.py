"""This module words the advice for a machine on which a sandbox or its limits do not work."""

import sys
from pathlib import Path

CGROUPS = (
    "Run under a cgroup that is delegated to you, as in: systemd-run --user --scope -p Delegate=yes arena ...\n"
    "For a systemd service, set Delegate=yes. Or use --sandbox docker."
)

_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_APPARMOR = """AppArmor keeps user namespaces from bwrap, as on Ubuntu 24.04 and later. Allow them:
echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/bwrap
sudo apparmor_parser --replace /etc/apparmor.d/bwrap"""


ANY_SANDBOX = {
    "linux": "Install bubblewrap (apt install bubblewrap) or start Docker",
    "win32": "For a sandbox, run the arena in WSL 2, with bubblewrap",
}.get(sys.platform, "Start Docker Desktop")


def remedy(sandbox: str, problem: str) -> str:
    """Return what the user can do about a problem that the named back end has reported."""
    if sys.platform == "win32" or (sandbox == "bubblewrap" and sys.platform != "linux"):
        return f"{ANY_SANDBOX}."
    if sandbox == "docker":
        if "may not use" in problem:
            return "Join the group docker (sudo usermod -aG docker $USER) and log in again."
        if "paramiko" in problem:
            return "For an ssh:// address: pip install 'docker[ssh]'"
        return "Install and start Docker Engine or Docker Desktop, or point DOCKER_HOST at an engine."
    if "not installed" in problem or "Unknown option" in problem:
        return "Install bubblewrap 0.5 or later: sudo apt install bubblewrap"
    if _APPARMOR_SWITCH.exists() and _APPARMOR_SWITCH.read_text().strip() == "1":
        return _APPARMOR
    return "It needs user namespaces (sysctl user.max_user_namespaces), which a container gives only if privileged."
