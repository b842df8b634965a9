"""Finds a Chromium for the browser tests. Run as a module, its exit status says whether there is one."""

import os
import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

# The same engine with no window around it. A test takes a third less time in it.
SHELL = "chromium-headless-shell"
NAMES = (
    "chromium",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)
DISABLED_FEATURES = (
    # The address bar's menus are pages, which each new window would load at more cost than the test's own.
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
    # It starts a process for a next page, which few tests open.
    "SpareRendererForSitePerProcess",
    # These are on Playwright's list, which this one replaces.
    "AimEnabled",
    "AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
    "SuppressFullscreenFromUnfocusedView",
)


def find(playwright, preferred=None):
    names = (os.environ.get("CHROMIUM"), preferred, *NAMES, playwright.chromium.executable_path, SHELL)
    found = (shutil.which(name) for name in names if name)
    return next((path for path in found if path and "snap" not in Path(path).parts), None)


def launch(playwright):
    arguments = ["--disable-gpu", "--in-process-gpu", f"--disable-features={','.join(DISABLED_FEATURES)}"]
    return playwright.chromium.launch(executable_path=find(playwright, SHELL), args=arguments)


if __name__ == "__main__":
    with sync_playwright() as playwright:
        sys.exit(0 if find(playwright) else 1)
