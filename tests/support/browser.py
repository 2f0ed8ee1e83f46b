"""A real, headless Firefox, from PATH or else from conda-forge."""

import contextlib
import os
import sys

from selenium import webdriver

from unabridged.worker import programs

PACKAGES = {"firefox": "firefox", "geckodriver": "geckodriver"}
# conda-forge's Firefox expects these from the system. Each is known by a program that comes with it.
LIBRARIES = {"gtk-launch": "gtk3", "aserver": "alsa-lib"}


@contextlib.contextmanager
def firefox():
    programs.search_path(PACKAGES)
    binary = programs.find("firefox", PACKAGES)
    bundled = binary.parent / "FirefoxApp" / "firefox"
    options = webdriver.FirefoxOptions()
    options.binary_location = str(bundled if bundled.exists() else binary)
    options.add_argument("--headless")
    # With no names resolved, the browser's own services reach nobody.
    options.set_preference("network.dns.disabled", True)
    options.set_preference("network.proxy.type", 0)
    libraries = {}
    if bundled.exists() and sys.platform == "linux":
        programs.search_path(LIBRARIES)
        folders = [str(programs.find(name, LIBRARIES).parent.parent / "lib") for name in LIBRARIES]
        libraries = {"LD_LIBRARY_PATH": os.pathsep.join(folders)}
    service = webdriver.FirefoxService(str(programs.find("geckodriver", PACKAGES)), env=os.environ | libraries)
    browser = webdriver.Firefox(options, service)
    try:
        browser.set_window_size(1280, 1400)
        yield browser
    finally:
        browser.quit()
