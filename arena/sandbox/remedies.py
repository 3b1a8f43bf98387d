"""What to do about a sandbox or a limit that does not work."""

from pathlib import Path

CGROUPS = (
    "Run under a cgroup that is delegated to you, as in: systemd-run --user --scope -p Delegate=yes arena ...\n"
    "For a systemd service, set Delegate=yes. Or use --sandbox docker."
)

_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_APPARMOR = """AppArmor keeps user namespaces from bwrap, as on Ubuntu 24.04 and later. Allow them:
echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/bwrap
sudo apparmor_parser --replace /etc/apparmor.d/bwrap"""


def remedy(sandbox: str, problem: str) -> str:
    if sandbox == "docker":
        if "may not use" in problem:
            return "Join the group docker (sudo usermod -aG docker $USER) and log in again."
        return "Install and start Docker Engine or Docker Desktop, or point DOCKER_HOST at an engine."
    if "not installed" in problem or "Unknown option" in problem:
        return "On Linux, install bubblewrap 0.7 or later: sudo apt install bubblewrap"
    if _APPARMOR_SWITCH.exists() and _APPARMOR_SWITCH.read_text().strip() == "1":
        return _APPARMOR
    return "It needs user namespaces (sysctl user.max_user_namespaces), which a container gives only if privileged."
