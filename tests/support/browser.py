"""A real, headless Firefox, from PATH or else from conda-forge."""

import contextlib
import os

from selenium import webdriver

from unabridged.worker import programs

PACKAGES = {"firefox": "firefox", "geckodriver": "geckodriver"}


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
    # conda-forge's build finds the libraries that it was installed with only when told where they are.
    libraries = {"LD_LIBRARY_PATH": str(binary.parent.parent / "lib")} if bundled.exists() else {}
    service = webdriver.FirefoxService(str(programs.find("geckodriver", PACKAGES)), env=os.environ | libraries)
    browser = webdriver.Firefox(options, service)
    try:
        browser.set_window_size(1280, 1400)
        yield browser
    finally:
        browser.quit()
