"""What to do, on this system, about a missing piece. Errors and `doctor` both quote these."""

import platform
import sys
from contextlib import suppress

# Messages also hold the user's file names, so backticks alone do not make a command.
COMMANDS: set[str] = set()


def command(line: str) -> str:
    """Quoted for a message, and known from now on as one that the window may offer to copy."""
    COMMANDS.add(line)
    return f"`{line}`"


JOIN_VIDEO_GROUP = f"Run {command('sudo usermod -aG video $USER')}, then log out and in again."
LOAD_LOOPBACK = command("sudo modprobe v4l2loopback exclusive_caps=1 card_label=Downstage")

UDEV_RULES = "99-realsense-libusb.rules"
UDEV_RULES_FOLDER = "https://raw.githubusercontent.com/IntelRealSense/librealsense/master/config/"

INSTALLERS = {
    "debian": "sudo apt install",
    "fedora": "sudo dnf install",
    "arch": "sudo pacman -S",
    "suse": "sudo zypper install",
}
PACKAGES = {
    "v4l2loopback": {
        "debian": "v4l2loopback-dkms linux-headers-$(uname -r)",
        "fedora": "akmod-v4l2loopback",
        "arch": "v4l2loopback-dkms linux-headers",
        "suse": "v4l2loopback-kmp-default",
    },
    "libusb": {
        "debian": "libusb-1.0-0",
        "fedora": "libusb1",
        "arch": "libusb",
        "suse": "libusb-1_0-0",
    },
    "libpulse": {
        "debian": "libpulse0",
        "fedora": "pulseaudio-libs",
        "arch": "libpulse",
        "suse": "libpulse0",
    },
    "Vulkan": {
        "debian": "libvulkan1 mesa-vulkan-drivers",
        "fedora": "vulkan-loader mesa-vulkan-drivers",
        "arch": "vulkan-icd-loader vulkan-intel vulkan-radeon",
    },
    "Qt's libraries": {
        "debian": "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 "
        "libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-render-util0 "
        "libxcb-shape0 libxcb-xkb1",
        "fedora": "libglvnd-egl libglvnd-glx glib2 dbus-libs fontconfig libxkbcommon-x11 "
        "xcb-util-cursor xcb-util-keysyms xcb-util-wm",
        "arch": "libglvnd glib2 dbus fontconfig libxkbcommon-x11 xcb-util-cursor "
        "xcb-util-keysyms xcb-util-wm",
    },
}


def install(piece: str) -> str:
    """A sentence with the command that installs it."""
    with suppress(OSError):
        release = platform.freedesktop_os_release()
        for family in [release["ID"], *release.get("ID_LIKE", "").split()]:
            if family in PACKAGES[piece]:
                return f"Run {command(f'{INSTALLERS[family]} {PACKAGES[piece][family]}')}."
    return f"Install {piece} with your package manager."


def set_up_virtual_camera() -> str:
    if sys.platform == "linux":
        return f"{install('v4l2loopback')} Then run {LOAD_LOOPBACK}."
    return (
        "Install OBS Studio 30 or later from obsproject.com, press its Start Virtual Camera "
        "once, then stop it and close OBS."
    )


def allow_camera() -> str:
    if sys.platform == "linux":
        return JOIN_VIDEO_GROUP
    return "Allow Downstage, or the terminal that starts it, under Privacy > Camera in Settings."


def allow_realsense() -> str:
    if sys.platform != "linux":
        return allow_camera()
    fetch = f"sudo curl -fLo /etc/udev/rules.d/{UDEV_RULES} {UDEV_RULES_FOLDER}{UDEV_RULES}"
    reload = "sudo udevadm control --reload"
    return f"Run {command(fetch)} and {command(reload)}, then plug the camera in again."


def busy(camera: str) -> str:
    return f"Another program is using {camera}. Close it, or in the call pick the virtual camera."


def stopped(camera: str) -> str:
    return f"{camera} has stopped sending pictures. Check its cable."
