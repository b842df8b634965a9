"""Finds a Chromium for the browser tests. Run as a module, its exit status says whether there is one."""

import os
import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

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


def find(playwright):
    names = (os.environ.get("CHROMIUM"), *NAMES, playwright.chromium.executable_path)
    found = (shutil.which(name) for name in names if name)
    return next((path for path in found if path and "snap" not in Path(path).parts), None)


def launch(playwright):
    arguments = [f"--disable-features={','.join(DISABLED_FEATURES)}"]
    return playwright.chromium.launch(executable_path=find(playwright), args=arguments)


if __name__ == "__main__":
    with sync_playwright() as playwright:
        sys.exit(0 if find(playwright) else 1)
